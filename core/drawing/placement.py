"""Where a plot's points and labels go on a grid of cells. The screen and SVG both use it."""

import colorsys
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from wordmap.core.blocks import Plot

Cell = tuple[int, int]
_FURTHEST = 6
_GROUP_COLOURS = (
    *((degrees, 0.8) for degrees in (210, 30, 125, 355, 275, 57, 180, 315)),
    *((degrees, 0.3) for degrees in (85, 235, 15, 160)),
)
"""Hue and saturation."""
DISTINCT_COLOURS = len(_GROUP_COLOURS)


class Frame(NamedTuple):
    """Maps a plot's values to positions from 0 to 1, with y downwards."""

    x_range: tuple[float, float]
    y_range: tuple[float, float]

    @classmethod
    def of(cls, plot: Plot) -> "Frame":
        def spread(values: list[float]) -> tuple[float, float]:
            low = min(values, default=0.0)
            high = max(values, default=0.0)
            margin = (high - low) * 0.06 if high - low > 1e-9 * max(abs(low), 1e-9) else max(abs(low), 1.0)
            return low - margin, high + margin

        return cls(spread([point.x for point in plot.points]), spread([point.y for point in plot.points]))

    def position(self, x: float, y: float) -> tuple[float, float]:
        (left, right), (bottom, top) = self
        return (x - left) / (right - left), (top - y) / (top - bottom)


def place_labels(
    points: Sequence[Cell], widths: Sequence[int], size: Cell, arrows: Iterable[Cell] = ()
) -> list[Cell | None]:
    """Where each label starts, as near to its point as it can, or None if there is no room or its width is 0.

    No label covers a point or a cell of `arrows`, or touches another label. Earlier labels choose first.
    """
    taken = {*points, *arrows}
    places: list[Cell | None] = []
    for (x, y), width in zip(points, widths, strict=True):
        if not width:
            places.append(None)
            continue
        # Between two points, a label would seem to belong to either.
        blocked = taken | {(column + by, line) for column, line in points if (column, line) != (x, y) for by in (-1, 1)}
        spots = _spots(x, y, width)
        free = (spot for cells in (blocked, taken) for spot in spots if _is_free(spot, width, size, cells))
        places.append(place := next(free, None))
        if place:
            taken.update((column, place[1]) for column in range(place[0], place[0] + width))
    return places


def cells_along(start: Cell, end: Cell) -> list[Cell]:
    steps = max(abs(end[0] - start[0]), abs(end[1] - start[1]), 1)
    shares = [step / steps for step in range(steps + 1)]
    return [(round(start[0] + (end[0] - start[0]) * t), round(start[1] + (end[1] - start[1]) * t)) for t in shares]


def arrow_cells(plot: Plot, cells: Sequence[Cell]) -> list[Cell]:
    """A label over an arrow would seem to be where it ends."""
    return [cell for line in plot.lines if line.arrow for cell in cells_along(cells[line.start], cells[line.end])]


def _spots(x: int, y: int, width: int) -> list[Cell]:
    spots = [(x + 2, y), (x - width - 1, y)]
    for distance in range(1, _FURTHEST):
        for row in (y - distance, y + distance):
            spots += [(x - width // 2, row), (x + 1, row), (x - width, row)]
        spots += [(x + 2 + 2 * distance, y), (x - width - 1 - 2 * distance, y)]
    return spots


def _is_free(spot: Cell, width: int, size: Cell, taken: set[Cell]) -> bool:
    x, y = spot
    inside = x >= 0 and x + width <= size[0] and 0 <= y < size[1]
    return inside and not any((column, y) in taken for column in range(x - 1, x + width + 1))


def heat_colour(value: float) -> tuple[str, str]:
    """Background and text for a cosine: blue below 0 and orange above, which colour-blind readers can tell apart."""
    strength = min(abs(value), 1.0)
    far = (33, 102, 172) if value < 0 else (179, 70, 6)
    background = "#" + "".join(f"{round(245 + (channel - 245) * strength):02x}" for channel in far)
    return background, "#ffffff" if strength > 0.7 else "#111111"


def group_colour(group: int, lightness: float) -> str:
    """Grey for 0. The first twelve are easy to tell apart, and later ones come round again a little shifted."""
    turn, place = divmod(group - 1, len(_GROUP_COLOURS))
    degrees, saturation = _GROUP_COLOURS[place]
    channels = colorsys.hls_to_rgb((degrees + 13 * turn) / 360 % 1, lightness, saturation if group else 0)
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in channels)
