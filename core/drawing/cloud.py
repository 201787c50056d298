"""Where a cloud's dots and labels go on a grid of cells, for any part of it. The screen and SVG both use this."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordmap.core.arrays import Flags, Floats

from .placement import Cell

_CELL_ASPECT = 2
"""A cell is twice as high as it is wide."""


class Viewport(NamedTuple):
    """The part of a map that a grid of cells shows."""

    x: float
    y: float
    """Of its middle."""
    scale: float
    """Units of the map to a cell's width."""

    @classmethod
    def around(cls, xs: Floats, ys: Floats, size: Cell, margin: float = 1.08) -> "Viewport":
        width, height = size
        scale = max(np.ptp(xs) / max(width, 1), np.ptp(ys) / max(_CELL_ASPECT * height, 1)) * margin
        return cls(float(xs.min() + xs.max()) / 2, float(ys.min() + ys.max()) / 2, float(scale) or 1e-3)

    def to_cells(self, xs: Floats, ys: Floats, size: Cell) -> tuple[Floats, Floats]:
        """Columns and lines, with their fractions."""
        return (xs - self.x) / self.scale + size[0] / 2, (self.y - ys) / (_CELL_ASPECT * self.scale) + size[1] / 2

    def to_map(self, column: float, line: float, size: Cell) -> tuple[float, float]:
        return self.x + (column - size[0] / 2) * self.scale, self.y - (line - size[1] / 2) * _CELL_ASPECT * self.scale

    def moved(self, columns: float, lines: float) -> "Viewport":
        return Viewport(self.x + columns * self.scale, self.y - lines * _CELL_ASPECT * self.scale, self.scale)

    def zoomed(self, scale: float, x: float, y: float) -> "Viewport":
        """At another scale, with the map's point (x, y) staying in its cell."""
        ratio = scale / self.scale
        return Viewport(x + (self.x - x) * ratio, y + (self.y - y) * ratio, scale)


def are_inside(columns: Floats, lines: Floats, size: Cell) -> Flags:
    return (columns >= 0) & (columns < size[0]) & (lines >= 0) & (lines < size[1])


def nearest_cells(columns: Floats, lines: Floats, size: Cell) -> list[Cell]:
    """For what lies outside, a cell at the edge that nothing else from outside has, as far as there is room."""
    width, height = size
    xs = columns.clip(0, width - 1).astype(int).tolist()
    ys = lines.clip(0, height - 1).astype(int).tolist()
    cells = list(zip(xs, ys, strict=True))
    at_the_edge: set[Cell] = set()
    for index in np.flatnonzero(~are_inside(columns, lines, size)).tolist():
        x, y = cells[index]
        inwards = range(y, height) if y < height / 2 else range(y, -1, -1)
        cells[index] = next(((x, line) for line in inwards if (x, line) not in at_the_edge), (x, y))
        at_the_edge.add(cells[index])
    return cells


def place_among_dots(
    cells: Sequence[Cell],
    widths: Sequence[int],
    centred: Sequence[bool],
    size: Cell,
    urgent: int = 0,
    kept_clear: Sequence[Cell] = (),
) -> list[Cell | None]:
    """Where each label starts, or None if there is no room. Earlier labels choose first, and none touches another.

    A label is centred on its cell, or else it stands beside a mark there. The first `urgent` may stand further off; the
    others also keep the lines above and below them clear, so that the dots can still be seen. Unlike a plot's labels,
    these may cover dots, and hundreds are tried for each frame.
    """
    taken = _Taken(size)
    for x, y in (*cells[:urgent], *kept_clear):
        taken.add(x, x + 1, y)
    places: list[Cell | None] = []
    for index, ((x, y), width, is_centred) in enumerate(zip(cells, widths, centred, strict=True)):
        middle = min(max(x - width // 2, 0), size[0] - width)
        if index < urgent:
            place = _beside_or_near(taken, (x, y), width, middle)
        elif is_centred:
            place = (middle, y) if taken.has_room(middle, middle + width, y) else None
        else:
            lefts = [left for left in (x + 1, x - width) if taken.has_room(min(left, x), max(left + width, x + 1), y)]
            place = (lefts[0], y) if lefts else None
        if place:
            taken.add(place[0], place[0] + width, place[1])
        if place and not is_centred:
            taken.add(x, x + 1, y)
        places.append(place)
    return places


class _Taken:
    """The cells that labels and marks cover, by line."""

    def __init__(self, size: Cell) -> None:
        self._width, self._height = size
        self._columns: dict[int, set[int]] = defaultdict(set)

    def add(self, start: int, end: int, line: int) -> None:
        self._columns[line].update(range(start, end))

    def is_free(self, start: int, end: int, line: int) -> bool:
        return self._columns[line].isdisjoint(range(start, end))

    def fits(self, start: int, end: int, line: int) -> bool:
        return start >= 0 and end <= self._width and 0 <= line < self._height

    def has_room(self, start: int, end: int, line: int) -> bool:
        """With a free cell on every side."""
        is_clear = self.is_free(start - 1, end + 1, line) and all(self.is_free(start, end, line + by) for by in (-1, 1))
        return is_clear and self.fits(start, end, line)


def _beside_or_near(taken: _Taken, mark: Cell, width: int, middle: int) -> Cell | None:
    """Beside its mark, a label needs a free cell only at its far end."""
    x, y = mark
    spots = [(x + 1, y, 0, 1), (x - width, y, 1, 0), *((middle, y + down, 1, 1) for down in (1, -1, 2, -2, 3, -3))]
    for left, line, gap_before, gap_after in spots:
        if taken.fits(left, left + width, line) and taken.is_free(left - gap_before, left + width + gap_after, line):
            return left, line
    return None
