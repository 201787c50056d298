"""Scatter plots: lines in braille, then points, then labels that cover neither points nor each other."""

from wordmap.core.blocks import Column, Plot, Point, Row, Table
from wordmap.core.drawing.placement import Cell, Frame, arrow_cells, place_labels
from wordmap.core.wording import listed, visible

from .canvas import Canvas, Position
from .sheet import Sheet, Span, Target, clipped, width_of
from .table import draw_table

_MARKS = {"strong": "◆", "heading": "■", "warning": "✕", "note": "∘"}
_LEGEND_WIDTH = 24
_LEGEND_BESIDE_FROM = 70
_MOST_WIDTH = 140
_MOST_HEIGHT = 44


def draw_plot(sheet: Sheet, plot: Plot) -> None:
    is_wide = sheet.width >= _LEGEND_BESIDE_FROM
    legend = _legend(plot, _LEGEND_WIDTH if is_wide else sheet.width)
    beside = legend.lines if is_wide else []
    canvas = _blank_canvas(sheet, plot, has_legend_beside=bool(beside))
    frame = Frame.of(plot)
    fractions = [frame.position(point.x, point.y) for point in plot.points]
    positions = [(x * canvas.width, y * canvas.height) for x, y in fractions]
    cells = [(int(x), int(y)) for x, y in positions]
    longest_label = min(canvas.width // 2, 26)
    labels = [clipped(visible(point.label), longest_label) if point.labelled else "" for point in plot.points]
    label_widths = [width_of(label) for label in labels]
    label_cells = place_labels(cells, label_widths, (canvas.width, canvas.height), arrow_cells(plot, cells))

    for position, label_cell, label_width in zip(positions, label_cells, label_widths, strict=True):
        if label_cell:
            _draw_leader(canvas, position, label_cell, label_width)
    _draw_lines(canvas, plot, positions)
    # Backwards, so that the first point in a cell is the one seen.
    for point, cell in reversed(list(zip(plot.points, cells, strict=True))):
        canvas.write(cell, _mark(point), point.tone)

    sheet.explain(plot.y_name, 2)
    sheet.paragraph(f"↑ {plot.y_name}, {frame.y_range[0]:z.2f} to {frame.y_range[1]:z.2f}", "label")
    for point, (x, y) in zip(plot.points, cells, strict=True):
        if point.link is not None:
            sheet.dots.append(Target(len(sheet.lines) + y, x + 1, x + 2, point.link))
    unplaced = []
    for point, label, label_cell in zip(plot.points, labels, label_cells, strict=True):
        if label_cell:
            canvas.write(label_cell, label, point.tone)
            if point.link is not None:
                x, y = label_cell
                # The y axis takes the first cell of each line.
                sheet.targets.append(Target(len(sheet.lines) + y, x + 1, x + 1 + width_of(label), point.link))
        elif label:
            unplaced.append(label)
    x_title = f" {visible(plot.x_name)}, {frame.x_range[0]:z.2f} to {frame.x_range[1]:z.2f} →"
    _add_with_axes(sheet, canvas, x_title, beside)
    if unplaced:
        sheet.paragraph(f"No room to label {listed(unplaced, 12)}.", "note")
    sheet.paragraph(plot.caption, "note")
    if not beside:
        for line in legend.lines:
            sheet.add(line)


def _blank_canvas(sheet: Sheet, plot: Plot, has_legend_beside: bool) -> Canvas:
    width = sheet.width - 1
    if has_legend_beside:
        width -= _LEGEND_WIDTH + 2
    width = min(width, _MOST_WIDTH)
    # Labels need room; a bare scatter should leave some for what follows it.
    has_labels = any(point.labelled for point in plot.points)
    room = sheet.height - 3 if has_labels else max(sheet.height // 3, 9)
    height = min(room, _MOST_HEIGHT, width // 2)
    return Canvas(width, max(height, 6))


def _add_with_axes(sheet: Sheet, canvas: Canvas, x_title: str, beside: list[list[Span]]) -> None:
    for y in range(canvas.height):
        spans = [("│", "note"), *canvas.line(y)]
        if y < len(beside):
            spans += [("  ", "plain"), *beside[y]]
        sheet.add(spans)
    x_title = clipped(x_title, canvas.width)
    sheet.explain(x_title, canvas.width + 1 - width_of(x_title))
    sheet.add([("└" + "─" * (canvas.width - width_of(x_title)), "note"), (x_title, "label")])


def _mark(point: Point) -> str:
    return _MARKS.get(point.tone, "●" if point.labelled else "•")


def _draw_leader(canvas: Canvas, point: Position, label_cell: Cell, label_width: int) -> None:
    """A dotted line from a point to the nearest part of its label, if they lie apart."""
    x, y = point
    label_x, label_y = label_cell
    nearest_x = min(max(x, label_x), label_x + label_width - 0.5)
    if abs(nearest_x - x) > 2.5 or abs(label_y - int(y)) > 1:
        canvas.stroke(point, (nearest_x, label_y + 0.5), "note", spacing=2)


def _draw_lines(canvas: Canvas, plot: Plot, positions: list[Position]) -> None:
    for line in plot.lines:
        canvas.stroke(positions[line.start], positions[line.end], "strong" if line.arrow else "faint bar")
    # Heads come last, because dots cannot be added to a cell that holds one.
    for line in plot.lines:
        if line.arrow:
            canvas.arrowhead(positions[line.start], positions[line.end])


def _legend(plot: Plot, width: int) -> Sheet:
    """The true values, which the flat picture only suggests."""
    legend = Sheet(width, 0)
    valued = [point for point in plot.points if point.value is not None]
    valued.sort(key=lambda point: -(point.value or 0))
    rows = tuple(Row((clipped(visible(point.label), width - 9), point.value), point.tone) for point in valued)
    if rows:
        draw_table(legend, Table("", (Column("word"), Column(plot.value_name)), rows))
    return legend
