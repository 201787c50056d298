"""Exact top rows and ranks. One pass bounds every row's key; only rows that could matter are scored in float64."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib.util import find_spec

import numpy as np
from msgspec import structs

from wordmap.core.arrays import Floats
from wordmap.core.jobs import in_any_order
from wordmap.core.progress import SILENT, Progress
from wordmap.core.space.space import Space

from .batch_filter import Together
from .candidate_filter import Found, Search, Sieve
from .estimators import BLOCK, ESTIMATES_AT_ONCE, FEW_PROBES, Basis, Combination, Estimator, Scan, whole_tiles

_PROBES_A_PASS = 256
_BATCH = 64
# Rows that one pass may hold for rescoring. Only a table full of ties comes near it.
_MOST_GATHERED = 8_000_000
_PRODUCTS_AT_ONCE = 1 << 20


def search(
    space: Space, searches: Sequence[Search], progress: Progress = SILENT, basis: Basis | None = None
) -> list[Found]:
    """Answer many searches, sharing passes over the rows."""
    groups: dict[int, dict[int, Search]] = {}
    for index, each in enumerate(searches):
        groups.setdefault(id(each.among), {})[index] = each
    found: dict[int, Found] = {}
    for group in groups.values():
        for prepare in _estimators(space, list(group.values()), basis):
            found |= _passes(space, {i: each for i, each in group.items() if i not in found}, prepare, progress)
    return [found[i] for i in range(len(searches))]


def _estimators(space: Space, searches: Sequence[Search], basis: Basis | None) -> list[Callable[[Floats], Estimator]]:
    """Quickest first, for searches among the same rows. A coarse one may leave a search to the next."""
    among = searches[0].among
    if among is None and basis:
        return [partial(Combination, basis)]
    screens = []
    if among is None and space.codes and find_spec("numkong"):
        from .int8_estimator import FineScreen, Screen

        is_few = sum(len(each.rule.probes) for each in searches if each.targets) <= 2
        screens = [partial(screen, space.codes) for screen in ([Screen, FineScreen] if is_few else [Screen])]
    return [*screens, partial(Scan, space, among)]


def _passes(
    space: Space, searches: dict[int, Search], prepare: Callable[[Floats], Estimator], progress: Progress
) -> dict[int, Found]:
    found: dict[int, Found] = {}
    waiting = list(searches.items())[::-1]
    # Plain searches hold no whole block of estimates after the first, so more of them fit.
    most = _PROBES_A_PASS * (2 if all(each.has_plain_key and not each.targets for _, each in waiting) else 1)
    while waiting:
        progress.check()
        sieves, probes = _take(space, waiting, most)
        estimator, limit = prepare(probes), max(sieve.search.limit for sieve in sieves.values())
        # The first block sets the floors. It costs more than the others, and for a batch a quarter of one is enough.
        first = slice(0, min(BLOCK if len(probes) < _BATCH else BLOCK // 4, limit))
        estimate = estimator(first)
        for sieve in sieves.values():
            sieve.sift(first, estimate)
        doubts = {index: sieve.doubts(first.stop) for index, sieve in sieves.items()}
        in_doubt = sum(doubts.values()) / first.stop
        if in_doubt > estimator.most_in_doubt:
            sieves = {index: sieve for index, sieve in sieves.items() if not doubts[index]}
        elif in_doubt * limit > _MOST_GATHERED and len(sieves) > 1:
            waiting += [(index, sieve.search) for index, sieve in sieves.items()]
            most = len(sieves) // 2
            continue
        if sieves:
            _sift_the_rest(estimator, list(sieves.values()), len(probes), first.stop, progress)
        for index, sieve in sieves.items():
            if sieve.has_misjudged:
                waiting.append((index, structs.replace(sieve.search, all_deep=True)))
            elif settled := sieve.settle(estimator.is_coarse):
                found[index] = settled
    return found


def _take(space: Space, waiting: list[tuple[int, Search]], most: int) -> tuple[dict[int, Sieve], Floats]:
    """The sieves of one pass, and their probes. Rules that share a probe share its dot products."""
    probes: dict[bytes, int] = {}
    sieves: dict[int, Sieve] = {}
    while waiting and len(probes) < most and len(sieves) < most:
        index, each = waiting.pop()
        places = [probes.setdefault(probe.tobytes(), len(probes)) for probe in each.rule.probes]
        sieves[index] = Sieve(space, each, places)
    return sieves, np.frombuffer(b"".join(probes)).reshape(len(probes), -1)


def _sift_the_rest(estimator: Estimator, sieves: list[Sieve], probes: int, start: int, progress: Progress) -> None:
    limit = max(sieve.search.limit for sieve in sieves)
    is_plain = all(each.search.has_plain_key and not each.deep and each.search.limit == limit for each in sieves)
    size = min(_PRODUCTS_AT_ONCE // probes if is_plain else max(ESTIMATES_AT_ONCE // probes, BLOCK), 2 * BLOCK)
    size = whole_tiles(size)
    blocks = [slice(edge, min(edge + size, limit)) for edge in range(start, limit, size)]

    def run(work: Callable[[slice], None]) -> None:
        def checked(span: slice) -> None:
            progress.check()
            work(span)

        # A matrix product brings its own threads.
        is_threaded = estimator.is_coarse or probes <= FEW_PROBES or len(sieves) < 16
        list((in_any_order if is_threaded else map)(checked, blocks))

    def sift_each(span: slice) -> None:
        estimate = estimator(span)
        for sieve in sieves:
            sieve.sift(span, estimate)

    if is_plain and blocks:
        together = Together(estimator, sieves, probes)
        run(together.sift)
        together.hand_out()
    else:
        run(sift_each)
