"""Blocks, one under another."""

from collections.abc import Sequence
from itertools import groupby

from rich.cells import chop_cells

from wordmap.core.blocks import Bars, Block, Cloud, Drawing, Grid, Plot, Table, Text
from wordmap.core.wording import visible

from .sheet import Sheet
from .table import draw_table

_PICTURE_WIDTH = 120
_PICTURE_HEIGHT = 30
_UNLIMITED_WIDTH = 1 << 24


def as_plain_text(blocks: Sequence[Block]) -> str:
    """For a pipe or the clipboard, which have no width: only pictures need one, and no word is broken."""
    texts = []
    for needs_width, group in groupby(blocks, _needs_width):
        width = _PICTURE_WIDTH if needs_width else _UNLIMITED_WIDTH
        texts.append(draw(list(group), width, _PICTURE_HEIGHT).text())
    return "\n".join(texts)


def _needs_width(block: Block) -> bool:
    """Pictures do, and so does a table with a long list of words in a cell."""
    if isinstance(block, Table):
        texts = (cell for row in block.rows for cell in row.cells if isinstance(cell, str))
        return any(len(text) >= 100 and " " in text for text in texts)
    return not isinstance(block, Text)


def _has_heading(block: Block) -> bool:
    if isinstance(block, Text):
        return block.tone == "heading"
    return bool(block.title)


def draw(blocks: Sequence[Block], width: int, height: int = 24) -> Sheet:
    sheet = Sheet(width, height)
    for block in blocks:
        if _has_heading(block):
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


def _draw_chart(sheet: Sheet, block: Bars | Drawing) -> None:
    # A first answer needs none of these.
    from .bars import draw_bars
    from .cloud import draw_cloud
    from .grid import draw_grid
    from .plot import draw_plot
    from .strips import draw_strips

    if isinstance(block, Bars):
        draw_bars(sheet, block)
    elif isinstance(block, Plot):
        draw_plot(sheet, block)
    elif isinstance(block, Cloud):
        draw_cloud(sheet, block)
    elif isinstance(block, Grid):
        draw_grid(sheet, block)
    else:
        draw_strips(sheet, block)
