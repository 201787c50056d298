"""Streams a Reading into a store. Only a few numbers a row, and any ids, are ever held whole."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import msgspec
import numpy as np
import xxhash
from numpy.typing import NDArray

from wordmap.core import arrays
from wordmap.core.arrays import Flags, Floats
from wordmap.core.errors import WordmapError
from wordmap.core.files import make_private_folder, remove_own_files
from wordmap.core.jobs import in_parallel
from wordmap.core.progress import Progress
from wordmap.core.wording import visible

from . import codes
from .cleaning import Cleaning, no_usable_row, with_order
from .reading import Chunk, Reading, as_float32, check_dimensions, chunk_spans
from .space import Space, SpaceRef, columns_digest, fingerprint
from .staging import StagedTexts
from .store import FILES, MANIFEST, READERS, VERSION, Listing, Manifest, Part, map_array, open_store, spot_check, stamp
from .vocabulary import Vocabulary, pack


class _Parts:
    """Arrays that grow on disk, a block of rows at a time."""

    def __init__(self, folder: Path, closing: ExitStack) -> None:
        self.folder = folder
        self._closing = closing
        self._files: dict[str, IO[bytes]] = {}
        self._layouts: dict[str, tuple[str, tuple[int, ...]]] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._layouts

    def append(self, name: str, block: NDArray[Any]) -> None:
        held = self._layouts[name][1][0] if name in self else 0
        if name not in self._files:
            (self.folder / name).touch(0o600)
            self._files[name] = self._closing.enter_context((self.folder / name).open("ab"))
        self._files[name].write(np.ascontiguousarray(block).data)
        self._files[name].flush()
        self._layouts[name] = (block.dtype.str, (held + len(block), *block.shape[1:]))

    def append_texts(self, name: str, starts_name: str, pieces: Iterable[Vocabulary]) -> None:
        """The packed texts, and where each begins, counted from the first of these."""
        size = 0
        self.append(starts_name, np.zeros(1, np.int64))
        for piece in pieces:
            self.append(name, piece.blob)
            self.append(starts_name, piece.starts[1:].astype(np.int64) + size)
            size += len(piece.blob)

    def mapped(self, name: str) -> NDArray[Any]:
        return map_array(self.folder / name, *self._layouts[name])

    def keep_rows(self, name: str, keep: Flags) -> None:
        """Close the gaps in place, so that dropping a row needs no second copy on disk."""
        dtype, shape = self._layouts[name]
        width = int(np.prod(shape[1:]))
        with (self.folder / name).open("rb") as source, (self.folder / name).open("r+b") as target:
            for span in chunk_spans(shape[0], width):
                block = np.fromfile(source, dtype, (span.stop - span.start) * width).reshape(-1, width)
                target.write(block[keep[span]].tobytes())
            target.truncate()
        self._layouts[name] = (dtype, (int(keep.sum()), *shape[1:]))

    def described(self) -> dict[str, Part]:
        return {name: Part(*layout, spot_check(self.folder / name)) for name, layout in self._layouts.items()}


def write_store(folder: Path, name: str, source: str, reading: Reading, progress: Progress, basis: str) -> None:
    with ExitStack() as closing:
        word_file, cell_file = (closing.enter_context(TemporaryFile(dir=folder.parent)) for _ in range(2))
        staged = StagedTexts(word_file, cell_file)
        manifest = _write_parts(_Parts(folder, closing), staged, name, source, reading, progress)
    (folder / MANIFEST).touch(0o600)
    (folder / MANIFEST).write_bytes(msgspec.json.encode(msgspec.structs.replace(manifest, basis=basis)))


def _write_parts(
    parts: _Parts, staged: StagedTexts, name: str, source: str, reading: Reading, progress: Progress
) -> Manifest:
    stamps = {os.fsencode(path): stamp(path) for path in reading.files}
    listings = tuple(Listing.of(*search) for search in dict.fromkeys(reading.searches))
    digest = _write_rows(parts, staged, name, reading)
    progress.update("Checking the words")
    id_name = reading.roles.id if reading.roles else None
    cleaning = Cleaning(name, staged.words(), parts.mapped("lengths"), staged.column(id_name), reading.notes)
    if not cleaning.keep.all():
        for part in {"rows", "lengths", "counts"} & set(parts.described()):
            parts.keep_rows(part, cleaning.keep)
        digest = xxhash.xxh3_128_digest(parts.mapped("rows").data)
    parts.append_texts("words", "starts", map(cleaning.words, staged.spans))
    words = Vocabulary(parts.mapped("words"), parts.mapped("starts"), cleaning.index())
    parts.append("hashes", words.hashes)
    column_types = staged.column_types()
    if column_types:
        _write_columns(parts, staged, cleaning, id_name)
    rows = parts.mapped("rows")
    if codes.worthwhile(*rows.shape):
        _write_codes(parts, rows, progress)
    if subwords := reading.subwords:
        for span in chunk_spans(*subwords.buckets.shape):
            progress.update("Keeping the subwords", span.start, len(subwords.buckets))
            parts.append("buckets", as_float32(subwords.buckets[span]))
    if reading.tokenizer and cleaning.keep.all():
        parts.append("tokenizer", np.frombuffer(reading.tokenizer, np.uint8))
    ref = SpaceRef(
        name=visible(name),
        source=visible(source),
        fingerprint=reading.fingerprint or fingerprint(words, digest),
        words=len(rows),
        dimensions=rows.shape[1],
        provenance=with_order(reading.provenance, words, parts.mapped("counts") if "counts" in parts else None),
        notes=tuple(dict.fromkeys(map(visible, reading.notes))),
        columns_digest=columns_digest(column_types, [parts.mapped("cells")] if column_types else []),
    )
    return Manifest(
        version=VERSION,
        readers=READERS,
        ref=ref,
        stamps=stamps,
        listings=listings,
        parts=parts.described(),
        dimension_names=tuple(reading.dimension_names),
        ngram_sizes=(subwords.shortest, subwords.longest) if subwords else None,
        column_types=column_types,
        roles=reading.roles,
    )


def _write_rows(parts: _Parts, staged: StagedTexts, name: str, reading: Reading) -> bytes:
    """Gives the digest of the rows."""
    digest = xxhash.xxh3_128()

    def write(chunk: Chunk) -> None:
        rows = as_float32(chunk.rows)
        parts.append("rows", rows)
        parts.append("lengths", arrays.lengths(rows))
        digest.update(rows.data)
        if chunk.counts is not None:
            parts.append("counts", chunk.counts.astype(np.int64))

    # One chunk is written while the next is read.
    with ThreadPoolExecutor(1) as writer:
        written = writer.submit(lambda: None)
        for chunk in reading.chunks:
            if chunk.words:
                check_dimensions(chunk.rows.shape[1], name)
                staged.add(chunk)
                written.result()
                written = writer.submit(write, chunk)
        written.result()
    if not staged.spans:
        raise no_usable_row(name, reading.notes)
    return digest.digest()


def _write_columns(parts: _Parts, staged: StagedTexts, cleaning: Cleaning, id_name: str | None) -> None:
    """All columns share two parts, one column after another."""
    for name in staged.column_types():
        pieces = zip(staged.cells(name), staged.spans, strict=True)
        kept = (cells.select(cleaning.keep[span]) for cells, span in pieces)
        if name == id_name:
            ids = Vocabulary.from_packed(b"".join(map(pack, kept)))
            parts.append("id_hashes", ids.hashes)
            parts.append_texts("cells", "cell_starts", [ids])
        else:
            parts.append_texts("cells", "cell_starts", kept)
    repeats = cleaning.repeats()
    if repeats.size:
        parts.append("repeats", repeats)


def _write_codes(parts: _Parts, rows: Floats, progress: Progress) -> None:
    lengths = parts.mapped("lengths")
    centre = codes.centre_of(rows)
    blocks = chunk_spans(*rows.shape)
    encoded = in_parallel(lambda span: codes.encode(rows[span], lengths[span], centre), blocks)
    for span, block in zip(blocks, encoded, strict=True):
        progress.update("Preparing fast search", span.start, len(rows))
        parts.append("codes", block.values)
        parts.append("scales", block.scales)
        parts.append("errors", block.errors)
    parts.append("centre", centre)


def build_store(folder: Path, name: str, source: str, reading: Reading, progress: Progress, basis: str = "") -> Space:
    draft = folder.with_suffix(".part")
    make_private_folder(draft)
    try:
        write_store(draft, name, source, reading, progress, basis)
        draft.rename(folder)
    finally:
        remove_own_files(draft, FILES)
    if space := open_store(folder):
        return space
    raise WordmapError(f"{name} changed while it was being read; open it again once it is complete.")
