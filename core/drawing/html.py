"""Blocks as HTML, for Jupyter."""

from collections.abc import Sequence
from html import escape

from wordmap.core.blocks import Block, Drawing, Table, Text
from wordmap.core.wording import visible

from .svg import to_svg

_TAGS = {"heading": "h4", "strong": "strong", "note": "small"}


def to_html(blocks: Sequence[Block]) -> str:
    # The classes keep MathJax from reading $ in a word as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(map(_block, blocks))}</div>'


def _block(block: Block) -> str:
    if isinstance(block, Drawing):
        return to_svg(block)
    if not isinstance(block, Text):
        return _table(block.as_table())
    if block.tone == "code":
        return f"<pre>{escape(block.text)}</pre>"
    tag = _TAGS.get(block.tone, "span")
    return f"<div><{tag}>{escape(visible(block.text))}</{tag}></div>"


def _table(table: Table) -> str:
    def line(tag: str, cells: Sequence[str], style: str = "") -> str:
        sides = ["right" if is_number else "left" for is_number in numeric]
        inner = (f'<{tag} style="text-align:{s}">{escape(c)}</{tag}>' for c, s in zip(cells, sides, strict=False))
        return f"<tr{style}>{''.join(inner)}</tr>"

    numeric = table.numeric()
    head = line("th", [visible(column.name) for column in table.columns]) if table.headed else ""
    body = (
        line("td", cells, ' style="opacity:.6"' if row.tone == "note" else "")
        for row, cells in zip(table.rows, table.texts(), strict=True)
    )
    title = _block(Text(table.title, "strong")) if table.title else ""
    caption = _block(Text(table.caption, "note")) if table.caption else ""
    return f"{title}<table>{head}{''.join(body)}</table>{caption}"
