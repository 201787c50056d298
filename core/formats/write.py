"""Saves a space in the format of a suffix: word2vec, npz, Parquet, or the Embedding Projector's two files."""

import bz2
import gzip
import io
import lzma
import os
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

import msgspec
import numpy as np
from msgspec import structs
from numpy.lib import format as npy

from wordmap.core.arrays import Floats
from wordmap.core.errors import WordmapError
from wordmap.core.inputs import note_inputs
from wordmap.core.jobs import in_parallel
from wordmap.core.progress import SILENT, Progress
from wordmap.core.saving import check_replaceable, replacing
from wordmap.core.space.provenance import Provenance
from wordmap.core.space.reading import Chunk, chunked
from wordmap.core.space.space import Space
from wordmap.core.space.store import spot_check
from wordmap.core.wording import counted, listed, quoted, visible

from . import recipe
from .recipe import output_table_path

_PACKERS: dict[str, Callable[[Path], Any]] = {
    ".gz": lambda path: gzip.open(path, "wb", compresslevel=4),  # noqa: SIM115
    ".bz2": lambda path: bz2.open(path, "wb"),  # noqa: SIM115
    ".xz": lambda path: lzma.open(path, "wb", preset=1),  # noqa: SIM115
}
# What the usual reader of each format would take for a separator, or drop.
_LOST_IN_WORD2VEC = r"[ \t\r\n\v\f]|\A\Z"
# The Projector skips a line that JavaScript's trim() empties, and every later label would shift.
_LOST_IN_PROJECTOR = r"[\t\r\n]|\A[\s\ufeff]*\Z|\A\ufeff"
_CELL_BREAK = re.compile(r"[\t\r\n]")
_SELF_CONTAINED = (".npz", ".parquet")
_LOST_IN_NUMPY = r"\x00\Z"


def _parts(out: Path) -> tuple[str, str, str]:
    found = recipe.SAVED_NAME.fullmatch(out.name)
    if not found or (found[3] and found[2].lower() in (".npz", ".parquet", ".tsv")):
        raise WordmapError(
            f"The suffix of {out.name} names no format; use .txt, .vec or .bin (with .gz, .bz2 or .xz if you like), "
            ".npz, .parquet, or .tsv for the Embedding Projector."
        )
    return found[1], found[2].lower(), (found[3] or "").lower()


def _metadata_path(out: Path) -> Path:
    stem = _parts(out)[0]
    return out.with_name("metadata.tsv" if stem == "vectors" else f"{stem}_metadata.tsv")


def files_of(out: Path) -> list[Path]:
    """`out` and its side files."""
    suffix = out.suffix.lower()
    if suffix in _SELF_CONTAINED:
        return [out]
    return [out, recipe.beside(out), *([_metadata_path(out)] if suffix == ".tsv" else [])]


def check_target(out: Path, overwrite: bool, has_output_table: bool = False) -> None:
    """Before long work: refuse now what `save` would refuse then."""
    _parts(out)
    check_replaceable(files_of(out) + (files_of(output_table_path(out)) if has_output_table else []), overwrite)
    if not os.path.isdir(out.parent):
        raise WordmapError(f"There is no folder {out.parent}; make it, or choose another.")


def save(
    space: Space,
    out: Path,
    overwrite: bool = False,
    progress: Progress = SILENT,
    outputs: Space | None = None,
    keep_notes: bool = False,
) -> list[str]:
    """Write all files or none, with the output table beside. Gives a sentence for what the format could not hold."""
    note_inputs(*space.files)
    check_target(out, overwrite, outputs is not None)
    space.wait(progress)
    notes = ["The subwords of a fastText model are not saved."] if space.subwords else []
    with ExitStack() as drafts:

        def draft_of(path: Path) -> Path:
            """The files take their names when `drafts` closes."""
            return drafts.enter_context(replacing(path, overwrite, like=out))

        saved = structs.replace(recipe.of_space(space), notes=space.ref.notes if keep_notes else ())
        if outputs:
            output_path = output_table_path(out)
            written, _ = _write(outputs, output_path, recipe.of_space(outputs), draft_of, progress)
            saved = structs.replace(saved, output_file=visible(output_path.name), output_check=spot_check(written))
        notes += _write(space, out, saved, draft_of, progress)[1]
    return notes


def _write(
    space: Space, out: Path, saved: recipe.SavedFacts, draft_of: Callable[[Path], Path], progress: Progress
) -> tuple[Path, list[str]]:
    """Gives the draft of `out`, and notes."""
    _, suffix, packing = _parts(out)
    label = f"Writing {out.name}"
    chunks = (chunk for _, chunk in space.chunks(progress, label))
    draft = draft_of(out)
    notes: list[str] = []
    with _PACKERS[packing](draft) if packing else draft.open("wb") as file:
        if suffix == ".npz":
            _write_npz(file, space, chunks, saved, notes)
        elif suffix == ".parquet":
            # pyarrow is slow to import.
            from .tables.writing import write_parquet

            write_parquet(file, chunks, saved, with_vectors=True)
        elif suffix == ".tsv":
            with draft_of(_metadata_path(out)).open("wb") as labels:
                _write_projector(file, labels, space, _respelled(space, chunks, _LOST_IN_PROJECTOR, notes), notes)
        else:
            _write_word2vec(file, space, _binary_rows if suffix == ".bin" else _text_rows, progress, label, notes)
    nothing_known = Provenance(format=space.provenance.format, order=space.provenance.order)
    has_facts = space.provenance != nothing_known or space.dimension_names or (space.columns and suffix == ".tsv")
    if suffix not in _SELF_CONTAINED and has_facts:
        described = structs.replace(saved, check=spot_check(draft))
        draft_of(recipe.beside(out)).write_bytes(msgspec.json.encode(described))
    return draft, notes


def _respelled(space: Space, chunks: Iterable[Chunk], forbidden: str, notes: list[str]) -> Iterator[Chunk]:
    """Put _ for what the format takes as a separator, without making two words alike."""
    pattern = re.compile(forbidden)
    taken = dict[str, str]()

    def respell(word: str) -> str:
        new = pattern.sub("_", word)
        while taken.get(new, word) != word or new in space.words:
            new += "_"
        taken[new] = word
        return new

    for chunk in chunks:
        yield structs.replace(chunk, words=[respell(word) if pattern.search(word) else word for word in chunk.words])
    if taken:
        new, old = next(iter(taken.items()))
        changed = f"{counted(len(taken), 'word')}, first {quoted(old)} as {quoted(new)}"
        notes.append(f"This format would lose some characters, so _ stands for them in {changed}; .npz keeps blanks.")


def _number_lines(rows: Floats, delimiter: str) -> bytes:
    """Each float32 in the fewest digits that read back exactly."""
    import pyarrow
    from pyarrow import csv

    table = pyarrow.table(list(np.ascontiguousarray(rows.T)), names=[""] * rows.shape[1])
    csv.write_csv(table, sink := io.BytesIO(), csv.WriteOptions(include_header=False, delimiter=delimiter))
    return sink.getvalue()


def _text_rows(chunk: Chunk) -> bytes:
    lines = _number_lines(chunk.rows, " ").split(b"\n")
    return b"".join(b"%s %s\n" % (word.encode(), line) for word, line in zip(chunk.words, lines, strict=False))


def _binary_rows(chunk: Chunk) -> bytes:
    rows = chunk.rows.astype("<f4", copy=False)
    return b"".join(b"%s %s\n" % (word.encode(), row.tobytes()) for word, row in zip(chunk.words, rows, strict=True))


def _write_word2vec(
    file: IO[bytes], space: Space, encode: Callable[[Chunk], bytes], progress: Progress, label: str, notes: list[str]
) -> None:
    """Rows that share a text keep their ids in their words, since nothing else could tell them apart."""
    chunks = chunked(space.words, space.rows, None, progress, label)
    file.write(b"%d %d\n" % space.rows.shape)
    file.writelines(in_parallel(encode, _respelled(space, chunks, _LOST_IN_WORD2VEC, notes)))
    if space.columns:
        notes.append(f"This format has no room for {listed(space.column_names, 5)}; .parquet, .npz and .tsv keep them.")


def _write_projector(
    file: IO[bytes], labels: IO[bytes], space: Space, chunks: Iterable[Chunk], notes: list[str]
) -> None:
    """The Projector wants a heading if, and only if, its metadata has several columns. It knows no quotes."""
    changed_cells = 0

    def write_line(cells: Iterable[str | None]) -> None:
        nonlocal changed_cells
        written = [_CELL_BREAK.subn(" ", cell or "") for cell in cells]
        changed_cells += sum(bool(changes) for _, changes in written)
        labels.write("\t".join(cell for cell, _ in written).encode() + b"\n")

    if space.columns:
        write_line([space.columns.roles.words, *space.column_names])
    for chunk, lines in in_parallel(lambda chunk: (chunk, _number_lines(chunk.rows, "\t")), chunks):
        file.write(lines)
        for cells in zip(chunk.words, *(column.texts() for column in chunk.columns.values()), strict=True):
            write_line(cells)
    if changed_cells:
        notes.append(
            f"Blanks stand for the tabs and line ends of {counted(changed_cells, 'cell')}; .parquet keeps them."
        )


def _write_npz(
    file: IO[bytes], space: Space, chunks: Iterable[Chunk], saved: recipe.SavedFacts, notes: list[str]
) -> None:
    words: list[str] = []
    with zipfile.ZipFile(file, "w") as archive:
        with archive.open("vectors.npy", "w", force_zip64=True) as member:
            npy.write_array_header_1_0(member, {"descr": "<f4", "fortran_order": False, "shape": space.rows.shape})
            for chunk in _respelled(space, chunks, _LOST_IN_NUMPY, notes):
                member.write(chunk.rows.astype("<f4").tobytes())
                words += chunk.words
        width = max(max(map(len, words)), 1)
        with archive.open("words.npy", "w", force_zip64=True) as member:
            npy.write_array_header_1_0(member, {"descr": f"<U{width}", "fortran_order": False, "shape": (len(space),)})
            member.writelines(word.ljust(width, "\0").encode("utf-32-le") for word in words)
        if space.columns:
            from .tables.writing import write_parquet

            with archive.open(recipe.COLUMNS_MEMBER, "w", force_zip64=True) as member:
                write_parquet(member, (chunk for _, chunk in space.chunks()), saved, with_vectors=False)
        archive.writestr(recipe.MEMBER, msgspec.json.encode(saved))
