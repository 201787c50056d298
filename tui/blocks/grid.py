"""Heatmaps. Every cell shows its value, so none rests on colour alone."""

from wordmap.core.blocks import Column, Grid

from .sheet import Sheet, Span, clipped, padded, width_of


def _short(value: float) -> str:
    return f"{value:z.2f}".replace("0.", ".").replace("1.00", "1.0")


def _cell(value: float, width: int) -> Span:
    return _short(value).rjust(4).center(width), f"heat {value:.1f}"


def draw_grid(sheet: Sheet, grid: Grid) -> None:
    count = len(grid.labels)
    names = [f"{number:>{len(str(count))}} {Column('').text(label)}" for number, label in enumerate(grid.labels, 1)]
    label_width = min(max(map(width_of, names), default=0), max(sheet.width - 4 * count - 3, 10), 28)
    width = min(max((sheet.width - label_width - len(grid.group_starts) - 1) // max(count, 1), 4), 8)

    def across(cells: list[Span]) -> list[Span]:
        gaps = {0, *grid.group_starts}
        return [span for i, cell in enumerate(cells) for span in ([(" ", "plain"), cell] if i in gaps else [cell])]

    heads = [clipped(name.split(maxsplit=1)[-1], width - 1) if width > 5 else name.split()[0] for name in names]
    sheet.paragraph(grid.title, "heading")
    sheet.add([(" " * label_width, "plain"), *across([(padded(" " + head, width), "label") for head in heads])])
    for index, (name, values) in enumerate(zip(names, grid.values, strict=False)):
        if index and index in grid.group_starts:
            sheet.add([])
        cells = across([_cell(value, width) for value in values])
        link = grid.links[index] if grid.links else None
        sheet.add([(padded(clipped(name, label_width), label_width), "plain"), *cells], link)
    sheet.add([])
    sheet.add([("cosine ", "label"), *(_cell(step / 2, 5) for step in range(-2, 3))])
    sheet.paragraph(grid.caption, "note")
