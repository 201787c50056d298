"""What cosines look like by chance in one space."""

import numpy as np

from wordmap.core.arrays import Floats, unit
from wordmap.core.space.space import Space

_WORDS = 500
_FEWEST_ANSWERS = 100
PERCENTILE_TIES = 0.01
"""How far rounding can move a percentile in a small space, where many cosines are equal."""


def random_cosines(space: Space) -> Floats:
    """Sorted: every pair among 500 seeded random words."""

    def draw() -> Floats:
        units = space.units(space.sample(_WORDS))
        return np.sort((units @ units.T)[np.triu_indices(len(units), 1)])

    return space.remembered("random cosines", draw)


def random_offset_cosines(space: Space, offset: Floats, normalize: bool) -> Floats:
    """Sorted: the cosine of `offset` with the difference of each pair among the same words."""

    def draw() -> tuple[Floats, Floats]:
        rows = space.sample(_WORDS // 2)
        vectors = space.units(rows) if normalize else space.gather(rows).astype(np.float64)
        products = vectors @ vectors.T
        squares = np.diag(products)
        return vectors, np.sqrt(np.maximum(squares[:, None] + squares - 2 * products, 0))

    vectors, distances = space.remembered(("random offsets", normalize), draw)
    along = vectors @ unit(offset)
    apart = distances > 1e-6 * distances.max(initial=0)
    return np.sort((along[:, None] - along)[apart] / distances[apart])


def random_answer_cosines(space: Space, offset: Floats, start: Floats, normalize: bool) -> Floats:
    """Sorted: the cosine of `offset` with the way from `start` to each of 500 random words. Empty in a tiny space."""
    rows = space.sample(_WORDS)
    if len(rows) < _FEWEST_ANSWERS:
        return np.zeros(0)
    vectors = space.units(rows) if normalize else space.gather(rows).astype(np.float64)
    return np.sort(unit(vectors - start) @ unit(offset))


def percentile(ordered: Floats, value: float) -> float | None:
    """The share of the sample that lies below `value`."""
    return float(np.searchsorted(ordered, value - 1e-12) / len(ordered)) if len(ordered) else None
