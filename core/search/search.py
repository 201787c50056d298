"""Exact top rows and ranks. One pass bounds every row's score, and only rows that can matter are scored in float64."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib.util import find_spec

import numpy as np
from msgspec import structs

from wordmap.core.arrays import Floats
from wordmap.core.jobs import for_each
from wordmap.core.progress import SILENT, Progress
from wordmap.core.space.space import Space

from .batch_filter import BatchFilter
from .candidate_filter import CandidateFilter, Found, Search
from .estimators import (
    BLOCK_ROWS,
    CACHED_FLOATS,
    FEW_QUERY_VECTORS,
    Basis,
    BasisEstimator,
    Estimator,
    Float32Estimator,
    whole_tiles,
)

_QUERY_VECTORS_A_PASS = 256
_LARGE_BATCH = 64
_MOST_KEPT_ROWS = 8_000_000
"""That one pass may hold for rescoring. Only a table full of ties comes near it."""
_PRODUCTS_A_BLOCK = 1 << 20

MakeEstimator = Callable[[Floats], Estimator]
"""From the query vectors of one pass."""


def search(
    space: Space, searches: Sequence[Search], progress: Progress = SILENT, basis: Basis | None = None
) -> list[Found]:
    """Answer many searches. Those among the same rows share their passes."""
    space.wait(progress)
    groups: dict[int, dict[int, Search]] = {}
    for index, each in enumerate(searches):
        groups.setdefault(id(each.among), {})[index] = each
    found: dict[int, Found] = {}
    for group in groups.values():
        for make_estimator in _estimators(space, list(group.values()), basis):
            unanswered = {index: each for index, each in group.items() if index not in found}
            found |= _answer(space, unanswered, make_estimator, progress)
    return [found[index] for index in range(len(searches))]


def _estimators(space: Space, searches: Sequence[Search], basis: Basis | None) -> list[MakeEstimator]:
    """Quickest first. A coarse one may leave a search to the next."""
    among = searches[0].among
    if among is None and basis:
        return [partial(BasisEstimator, basis)]
    estimators: list[MakeEstimator] = []
    # A few rows are read sooner than NumKong is imported.
    are_many = among is None or len(among) > BLOCK_ROWS // 8
    if are_many and space.codes and find_spec("numkong"):
        from .int8_estimator import FineInt8Estimator, Int8Estimator

        estimators.append(partial(Int8Estimator, space.codes, among))
        if sum(len(each.scorer.query_vectors) for each in searches if each.targets) <= 2:
            estimators.append(partial(FineInt8Estimator, space.codes, among))
    return [*estimators, partial(Float32Estimator, space, among)]


def _answer(
    space: Space, searches: dict[int, Search], make_estimator: MakeEstimator, progress: Progress
) -> dict[int, Found]:
    """By their indexes, those of the searches for which this kind of estimator is fine enough."""
    found: dict[int, Found] = {}
    waiting = list(searches.items())[::-1]
    # A BatchFilter holds no whole block of estimates, so more searches fit.
    may_batch = all(each.scores_by_cosine and not each.targets for each in searches.values())
    pass_size = _QUERY_VECTORS_A_PASS * (2 if may_batch else 1)
    while waiting:
        progress.check()
        filters, query_vectors = _take_for_one_pass(space, waiting, pass_size)
        estimator = make_estimator(query_vectors)
        limit = max(each.search.limit for each in filters.values())
        # The first block sets the thresholds. It costs more than the others, and a batch makes do with less.
        first_rows = min(BLOCK_ROWS if len(query_vectors) < _LARGE_BATCH else BLOCK_ROWS // 4, limit)
        _add_block(estimator, list(filters.values()), slice(0, first_rows))
        undecided = {index: each.undecided_rows(first_rows) for index, each in filters.items()}
        undecided_share = sum(undecided.values()) / first_rows
        if undecided_share > estimator.most_undecided:
            filters = {index: each for index, each in filters.items() if not undecided[index]}
        elif undecided_share * limit > _MOST_KEPT_ROWS and len(filters) > 1:
            waiting += [(index, each.search) for index, each in filters.items()]
            pass_size = len(filters) // 2
            continue
        if filters:
            _add_other_blocks(estimator, list(filters.values()), len(query_vectors), first_rows, progress)
        for index, each in filters.items():
            if each.needs_restart:
                waiting.append((index, structs.replace(each.search, all_targets_deep=True)))
            elif answer := each.rescore(estimator.is_coarse):
                found[index] = answer
    return found


def _take_for_one_pass(
    space: Space, waiting: list[tuple[int, Search]], most: int
) -> tuple[dict[int, CandidateFilter], Floats]:
    """Filters for the last searches of `waiting`, and their distinct query vectors as (query vectors, dimensions)."""
    vector_indexes: dict[bytes, int] = {}
    filters: dict[int, CandidateFilter] = {}
    while waiting and len(vector_indexes) < most and len(filters) < most:
        index, each = waiting.pop()
        own = [vector_indexes.setdefault(vector.tobytes(), len(vector_indexes)) for vector in each.scorer.query_vectors]
        filters[index] = CandidateFilter(space, each, own)
    return filters, np.frombuffer(b"".join(vector_indexes)).reshape(len(vector_indexes), -1)


def _add_block(estimator: Estimator, filters: list[CandidateFilter], block: slice) -> None:
    estimate = estimator.estimate(block)
    for each in filters:
        each.add_block(block, estimate)


def _add_other_blocks(
    estimator: Estimator, filters: list[CandidateFilter], query_count: int, first_row: int, progress: Progress
) -> None:
    """All rows from `first_row` on."""
    limit = max(each.search.limit for each in filters)
    if first_row >= limit:
        return
    can_batch = all(e.search.scores_by_cosine and not e.deep_counts and e.search.limit == limit for e in filters)
    batch = BatchFilter(estimator, filters, query_count) if can_batch else None
    wanted_rows = _PRODUCTS_A_BLOCK // query_count if batch else max(CACHED_FLOATS // query_count, BLOCK_ROWS)
    block_rows = whole_tiles(min(wanted_rows, 2 * BLOCK_ROWS))
    blocks = [slice(first, min(first + block_rows, limit)) for first in range(first_row, limit, block_rows)]

    def add(block: slice) -> None:
        progress.check()
        if batch:
            batch.add_block(block)
        else:
            _add_block(estimator, filters, block)

    # A large float32 product brings its own threads.
    needs_threads = estimator.is_coarse or query_count <= FEW_QUERY_VECTORS or len(filters) < 16
    if needs_threads:
        for_each(add, blocks)
    else:
        for block in blocks:
            add(block)
    if batch:
        batch.hand_over()
