"""What the neighbour graph shows to be odd: hubs, outliers and near-duplicates."""

from collections.abc import Iterator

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
_SURELY_DUPLICATE = 0.001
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
    nearest = layout.cosines[:, 0]
    # Duplicates would make any ordinary distance look large.
    ordinary = nearest[nearest < duplicate_cosine(layout)]
    if len(ordinary) <= len(nearest) / 10:
        ordinary = layout.cosines[:, -1]
    distances = 1 - ordinary
    median = float(np.median(distances))
    deviation = _MAD_TO_DEVIATION * float(np.median(np.abs(distances - median)))
    distance = max(median + _OUTLIER_DEVIATIONS * deviation, _OUTLIER_DISTANCE * median, 1 - _TIED)
    return max(1 - distance, -1)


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
    to_random = 1 - float(layout.mean_cosine)
    to_neighbours = 1 - float(np.median(layout.cosines[:, layout.k - 1]))
    # In a tight cluster, all words are close. But where most words have many copies, so are their tenth neighbours.
    among_neighbours = max(_DUPLICATE_OF_NEIGHBOURS * to_neighbours, _SURELY_DUPLICATE * to_random)
    return 1 - min(among_neighbours, _DUPLICATE_OF_RANDOM * to_random)


def near_duplicates(space: Space, layout: Layout) -> tuple[NearDuplicate, ...]:
    """The closest pairs that join each group of copies, so that a thousand copies make 999 pairs."""

    def word_at(index: int) -> str:
        return space.words[int(layout.rows[index])]

    firsts = layout.first_index[layout.inverse].tolist()
    pairs = [NearDuplicate(word_at(index), word_at(first), 1.0) for index, first in enumerate(firsts) if index != first]
    for earlier, later, cosine in _spanning_pairs(layout, duplicate_cosine(layout)):
        pairs.append(NearDuplicate(layout.word_of(space, later), layout.word_of(space, earlier), min(cosine, 1.0)))
    return tuple(pairs)


def _spanning_pairs(layout: Layout, least_cosine: float) -> Iterator[tuple[int, int, float]]:
    """Kruskal's algorithm, on those edges of the graph that reach the cosine."""
    parents = list(range(len(layout.positions)))

    def root(point: int) -> int:
        while parents[point] != point:
            parents[point] = parents[parents[point]]
            point = parents[point]
        return point

    starts, columns = np.nonzero(layout.cosines >= least_cosine)
    cosines = layout.cosines[starts, columns]
    ends = layout.neighbours[starts, columns]
    order = np.argsort(-cosines, kind="stable")
    for start, end, cosine in zip(starts[order].tolist(), ends[order].tolist(), cosines[order].tolist(), strict=True):
        if root(start) != root(end):
            parents[root(start)] = root(end)
            yield min(start, end), max(start, end), cosine
