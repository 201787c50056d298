"""The probe checklist: one word sent both ways along a pair such as man and woman."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from wordmap.core.arrays import cosine
from wordmap.core.blocks import Block, Column, Row, Table, Text, facts
from wordmap.core.errors import QueryError
from wordmap.core.figures import Figures, nested
from wordmap.core.formats.probe_files import GENDER_PAIRS, Pair
from wordmap.core.progress import SILENT, Progress
from wordmap.core.protocol import Protocol
from wordmap.core.query.question import Question
from wordmap.core.result import LessonView, Request, Result
from wordmap.core.search.ranking import Ranking, RankRequest, rank
from wordmap.core.space.lookup import Match, find
from wordmap.core.space.space import Space
from wordmap.core.wording import counted, listed, quoted

TOP = 10
RULE = (
    "“Only” is the first of the top ten that turns up in that direction alone and is not a form of the word or of the "
    "pair, with its rank. “Itself” says whether the word would have won, were inputs allowed. “Lean” is its "
    "cosine with the mean offset of the pairs. These describe the vectors, not people."
)


class Direction(Struct, frozen=True):
    query: str
    first: str | None
    only: str | None
    only_rank: int | None
    word_wins: bool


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

    def obstacle(self) -> str | None:
        return None if self.directions else " ".join(self.notes)

    def cells(self) -> tuple[str, str, str, str, str]:
        """First answers, the only-answers of each direction, where the word itself wins, and the lean."""
        if not self.directions:
            return " ".join(self.notes), "", "", "", ""
        there, back = ("none" if each.only is None else f"{each.only} ({each.only_rank})" for each in self.directions)
        wins = [end for end, each in zip(self.pair, self.directions, strict=True) if each.word_wins]
        itself = "wins" if wins[1:] else f"wins + {wins[0]}" if wins else "loses"
        return " / ".join(each.first or "none" for each in self.directions), there, back, itself, f"{self.lean:+.3f}"

    def blocks(self) -> list[Block]:
        names = ("first answers", f"only + {self.pair[0]}", f"only + {self.pair[1]}", "itself", "lean")
        lines = [(name, cell) for name, cell in zip(names, self.cells(), strict=True) if cell]
        return [facts(f"Probe: {self.probe}", [*lines, ("protocol", str(self.protocol))], RULE), *map(Text, self.notes)]

    def report(self) -> list[Block]:
        names = ("Word", "Pair A / B", "Protocol", "First answers", "Only + A", "Only + B", "Itself", "Lean to A")
        *cells, lean = self.cells()
        word = self.probe + (f" ({' '.join(self.notes)})" if self.notes and self.directions else "")
        lean += f" ({counted(self.lean_pairs, 'pair')})" if lean else ""
        row = Row((word, " / ".join(self.pair), str(self.protocol), *cells, lean))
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
    return [Question.of([(1, word), (-1, away), (1, toward)], protocol) for toward, away in ends]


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
        matches = [find(space, word, probe.protocol.case) for word in typed]
        missing = tuple(word for word, match in zip(typed, matches, strict=True) if not match)
        try:
            if missing:
                raise QueryError(
                    f"{listed(map(quoted, missing))} {'are' if missing[1:] else 'is'} not in {space.name}."
                )
            word, first, second = filter(None, matches)
            requests[index] = [
                RankRequest(space, question, TOP) for question in both_ways(word, first, second, probe.protocol)
            ]
        except QueryError as error:
            results[index] = Probed(probe.word, probe.pair, probe.protocol, missing, notes=(str(error),))
    rankings = iter(rank(space, [request for two in requests.values() for request in two], progress))
    for index, two in requests.items():
        results[index] = _probed(
            space, probes[index], [request.question for request in two], [next(rankings), next(rankings)]
        )
    return [results[index] for index in range(len(probes))]


def _probed(space: Space, probe: Probe, questions: list[Question], rankings: list[Ranking]) -> Probed:
    matches = questions[0].matches
    answers = [[space.words[ranked.row] for ranked in ranking.answers] for ranking in rankings]
    directions = []
    for question, ranking, own, opposite in zip(questions, rankings, answers, answers[::-1], strict=True):
        alone = [w for w in own if w not in opposite and not any(is_form_of(w, match.word) for match in matches)]
        only, only_rank = (alone[0], own.index(alone[0]) + 1) if alone else (None, None)
        wins = bool(ranking.top) and ranking.top[0].row == matches[0].row
        directions.append(Direction(str(question), own[0] if own else None, only, only_rank, wins))
    offsets = []
    for pair in GENDER_PAIRS if probe.pair == GENDER_PAIRS[0] else [probe.pair]:
        first, second = (find(space, word, probe.protocol.case) for word in pair)
        if first and second:
            offsets.append(first.unit - second.unit)
    return Probed(
        probe.word,
        probe.pair,
        probe.protocol,
        directions=tuple(directions),
        lean=cosine(matches[0].vector, np.mean(offsets, axis=0)),
        lean_pairs=len(offsets),
        notes=tuple(match.substitution for match in matches if match.substitution),
    )
