"""A cloud of dots in braille, which has eight dots to a cell, with labels on top."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordmap.core.arrays import Flags, Floats, Ints, pack_pairs, unpack_pairs
from wordmap.core.blocks import Cloud, CloudLabel
from wordmap.core.drawing.cloud import Viewport, are_inside, nearest_cells, place_among_dots
from wordmap.core.wording import visible

from .canvas import BRAILLE_BITS, NO_DOTS, Canvas, arrow_towards
from .sheet import Sheet, Span, clipped, width_of

_LONGEST_LABEL = 24
_BRAILLE_CELL = (2, 4)
_THINNED_FROM = 5
# A fixed pattern, so that the dots do not flicker as the view moves.
_THRESHOLDS = np.random.default_rng(0).random((64, 64))


class Dots(NamedTuple):
    xs: Floats
    ys: Floats
    groups: Ints


def draw_dots(canvas: Canvas, dots: Dots, view: Viewport) -> None:
    """Each cell takes the colour of most of its dots."""
    size = (canvas.width, canvas.height)
    columns, lines = view.to_cells(dots.xs, dots.ys, size)
    is_inside = are_inside(columns, lines, size)
    across = (columns[is_inside] * _BRAILLE_CELL[0]).astype(np.intp)
    down = (lines[is_inside] * _BRAILLE_CELL[1]).astype(np.intp)
    if not len(across):
        return
    shape = (canvas.height * _BRAILLE_CELL[1], canvas.width * _BRAILLE_CELL[0])
    counts = np.bincount(down * shape[1] + across, minlength=shape[0] * shape[1]).reshape(shape)
    is_lit = _thinned(counts).reshape(canvas.height, _BRAILLE_CELL[1], canvas.width, _BRAILLE_CELL[0])
    bits = np.einsum("ldca,ad->lc", is_lit.astype(np.intp), np.array(BRAILLE_BITS)).ravel()
    cells, groups = _commonest(
        down // _BRAILLE_CELL[1] * canvas.width + across // _BRAILLE_CELL[0], dots.groups[is_inside]
    )
    for cell, pattern, group in zip(cells.tolist(), bits[cells].tolist(), groups.tolist(), strict=True):
        # A cell that was thinned to nothing still holds a word, which may be an outlier.
        canvas.cells[cell % canvas.width, cell // canvas.width] = (chr(ord(NO_DOTS) | (pattern or 2)), f"dots {group}")


def _thinned(counts: Ints) -> Flags:
    """Where dots are so many that all would be lit, they are lit in proportion to how crowded they are."""
    crowded = float(np.quantile(counts[counts > 0], 0.9))
    if crowded < _THINNED_FROM:
        return counts > 0
    thresholds = np.tile(_THRESHOLDS, (counts.shape[0] // 64 + 1, counts.shape[1] // 64 + 1))
    return counts > crowded * thresholds[: counts.shape[0], : counts.shape[1]]


def _commonest(cells: Ints, groups: Ints) -> tuple[Ints, Ints]:
    """The distinct cells, and the group that each holds most of."""
    pairs, counts = np.unique(pack_pairs(cells, groups), return_counts=True)
    pair_cells, pair_groups = unpack_pairs(pairs)
    order = np.lexsort((-counts, pair_cells))
    distinct, firsts = np.unique(pair_cells[order], return_index=True)
    return distinct, pair_groups[order[firsts]]


class Mark(NamedTuple):
    """A label that must be seen. One that lies outside the view stands at the edge, with an arrow."""

    text: str
    x: float
    y: float
    symbol: str
    role: str


class LabelCells(NamedTuple):
    line: int
    start: int
    end: int


def draw_labels(
    canvas: Canvas, labels: Sequence[CloudLabel], view: Viewport, marks: Sequence[Mark] = ()
) -> list[LabelCells | None]:
    """Gives the cells of each mark's label and then of each other label, if it found room."""
    size = (canvas.width, canvas.height)
    wanted: list[Mark | CloudLabel] = [*marks, *labels]
    columns, lines = view.to_cells(np.array([each.x for each in wanted]), np.array([each.y for each in wanted]), size)
    is_inside = are_inside(columns, lines, size).tolist()
    shown = [index for index in range(len(wanted)) if index < len(marks) or is_inside[index]]
    cells = nearest_cells(columns[shown], lines[shown], size)
    texts = [
        clipped(visible(wanted[index].text[:100]), min(_LONGEST_LABEL, max(size[0] // 2 - 1, 1))) for index in shown
    ]
    centred = [index >= len(marks) and labels[index - len(marks)].is_name for index in shown]
    places = place_among_dots(cells, list(map(width_of, texts)), centred, size, len(marks), canvas.arrowheads)
    found: list[LabelCells | None] = [None] * len(wanted)
    # Backwards, so that the first mark in a cell is the one seen.
    for index, cell, text, place in reversed(list(zip(shown, cells, texts, places, strict=True))):
        each = wanted[index]
        role = each.role if isinstance(each, Mark) else f"{'name' if each.is_name else 'word'} {each.group}"
        if isinstance(each, Mark):
            outwards = arrow_towards(float(columns[index]) - cell[0], float(lines[index]) - cell[1])
            canvas.write(cell, each.symbol if is_inside[index] else outwards, role)
        elif place and not each.is_name:
            canvas.write(cell, "•", role)
        if place and text:
            canvas.write(place, text, role)
            found[index] = LabelCells(place[1], place[0], place[0] + width_of(text))
    return found


def legend_spans(legend: Sequence[str]) -> list[Span]:
    return [(f"■ {clipped(visible(name), 20)}  ", f"dots {group}") for group, name in enumerate(legend, 1)]


def draw_cloud(sheet: Sheet, cloud: Cloud) -> None:
    canvas = Canvas(min(sheet.width, 160), max(min(sheet.height, 50), 10))
    dots = Dots(np.array(cloud.xs), np.array(cloud.ys), np.array(cloud.groups))
    view = Viewport.around(dots.xs, dots.ys, (canvas.width, canvas.height))
    draw_dots(canvas, dots, view)
    draw_labels(canvas, cloud.labels, view)
    sheet.title(cloud.title)
    for y in range(canvas.height):
        sheet.add(canvas.line(y))
    sheet.add_wrapped(legend_spans(cloud.legend))
    sheet.paragraph(cloud.caption, "note")
