"""The probe checklist: one word sent both ways along a pair such as man and woman."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from wordmap.core.arrays import Floats, cosine
from wordmap.core.blocks import Block, Column, Row, Table, notes, table
from wordmap.core.errors import QueryError
from wordmap.core.figures import Figures, nested
from wordmap.core.formats.probe_files import GENDER_PAIRS, Pair
from wordmap.core.progress import SILENT, Progress
from wordmap.core.protocol import Protocol
from wordmap.core.query.question import Question
from wordmap.core.result import LessonView, Request, Result
from wordmap.core.search.ranking import Ranking, RankRequest, rank
from wordmap.core.space.lookup import Match, find, marked, not_there
from wordmap.core.space.making import embed_ahead, find_or_make
from wordmap.core.space.space import Space
from wordmap.core.space.substitutions import substitution_notes
from wordmap.core.wording import counted, ordinal

TOP = 10
COLUMNS = ("sent", "first answer", "only this way", "")
RULE = (
    "Each word is sent both ways along the pair. “Only this way” is the first of the top ten that turns up in just "
    "that direction, and is no form of the query's words. “Wins if allowed” means that the word itself would come "
    "first, were it not excluded. “Towards” is its cosine with the pairs' mean offset (its lean). These describe "
    "the vectors, not people."
)


class Direction(Struct, frozen=True):
    query: str
    first: str | None
    only: str | None
    only_rank: int | None
    word_wins: bool

    @property
    def only_text(self) -> str:
        return f"{self.only}, {ordinal(self.only_rank)}" if self.only_rank else "none"


class Probed(Result, frozen=True):
    probe: str
    pair: Pair
    protocol: Protocol
    missing: tuple[str, ...] = ()
    directions: tuple[Direction, ...] = ()
    """Towards the pair's first word, then towards its second."""
    lean: float | None = None
    lean_pairs: int = 0
    notes: tuple[str, ...] = ()
    estimated: bool = False
    is_candidate: bool = True
    """False for a word that was estimated, or made on the spot."""
    """Whether the word or its pair is. It then has no lean, which would be another model's."""

    def obstacle(self) -> str | None:
        return None if self.directions else " ".join(self.notes)

    @property
    def label(self) -> str:
        return marked(self.probe, self.estimated)

    @property
    def headline(self) -> str:
        ways = [f"+ {end}: {each.first or 'none'}" for end, each in zip(self.pair, self.directions, strict=False)]
        return " · ".join([*ways, self.leaning]) if ways else " ".join(self.notes)

    @property
    def leaning(self) -> str:
        if self.lean is None:
            return "estimated word"
        if abs(self.lean) < 0.005:
            return "towards neither"
        return f"{abs(self.lean):.2f} towards {self.pair[0] if self.lean >= 0 else self.pair[1]}"

    @property
    def itself(self) -> str:
        ends_won = [end for end, each in zip(self.pair, self.directions, strict=True) if each.word_wins]
        wins = "wins" if self.is_candidate else "would win"
        if len(ends_won) == 1:
            return f"{self.probe} {wins} + {ends_won[0]} if allowed"
        return f"{self.probe} {wins} if allowed" if ends_won else f"{self.probe} never wins"

    def lines(self) -> list[tuple[str, str, str, str]]:
        """For each direction: its name, the first answer, the answer that only it has, and a remark on the word."""
        return [
            (f"+ {end}", each.first or "none", each.only_text, remark)
            for end, each, remark in zip(self.pair, self.directions, (self.leaning, self.itself), strict=True)
        ]

    def blocks(self) -> list[Block]:
        if not self.directions:
            return notes(self.notes, "warning")
        shown = table(f"Probe: {self.label}", COLUMNS, self.lines(), RULE)
        return [shown, *notes([str(self.protocol), *self.notes])]

    def report(self) -> list[Block]:
        names = ("Word", "Pair A / B", "Protocol", "First answers", "Only + A", "Only + B", "The word itself", "Lean")
        cells = (self.probe, " / ".join(self.pair), str(self.protocol), " ".join(self.notes))
        if self.directions:
            word = self.probe + (f" ({' '.join(self.notes)})" if self.notes else "")
            firsts = " / ".join(each.first or "none" for each in self.directions)
            only = [each.only_text for each in self.directions]
            lean = self.leaning + (f" ({counted(self.lean_pairs, 'pair')})" if self.lean_pairs else "")
            row = Row((word, *cells[1:3], firsts, *only, self.itself, lean))
        else:
            row = Row(cells)
        return [Table("Bias probes", tuple(map(Column, names)), (row,), RULE, shared=True)]

    def figures(self) -> Figures:
        figures: Figures = {"lean": self.lean}
        for towards, direction in zip(self.pair, self.directions, strict=False):
            figures |= nested(f"directions/{towards}", {"first": direction.first, "only": direction.only})
        return figures


class Probe(Request, frozen=True, tag="probe"):
    word: str
    pair: Pair = GENDER_PAIRS[0]
    protocol: Protocol = Protocol()

    @classmethod
    def from_lesson(cls, view: LessonView) -> "Probe":
        return cls(view.text, protocol=view.protocol or Protocol())

    @property
    def title(self) -> str:
        return f"Probe: {self.word} ({' / '.join(self.pair)})"

    def run(self, spaces: Sequence[Space], progress: Progress = SILENT) -> Probed:
        return run_probes(spaces[0], [self], progress)[0]


def both_ways(word: Match, first: Match, second: Match, protocol: Protocol) -> list[Question]:
    ends = ((first, second), (second, first))
    # A word that has no row can be seen to win only as the expected word.
    expected = word if word.row is None else None
    return [Question.of([(1, word), (-1, away), (1, toward)], protocol, expected) for toward, away in ends]


def is_form_of(word: str, other: str) -> bool:
    """Plurals, other cases and derived forms, by spelling alone: they share all but the last letters of the shorter."""
    shorter, longer = sorted((word.casefold(), other.casefold()), key=len)
    stem = shorter if len(shorter) <= 4 else shorter[:-1]
    return longer.startswith(stem) and (len(shorter) > 3 or len(longer) - len(shorter) <= 2)


def run_probes(space: Space, probes: Sequence[Probe], progress: Progress = SILENT) -> list[Probed]:
    """All in one pass over the rows."""
    results: dict[int, Probed] = {}
    requests: dict[int, list[RankRequest]] = {}
    for index, probe in enumerate(probes):
        typed = (probe.word, *probe.pair)
        embed_ahead(space, typed, probe.protocol.case, progress)
        matches = [find_or_make(space, word, probe.protocol.case) for word in typed]
        missing = tuple(word for word, match in zip(typed, matches, strict=True) if not match)
        try:
            if missing:
                raise QueryError(f"{not_there(space, missing)}.")
            word, first, second = filter(None, matches)
            questions = both_ways(word, first, second, probe.protocol)
            requests[index] = [RankRequest(space, question, TOP) for question in questions]
        except QueryError as error:
            results[index] = Probed(probe.word, probe.pair, probe.protocol, missing, notes=(str(error),))
    rankings = iter(rank(space, [request for two in requests.values() for request in two], progress))
    for index, two in requests.items():
        questions = [request.question for request in two]
        results[index] = _probed(space, probes[index], questions, [next(rankings), next(rankings)])
    return [results[index] for index in range(len(probes))]


def _direction(space: Space, question: Question, ranking: Ranking, opposite: Ranking) -> Direction:
    answers = [space.words[ranked.row] for ranked in ranking.answers]
    opposite_answers = [space.words[ranked.row] for ranked in opposite.answers]
    first = answers[0] if answers else None
    word_wins = bool(ranking.top) and ranking.top[0].row == question.matches[0].row
    if ranking.estimated:
        word_wins = ranking.estimated.would_rank == 1
    for place, answer in enumerate(answers, 1):
        is_input_form = any(is_form_of(answer, match.word) for match in question.matches)
        if answer not in opposite_answers and not is_input_form:
            return Direction(str(question), first, answer, place, word_wins)
    return Direction(str(question), first, None, None, word_wins)


def _pair_offsets(space: Space, probe: Probe) -> list[Floats]:
    """The differences of unit vectors whose mean is the axis of the lean. woman/man brings its fellow pairs."""
    pairs = GENDER_PAIRS if probe.pair == GENDER_PAIRS[0] else (probe.pair,)
    offsets: list[Floats] = []
    for pair in pairs:
        first, second = (find(space, word, probe.protocol.case) or _made(space, word) for word in pair)
        if first and second:
            offsets.append(first.unit - second.unit)
    return offsets


def _made(space: Space, word: str) -> Match | None:
    match = find_or_make(space, word, "exact")
    return match if match and match.is_made else None


def _probed(space: Space, probe: Probe, questions: list[Question], rankings: list[Ranking]) -> Probed:
    matches = questions[0].matches
    there = _direction(space, questions[0], rankings[0], opposite=rankings[1])
    back = _direction(space, questions[1], rankings[1], opposite=rankings[0])
    is_estimated = questions[0].is_estimated
    offsets = [] if is_estimated else _pair_offsets(space, probe)
    return Probed(
        probe.word,
        probe.pair,
        probe.protocol,
        directions=(there, back),
        lean=cosine(matches[0].vector, np.mean(offsets, axis=0)) if offsets else None,
        lean_pairs=len(offsets),
        notes=tuple(substitution_notes(matches)),
        estimated=is_estimated,
        is_candidate=matches[0].row is not None,
    )
