"""The arithmetic of WEAT, for target lists X and Y and attribute lists A and B.

A word's association is its mean cosine with A less its mean cosine with B. The bootstrap and leave-one-out differ
only in how often each word counts, so both are columns of weights.
"""

import numpy as np

from wordmap.core.arrays import Floats, Ints
from wordmap.core.sources.bias_axis import units
from wordmap.core.space.lookup import Match
from wordmap.core.space.space import Space

from ..evaluation.statistics import DRAWS, resampled_counts

_STAND_INS = 24
_LEFT_OUT_A_BLOCK = 256


def effect_sizes(values: Floats, size: int, weights: Floats | None = None) -> Floats:
    """The mean of the first `size` values less that of the rest, over the standard deviation of all (ddof 1).

    `values` is (n,), or (n, trials) for a result a column. `weights`, of the same shape, says how often each value
    counts. The result is NaN where the values do not vary.
    """
    if weights is None:
        weights = np.ones_like(values)
    weighted = values * weights
    first_mean = weighted[:size].sum(axis=0) / weights[:size].sum(axis=0)
    second_mean = weighted[size:].sum(axis=0) / weights[size:].sum(axis=0)
    total = weights.sum(axis=0)
    mean = weighted.sum(axis=0) / total
    variance = (weights * (values - mean) ** 2).sum(axis=0) / (total - 1)
    deviation = np.where(variance > 1e-24, np.sqrt(variance), np.nan)
    return np.asarray((first_mean - second_mean) / deviation)


class WeatVectors:
    """The unit vectors of the four lists. Arrays over all the words are in the order X, Y, A, B."""

    def __init__(self, x: list[Match], y: list[Match], a: list[Match], b: list[Match]) -> None:
        self._sizes = (len(x), len(y), len(a), len(b))
        self._x_size = len(x)
        self._a_size = len(a)
        self._targets = units(x + y)
        self._attributes = units(a + b)
        self.direction = self._directions(np.ones((len(self._attributes), 1)))[:, 0]
        """(d,): its product with a unit vector is that word's association."""
        self.associations = self._targets @ self.direction

    def bootstrap(self, random: "np.random.Generator") -> Floats:
        """(DRAWS,): the effect size with each list resampled."""
        counts = np.vstack([resampled_counts(random, size, DRAWS) for size in self._sizes])
        return self._effect_sizes(counts.astype(np.float64))

    def leave_one_out(self) -> Floats:
        """(words,): the effect size without each word."""
        count = sum(self._sizes)
        blocks = []
        for start in range(0, count, _LEFT_OUT_A_BLOCK):
            columns = min(_LEFT_OUT_A_BLOCK, count - start)
            # Column j leaves out word start + j.
            weights = 1 - np.eye(count, columns, -start)
            blocks.append(self._effect_sizes(weights))
        return np.concatenate(blocks)

    def _directions(self, attribute_weights: Floats) -> Floats:
        """From (attributes, trials) to (d, trials): the weighted mean of A less that of B."""
        a = attribute_weights[: self._a_size]
        b = attribute_weights[self._a_size :]
        signed_shares = np.vstack([a / a.sum(axis=0), -b / b.sum(axis=0)])
        return self._attributes.T @ signed_shares

    def _effect_sizes(self, weights: Floats) -> Floats:
        """From (words, trials) to (trials,)."""
        target_weights = weights[: len(self._targets)]
        attribute_weights = weights[len(self._targets) :]
        associations = self._targets @ self._directions(attribute_weights)
        return effect_sizes(associations, self._x_size, target_weights)


def random_associations(space: Space, targets: list[Match], direction: Floats, random: "np.random.Generator") -> Floats:
    """(targets, DRAWS): the associations of random words that stand in for each target.

    They come from within a tenth of the target's frequency rank, if that is known.
    """
    # A word with no row is rarer than any that has one.
    ranks = np.array([len(space) if m.row is None else space.frequency_rank(m.row) for m in targets])[:, None] - 1
    least_reach = 50 if space.knows_frequency else len(space)
    reach = np.maximum(ranks // 10, least_reach)
    low = np.maximum(ranks - reach, 0)
    high = np.minimum(ranks + reach, len(space))
    stand_ins: Ints = random.integers(low, high, (len(targets), _STAND_INS))
    if space.counts is not None:
        # These are ranks, which are also rows only in a space without counts.
        row_of_rank = space.remembered("by frequency", space.frequent_or_all)
        stand_ins = row_of_rank[stand_ins]
    associations = np.array([space.units(rows) @ direction for rows in stand_ins])
    chosen = random.integers(_STAND_INS, size=(len(targets), DRAWS))
    return np.take_along_axis(associations, chosen, axis=1)
