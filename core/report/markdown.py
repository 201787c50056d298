"""Blocks as GitHub-flavoured Markdown."""

import re
from collections.abc import Sequence

from wordmap.core.blocks import Block, Table, Text, notes, table
from wordmap.core.wording import visible

from .pieces import Kind, Piece, is_shared_table, table_pieces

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


def fenced(text: str, language: str) -> str:
    fence = "`" * max(3, max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence}{language}\n{text}\n{fence}"


def _without_empty_columns(names: Sequence[str], rows: Sequence[Sequence[str]]) -> Table:
    """A screen has no room for them."""
    filled = [index for index in range(len(names)) if any(any(row[index : index + 1]) for row in rows)]
    lines = [tuple(row[index].replace("\n", " ↵ ") for index in filled if index < len(row)) for row in rows]
    return table("", [names[index] for index in filled or [0]], lines)


class Writer:
    """Builds Markdown, and keeps beside it the pieces that a reader will see."""

    def __init__(self) -> None:
        self.pieces: list[Piece] = []
        self.preview: list[Block] = []
        """The same for the screen."""
        self._parts: list[str] = []

    @property
    def markdown(self) -> str:
        return "\n\n".join(self._parts) + "\n"

    def _add(self, markdown: str, kind: Kind, text: str) -> None:
        self._parts.append(markdown)
        self.pieces.append(Piece(kind, (visible(text),)))

    def heading(self, level: int, text: str, number: int | None = None) -> None:
        start = "#" * level + (f" {number}." if number else "")
        # Markdown drops the number signs at the end of a heading.
        title = re.sub(r"(?<= )#+$", r"\\\g<0>", escaped(text))
        self._add(f"{start} {title}", "heading", f"{start} {text}")
        self.preview.append(Text(f"{number}. {text}" if number else text, "heading"))

    def paragraph(self, text: str, bold: bool = False) -> None:
        if written := escaped(text):
            self._add(f"**{written}**" if bold else written, "paragraph", text)
            self.preview.append(Text(text, "strong" if bold else "plain"))

    def bullets(self, items: Sequence[str]) -> None:
        self._parts.append("\n".join(f"- {escaped(item)}" for item in items))
        self.pieces += [Piece("paragraph", (visible(item),)) for item in items]
        self.preview += notes(items)

    def picture(self, title: str, address: str) -> None:
        self._add(f"![{escaped(title)}]({address})", "picture", f"{title} {address}")
        self.preview.append(Text(f"A picture, saved beside the report: {title}", "note"))

    def remark(self, label: str, text: str) -> None:
        """People may edit it, so it is no piece."""
        if text:
            lines = text.split("\n")
            self._parts.append(f"> **{label}:** " + "<br>\n> ".join(map(escaped, lines)))
            self.preview += notes([f"{label}: {lines[0]}", *lines[1:]], "code")

    def grid(self, names: Sequence[str], rows: Sequence[Sequence[str]], numeric: Sequence[bool] = ()) -> None:
        def line(cells: Sequence[str]) -> str:
            padded = [*cells, *[""] * (len(names) - len(cells))]
            written = [escaped(cell, in_table=True) for cell in padded]
            if is_shared_table(names):
                # Its last column holds the notes, which may have several lines.
                written[-1] = "<br>".join(escaped(each, in_table=True) for each in padded[-1].split("\n"))
            return "| " + " | ".join(written) + " |"

        alignments = ["--:" if is_number else "---" for is_number in numeric or [False] * len(names)]
        self._parts.append("\n".join([line(names), f"|{'|'.join(alignments)}|", *map(line, rows)]))
        self.pieces += table_pieces(list(map(visible, names)), [list(map(visible, row)) for row in rows])
        self.preview.append(_without_empty_columns(names, rows))

    def block(self, block: Block) -> None:
        if not isinstance(block, Text):
            shown = block.as_table()
            self.paragraph(shown.title, bold=True)
            self.grid([column.name for column in shown.columns], shown.texts(), shown.numeric())
            self.paragraph(shown.caption)
        elif block.tone == "code":
            lines = [visible(line) for line in block.text.split("\n")]
            self._add(fenced("\n".join(lines), "python"), "code", " ".join(lines))
            self.preview.append(block)
        else:
            self.paragraph(block.text, bold=block.tone == "heading")


def to_markdown(blocks: Sequence[Block]) -> str:
    writer = Writer()
    for block in blocks:
        writer.block(block)
    return writer.markdown
