"""A report: entries as Markdown that people read, and then the recipe that re-runs them."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

import msgspec
from msgspec import Struct, structs

from wordmap.core import version
from wordmap.core.blocks import Block, Grid, Plot, Table
from wordmap.core.saving import check_replaceable, write_document
from wordmap.core.session.entry import Entry, Remarks, names_by_fingerprint
from wordmap.core.session.word_lists import Words, with_key
from wordmap.core.space.names import TAG
from wordmap.core.space.provenance import UNKNOWN
from wordmap.core.space.space import SpaceRef

from .data import safe_json
from .markdown import block_parts, escaped, fenced, grid
from .outputs import output_format

FORMAT, VERSION = "wordmap-report", 2
NUMBER_COLUMN = "#"
_SHARED_ORDER = ("Queries", "Bias probes")
REMARKS = {"Guess": "guess", "Question": "question", "Note": "note"}

Pictures = dict[tuple[int, int], str]
"""File names, by the numbers of the entry and of its block."""


class Step(Struct, frozen=True, omit_defaults=True):
    request: dict[str, Any]
    spaces: tuple[int, ...]
    remarks: Remarks = Remarks()
    revision: int = 1


class Recipe(Struct, frozen=True):
    format: str
    version: int
    wordmap: str
    spaces: tuple[SpaceRef, ...]
    entries: tuple[Step, ...]
    lists: dict[str, Words] = {}


def is_shared(block: Block) -> bool:
    return isinstance(block, Table) and block.shared


def render(entries: Sequence[Entry], pictures: Pictures | None = None) -> str:
    """Needs no vectors: it shows the blocks that were saved."""
    refs = {ref.fingerprint: structs.replace(ref, source="") for entry in entries for ref in entry.spaces}
    parts = ["# wordmap report"]
    names = names_by_fingerprint(entries)
    parts += _shared_tables(entries, names)
    parts += _sections(entries, names, pictures or {})
    parts += ["## Vectors", *(part for ref in refs.values() for part in _provenance(ref, names[ref.fingerprint]))]
    return "\n\n".join([*parts, _recipe(entries, refs)]) + "\n"


def export(entries: Sequence[Entry], path: Path, overwrite: bool = False) -> list[Path]:
    """Write the report, with an SVG file beside it for each plot and heatmap. Gives all the files."""
    from wordmap.core.drawing.svg import to_svg

    output_format(path, "markdown")
    drawn = {
        (number, place): block
        for number, entry in enumerate(entries, 1)
        for place, block in enumerate(entry.blocks)
        if isinstance(block, Plot | Grid)
    }
    pictures = {key: f"{path.stem}-{count}.svg" for count, key in enumerate(drawn, 1)}
    files = {path: render(entries, pictures)} | {path.with_name(pictures[key]): to_svg(drawn[key]) for key in drawn}
    check_replaceable(files, overwrite)
    for target, text in files.items():
        write_document(target, text, overwrite, like=path)
    return list(files)


def _space_names(entry: Entry, names: dict[str, str]) -> str:
    """Two copies of one space keep their own names."""
    return ", ".join(names[ref.fingerprint] if TAG.search(names[ref.fingerprint]) else ref.name for ref in entry.spaces)


def _shared_tables(entries: Sequence[Entry], space_names: dict[str, str]) -> list[str]:
    name_spaces = len(space_names) > 1
    groups: dict[str, list[tuple[int, Entry, Table]]] = {title: [] for title in _SHARED_ORDER}
    for number, entry in enumerate(entries, 1):
        for block in filter(is_shared, entry.blocks):
            groups.setdefault(block.as_table().title, []).append((number, entry, block.as_table()))
    parts = []
    for title, members in groups.items():
        if not members:
            continue
        used = {n: f for n, f in REMARKS.items() if f == "note" or any(getattr(e.remarks, f) for _, e, _ in members)}
        first, rows = members[0][2], []
        for number, entry, table in members:
            for place, cells in enumerate(table.texts()):
                remarks = ["" if place else getattr(entry.remarks, field) for field in used.values()]
                rows.append([str(number), *cells, *[_space_names(entry, space_names)] * name_spaces, *remarks])
        names = [NUMBER_COLUMN, *(column.name for column in first.columns), *["Vectors"] * name_spaces, *used]
        parts += [f"## {escaped(title)}", grid(names, rows), *filter(None, [escaped(first.caption)])]
    return parts


def _sections(entries: Sequence[Entry], space_names: dict[str, str], pictures: Pictures) -> list[str]:
    groups: dict[str, list[str]] = {}
    for number, entry in enumerate(entries, 1):
        if entry.blocks and all(map(is_shared, entry.blocks)):
            continue
        parts = groups.setdefault(entry.remarks.lesson or "Results", [])
        parts.append(f"### {number}. {escaped(entry.title)}")
        parts += [f"Vectors: {escaped(_space_names(entry, space_names))}"] if len(space_names) > 1 else []
        for place, block in enumerate(entry.blocks):
            if picture := pictures.get((number, place)):
                parts.append(f"![{escaped(block.as_table().title)}]({quote(picture)})")
            parts += block_parts(block)
        remarks = {name: getattr(entry.remarks, field) for name, field in REMARKS.items()}
        parts += [f"> **{name}:** {escaped(text)}" for name, text in remarks.items() if text]
    return [part for title, parts in groups.items() for part in (f"## {escaped(title)}", *parts)]


def _provenance(ref: SpaceRef, title: str) -> list[str]:
    known = [(name, value) for name, value in ref.provenance.facts() if value != UNKNOWN]
    unknown = ", ".join(name for name, value in ref.provenance.facts() if value == UNKNOWN)
    lines = [("size", f"{ref.words:,} words × {ref.dimensions:,} dimensions"), *known]
    lines += [("unknown", unknown)] if unknown else []
    lines += [*(("note", note) for note in ref.notes), ("fingerprint", ref.fingerprint)]
    return [f"**{escaped(title)}**", "\n".join(f"- {name}: {escaped(value)}" for name, value in lines)]


def _recipe(entries: Sequence[Entry], refs: dict[str, SpaceRef]) -> str:
    def lines(items: Sequence[object]) -> str:
        # A "<" could close the HTML around the block for a careless reader.
        return ",\n".join("  " + safe_json(msgspec.to_builtins(item)).replace("<", r"\u003c") for item in items)

    order = list(refs)
    lists: dict[str, Words] = {}
    steps = [
        Step(with_key(e.request, lists), tuple(order.index(ref.fingerprint) for ref in e.spaces), e.remarks, e.revision)
        for e in entries
    ]
    head = json.dumps({"format": FORMAT, "version": VERSION, "wordmap": version.VERSION})[:-1]
    body = f'{head},\n "spaces": [\n{lines(list(refs.values()))}\n ],\n "entries": [\n{lines(steps)}\n ]'
    body += f',\n "lists":\n{lines([lists])}}}' if lists else "}"
    summary = "<summary>Recipe: <code>wordmap replay</code> re-runs this report</summary>"
    return f"<details>\n{summary}\n\n{fenced(body, 'json')}\n\n</details>"
