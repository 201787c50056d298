"""b + t·(a* − a), with nothing excluded. A word's standing is linear in t, so the winners can be solved for."""

from itertools import pairwise

from msgspec import Struct

from wordmap.core.blocks import Anchor, Block, Column, Row, Text, table
from wordmap.core.progress import Progress
from wordmap.core.query.question import Question
from wordmap.core.search.estimators import Basis
from wordmap.core.search.ranking import RankRequest, rank
from wordmap.core.search.scoring import Additive
from wordmap.core.space.space import Space

LOWEST = -1.0
HIGHEST = 3.0
TITLE = "Slider"
ANCHOR: Anchor = "slider"
_TRACK = 33
_SHOWN = 6


class WinnerInterval(Struct, frozen=True):
    word: str
    start: float
    end: float


class Slider(Struct, frozen=True):
    formula: str
    t: float
    score_name: str
    ranking: tuple[tuple[str, float], ...]
    reigns: tuple[WinnerInterval, ...]
    """Which word is first over which range of t."""

    def blocks(self) -> list[Block]:
        def cell(t: float) -> int:
            return round((t - LOWEST) / (HIGHEST - LOWEST) * (_TRACK - 1))

        marks = {cell(interval.start): "┼" for interval in self.reigns[1:]} | {cell(self.t): "●"}
        now = [Row((place, word, score)) for place, (word, score) in enumerate(self.ranking, 1)]
        winner_intervals = [
            Row((each.word, each.start, each.end), "strong" if each.start <= self.t <= each.end else "plain")
            for each in self.reigns
        ]
        return [
            Text(f"{TITLE}: {self.formula}", "heading", anchor=ANCHOR),
            Text("".join(marks.get(place, "─") for place in range(_TRACK)) + f" t={self.t:.2f}", "strong"),
            table("", ["rank", "word", Column(self.score_name, bar=float(self.score_name == "cosine"))], now),
            table(
                "",
                ["winner", "from t", "to t"],
                winner_intervals,
                "Nothing is excluded. The changes are solved, not sampled.",
            ),
        ]


def _request(space: Space, question: Question, t: float, k: int) -> RankRequest:
    protocol = question.protocol.replace(method="add", exclude_inputs=False)
    return RankRequest(space, Question.of(list(zip((1, -t, t), question.matches, strict=True)), protocol), k)


def winner_intervals(
    space: Space, question: Question, progress: Progress, basis: Basis | None
) -> tuple[WinnerInterval, ...]:
    """Ask who wins where two neighbouring winners' lines cross, until no crossing has a new winner."""
    ends = [_request(space, question, t, 1) for t in (LOWEST, HIGHEST)]

    def winners(requests: list[RankRequest]) -> set[int]:
        return {ranking.top[0].row for ranking in rank(space, requests, progress, basis=basis) if ranking.top}

    def line(row: int) -> tuple[float, float]:
        # A score times the query's length is linear in the query, under every metric.
        scorers = [request.scorer for request in ends if isinstance(request.scorer, Additive)]
        low, high = (scorer.query_length * float(scorer.score_rows(space, [row])[0]) for scorer in scorers)
        return (high - low) / (HIGHEST - LOWEST), low

    lines = {row: line(row) for row in winners(ends)}
    asked: set[float] = set()
    while True:
        by_slope = sorted(lines, key=lines.__getitem__)
        crossings = [_crossing(lines[first], lines[second]) for first, second in pairwise(by_slope)]
        if not (fresh := set(crossings) - asked):
            break
        asked |= fresh
        lines |= {row: line(row) for row in winners([_request(space, question, t, 1) for t in fresh]) - set(lines)}
    spans = zip(by_slope, pairwise([LOWEST, *crossings, HIGHEST]), strict=False)
    return tuple(WinnerInterval(space.words[row], start, end) for row, (start, end) in spans if end - start > 1e-9)


def _crossing(first: tuple[float, float], second: tuple[float, float]) -> float:
    gain = second[0] - first[0]
    return min(max(LOWEST + (first[1] - second[1]) / gain, LOWEST), HIGHEST) if gain > 1e-15 else HIGHEST


def slide(
    space: Space,
    question: Question,
    t: float,
    solved: tuple[WinnerInterval, ...],
    progress: Progress,
    basis: Basis | None,
) -> Slider:
    request = _request(space, question, t, _SHOWN)
    (found,) = rank(space, [request], progress, basis=basis)
    ranking = tuple((space.words[ranked.row], ranked.score) for ranked in found.top)
    formula = f"{question.matches[0].word} + t·({question.offset_name})"
    return Slider(formula, t, request.question.protocol.score_name, ranking, solved)
