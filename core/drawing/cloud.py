"""Where a cloud's dots and labels go on a grid of cells, for any part of it. The screen and SVG both use this."""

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
    """For what lies outside, a cell at the edge."""
    inside = [
        values.clip(0, limit - 1).astype(int).tolist() for values, limit in zip((columns, lines), size, strict=True)
    ]
    return list(zip(*inside, strict=True))


def place_among_dots(
    cells: Sequence[Cell],
    widths: Sequence[int],
    centred: Sequence[bool],
    size: Cell,
    urgent: int = 0,
    kept_clear: Sequence[Cell] = (),
) -> list[Cell | None]:
    """Where each label starts, or None if there is no room. Earlier labels choose first, and none touches another.

    A label is centred on its cell, or else it stands beside a mark there. Only the first `urgent` may stand further
    off; the others also keep the lines above and below them clear, so that the dots can still be seen.
    """
    # For each line, a bit for each cell that is taken.
    taken = [0] * (size[1] + 2)
    for x, y in (*cells[:urgent], *kept_clear):
        taken[y] |= 1 << x
    places: list[Cell | None] = []
    for index, ((x, y), width, is_centred) in enumerate(zip(cells, widths, centred, strict=True)):
        is_urgent = index < urgent
        spots = [(min(max(x - width // 2, 0), size[0] - width), y)] if is_centred else [(x + 1, y), (x - width, y)]
        if is_urgent:
            spots += [(min(max(x - width // 2, 0), size[0] - width), y + down) for down in (-1, 1, -2, 2, -3, 3)]
        own_mark = 0 if is_centred else 1 << x
        places.append(None)
        for left, line in spots:
            if left < 0 or left + width > size[0] or not 0 <= line < size[1]:
                continue
            covered = ((1 << width) - 1) << left | (own_mark if line == y else 0)
            others = taken[line] & ~own_mark if is_urgent and line == y else taken[line]
            above_and_below = 0 if is_urgent else taken[line - 1] | taken[line + 1]
            if not others & (covered << 1 | covered >> 1 | covered) and not above_and_below & covered:
                taken[line] |= covered
                places[-1] = (left, line)
                break
    return places
