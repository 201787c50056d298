"""Filters a block for many searches in one comparison. It serves those that score by cosine and have no deep target."""

import numpy as np

from wordmap.core.arrays import Floats, Ints

from .candidate_filter import CandidateFilter, Candidates
from .estimators import Estimator, Pairs


class BatchFilter:
    """Stands in for the searches' own filters after the first block, and hands them their candidates at the end.

    To raise a threshold cheaply, rows are dealt into groups by their number. Each group's best lower bound belongs to
    another row, so the k-th best of those is a cosine that k rows surely reach.
    """

    def __init__(self, estimator: Estimator, filters: list[CandidateFilter], query_count: int) -> None:
        self._estimator = estimator
        self._filters = filters
        self._query_count = query_count
        self._query_of_filter = np.array([each.query_indexes[0] for each in filters])
        self._with_largest_k = max(filters, key=lambda each: each.search.k)
        self._thresholds = self._least_by_query([each.threshold for each in filters])
        self._highest_thresholds = self._least_by_query([each.lowest_shallow_target() for each in filters])
        self._group_bests = np.zeros((query_count, 4 * self._with_largest_k.search.k + 1))
        self._pairs: list[Pairs] = []
        self._pairs_since_raising = 0

    def _least_by_query(self, by_filter: list[float]) -> Floats:
        """Several searches may share a query vector."""
        by_query = np.full(self._query_count, np.inf)
        np.minimum.at(by_query, self._query_of_filter, by_filter)
        return by_query

    def add_block(self, block: slice) -> None:
        """From any thread. In a race, a threshold merely stays lower than it might."""
        pairs = self._estimator.pairs_reaching(block, self._thresholds[:, None])
        counts = np.bincount(pairs.queries, minlength=self._query_count)
        has_too_many = counts > self._with_largest_k.max_candidates(block.stop - block.start)
        if has_too_many.any():
            by_query = self._indexes_by_query(pairs)
            for index in np.flatnonzero(has_too_many[self._query_of_filter]).tolist():
                own = by_query[self._query_of_filter[index]]
                self._filters[index].raise_threshold(pairs.rows[own], pairs.highest[own])
            raised = self._least_by_query([each.threshold for each in self._filters])
            self._thresholds = np.maximum(self._thresholds, raised)
            pairs = self._still_reaching(pairs)
        self._pairs.append(pairs)
        self._raise_thresholds(pairs)

    def _raise_thresholds(self, pairs: Pairs) -> None:
        groups = self._group_bests.shape[1]
        lowest = pairs.highest - self._estimator.width(pairs.rows)
        cells = pairs.queries * groups + pairs.rows % groups
        np.maximum.at(self._group_bests.ravel(), cells, lowest.astype(np.float64))
        self._pairs_since_raising += len(lowest)
        if self._pairs_since_raising > self._group_bests.size // 2:
            self._pairs_since_raising = 0
            reached = np.sort(self._group_bests)[:, -max(self._with_largest_k.search.k, 1)]
            # A zero row has the cosine 0 and is never ranked, so only a cosine above 0 counts.
            reached = np.where(reached > 0, np.minimum(reached, self._highest_thresholds), -np.inf)
            self._thresholds = np.maximum(self._thresholds, reached)

    def _still_reaching(self, pairs: Pairs) -> Pairs:
        kept = np.flatnonzero(pairs.highest >= self._thresholds[pairs.queries])
        return Pairs(pairs.queries[kept], pairs.rows[kept], pairs.highest[kept])

    def hand_over(self) -> None:
        all_pairs = Pairs(*map(np.concatenate, zip(*self._pairs, strict=True)))
        pairs = self._still_reaching(all_pairs)
        by_query = self._indexes_by_query(pairs)
        for each in self._filters:
            own = by_query[each.query_indexes[0]]
            each.candidates.append(Candidates(pairs.rows[own], pairs.highest[own]))

    def _indexes_by_query(self, pairs: Pairs) -> list[Ints]:
        """For each query vector, the indexes of its pairs."""
        # numpy sorts 16-bit integers by radix, in linear time.
        order = np.argsort(pairs.queries.astype(np.uint16), kind="stable")
        return np.split(order, np.bincount(pairs.queries, minlength=self._query_count).cumsum())
