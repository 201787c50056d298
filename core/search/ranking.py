"""Applies a protocol's exclusions to a search: who may be an answer, and what each rank counts."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from msgspec import Struct

from wordmap.core.arrays import Floats, Ints
from wordmap.core.progress import SILENT, Progress
from wordmap.core.query.question import Question, candidates
from wordmap.core.space.space import Space

from .scan import Basis
from .score import rule_for
from .search import search
from .sieve import Found, Search, beating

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


class Ask:
    """A question that is known to be answerable. `track` has the rows whose place is wanted, however deep."""

    def __init__(self, space: Space, question: Question, k: int, track: Sequence[int] = ()) -> None:
        self.question, self.k, self.track = question, k, track
        self.rule = rule_for(question)
        self.among = candidates(space, question.protocol)[0]


def rank(
    space: Space,
    asks: Sequence[Ask],
    progress: Progress = SILENT,
    expect_deep: bool = False,
    basis: Basis | None = None,
) -> list[Order]:
    """Answer a batch. On a screened space the top rows come first, since most tracked rows turn up among them;
    `expect_deep` says that they will not."""
    plans = [_Plan(space, ask) for ask in asks]
    at_once = expect_deep or basis or space.codes is None
    for deep in [True] if at_once else [False, True]:
        unfinished = [plan for plan in plans if plan.best is None or plan.unplaced()]
        searches = [plan.search(deep) for plan in unfinished]
        for plan, wanted, found in zip(unfinished, searches, search(space, searches, progress, basis), strict=True):
            plan.record(wanted, found)
    return [plan.order() for plan in plans]


class _Plan:
    def __init__(self, space: Space, ask: Ask) -> None:
        protocol = ask.question.protocol
        self._ask = ask
        self._rule = ask.rule
        self._limit = min(protocol.limit or len(space), len(space))
        self._among = ask.among
        inputs = ask.question.input_rows(space) if protocol.exclude_inputs else []
        self._barred: Ints = np.array([row for row in inputs if self._is_candidate(row)], np.intp)
        self._barred_keys: Floats = np.zeros(0)
        self._keys: dict[int, float] = {}
        if ask.track:
            keys = self._rule.exact(space, [*ask.track, *self._barred.tolist()])
            self._keys = dict(zip(ask.track, keys.tolist(), strict=False))
            self._barred_keys = keys[len(ask.track) :]
        self._ahead: dict[int, int] = {}
        self.best: Found | None = None

    def _is_candidate(self, row: int) -> bool:
        return row < self._limit and (self._among is None or row in self._among)

    def unplaced(self) -> list[int]:
        return [row for row, key in self._keys.items() if row not in self._ahead and key > -np.inf]

    def search(self, deep: bool) -> Search:
        rows = self.unplaced() if deep else []
        count = self._ask.k + len(self._barred) if self.best is None and self._ask.k else 0
        return Search(self._rule, count, self._limit, self._among, [(self._keys[row], row) for row in rows])

    def record(self, wanted: Search, found: Found) -> None:
        self.best = self.best or found
        self._ahead |= {row: ahead for ahead, row in enumerate(found.rows.tolist())}
        self._ahead |= {row: ahead for (_, row), ahead in zip(wanted.targets, found.ahead, strict=True)}

    def order(self) -> Order:
        assert self.best is not None
        top: list[Place] = []
        barred, allowed = set(self._barred.tolist()), 0
        for position, (row, key) in enumerate(zip(self.best.rows.tolist(), self.best.keys.tolist(), strict=True), 1):
            if allowed == self._ask.k:
                break
            if row in barred:
                top.append(Place(row, self._rule.score(key), None, position, "excluded"))
            else:
                allowed += 1
                top.append(Place(row, self._rule.score(key), allowed, position))
        return Order(tuple(top), {row: self._place(row, key, barred) for row, key in self._keys.items()})

    def _place(self, row: int, key: float, barred: set[int]) -> Place:
        if key == -np.inf:
            return Place(row, 0.0, None, None, "never ranked")
        score, position = self._rule.score(key), self._ahead[row] + 1
        if row in barred:
            return Place(row, score, None, position, "excluded")
        if not self._is_candidate(row):
            return Place(row, score, None, position, "not a candidate")
        return Place(row, score, position - beating(self._barred_keys, self._barred, key, row), position)
