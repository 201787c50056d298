"""Blocks as GitHub-flavoured Markdown."""

import re
from collections.abc import Sequence

from wordmap.core.blocks import Block, Table, Text
from wordmap.core.wording import visible

_MARKUP = re.compile(r"[\\`*\[\]<>|]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|(?<! )~|~(?! )")
# GitHub turns these into mentions, references, emoji, links and formulas even when they are escaped. Code is exempt.
_MAGIC = re.compile(r"@|#\d|:[\w+-]+:|://|www\.|\$|GH-\d", re.IGNORECASE)
_BLOCK_START = re.compile(r"^(\d{0,9})([-+#=]|(?<=\d)[.)](?= |$))")


def escaped(text: str, in_table: bool = False) -> str:
    """Text that every Markdown reader shows as it is."""

    def literal(word: str) -> str:
        if not _MAGIC.search(word):
            return "~" if word == "~" else _MARKUP.sub(r"\\\g<0>", word)
        fence = "`" * (max(map(len, re.findall("`+", word)), default=0) + 1)
        padding = " " if "`" in word else ""
        return fence + padding + (word.replace("|", r"\|") if in_table else word) + padding + fence

    result = " ".join(map(literal, visible(text).split(" ")))
    return result if in_table else _BLOCK_START.sub(r"\1\\\2", result.strip())


def grid(names: Sequence[str], rows: Sequence[Sequence[str]], numeric: Sequence[bool] = ()) -> str:
    def line(cells: Sequence[str]) -> str:
        padded = [*cells, *[""] * (len(names) - len(cells))]
        return "| " + " | ".join(escaped(cell, in_table=True) for cell in padded) + " |"

    rule = "|" + "|".join("--:" if is_number else "---" for is_number in numeric or [False] * len(names)) + "|"
    return "\n".join([line(names), rule, *map(line, rows)])


def fenced(text: str, language: str) -> str:
    fence = "`" * max(3, max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence}{language}\n{text}\n{fence}"


def table_parts(table: Table) -> list[str]:
    names = [column.name for column in table.columns]
    title = [f"**{escaped(table.title)}**"] if table.title.strip() else []
    return [*title, grid(names, table.texts(), table.numeric()), *filter(None, [escaped(table.caption)])]


def block_parts(block: Block) -> list[str]:
    """The paragraphs of one block."""
    if not isinstance(block, Text):
        return table_parts(block.as_table())
    if block.tone == "code":
        return [fenced("\n".join(map(visible, block.text.split("\n"))), "python")]
    return [f"**{escaped(block.text)}**" if block.tone == "heading" else escaped(block.text)]


def to_markdown(blocks: Sequence[Block]) -> str:
    return "\n\n".join(part for block in blocks for part in block_parts(block)) + "\n"
