"""Heatmaps. Every cell shows its value, so none rests on colour alone."""

from wordmap.core.blocks import Column, Grid

from .sheet import Sheet, Span, clipped, padded, widest

_NARROWEST_CELL = 4
_WIDEST_CELL = 8


def _short(value: float) -> str:
    return f"{value:z.2f}".replace("0.", ".").replace("1.00", "1.0")


def _cell(value: float, width: int) -> Span:
    return _short(value).rjust(4).center(width), f"heat {value:.1f}"


def _with_gaps(grid: Grid, cells: list[Span]) -> list[Span]:
    """A blank before each group of columns."""
    spans = []
    for index, cell in enumerate(cells):
        if index == 0 or index in grid.group_starts:
            spans.append((" ", "plain"))
        spans.append(cell)
    return spans


def _column_head(name: str, width: int) -> Span:
    """From a row's name, such as "3 queen": its word if there is room, and otherwise its number."""
    parts = name.split(maxsplit=1)
    head = clipped(parts[-1], width - 1) if width > 5 else parts[0]
    return padded(" " + head, width), "label"


def draw_grid(sheet: Sheet, grid: Grid) -> None:
    count = len(grid.labels)
    digits = len(str(count))
    names = [f"{number:>{digits}} {Column('').text(label)}" for number, label in enumerate(grid.labels, 1)]
    # A minus sign takes the blank between two cells.
    narrowest = _NARROWEST_CELL + any(value <= -0.005 for values in grid.values for value in values)
    room_for_names = max(sheet.width - narrowest * count - 3, 10)
    name_width = min(widest(names), room_for_names, 28)
    room_for_cells = sheet.width - name_width - len(grid.group_starts) - 1
    cell_width = room_for_cells // max(count, 1)
    cell_width = min(max(cell_width, narrowest), _WIDEST_CELL)

    sheet.title(grid.title)
    heads = [_column_head(name, cell_width) for name in names]
    sheet.add([(" " * name_width, "plain"), *_with_gaps(grid, heads)])
    for index, (name, values) in enumerate(zip(names, grid.values, strict=False)):
        if index and index in grid.group_starts:
            sheet.add([])
        cells = _with_gaps(grid, [_cell(value, cell_width) for value in values])
        link = grid.links[index] if grid.links else None
        sheet.add([(padded(clipped(name, name_width), name_width), "plain"), *cells], link)
    sheet.add([])
    sheet.add([("cosine ", "label"), *(_cell(step / 2, 5) for step in range(-2, 3))])
    sheet.paragraph(grid.caption, "note")
