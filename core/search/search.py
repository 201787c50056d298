"""Exact top rows and ranks. One pass bounds every row's key; only rows that could matter are scored in float64."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib.util import find_spec

import numpy as np

from wordmap.core.arrays import Floats, Ints
from wordmap.core.jobs import in_any_order
from wordmap.core.progress import SILENT, Progress
from wordmap.core.space.space import Space

from .scan import BLOCK, FEW_PROBES, Basis, Combination, Estimator, Scan
from .sieve import Found, Search, Sieve, beating, best, exact_keys

_PROBES_A_PASS = 256
_BATCH = 64
_PRODUCTS_AT_ONCE = 1 << 20


def search(
    space: Space, searches: Sequence[Search], progress: Progress = SILENT, basis: Basis | None = None
) -> list[Found]:
    """Answer many searches, sharing passes over the rows."""
    found = {i: _among(space, each, each.among) for i, each in enumerate(searches) if each.among is not None}
    for prepare in _estimators(space, searches, basis):
        found |= _passes(space, {i: each for i, each in enumerate(searches) if i not in found}, prepare, progress)
    return [found[i] for i in range(len(searches))]


def _estimators(space: Space, searches: Sequence[Search], basis: Basis | None) -> list[Callable[[Floats], Estimator]]:
    """Quickest first. A coarse one may leave a search to the next."""
    if basis:
        return [partial(Combination, basis)]
    if not (space.codes and find_spec("numkong")):
        return [partial(Scan, space)]
    from .screen import FineScreen, Screen

    is_few = sum(len(each.rule.probes) for each in searches if each.targets) <= 2
    screens = [Screen, FineScreen] if is_few else [Screen]
    return [*(partial(screen, space.codes) for screen in screens), partial(Scan, space)]


def _among(space: Space, wanted: Search, rows: Ints) -> Found:
    keys = exact_keys(space, wanted.rule, rows)
    return Found(*best(rows, keys, wanted.count), [beating(keys, rows, *target) for target in wanted.targets])


def _passes(
    space: Space, searches: dict[int, Search], prepare: Callable[[Floats], Estimator], progress: Progress
) -> dict[int, Found]:
    found: dict[int, Found] = {}
    waiting = list(searches.items())[::-1]
    # Plain searches hold no whole block of estimates after the first, so more of them fit.
    most = _PROBES_A_PASS * (2 if all(each.has_plain_key and not each.targets for _, each in waiting) else 1)
    while waiting:
        # Rules that share a probe share its dot products.
        probes: dict[bytes, int] = {}
        sieves: dict[int, Sieve] = {}
        while waiting and len(probes) < most and len(sieves) < most:
            index, each = waiting.pop()
            places = [probes.setdefault(probe.tobytes(), len(probes)) for probe in each.rule.probes]
            sieves[index] = Sieve(space, each, places)
        estimator = prepare(np.frombuffer(b"".join(probes)).reshape(len(probes), -1))
        progress.check()
        # The first block sets the floors. It costs more than the others, and for a batch half of one is enough.
        size = BLOCK if len(probes) < _BATCH else BLOCK // 2
        first = slice(0, min(size, max(sieve.search.limit for sieve in sieves.values())))
        estimate = estimator(first)
        for sieve in sieves.values():
            sieve.sift(first, estimate)
        # Each deep rank reads its own close rows again, whereas all of them could share one plain scan.
        if sum(sieve.close_count for sieve in sieves.values()) > estimator.most_close * first.stop:
            sieves = {index: sieve for index, sieve in sieves.items() if not sieve.deep}
        if not sieves:
            break
        _sift_the_rest(estimator, list(sieves.values()), len(probes), first.stop, progress)
        found |= {i: settled for i, sieve in sieves.items() if (settled := sieve.settle(estimator.is_coarse))}
    return found


def _sift_the_rest(estimator: Estimator, sieves: list[Sieve], probes: int, start: int, progress: Progress) -> None:
    limit = max(sieve.search.limit for sieve in sieves)
    floors = np.full((probes, 1), np.inf)
    for sieve in sieves:
        floors[sieve.places] = np.minimum(floors[sieve.places], sieve.floor)
    is_plain = all(each.search.has_plain_key and not each.deep and each.search.limit == limit for each in sieves)

    def sift(span: slice) -> None:
        progress.check()
        estimate = estimator(span)
        for sieve in sieves:
            sieve.sift(span, estimate)

    def sift_together(span: slice) -> tuple[Ints, Ints, Floats]:
        progress.check()
        return estimator.reaching(span, floors)

    size = min(max(_PRODUCTS_AT_ONCE // probes, 1 if is_plain else BLOCK), 2 * BLOCK)
    rest = [slice(edge, min(edge + size, limit)) for edge in range(start, limit, size)]
    # A matrix product brings its own threads.
    run = in_any_order if estimator.is_coarse or probes <= FEW_PROBES or len(sieves) < 16 else map
    if not (is_plain and rest):
        list(run(sift, rest))
        return
    places, rows, upper = map(np.concatenate, zip(*run(sift_together, rest), strict=True))
    order = np.argsort(places.astype(np.uint16), kind="stable")
    by_place = np.split(order, np.bincount(places, minlength=probes).cumsum())
    for sieve in sieves:
        own = by_place[sieve.places[0]]
        sieve.contenders.append((rows[own], upper[own]))
