"""Gathers, a block at a time, the rows that might be among the best or might tie with a target; then settles them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import Struct

from wordmap.core.arrays import Floats, Ints
from wordmap.core.space.reading import chunk_spans
from wordmap.core.space.space import Space

from .scan import Estimate
from .score import Additive, Rule

_MOST_SURVIVORS = 0.15
_FEW = 256


class Search(Struct, frozen=True, eq=False):
    rule: Rule
    count: int
    """How many of the best rows are wanted."""
    limit: int
    among: Ints | None = None
    targets: Sequence[tuple[float, int]] = ()
    """The keys whose rank is wanted, each with its row to break ties."""


class Found(Struct, frozen=True, eq=False):
    rows: Ints
    """Best first; ties go to the earlier row."""
    keys: Floats
    ahead: list[int]
    """For each target, how many candidates beat it."""


def exact_keys(space: Space, rule: Rule, rows: Ints) -> Floats:
    if len(rows) <= _FEW:
        return rule.exact(space, rows)
    return np.concatenate([rule.exact(space, rows[span]) for span in chunk_spans(len(rows), 8 * space.dimensions)])


def beating(keys: Floats, rows: Ints, key: float, row: int) -> int:
    """How many of these rows rank before that one."""
    return int(np.count_nonzero(((keys > key) | ((keys == key) & (rows < row))) & (rows != row)))


def best(rows: Ints, keys: Floats, count: int) -> tuple[Ints, Floats]:
    order = np.lexsort((rows, -keys))[:count]
    order = order[keys[order] > -np.inf]
    return rows[order], keys[order]


class Sieve:
    def __init__(self, space: Space, wanted: Search, places: list[int]) -> None:
        """`places` says which lines of an Estimate are this search's probes."""
        self.search, self.places, self.floor = wanted, places, -np.inf
        self._space = space
        self.contenders: list[tuple[Ints, Floats]] = []
        self._surely_ahead: list[list[int]] = [[] for _ in wanted.targets]
        self._close: list[list[Ints]] = [[] for _ in wanted.targets]

    @property
    def is_plain(self) -> bool:
        """Whether its key is its one probe's cosine, and all that it wants is the best rows."""
        rule = self.search.rule
        return isinstance(rule, Additive) and rule.protocol.on_cosines and not self.search.targets

    def sift(self, span: slice, estimate: Estimate) -> None:
        """The first block must come first, since it sets the floor. The others may come from any thread."""
        wanted, start = self.search, span.start
        size = min(span.stop, wanted.limit) - start
        if size <= 0:
            return
        high = [estimate.high[place, :size] for place in self.places]
        width = estimate.width if isinstance(estimate.width, float) else estimate.width[:size]
        lengths = self._space.lengths[start : start + size]
        upper = wanted.rule.bound(high, width, lengths, upper=True)
        if not start or wanted.targets:
            lower = wanted.rule.bound(high, width, lengths, upper=False)
            if len(self._space.zero_rows):
                lower[lengths == 0] = -np.inf
            for row in wanted.rule.undefined_rows:
                lower[max(row - start, 0) : max(row - start + 1, 0)] = -np.inf
            if not start and 0 < wanted.count <= size:
                self.floor = _floor(lower, wanted.count)
            for index, (target, _) in enumerate(wanted.targets):
                ahead = lower > target
                self._surely_ahead[index].append(int(np.count_nonzero(ahead)))
                self._close[index].append(((upper >= target) ^ ahead).nonzero()[0] + start)
        if wanted.count:
            rows = (upper >= self.floor).nonzero()[0]
            self.contenders.append((rows + start, upper[rows]))

    def settle(self, is_coarse: bool) -> Found | None:
        """None if a coarse estimate let so much through that a plain scan is quicker than rescoring."""
        space, wanted, rule = self._space, self.search, self.search.rule
        rows, upper = (_joined([part[side] for part in self.contenders]) for side in (0, 1))
        # The exact keys of the most promising rows raise the floor, and few others can still reach it.
        order = np.argpartition(-upper, 2 * wanted.count) if len(rows) > 2 * wanted.count else np.arange(len(rows))
        promising, rest = rows[order[: 2 * wanted.count]], order[2 * wanted.count :]
        keys = exact_keys(space, rule, promising)
        others = rows[rest[upper[rest] >= np.sort(keys)[wanted.count]]] if len(rest) else rest
        if is_coarse and len(others) > _MOST_SURVIVORS * wanted.limit:
            return None
        if len(others):
            promising, keys = (
                np.concatenate([promising, others]),
                np.concatenate([keys, exact_keys(space, rule, others)]),
            )
        ahead = [
            sum(sure) + beating(exact_keys(space, rule, close), close, *target)
            for sure, close, target in zip(self._surely_ahead, map(_joined, self._close), wanted.targets, strict=True)
        ]
        return Found(*best(promising, keys, wanted.count), ahead)


def _floor(lower: Floats, count: int) -> float:
    """A value that at least `count` rows reach. The maxima of groups give a close one, sooner than a partition."""
    groups = 32 * count
    if len(lower) >= 8 * groups:
        lower = lower[: len(lower) // groups * groups].reshape(-1, groups).max(axis=0)
    return float(np.partition(lower, -count)[-count])


def _joined(parts: list[Any]) -> Any:
    return parts[0] if len(parts) == 1 else np.concatenate(parts or [np.zeros(0, np.intp)])
