"""A space's neighbour graph and map as arrays."""

from functools import cached_property
from typing import SupportsIndex

import numpy as np
from msgspec import Struct

from wordmap.core.arrays import Floats, Ints
from wordmap.core.space.space import Space

_NEIGHBOURS_COMPARED = 10


def compared_neighbours(points: int) -> int:
    """Among very few points, all would be each other's ten nearest."""
    return min(_NEIGHBOURS_COMPARED, max((points - 1) // 2, 1))


class Layout(Struct, frozen=True, kw_only=True, dict=True, eq=False):
    """A *index* is an index into `rows`. Identical rows share a *point*, by which the other arrays are indexed."""

    rows: Ints
    """Of the space, the most frequent first."""
    inverse: Ints
    """For each index."""
    positions: Floats
    """(points, 2)"""
    clusters: Ints
    typicality: Floats
    neighbours: Ints
    """(points, k), nearest first."""
    cosines: Floats
    """With those neighbours."""
    measures: Floats
    """The share of neighbours that the map keeps, and the mean cosine of all points."""

    @property
    def share_kept(self) -> float:
        return float(self.measures[0])

    @property
    def mean_cosine(self) -> float:
        return float(self.measures[1])

    @property
    def k(self) -> int:
        """How many of each point's neighbours the measures and lists go by."""
        return compared_neighbours(len(self.positions))

    @cached_property
    def first_index(self) -> Ints:
        """For each point, its first index."""
        return np.unique(self.inverse, return_index=True)[1]

    @cached_property
    def _indexes_by_row(self) -> dict[int, int]:
        return {row: index for index, row in enumerate(self.rows.tolist())}

    def index_of_row(self, row: int | None) -> int | None:
        return None if row is None else self._indexes_by_row.get(row)

    def word_of(self, space: Space, point: SupportsIndex) -> str:
        return space.words[int(self.rows[self.first_index[point]])]
