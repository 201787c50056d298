"""b + t·(a* − a), with nothing excluded. A word's scaled score is linear in t, so the winners can be solved for."""

from itertools import pairwise
from typing import NamedTuple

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
        score_column = Column(self.score_name, bar=1.0 if self.score_name == "cosine" else 0.0)
        ranking = [Row((place, word, score)) for place, (word, score) in enumerate(self.ranking, 1)]
        winners = [
            Row((each.word, each.start, each.end), "strong" if each.start <= self.t <= each.end else "plain")
            for each in self.reigns
        ]
        return [
            Text(f"{TITLE}: {self.formula}", "heading", anchor=ANCHOR),
            Text(f"{self._track()} t={self.t:.2f}", "strong"),
            table("", ["rank", "word", score_column], ranking),
            table(
                "",
                ["first answer", "from t", "to t"],
                winners,
                "t is how much of the offset is added. No word is excluded.",
            ),
        ]

    def _track(self) -> str:
        """A tick wherever the winner changes, and a dot at t."""

        def cell(t: float) -> int:
            return round((t - LOWEST) / (HIGHEST - LOWEST) * (_TRACK - 1))

        track = ["─"] * _TRACK
        for interval in self.reigns[1:]:
            track[cell(interval.start)] = "┼"
        track[cell(self.t)] = "●"
        return "".join(track)


class _ScoreLine(NamedTuple):
    """A word's score times the query's length, as a function of t. These sort by slope."""

    slope: float
    at_lowest: float


def _request(space: Space, question: Question, t: float, k: int) -> RankRequest:
    protocol = question.protocol.replace(method="add", exclude_inputs=False)
    b, a, a_star = question.matches
    return RankRequest(space, Question.of([(1, b), (-t, a), (t, a_star)], protocol), k)


def winner_intervals(
    space: Space, question: Question, progress: Progress, basis: Basis | None
) -> tuple[WinnerInterval, ...]:
    """Ask who wins where two neighbouring winners' lines cross, until no crossing has a new winner."""
    ends = [_request(space, question, t, 1) for t in (LOWEST, HIGHEST)]

    def winners(requests: list[RankRequest]) -> set[int]:
        return {ranking.top[0].row for ranking in rank(space, requests, progress, basis=basis) if ranking.top}

    def score_line(row: int) -> _ScoreLine:
        # A score times the query's length is linear in the query, under every metric.
        scorers = [request.scorer for request in ends if isinstance(request.scorer, Additive)]
        low, high = (scorer.query_length * float(scorer.score_rows(space, [row])[0]) for scorer in scorers)
        return _ScoreLine(slope=(high - low) / (HIGHEST - LOWEST), at_lowest=low)

    lines = {row: score_line(row) for row in winners(ends)}
    asked: set[float] = set()
    while True:
        by_slope = sorted(lines, key=lines.__getitem__)
        crossings = [_crossing(lines[first], lines[second]) for first, second in pairwise(by_slope)]
        unasked = set(crossings) - asked
        if not unasked:
            break
        asked |= unasked
        requests = [_request(space, question, t, 1) for t in unasked]
        for row in winners(requests) - set(lines):
            lines[row] = score_line(row)

    # As t grows, ever steeper lines win.
    bounds = pairwise([LOWEST, *crossings, HIGHEST])
    intervals = []
    for row, (start, end) in zip(by_slope, bounds, strict=False):
        if end - start > 1e-9:
            intervals.append(WinnerInterval(space.words[row], start, end))
    return tuple(intervals)


def _crossing(flatter: _ScoreLine, steeper: _ScoreLine) -> float:
    """The t at which the steeper line overtakes, held within the slider's range."""
    gain = steeper.slope - flatter.slope
    if gain <= 1e-15:
        return HIGHEST
    t = LOWEST + (flatter.at_lowest - steeper.at_lowest) / gain
    return min(max(t, LOWEST), HIGHEST)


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
