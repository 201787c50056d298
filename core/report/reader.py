"""Reads a report back: its recipe, and what a reader sees. A report is untrusted."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from msgspec import Struct, field, structs

from wordmap.core.blocks import Block, Column, Row, Table, Text
from wordmap.core.files import read_document
from wordmap.core.session.entry import Remarks

from .pieces import REMARKS, Piece, is_shared_table, squeezed, table_pieces
from .recipe import Recipe, split_off_recipe

ENTRY_HEADING = re.compile(r"### (\d{1,9})\. ?(.*)")
_INLINE = ("inline", "strong", "em", "link", "image")
_LINE_BREAK = "\u2028"
"""Stands for a <br> in a note. A line's end in the file itself may come of mere wrapping."""


class WrittenEntry(Struct):
    """One entry as it stands in the report."""

    title: str = ""
    has_section: bool = False
    """If not, it has only rows of a shared table."""
    blocks: list[Block] = field(default_factory=list)
    remarks: dict[str, str] = field(default_factory=dict)


class Report(Struct):
    path: Path
    recipe: Recipe
    pieces: list[Piece]
    entries: dict[int, WrittenEntry]
    """By their numbers, from 1."""

    def remarks(self, number: int) -> Remarks:
        """The note and the guess are those of the text, where they may have been edited or deleted."""
        written = self.entries.get(number, WrittenEntry())
        cleared = {"note": "", "guess": ""} if written.has_section else {}
        edited = {name: text for name, text in written.remarks.items() if name in ("note", "guess")}
        return structs.replace(self.recipe.entries[number - 1].remarks, **cleared | edited)


def read_report(path: Path) -> Report:
    text, recipe = split_off_recipe(read_document(path), path.name)
    nodes = SyntaxTreeNode(MarkdownIt("commonmark").enable("table").parse(_with_whole_notes(text))).children
    pieces_of = {node: list(_pieces(node)) for node in nodes}
    added = _added_shared_tables(pieces_of, recipe)
    entries = _entries([node for node in nodes if node not in added])
    return Report(path, recipe, [piece for node in nodes for piece in pieces_of[node]], entries)


def _with_whole_notes(text: str) -> str:
    """Markdown ends a cell at every |, and drops the surplus cells. In a note, the last cell, it was meant as text."""
    lines = []
    width = 0
    for line in text.split("\n"):
        cells = re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|"))
        if len(cells) < 2:
            width = 0
        elif is_shared_table([cell.strip() for cell in cells]):
            width = len(cells)
        elif 0 < width < len(cells):
            note = r"\|".join(cells[width - 1 :])
            line = "|".join(["", *cells[: width - 1], note, ""])
        lines.append(line)
    return "\n".join(lines)


def _added_shared_tables(pieces_of: dict[SyntaxTreeNode, list[Piece]], recipe: Recipe) -> set[SyntaxTreeNode]:
    """People's own tables with the heading of a generated shared table. Their cells are not the entries' notes."""
    known = set(" ".join(recipe.digests).split())
    generated_headings = set()
    others = {}
    for node, pieces in pieces_of.items():
        if node.type != "table" or not is_shared_table(pieces[0].cells):
            continue
        heading, *rows = pieces
        if any(row.digest in known for row in rows):
            generated_headings.add(heading)
        else:
            others[node] = heading
    return {node for node, heading in others.items() if heading in generated_headings}


def _text(node: SyntaxTreeNode) -> str:
    """Without markup, but with line ends and any HTML."""
    if node.type in ("softbreak", "hardbreak"):
        return "\n"
    if node.type == "html_inline" and re.fullmatch(r"(?i)<br\s*/?>", node.content):
        return _LINE_BREAK
    if node.children:
        return ("" if node.type in _INLINE else " ").join(map(_text, node.children))
    return "" if node.token is None else node.content


def _in_lines(text: str) -> str:
    return "\n".join(map(squeezed, text.split(_LINE_BREAK)))


def _cells(table: SyntaxTreeNode) -> list[list[str]]:
    """The column names, and then each row."""
    return [[_in_lines(_text(cell)) for cell in row.children] for part in table.children for row in part.children]


def _pieces(node: SyntaxTreeNode) -> Iterator[Piece]:
    if node.type == "table":
        names, *rows = _cells(node)
        yield from table_pieces(names, rows)
    elif node.type == "bullet_list":
        for item in node.children:
            yield from (piece for child in item.children for piece in _pieces(child))
    elif node.type == "heading":
        yield Piece("heading", (f"{'#' * int(node.tag[1])} {_text(node)}",))
    elif node.type == "fence":
        yield Piece("code", (node.content,))
    elif node.type == "html_block":
        yield Piece("html", (node.content,))
    elif node.type == "blockquote":
        yield Piece("remark", (_text(node),))
    elif node.type == "paragraph" and [child.type for child in node.children[0].children] == ["image"]:
        (image,) = node.children[0].children
        yield Piece("picture", (f"{_text(image)} {image.attrs['src']}",))
    elif text := _text(node).strip():
        yield Piece("paragraph", (text,))


def _entries(nodes: list[SyntaxTreeNode]) -> dict[int, WrittenEntry]:
    entries: dict[int, WrittenEntry] = defaultdict(WrittenEntry)
    current: WrittenEntry | None = None
    heading = ""
    for node in nodes:
        if node.type == "table":
            names, *rows = _cells(node)
            if is_shared_table(names):
                _share_out(heading, names, rows, entries)
            elif current:
                current.blocks.append(Table("", tuple(map(Column, names)), tuple(Row(tuple(row)) for row in rows)))
            continue
        for piece in _pieces(node):
            numbered = ENTRY_HEADING.match(piece.text) if piece.kind == "heading" else None
            label, _, remark = _in_lines(piece.cells[0]).partition(": ")
            if numbered and int(numbered[1]) not in entries:
                current = entries[int(numbered[1])]
                current.title = numbered[2]
                current.has_section = True
            elif piece.kind == "heading":
                heading = piece.text.lstrip("# ")
                current = None if heading == "Vectors" else current
            elif current and piece.kind == "remark" and label in REMARKS:
                current.remarks[REMARKS[label]] = remark
            elif current and piece.kind == "code":
                current.blocks.append(Text(piece.cells[0].rstrip(), "code"))
            elif current and piece.kind in ("paragraph", "remark"):
                current.blocks.append(Text(piece.text))
    return dict(entries)


def _share_out(title: str, names: list[str], rows: list[list[str]], entries: dict[int, WrittenEntry]) -> None:
    """Give each entry its own rows of a shared table."""
    kept = [index for index, name in enumerate(names) if index and name not in (*REMARKS, "Vectors")]
    if not kept:
        return
    columns = tuple(Column(names[index]) for index in kept)
    by_number: dict[int, list[list[str]]] = defaultdict(list)
    for row in rows:
        by_number[int(row[0]) if row[0].isdecimal() and len(row[0]) < 10 else 0].append(row)
    for number, own_rows in by_number.items():
        entry = entries[number]
        cells = tuple(Row(tuple(row[index] for index in kept)) for row in own_rows)
        entry.blocks.append(Table(title, columns, cells, shared=True))
        entry.remarks |= {REMARKS[name]: cell for name, cell in zip(names, own_rows[0], strict=True) if name in REMARKS}
        entry.title = own_rows[0][kept[0]]
