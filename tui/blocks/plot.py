"""Scatter plots: lines in braille, then points, then labels that cover neither points nor each other."""

import math

from wordmap.core.blocks import Column, Plot, Row, Table
from wordmap.core.drawing.placement import Cell, Frame, place_labels
from wordmap.core.wording import listed, visible

from .sheet import Sheet, Span, Target, clipped, line_width, width_of
from .table import draw_table

_BRAILLE_BITS = ((0x01, 0x02, 0x04, 0x40), (0x08, 0x10, 0x20, 0x80))
_ARROWHEADS = "→↘↓↙←↖↑↗"
_MARKS = {"strong": "◆", "heading": "■", "warning": "✕", "note": "∘"}
_LEGEND_WIDTH = 24
_LARGEST = (140, 44)


class _Canvas:
    def __init__(self, width: int, height: int) -> None:
        self.width = width
        self.height = height
        self.cells: dict[Cell, Span] = {}

    def stroke(self, start: tuple[float, float], end: tuple[float, float], role: str, spacing: int = 1) -> None:
        steps = max(round(max(abs(end[0] - start[0]) * 2, abs(end[1] - start[1]) * 4)), 1)
        for step in range(0, steps + 1, spacing):
            x, y = (a + (b - a) * step / steps for a, b in zip(start, end, strict=True))
            drawn = self.cells.get((int(x), int(y)), ("\u2800", ""))[0]
            bit = _BRAILLE_BITS[int(x * 2) % 2][int(y * 4) % 4]
            self.cells[int(x), int(y)] = (chr(ord(drawn) | bit), role)

    def write(self, place: Cell, text: str, role: str) -> None:
        self.cells |= {(place[0] + offset, place[1]): ("", role) for offset in range(width_of(text))}
        self.cells[place] = (text, role)

    def line(self, y: int) -> list[Span]:
        spans: list[Span] = []
        for x in range(self.width):
            text, role = self.cells.get((x, y), (" ", "plain"))
            if spans and spans[-1][1] == role:
                text = spans.pop()[0] + text
            spans.append((text, role))
        return spans


def draw_plot(sheet: Sheet, plot: Plot) -> None:
    legend = _legend(plot, _LEGEND_WIDTH if sheet.width >= 70 else sheet.width)
    beside = legend.lines if sheet.width >= 70 else []
    width = min(sheet.width - 1 - (_LEGEND_WIDTH + 2 if beside else 0), _LARGEST[0])
    # Labels need room; a bare scatter should leave some for what follows it.
    room = sheet.height - 3 if any(point.labelled for point in plot.points) else max(sheet.height // 3, 9)
    canvas = _Canvas(width, max(min(room, _LARGEST[1], width // 2), 6))
    frame = Frame.of(plot)
    spots = [(x * width, y * canvas.height) for x, y in (frame.position(p.x, p.y) for p in plot.points)]
    labels = [clipped(visible(p.label), min(width // 2, 26)) if p.labelled else "" for p in plot.points]
    cells = [(int(x), int(y)) for x, y in spots]
    places = place_labels(cells, list(map(width_of, labels)), (width, canvas.height))
    _draw_lines(canvas, plot, spots, [(place, width_of(label)) for place, label in zip(places, labels, strict=True)])
    for point, cell in reversed(list(zip(plot.points, cells, strict=True))):
        canvas.write(cell, _MARKS.get(point.tone, "●" if point.labelled else "•"), point.tone)
    sheet.paragraph(f"↑ {plot.y_name}, {frame.y_range[0]:z.2f} to {frame.y_range[1]:z.2f}", "label")
    for point, label, place in zip(plot.points, labels, places, strict=True):
        if place:
            canvas.write(place, label, point.tone)
            if point.link is not None:
                sheet.targets.append(
                    Target(len(sheet.lines) + place[1], place[0] + 1, place[0] + 1 + width_of(label), point.link)
                )
    for y in range(canvas.height):
        sheet.add([("│", "note"), *canvas.line(y), *([("  ", "plain"), *beside[y]] if y < len(beside) else [])])
    axis = clipped(f" {visible(plot.x_name)}, {frame.x_range[0]:z.2f} to {frame.x_range[1]:z.2f} →", width)
    sheet.add([("└" + "─" * (width - line_width([(axis, "")])), "note"), (axis, "label")])
    if unplaced := [label for label, place in zip(labels, places, strict=True) if label and not place]:
        sheet.paragraph(f"No room to label {listed(unplaced, 12)}.", "note")
    sheet.paragraph(plot.caption, "note")
    for line in [] if beside else legend.lines:
        sheet.add(line)


def _draw_lines(
    canvas: _Canvas, plot: Plot, spots: list[tuple[float, float]], labels: list[tuple[Cell | None, int]]
) -> None:
    for (x, y), (place, size) in zip(spots, labels, strict=True):
        if place:
            near = (min(max(x, place[0]), place[0] + size - 0.5), place[1] + 0.5)
            if abs(near[0] - x) > 2.5 or abs(place[1] - int(y)) > 1:
                canvas.stroke((x, y), near, "note", spacing=2)
    for line in plot.lines:
        canvas.stroke(spots[line.start], spots[line.end], "strong" if line.arrow else "faint bar")
    for line in filter(lambda line: line.arrow, plot.lines):
        (x, y) = spots[line.start]
        (to_x, to_y) = spots[line.end]
        if (reach := max(abs(to_x - x), abs(to_y - y))) > 2:
            head = _ARROWHEADS[round(math.atan2(2 * (to_y - y), to_x - x) / (math.pi / 4)) % 8]
            canvas.write((int(to_x - (to_x - x) / reach), int(to_y - (to_y - y) / reach)), head, "strong")


def _legend(plot: Plot, width: int) -> Sheet:
    """The true values, which the flat picture only suggests."""
    legend = Sheet(width, 0)
    valued = sorted((p for p in plot.points if p.value is not None), key=lambda point: -(point.value or 0))
    rows = tuple(Row((clipped(visible(p.label), width - 9), p.value), p.tone) for p in valued)
    if rows:
        draw_table(legend, Table("", (Column("word"), Column(plot.value_name)), rows))
    return legend
