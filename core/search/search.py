"""Exact top rows and ranks. One pass bounds every row's key; only rows that could matter are scored in float64."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib.util import find_spec

import numpy as np

from wordmap.core.arrays import Floats, Ints
from wordmap.core.jobs import in_any_order
from wordmap.core.progress import SILENT, Progress
from wordmap.core.space.space import Space

from . import scan
from .scan import BLOCK, ESTIMATES_AT_ONCE, FEW_PROBES, Basis, Estimate
from .sieve import Found, Search, Sieve, beating, best, exact_keys

_PROBES_A_PASS = 128

Estimator = Callable[[slice], Estimate]


def search(
    space: Space, searches: Sequence[Search], progress: Progress = SILENT, basis: Basis | None = None
) -> list[Found]:
    """Answer many searches, sharing passes over the rows."""

    def plain(probes: Floats) -> Estimator:
        return lambda span: scan.estimate(probes, space.rows[span], space.lengths[span])

    found = {i: _among(space, each, each.among) for i, each in enumerate(searches) if each.among is not None}
    if space.codes and not basis and find_spec("numkong"):
        from .screen import Screen

        left = {i: each for i, each in enumerate(searches) if i not in found}
        found |= _passes(space, left, partial(Screen, space.codes), progress, screened=True)
    rest = {i: each for i, each in enumerate(searches) if i not in found}
    found |= _passes(space, rest, basis.estimator if basis else plain, progress, screened=False)
    return [found[i] for i in range(len(searches))]


def _among(space: Space, wanted: Search, rows: Ints) -> Found:
    keys = exact_keys(space, wanted.rule, rows)
    return Found(*best(rows, keys, wanted.count), [beating(keys, rows, *target) for target in wanted.targets])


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
        sieves: dict[int, Sieve] = {}
        while waiting and len(probes) < _PROBES_A_PASS and len(sieves) < _PROBES_A_PASS:
            index, each = waiting.pop()
            places = [probes.setdefault(probe.tobytes(), len(probes)) for probe in each.rule.probes]
            sieves[index] = Sieve(space, each, places)
        estimator = prepare(np.frombuffer(b"".join(probes)).reshape(len(probes), -1))
        progress.check()
        first = slice(0, min(BLOCK, max(sieve.search.limit for sieve in sieves.values())))
        estimate = estimator(first)
        for sieve in sieves.values():
            sieve.sift(first, estimate)
        # A deep rank would leave a tenth of the rows to rescore, and then the screen has saved nothing.
        sieves = {index: sieve for index, sieve in sieves.items() if not (screened and sieve.deep)}
        if not sieves:
            break
        _sift_the_rest(estimator, list(sieves.values()), len(probes), progress, screened)
        found |= {index: settled for index, sieve in sieves.items() if (settled := sieve.settle(screened))}
    return found


def _sift_the_rest(estimator: Estimator, sieves: list[Sieve], probes: int, progress: Progress, screened: bool) -> None:
    limit = max(sieve.search.limit for sieve in sieves)
    is_batch = probes > 1 and [each.places for each in sieves] == [[place] for place in range(probes)]
    is_batch = is_batch and all(each.is_plain and each.search.limit == limit for each in sieves)

    def sift(span: slice) -> None:
        progress.check()
        estimate = estimator(span)
        for sieve in sieves:
            sieve.sift(span, estimate)

    def sift_together(span: slice) -> tuple[Ints, Ints, Floats]:
        progress.check()
        high = estimator(span).high
        hits = np.flatnonzero(high >= floors)
        places, columns = np.divmod(hits, high.shape[1])
        return places, columns + span.start, high.ravel()[hits]

    size = min(max(ESTIMATES_AT_ONCE // probes, 1 if is_batch and screened else BLOCK), 2 * BLOCK)
    rest = [slice(start, min(start + size, limit)) for start in range(BLOCK, limit, size)]
    # A matrix product brings its own threads.
    run = in_any_order if screened or probes <= FEW_PROBES or len(sieves) < 16 else map
    if not (is_batch and rest):
        list(run(sift, rest))
        return
    floors = np.array([[sieve.floor] for sieve in sieves], np.float32)
    places, rows, upper = map(np.concatenate, zip(*run(sift_together, rest), strict=True))
    order = np.argsort(places.astype(np.uint8), kind="stable")
    for sieve, own in zip(sieves, np.split(order, np.bincount(places, minlength=probes).cumsum()), strict=False):
        sieve.contenders.append((rows[own], upper[own]))
