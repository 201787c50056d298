"""What the map shows, and how that is drawn for one viewport. It knows no widget."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wordmap.core.analyses.atlas.locating import QueryOnMap, WordOnMap
from wordmap.core.analyses.atlas.result import AtlasResult
from wordmap.core.arrays import Flags, Ints
from wordmap.core.blocks import CloudLabel
from wordmap.core.drawing.cloud import Viewport, are_inside
from wordmap.core.drawing.placement import Cell

from ..blocks.canvas import Canvas, Position
from ..blocks.cloud import Dots, Mark, draw_dots, draw_labels

_MOST_TRIED = 500
_NAMES_FROM_SHARE = 0.45
"""While this share of the words is in sight, the clusters are named and not the words."""


class Labelled(NamedTuple):
    """The cells of a label, and what it leads to: a word, or else a cluster's id."""

    line: int
    start: int
    end: int
    target: str | int


@dataclass
class Scene:
    dots: Dots
    result: AtlasResult | None = None
    """None while the layout settles."""
    found: QueryOnMap | None = None
    chosen: Flags | None = None
    """The dots of a word list."""

    @classmethod
    def of(cls, result: AtlasResult) -> "Scene":
        points = result.points
        xs = np.array([point.x for point in points], np.float32)
        ys = np.array([point.y for point in points], np.float32)
        return cls(Dots(xs, ys, np.array(result.groups(points))), result)

    def highlight(self, found: QueryOnMap | None = None, indexes: Ints | None = None) -> None:
        """A query, or the indexes of a word list, or with neither nothing. The other labels turn grey."""
        self.found = found
        self.chosen = None if indexes is None else np.isin(np.arange(len(self.dots.xs)), indexes)

    def nearest(self, x: float, y: float) -> int:
        return int(np.argmin((self.dots.xs - x) ** 2 + (self.dots.ys - y) ** 2))

    def draw(self, canvas: Canvas, view: Viewport) -> list[Labelled]:
        dots = self.dots
        if self.chosen is not None:
            dots = dots._replace(groups=np.where(self.chosen, np.maximum(dots.groups, 1), 0))
        draw_dots(canvas, dots, view)
        marks = _marks(self.found) if self.found else {}
        if self.found and self.found.arrows:
            _draw_analogy(canvas, view, self.found.arrows)
        labels, targets = self._labels(view, (canvas.width, canvas.height), dots.groups)
        others = [(label, target) for label, target in zip(labels, targets, strict=True) if target not in marks]
        places = draw_labels(canvas, [label for label, _ in others], view, list(marks.values()))
        return [
            Labelled(place.line, place.start, place.end, target)
            for place, target in zip(places, [*marks, *(target for _, target in others)], strict=True)
            if place
        ]

    def _labels(self, view: Viewport, size: Cell, groups: Ints) -> tuple[list[CloudLabel], list[str | int]]:
        """Of the clusters or else of the words, the most frequent first; and what each leads to."""
        if self.result is None:
            return [], []
        is_in_sight = are_inside(*view.to_cells(self.dots.xs, self.dots.ys, size), size)
        names = self.result.cluster_labels()
        if names and self.chosen is None and self.found is None and is_in_sight.mean() > _NAMES_FROM_SHARE:
            return names, [cluster.id for cluster in self.result.clusters[: len(names)]]
        indexes = np.flatnonzero(is_in_sight if self.chosen is None else is_in_sight & self.chosen)[:_MOST_TRIED]
        points = [self.result.points[index] for index in indexes.tolist()]
        colours = [0] * len(indexes) if self.found else groups[indexes].tolist()
        labels = [CloudLabel(point.word, point.x, point.y, group) for point, group in zip(points, colours, strict=True)]
        return labels, [point.word for point in points]


def _marks(found: QueryOnMap) -> dict[str, Mark]:
    """By word. The inputs come first, since earlier labels get the better places."""
    marks: dict[str, Mark] = {}
    for words, symbol, role in ((found.inputs, "■", "heading"), (found.marked_neighbours, "◆", "strong")):
        for each in words:
            marks.setdefault(
                each.word, Mark(each.label, each.x, each.y, "○" if each.word_index is None else symbol, role)
            )
    return marks


def _draw_analogy(canvas: Canvas, view: Viewport, arrows: list[tuple[WordOnMap, WordOnMap]]) -> None:
    """The map puts a pair such as man and woman close together, so the parallelogram's other sides are drawn too."""
    (a, a_star), (b, answer) = arrows
    sides = [(a, b, "code"), (a_star, answer, "code"), (a, a_star, "strong"), (b, answer, "strong")]
    size = (canvas.width, canvas.height)
    parts = [(*part, role) for start, end, role in sides if (part := _part_in_sight(view, size, start, end))]
    for first, last, role in parts:
        canvas.stroke(first, last, role)
    # Heads come last, or a later line could cover one.
    for first, last, role in parts:
        canvas.arrowhead(first, last, role)


def _part_in_sight(view: Viewport, size: Cell, start: WordOnMap, end: WordOnMap) -> tuple[Position, Position] | None:
    """Found by trying many points along the line, which is simpler than cutting it at four edges."""
    columns, lines = view.to_cells(np.linspace(start.x, end.x, 4000), np.linspace(start.y, end.y, 4000), size)
    inside = np.flatnonzero(are_inside(columns, lines, size))
    if not len(inside):
        return None
    first, last = ((float(columns[index]), float(lines[index])) for index in inside[[0, -1]])
    return first, last
