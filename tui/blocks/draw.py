"""Blocks, one under another."""

from collections.abc import Sequence
from itertools import groupby

from rich.cells import chop_cells

from wordmap.core.blocks import Bars, Block, Grid, Plot, Table, Text
from wordmap.core.wording import visible

from .sheet import Sheet
from .table import draw_table

_PICTURE_WIDTH = 120


def as_plain_text(blocks: Sequence[Block]) -> str:
    """For a pipe or the clipboard, which have no width: only pictures need one, and no word is broken."""
    sheets = (
        draw(list(group), 1 << 24 if is_words else _PICTURE_WIDTH, 30) for is_words, group in groupby(blocks, _is_words)
    )
    return "\n".join(sheet.text() for sheet in sheets)


def _is_words(block: Block) -> bool:
    """Whether it can do without a width. A table of word lists cannot."""
    if isinstance(block, Table):
        return all(
            len(cell) < 100 or " " not in cell for row in block.rows for cell in row.cells if isinstance(cell, str)
        )
    return isinstance(block, Text)


def draw(blocks: Sequence[Block], width: int, height: int = 24) -> Sheet:
    sheet = Sheet(width, height)
    for block in blocks:
        if block.tone == "heading" if isinstance(block, Text) else block.title:
            sheet.gap()
        if isinstance(block, Text):
            _draw_text(sheet, block)
        elif isinstance(block, Table):
            draw_table(sheet, block)
        else:
            _draw_chart(sheet, block)
    return sheet


def _draw_text(sheet: Sheet, block: Text) -> None:
    if block.anchor:
        sheet.anchors[block.anchor] = len(sheet.lines)
    if block.tone != "code":
        sheet.paragraph(block.text, block.tone)
        return
    for line in block.text.split("\n"):
        for piece in chop_cells(visible(line), sheet.width):
            sheet.add([(piece, "code")])


def _draw_chart(sheet: Sheet, block: Bars | Plot | Grid) -> None:
    # A first answer needs none of these.
    from .bars import draw_bars
    from .grid import draw_grid
    from .plot import draw_plot

    if isinstance(block, Bars):
        draw_bars(sheet, block)
    elif isinstance(block, Plot):
        draw_plot(sheet, block)
    else:
        draw_grid(sheet, block)
