"""Reads a report back: its recipe, and what a reader sees of each entry. A report is untrusted."""

import re
from collections import defaultdict
from pathlib import Path

import msgspec
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from msgspec import Struct, field, structs

from wordmap.core.blocks import Block, Column, Row, Table, Text
from wordmap.core.errors import WordmapError
from wordmap.core.files import read_document
from wordmap.core.session.word_lists import with_words

from .document import FORMAT, NUMBER_COLUMN, REMARKS, VERSION, Recipe

_RECIPE_START = re.compile(rf'\{{\s*"format":\s*"{FORMAT}",\s*"version":\s*(\d{{1,9}})')


class Seen(Struct):
    """One entry as it stands in the report."""

    title: str = ""
    blocks: list[Block] = field(default_factory=list)
    remarks: dict[str, str] = field(default_factory=dict)


class Report(Struct):
    name: str
    recipe: Recipe
    seen: dict[int, Seen]


def squeezed(text: str) -> str:
    """Wrapping and padding change blanks, and nothing else."""
    return " ".join(text.split())


def read_report(path: Path) -> Report:
    text = read_document(path)
    # The recipe comes last, so a quotation of one in the prose is passed over.
    *_, start = [None, *_RECIPE_START.finditer(text)]
    if start is None:
        raise WordmapError(
            f"{path.name} holds no recipe; replay needs a report that wordmap exported, with its last block."
        )
    if int(start[1]) > VERSION:
        raise WordmapError(f"{path.name} is of report format {start[1]}; open it with a newer wordmap.")
    body, *_ = re.split(r"\n\s*(?:`{3,}|~{3,})\s*(?:\n|$)", text[start.start() :], maxsplit=1)
    try:
        recipe = msgspec.json.decode(re.sub(r"\s*\n\s*", " ", body), type=Recipe)
        if any(not entry.spaces or not set(entry.spaces) <= set(range(len(recipe.spaces))) for entry in recipe.entries):
            raise msgspec.ValidationError("an entry names no known space")
        steps = [structs.replace(step, request=with_words(step.request, recipe.lists)) for step in recipe.entries]
    except (msgspec.DecodeError, RecursionError, KeyError) as error:
        raise WordmapError(f"The recipe in {path.name} is damaged ({error}); export the session again.") from None
    return Report(path.name, structs.replace(recipe, entries=tuple(steps)), _seen(text[: start.start()]))


def _text(node: SyntaxTreeNode) -> str:
    if node.type in ("softbreak", "hardbreak"):
        return " "
    if node.children:
        return ("" if node.type in ("inline", "strong", "em", "link") else " ").join(map(_text, node.children))
    return "" if node.type in ("html_block", "html_inline", "image") or node.token is None else node.content


def _seen(text: str) -> dict[int, Seen]:
    seen: dict[int, Seen] = defaultdict(Seen)
    current, heading = None, ""
    for node in SyntaxTreeNode(MarkdownIt("commonmark").enable("table").parse(text)).children:
        if node.type == "table":
            names, *rows = (
                [squeezed(_text(cell)) for cell in row.children] for part in node.children for row in part.children
            )
            if names[0] == NUMBER_COLUMN and {"Protocol", "Note"} <= set(names):
                _share_out(heading, names, rows, seen)
            elif current:
                current.blocks.append(Table("", tuple(map(Column, names)), tuple(Row(tuple(row)) for row in rows)))
            continue
        content = squeezed(_text(node))
        if node.tag == "h3" and (numbered := re.match(r"(\d{1,9})\. (.*)", content)) and int(numbered[1]) not in seen:
            current = seen[int(numbered[1])]
            current.title = numbered[2]
        elif node.type == "heading":
            heading, current = content, None if content == "Vectors" else current
        elif current and node.type == "blockquote" and content.partition(": ")[0] in REMARKS:
            current.remarks[REMARKS[content.partition(": ")[0]]] = content.partition(": ")[2]
        elif current and content:
            current.blocks.append(Text(node.content.rstrip(), "code") if node.type == "fence" else Text(content))
    return dict(seen)


def _share_out(title: str, names: list[str], rows: list[list[str]], seen: dict[int, Seen]) -> None:
    """Give each entry its own rows of a shared table."""
    kept = [index for index, name in enumerate(names) if index and name not in (*REMARKS, "Vectors")]
    by_number: dict[int, list[list[str]]] = defaultdict(list)
    for row in rows:
        by_number[int(row[0]) if row[0].isdecimal() and len(row[0]) < 10 else 0].append(row)
    for number, own in by_number.items():
        cells = tuple(Row(tuple(row[index] for index in kept)) for row in own)
        seen[number].blocks.append(Table(title, tuple(Column(names[index]) for index in kept), cells, shared=True))
        seen[number].remarks |= {
            REMARKS[name]: cell for name, cell in zip(names, own[0], strict=True) if name in REMARKS
        }
        seen[number].title = own[0][kept[0]]
