"""What the neighbour graph shows to be odd: hubs, outliers and near-duplicates."""

import numpy as np
from msgspec import Struct

from wordmap.core.space.space import Space

from .layout import Layout

HUB_FROM = 5
"""Times the number of neighbour lists that the average word is in."""
_TIED = 1 - 1e-5
_OUTLIER_DEVIATIONS = 3
_OUTLIER_DISTANCE = 1.5
_DUPLICATE_OF_RANDOM = 0.05
_DUPLICATE_OF_NEIGHBOURS = 0.2
_MAD_TO_DEVIATION = 1.4826


class Hub(Struct, frozen=True):
    word: str
    neighbour_of: int
    """How many words have it among their nearest."""


class Outlier(Struct, frozen=True):
    word: str
    nearest: str
    cosine: float


class NearDuplicate(Struct, frozen=True, gc=False):
    word: str
    other: str
    """An earlier word."""
    cosine: float


def hubs(space: Space, layout: Layout) -> tuple[Hub, ...]:
    # Among many rows that are all but identical, mere rounding decides which are the nearest.
    is_told_apart = layout.cosines[:, : layout.k] < _TIED
    counts = np.bincount(layout.neighbours[:, : layout.k][is_told_apart], minlength=len(layout.positions))
    points = np.flatnonzero(counts >= HUB_FROM * layout.k)
    points = points[np.argsort(-counts[points], kind="stable")]
    return tuple(Hub(layout.word_of(space, point), int(counts[point])) for point in points)


def outlier_cosine(layout: Layout) -> float:
    """An outlier's nearest word is further than this: far beyond the usual, both in deviations and as a ratio."""
    distances = 1 - layout.cosines[:, 0]
    # Duplicates would make any ordinary distance look large.
    is_ordinary = distances > 1 - duplicate_cosine(layout)
    distances = (
        distances[is_ordinary] if is_ordinary.sum() > len(distances) / 10 else 1 - layout.cosines[:, layout.k - 1]
    )
    median = float(np.median(distances))
    deviation = _MAD_TO_DEVIATION * float(np.median(np.abs(distances - median)))
    return 1 - max(median + _OUTLIER_DEVIATIONS * deviation, _OUTLIER_DISTANCE * median, 1 - _TIED)


def outliers(space: Space, layout: Layout) -> tuple[Outlier, ...]:
    """The loneliest first."""
    nearest = layout.cosines[:, 0]
    has_no_copy = np.bincount(layout.inverse) == 1
    points = np.flatnonzero((nearest < outlier_cosine(layout)) & has_no_copy)
    points = points[np.argsort(nearest[points], kind="stable")]
    return tuple(
        Outlier(layout.word_of(space, point), layout.word_of(space, layout.neighbours[point, 0]), float(nearest[point]))
        for point in points
    )


def duplicate_cosine(layout: Layout) -> float:
    """Near-duplicates reach this. It follows the space's own scale, since in some models all cosines are high."""
    to_random = 1 - layout.mean_cosine
    to_neighbours = 1 - float(np.median(layout.cosines[:, layout.k - 1]))
    return min(1 - min(_DUPLICATE_OF_RANDOM * to_random, _DUPLICATE_OF_NEIGHBOURS * to_neighbours), _TIED)


def near_duplicates(space: Space, layout: Layout) -> tuple[NearDuplicate, ...]:
    """Each word that repeats an earlier one, with the nearest such. A thousand copies thus make 999 pairs."""
    points = np.arange(len(layout.positions))
    is_match = (layout.cosines >= duplicate_cosine(layout)) & (layout.neighbours < points[:, None])
    later = np.flatnonzero(is_match.any(axis=1))
    which = is_match[later].argmax(axis=1)
    copies = np.flatnonzero(layout.first_index[layout.inverse] != np.arange(len(layout.rows)))
    indexes = np.concatenate([copies, layout.first_index[later]])
    others = np.concatenate([layout.inverse[copies], layout.neighbours[later, which]])
    cosines = np.concatenate([np.ones(len(copies)), layout.cosines[later, which].clip(max=1)])
    return tuple(
        NearDuplicate(space.words[int(layout.rows[indexes[i]])], layout.word_of(space, others[i]), float(cosines[i]))
        for i in np.argsort(-cosines, kind="stable")
    )
