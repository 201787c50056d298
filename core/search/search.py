"""Exact top rows and ranks. One pass bounds every row's key; only rows that could matter are scored in float64."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
from msgspec import Struct

from wordmap.core.arrays import Floats, Ints
from wordmap.core.jobs import in_parallel, spans
from wordmap.core.progress import SILENT, Progress
from wordmap.core.space.reading import chunk_spans
from wordmap.core.space.space import Space

from . import scan
from .scan import Basis, Estimate
from .score import Rule

BLOCK = 32_768
_PROBES_A_PASS = 128
_MOST_SURVIVORS = 0.15
_FEW = 256

Estimator = Callable[[slice], Estimate]


class Search(Struct, frozen=True, eq=False):
    rule: Rule
    count: int
    """How many of the best rows are wanted."""
    limit: int
    among: Ints | None = None
    targets: Floats = np.zeros(0)
    """Keys whose rank is wanted, with `target_rows` to break ties."""
    target_rows: Sequence[int] = ()


class Found(Struct, frozen=True, eq=False):
    rows: Ints
    """Best first; ties go to the earlier row."""
    keys: Floats
    ahead: list[int]
    """For each target, how many candidates beat it."""


def search(
    space: Space, searches: Sequence[Search], progress: Progress = SILENT, basis: Basis | None = None
) -> list[Found]:
    """Answer many searches, sharing passes over the rows."""

    def plain(probes: Floats) -> Estimator:
        return lambda span: scan.estimate(probes, space.rows[span], space.lengths[span])

    found = {i: _among(space, each, each.among) for i, each in enumerate(searches) if each.among is not None}
    if space.codes and not basis and find_spec("numkong"):
        from .screen import Screen

        # A deep rank leaves a tenth of the rows to rescore, and then the screen has saved nothing.
        shallow = {i: each for i, each in enumerate(searches) if i not in found and not len(each.targets)}
        found |= _passes(space, shallow, partial(Screen, space.codes), progress, screened=True)
    rest = {i: each for i, each in enumerate(searches) if i not in found}
    found |= _passes(space, rest, basis.estimator if basis else plain, progress, screened=False)
    return [found[i] for i in range(len(searches))]


def exact_keys(space: Space, rule: Rule, rows: Ints) -> Floats:
    if len(rows) <= _FEW:
        return rule.exact(space, rows)
    return np.concatenate([rule.exact(space, rows[span]) for span in chunk_spans(len(rows), space.dimensions)])


def beating(keys: Floats, rows: Ints, key: float, row: int) -> int:
    """How many of these rows rank before that one."""
    return int(np.count_nonzero(((keys > key) | ((keys == key) & (rows < row))) & (rows != row)))


def _best(rows: Ints, keys: Floats, count: int) -> tuple[Ints, Floats]:
    order = np.lexsort((rows, -keys))[:count]
    order = order[keys[order] > -np.inf]
    return rows[order], keys[order]


def _among(space: Space, wanted: Search, rows: Ints) -> Found:
    keys = exact_keys(space, wanted.rule, rows)
    ahead = [beating(keys, rows, *target) for target in zip(wanted.targets, wanted.target_rows, strict=True)]
    return Found(*_best(rows, keys, wanted.count), ahead)


def _passes(
    space: Space,
    searches: dict[int, Search],
    prepare: Callable[[Floats], Estimator],
    progress: Progress,
    screened: bool,
) -> dict[int, Found]:
    found: dict[int, Found] = {}
    waiting = list(searches.items())[::-1]
    while waiting:
        # Rules that share a probe share its dot products.
        probes: dict[bytes, int] = {}
        sieves: dict[int, _Sieve] = {}
        while waiting and len(probes) < _PROBES_A_PASS and len(sieves) < _PROBES_A_PASS:
            index, each = waiting.pop()
            places = [probes.setdefault(probe.tobytes(), len(probes)) for probe in each.rule.probes]
            sieves[index] = _Sieve(space, each, places)
        matrix = np.frombuffer(b"".join(probes)).reshape(len(probes), -1)
        _sift_all(prepare(matrix), list(sieves.values()), progress, threaded=screened)
        found |= {i: sieve.settle() for i, sieve in sieves.items() if not (screened and sieve.is_flooded())}
    return found


def _sift_all(estimator: Estimator, sieves: "list[_Sieve]", progress: Progress, threaded: bool) -> None:
    first, *rest = spans(max(sieve.search.limit for sieve in sieves), BLOCK)

    def sift(span: slice) -> None:
        progress.check()
        estimate = estimator(span)
        for sieve in sieves:
            sieve.sift(span, estimate)

    # The first block sets each floor. BLAS brings its own threads; the screen needs ours.
    sift(first)
    for _ in in_parallel(sift, rest) if threaded else map(sift, rest):
        pass


class _Sieve:
    """Gathers, a block at a time, the rows that might be among the best or might tie with a target."""

    def __init__(self, space: Space, wanted: Search, places: list[int]) -> None:
        self.search, self._space, self._places = wanted, space, places
        self._unranked = np.union1d(space.zero_rows, wanted.rule.undefined_rows).astype(np.intp)
        self._floor = -np.inf
        self._contenders: list[tuple[Ints, Floats]] = []
        self._surely_ahead: list[list[int]] = [[] for _ in wanted.targets]
        self._close: list[list[Ints]] = [[] for _ in wanted.targets]

    def sift(self, span: slice, estimate: Estimate) -> None:
        wanted, start = self.search, span.start
        size = min(span.stop, wanted.limit) - start
        if size <= 0:
            return
        high = [estimate.high[place, :size] for place in self._places]
        width = estimate.width if isinstance(estimate.width, float) else estimate.width[:size]
        lengths = self._space.lengths[start : start + size]
        upper = wanted.rule.bound(high, width, lengths, upper=True)
        if not start or len(wanted.targets):
            lower = wanted.rule.bound(high, width, lengths, upper=False)
            if len(self._unranked):
                lower[self._unranked[(self._unranked >= start) & (self._unranked < start + size)] - start] = -np.inf
            if not start and 0 < wanted.count <= size:
                self._floor = np.partition(lower, size - wanted.count)[size - wanted.count]
            for index, target in enumerate(wanted.targets.tolist()):
                ahead = lower > target
                self._surely_ahead[index].append(int(np.count_nonzero(ahead)))
                self._close[index].append(((upper >= target) ^ ahead).nonzero()[0] + start)
        if wanted.count:
            rows = (upper >= self._floor).nonzero()[0]
            self._contenders.append((rows + start, upper[rows]))

    def is_flooded(self) -> bool:
        """Whether the screen let so much through that a plain scan is quicker than rescoring."""
        return len(self._shortlist()) > max(_MOST_SURVIVORS * self.search.limit, 2 * self.search.count)

    def _shortlist(self) -> Ints:
        """Raise the floor to the exact keys of the most promising rows, and keep what can still reach it."""
        count = self.search.count
        rows, upper = (_joined(part[i] for part in self._contenders) for i in (0, 1))
        if len(self._contenders) > 1 and len(rows) > 2 * count:
            promising = rows[np.argpartition(upper, -2 * count)[-2 * count :]]
            reach = upper >= np.sort(exact_keys(self._space, self.search.rule, promising))[count]
            rows = rows[reach]
            self._contenders = [(rows, upper[reach])]
        return rows

    def settle(self) -> Found:
        space, wanted = self._space, self.search
        rows = self._shortlist()
        ahead = []
        for index, (key, row) in enumerate(zip(wanted.targets, wanted.target_rows, strict=True)):
            close = _joined(self._close[index])
            ahead.append(
                sum(self._surely_ahead[index]) + beating(exact_keys(space, wanted.rule, close), close, key, row)
            )
        return Found(*_best(rows, exact_keys(space, wanted.rule, rows), wanted.count), ahead)


def _joined(parts: Iterable[Any]) -> Any:
    return np.concatenate([*parts] or [np.zeros(0, np.intp)])
