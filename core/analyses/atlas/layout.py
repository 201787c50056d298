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
    """Identical vectors are laid out once, as one *point*. All arrays but the first two have a row for each point."""

    rows: Ints
    """The space's row of each mapped word, the most frequent first."""
    inverse: Ints
    """The point of each mapped word, as in numpy.unique."""
    positions: Floats
    """(points, 2)"""
    clusters: Ints
    typicality: Floats
    neighbours: Ints
    """(points, k), nearest first."""
    cosines: Floats
    """With those neighbours."""
    share_kept: Floats
    mean_cosine: Floats
    """Both are single numbers."""

    @property
    def k(self) -> int:
        """How many of each point's neighbours the measures and lists go by."""
        return compared_neighbours(len(self.positions))

    @cached_property
    def first_index(self) -> Ints:
        """For each point, the first of the mapped words that lie there."""
        return np.unique(self.inverse, return_index=True)[1]

    @cached_property
    def _indexes_by_row(self) -> dict[int, int]:
        return {row: index for index, row in enumerate(self.rows.tolist())}

    def index_of_row(self, row: int | None) -> int | None:
        """Among the mapped words."""
        return None if row is None else self._indexes_by_row.get(row)

    def word_of(self, space: Space, point: SupportsIndex) -> str:
        return space.words[int(self.rows[self.first_index[point]])]
