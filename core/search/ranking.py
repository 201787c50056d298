"""Applies a protocol's exclusions to a search: who may be an answer, and what each rank counts."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from msgspec import Struct

from wordmap.core.arrays import Ints
from wordmap.core.progress import SILENT, Progress
from wordmap.core.query.question import Question, candidates
from wordmap.core.space.space import Space

from .candidate_filter import Found, Search, beating
from .estimators import Basis
from .scoring import rule_for
from .search import search

Bar = Literal["excluded", "not a candidate", "never ranked"]


class Place(Struct, frozen=True):
    """Where one row stands."""

    row: int
    score: float
    rank: int | None
    """Among the allowed candidates; None for a row that is barred."""
    would_rank: int | None
    """Among all candidates, the excluded ones too."""
    bar: Bar | None = None


class Order(Struct, frozen=True):
    """The best k allowed rows with the excluded ones that stand among them, and the rows that were asked about."""

    top: tuple[Place, ...]
    tracked: dict[int, Place]

    @property
    def winner(self) -> Place | None:
        return next((place for place in self.top if not place.bar), None)


class RankRequest:
    """A question that is known to be answerable. `track` has the rows whose place is wanted, however deep."""

    def __init__(self, space: Space, question: Question, k: int, track: Sequence[int] = ()) -> None:
        self.question, self.k, self.track = question, k, track
        self.rule = rule_for(question)
        self.among = candidates(space, question.protocol)[0]


def rank(
    space: Space, asks: Sequence[RankRequest], progress: Progress = SILENT, basis: Basis | None = None
) -> list[Order]:
    """Answer a batch."""
    plans = [_Plan(space, ask) for ask in asks]
    found = search(space, [plan.search for plan in plans], progress, basis)
    return [plan.order(each) for plan, each in zip(plans, found, strict=True)]


class _Plan:
    def __init__(self, space: Space, ask: RankRequest) -> None:
        protocol = ask.question.protocol
        self._ask, self._rule = ask, ask.rule
        self._limit = min(protocol.limit or len(space), len(space))
        inputs = ask.question.input_rows(space) if protocol.exclude_inputs else []
        self._barred: Ints = np.array([row for row in inputs if self._is_candidate(row)], np.intp)
        keys = ask.rule.exact(space, [*ask.track, *self._barred.tolist()]) if ask.track else np.zeros(0)
        self._keys, self._barred_keys = dict(zip(ask.track, keys.tolist(), strict=False)), keys[len(ask.track) :]
        targets = [(key, row) for row, key in self._keys.items() if key > -np.inf]
        size = self._limit if ask.among is None else len(ask.among)
        self.search = Search(ask.rule, ask.k and ask.k + len(self._barred), size, ask.among, targets)

    def _is_candidate(self, row: int) -> bool:
        among = self._ask.among
        return row < self._limit if among is None else row in among[among.searchsorted(row) :][:1]

    def order(self, found: Found) -> Order:
        top: list[Place] = []
        barred, allowed = set(self._barred.tolist()), 0
        for position, (row, key) in enumerate(zip(found.rows.tolist(), found.keys.tolist(), strict=True), 1):
            if allowed == self._ask.k:
                break
            if row in barred:
                top.append(Place(row, self._rule.score(key), None, position, "excluded"))
            else:
                allowed += 1
                top.append(Place(row, self._rule.score(key), allowed, position))
        ahead = {row: count for (_, row), count in zip(self.search.targets, found.ahead, strict=True)}
        return Order(
            tuple(top), {row: self._place(row, key, ahead.get(row), barred) for row, key in self._keys.items()}
        )

    def _place(self, row: int, key: float, ahead: int | None, barred: set[int]) -> Place:
        if ahead is None:
            return Place(row, 0.0, None, None, "never ranked")
        score, position = self._rule.score(key), ahead + 1
        if row in barred:
            return Place(row, score, None, position, "excluded")
        if not self._is_candidate(row):
            return Place(row, score, None, position, "not a candidate")
        return Place(row, score, position - beating(self._barred_keys, self._barred, key, row), position)
