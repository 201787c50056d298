"""A report: entries as Markdown that people read, and then the recipe that re-runs them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from msgspec import structs

from wordmap.core.blocks import Block, Column, Drawing, Table
from wordmap.core.drawing.svg import to_svg
from wordmap.core.saving import check_replaceable, write_document
from wordmap.core.session.entry import Entry, in_lesson_order, names_by_fingerprint
from wordmap.core.space.names import TAG
from wordmap.core.space.provenance import UNKNOWN
from wordmap.core.space.space import SpaceRef
from wordmap.core.wording import visible

from .markdown import Writer
from .outputs import output_format
from .pieces import NUMBER_COLUMN, picture_digest
from .recipe import recipe_block

Numbered = tuple[int, Entry]


class Picture(NamedTuple):
    file_name: str
    svg: str


Pictures = dict[tuple[int, int], Picture]
"""By the numbers of the entry and of its block."""


def render(entries: Sequence[Entry], author: str = "", pictures: Pictures | None = None) -> str:
    """Needs no vectors: it shows the blocks that were saved."""
    entries = _in_order(entries)
    pictures = pictures or {}
    writer = write_text(entries, author, pictures)
    digests = [piece.digest for piece in writer.pieces]
    picture_digests = {picture.file_name: picture_digest(picture.svg) for picture in pictures.values()}
    return f"{writer.markdown}\n{recipe_block(entries, digests, picture_digests, visible(author))}\n"


def preview(entries: Sequence[Entry], author: str) -> list[Block]:
    """The report as its reader will see it, for the screen."""
    entries = _in_order(entries)
    return write_text(entries, author, _pictures(entries, "picture")).preview


def write_text(entries: Sequence[Entry], author: str, pictures: Pictures) -> Writer:
    """All of a report but its recipe: the lessons, the tables of queries and probes, other results, and the vectors."""
    names = names_by_fingerprint(entries)
    writer = Writer()
    writer.heading(1, "wordmap report")
    writer.paragraph(author and f"By {author}")
    by_lesson: dict[str, list[Numbered]] = {}
    for number, entry in enumerate(entries, 1):
        by_lesson.setdefault(entry.remarks.lesson, []).append((number, entry))
    own = by_lesson.pop("", [])
    for title, steps in by_lesson.items():
        _write_sections(writer, title, steps, names, pictures)
    _write_shared_tables(writer, own, names)
    others = [(number, entry) for number, entry in own if not entry.blocks or not all(map(_is_shared, entry.blocks))]
    if others:
        _write_sections(writer, "Results", others, names, pictures)
    writer.heading(2, "Vectors")
    for fingerprint, ref in {ref.fingerprint: ref for entry in entries for ref in entry.spaces}.items():
        _write_provenance(writer, ref, names[fingerprint])
    return writer


def export(entries: Sequence[Entry], path: Path, overwrite: bool = False, author: str = "") -> list[Path]:
    """Write the report, with an SVG file beside it for each picture. Gives all the files."""
    output_format(path, "markdown")
    pictures = _pictures(_in_order(entries), path.stem)
    files = {path: render(entries, author, pictures)} | {path.with_name(name): svg for name, svg in pictures.values()}
    check_replaceable(files, overwrite)
    for target, text in files.items():
        write_document(target, text, overwrite, like=path)
    return list(files)


def _in_order(entries: Sequence[Entry]) -> list[Entry]:
    return in_lesson_order(entries, lambda entry: entry)


def _pictures(entries: Sequence[Entry], stem: str) -> Pictures:
    pictures: Pictures = {}
    for number, entry in enumerate(entries, 1):
        for index, block in enumerate(entry.blocks):
            if isinstance(block, Drawing):
                pictures[number, index] = Picture(f"{stem}-{len(pictures) + 1}.svg", to_svg(block))
    return pictures


def _is_shared(block: Block) -> bool:
    return isinstance(block, Table) and block.shared


def _space_names(entry: Entry, names: dict[str, str]) -> str:
    """Two copies of one space keep their own names."""
    return ", ".join(names[ref.fingerprint] if TAG.search(names[ref.fingerprint]) else ref.name for ref in entry.spaces)


def _write_shared_tables(writer: Writer, entries: Sequence[Numbered], names: dict[str, str]) -> None:
    # Entries that an earlier release kept may have other columns, and then get a table of their own.
    groups: dict[tuple[str, tuple[Column, ...]], list[tuple[int, Entry, Table]]] = {}
    for number, entry in entries:
        for table in (block.as_table() for block in entry.blocks if _is_shared(block)):
            groups.setdefault((table.title, table.columns), []).append((number, entry, table))
    for title, columns in sorted(groups, key=_queries_first):
        writer.heading(2, title)
        _write_shared_table(writer, groups[title, columns], names)


def _queries_first(kind: tuple[str, tuple[Column, ...]]) -> bool:
    title, _ = kind
    return title != "Queries"


def _write_shared_table(writer: Writer, members: list[tuple[int, Entry, Table]], names: dict[str, str]) -> None:
    """Each member is an entry's number, the entry, and its rows. The entry's note stands in its first row."""
    _, _, first = members[0]
    names_spaces = len(names) > 1
    rows = []
    for number, entry, table in members:
        vectors = [_space_names(entry, names)] if names_spaces else []
        for place, cells in enumerate(table.texts()):
            padding = [""] * (len(first.columns) - len(cells))
            rows.append([str(number), *cells, *padding, *vectors, "" if place else entry.remarks.note])
    columns = [column.name for column in first.columns] + (["Vectors"] if names_spaces else [])
    writer.grid([NUMBER_COLUMN, *columns, "Note"], rows)
    writer.paragraph(first.caption)


def _write_sections(
    writer: Writer, title: str, entries: Sequence[Numbered], names: dict[str, str], pictures: Pictures
) -> None:
    writer.heading(2, title)
    captions: set[str] = set()
    for number, entry in entries:
        remarks = entry.remarks
        writer.heading(3, entry.heading, number)
        if len(names) > 1:
            writer.paragraph(f"Vectors: {_space_names(entry, names)}")
        writer.remark("Asked first", remarks.guess_question)
        writer.remark("Guess", remarks.guess)
        writer.remark("Question", remarks.question)
        writer.remark("Answer" if remarks.question else "Note", remarks.note)
        for index, block in enumerate(entry.blocks):
            if picture := pictures.get((number, index)):
                writer.picture(block.as_table().title, quote(picture.file_name))
            if isinstance(block, Table) and block.shared:
                # What the columns mean is said once a lesson.
                caption = "" if block.caption in captions else block.caption
                captions.add(block.caption)
                block = structs.replace(block, title="", caption=caption)
            writer.block(block)


def _write_provenance(writer: Writer, ref: SpaceRef, title: str) -> None:
    facts = [("size", f"{ref.words:,} words × {ref.dimensions:,} dimensions")]
    facts += [(name, value) for name, value in ref.provenance.facts() if value != UNKNOWN]
    if unknown := [name for name, value in ref.provenance.facts() if value == UNKNOWN]:
        facts.append(("unknown", ", ".join(unknown)))
    facts += [("note", note) for note in ref.notes]
    facts.append(("fingerprint", ref.fingerprint))
    writer.paragraph(title, bold=True)
    writer.bullets([f"{name}: {value}" for name, value in facts])
