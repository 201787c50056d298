"""Gathers, a block at a time, the rows that might be among the best or might tie with a target; then settles them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import Struct

from wordmap.core.arrays import Floats, Ints
from wordmap.core.jobs import in_any_order, spans
from wordmap.core.space.reading import chunk_spans
from wordmap.core.space.space import Space

from .estimators import ESTIMATES_AT_ONCE, MOST_SURVIVORS, Estimate, estimate
from .scoring import Additive, Rule

_FEW = 256

_Count = tuple[int, Ints]
"""How many rows surely beat a key, and which are too close to tell."""


class Search(Struct, frozen=True, eq=False):
    rule: Rule
    count: int
    """How many of the best rows are wanted."""
    limit: int
    """How many candidates there are: the first so many rows, or all of `among`."""
    among: Ints | None = None
    """Sorted. Blocks and what is gathered from them then count positions in it, and not rows."""
    targets: Sequence[tuple[float, int]] = ()
    """The keys whose rank is wanted, each with its row to break ties."""
    all_deep: bool = False
    """Whether the targets are deep whatever the first block suggests."""

    def rows_at(self, positions: Ints) -> Ints:
        return positions if self.among is None else self.among[positions]

    @property
    def has_plain_key(self) -> bool:
        """Whether its key is its one probe's cosine."""
        return isinstance(self.rule, Additive) and self.rule.protocol.on_cosines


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
    """A row is a contender if it may reach the floor. A target above the floor can be beaten only by contenders;
    for a deep one, the rows that surely beat it are counted, and those that are close are gathered."""

    def __init__(self, space: Space, wanted: Search, places: list[int]) -> None:
        """`places` says which lines of an Estimate are this search's probes."""
        self.search, self.places, self._space = wanted, places, space
        self.floor = -np.inf if wanted.count else np.inf
        self.contenders: list[tuple[Ints, Floats]] = []
        self._best_keys: Floats = np.zeros(0)
        self.deep: dict[float, list[_Count]] = {}
        self.has_misjudged = False
        """A target has turned out to be deep, so this sieve has stopped, and the search must start again."""

    def crowd(self, size: int) -> int:
        """More contenders than this among so many rows mean that the floor is too low, or the estimate too coarse."""
        return max(4 * self.search.count, size // 100)

    def doubts(self, size: int) -> int:
        """How many rows of the first block it has gathered, beyond what any search does."""
        close = sum(len(rows) for parts in self.deep.values() for _, rows in parts)
        return close + sum(max(len(rows) - self.crowd(size), 0) for rows, _ in self.contenders)

    def sift(self, span: slice, block: Estimate) -> None:
        """The first block must come first, since it says which targets are deep. The rest may come from any thread."""
        wanted, start = self.search, span.start
        size = min(span.stop, wanted.limit) - start
        if size <= 0:
            return
        high = [block.high[place, :size] for place in self.places]
        width = block.width if isinstance(block.width, float) else block.width[:size]
        own = slice(start, start + size)
        lengths = self._space.lengths[own if wanted.among is None else wanted.among[own]]
        upper = wanted.rule.bound(high, width, lengths, upper=True)
        if not start or self.deep:
            lower = wanted.rule.bound(high, width, lengths, upper=False)
            if len(self._space.zero_rows):
                lower[lengths == 0] = -np.inf
            for row in wanted.rule.undefined_rows:
                lower[wanted.rows_at(np.arange(own.start, own.stop)) == row] = -np.inf
            if not start:
                self.floor = _floor(lower, wanted.count) if 0 < wanted.count <= size else self.floor
                self.deep = {key: [] for key, _ in wanted.targets if key < self.floor or wanted.all_deep}
            for key, parts in self.deep.items():
                ahead, close = _ahead_and_close(lower, upper, key)
                parts.append((ahead, close + start))
        rows = (upper >= self.floor).nonzero()[0]
        if start and len(rows) > self.crowd(size):
            self.raise_floor(rows + start, upper[rows])
            rows = rows[upper[rows] >= self.floor]
        self.contenders.append((rows + start, upper[rows]))

    def raise_floor(self, rows: Ints, upper: Floats) -> None:
        """From a crowded block. In a table sorted by language or topic, the first may hold nothing near the query."""
        if not (count := self.search.count):
            return
        promising = self.search.rows_at(rows[np.argpartition(upper, -count)[-count:]])
        keys = exact_keys(self._space, self.search.rule, promising)
        # If two threads do this at once, the floor merely stays lower than it might.
        self._best_keys = keys = np.sort(np.append(self._best_keys, keys))[-count:]
        floor = float(keys[0])
        if self.below_targets(floor) < floor:
            self.has_misjudged = True
        self.floor = np.inf if self.has_misjudged else max(self.floor, floor)

    def below_targets(self, floor: float) -> float:
        return min([floor, *(key for key, _ in self.search.targets if key not in self.deep)])

    def settle(self, is_coarse: bool) -> Found | None:
        """None if a coarse estimate let so much through that a plain scan is quicker than rescoring."""
        space, wanted, rule = self._space, self.search, self.search.rule
        rows, upper = _joined([part[0] for part in self.contenders]), _joined([part[1] for part in self.contenders])
        rows = wanted.rows_at(rows)
        # The exact keys of the most promising rows raise the floor, and few others can still reach it.
        first = 2 * wanted.count
        order = (-upper).argpartition(first) if len(rows) > first else np.arange(len(rows))
        scored, rest = rows[order[:first]], order[first:]
        keys = exact_keys(space, rule, scored)
        if len(rest):
            floor = self.below_targets(np.sort(keys)[-wanted.count])
            others = rows[rest[upper[rest] >= floor]]
            if is_coarse and len(others) > MOST_SURVIVORS * wanted.limit:
                return None
            if len(others):
                scored, keys = np.concatenate([scored, others]), np.concatenate([keys, exact_keys(space, rule, others)])
        ahead = [
            self._deep_rank(key, row, is_coarse) if key in self.deep else beating(keys, scored, key, row)
            for key, row in wanted.targets
        ]
        return Found(*best(scored, keys, wanted.count), ahead)

    def _deep_rank(self, key: float, row: int, is_coarse: bool) -> int:
        sure, close = _totalled(self.deep[key])
        close = self.search.rows_at(close)
        if is_coarse and len(close) > _FEW:
            more, close = _narrowed(self._space, self.search.rule, close, key)
            sure += more
        return sure + beating(exact_keys(self._space, self.search.rule, close), close, key, row)


def _narrowed(space: Space, rule: Rule, rows: Ints, key: float) -> _Count:
    """Decides most of these rows in float32, on all cores."""
    rows = rows[(space.lengths[rows] > 0) & ~np.isin(rows, rule.undefined_rows)]
    # The scattered mapping brings in one page at a time, which is slow for many.
    is_few = len(rows) < len(space) // 200

    def narrow(span: slice) -> _Count:
        part = rows[span]
        lengths, vectors = space.lengths[part], space.gather(part) if is_few else space.rows.take(part, axis=0)
        high, width = estimate(rule.probes, vectors, lengths)
        lower, upper = (rule.bound(high, width, lengths, side) for side in (False, True))
        ahead, close = _ahead_and_close(lower, upper, key)
        return ahead, part[close]

    return _totalled(in_any_order(narrow, spans(len(rows), ESTIMATES_AT_ONCE // space.dimensions)))


def _totalled(counts: list[_Count]) -> _Count:
    return sum(ahead for ahead, _ in counts), _joined([close for _, close in counts])


def _ahead_and_close(lower: Floats, upper: Floats, key: float) -> _Count:
    ahead = lower > key
    return int(np.count_nonzero(ahead)), ((upper >= key) ^ ahead).nonzero()[0]


def _floor(lower: Floats, count: int) -> float:
    """A value that at least `count` rows reach. The maxima of groups give a close one, sooner than a partition."""
    groups = 32 * count
    if len(lower) >= 8 * groups:
        lower = lower[: len(lower) // groups * groups].reshape(-1, groups).max(axis=0)
    return float(np.partition(lower, -count)[-count])


def _joined(parts: list[Any]) -> Any:
    return parts[0] if len(parts) == 1 else np.concatenate(parts or [np.zeros(0, np.intp)])
