"""The memory-mapped store: a folder of raw arrays and a manifest, checked whenever it is opened."""

import mmap
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import xxhash
from msgspec import Struct
from numpy.typing import NDArray

from wordmap.core.files import cache_folder, names_in
from wordmap.core.inputs import note_inputs

from .codes import Codes
from .columns import Column, Columns, Roles
from .pieces import Pieces
from .rows import Rows
from .space import Space, SpaceRef
from .subwords import Subwords
from .vocabulary import Vocabulary

# Raise this whenever the layout changes: old stores are then rebuilt.
VERSION = 1
# Raise this whenever a reader or a derivation changes. Until they are rebuilt, old stores still serve a replay, which
# asks for their rows by fingerprint.
READERS = 6
MANIFEST = "manifest.json"
FILES = (
    MANIFEST,
    "rows",
    "lengths",
    "counts",
    "words",
    "starts",
    "hashes",
    "buckets",
    "tokenizer",
    "codes",
    "scales",
    "errors",
    "centre",
    "cells",
    "cell_starts",
    "id_hashes",
    "repeats",
)
FOLDER_NAME = r"[0-9a-f]{16}(-[0-9a-f]{8})?"
"""A digest of the source, and a new ending for each build: Windows cannot replace files that are still mapped."""

Stamp = tuple[int, int, int] | None


class Part(Struct, frozen=True):
    dtype: str
    shape: tuple[int, ...]
    check: str


class Listing(Struct, frozen=True):
    """Which files of a folder had a pattern in their names."""

    folder: bytes
    pattern: str
    digest: str

    @classmethod
    def of(cls, folder: Path | bytes, pattern: str) -> "Listing":
        try:
            names = names_in(os.fsdecode(folder), pattern)
        except OSError:
            names = []
        return cls(os.fsencode(folder), pattern, short_digest("/".join(names)))


class Manifest(Struct, frozen=True, kw_only=True):
    version: int
    readers: int = 1
    ref: SpaceRef
    stamps: dict[bytes, Stamp]
    parts: dict[str, Part]
    dimension_names: tuple[str, ...]
    ngram_sizes: tuple[int, int] | None
    listings: tuple[Listing, ...] = ()
    basis: str = ""
    """For a derived space, a digest of all that it was derived from."""
    column_types: dict[str, str] = {}
    roles: Roles | None = None

    def is_stale(self, by_any_reader: bool = False) -> bool:
        is_outdated = self.readers != READERS and not by_any_reader
        has_changed = any(stamp(path) != known for path, known in self.stamps.items())
        return (
            is_outdated or has_changed or any(each != Listing.of(each.folder, each.pattern) for each in self.listings)
        )


def short_digest(text: str) -> str:
    return xxhash.xxh3_64_hexdigest(text.encode(errors="backslashreplace"))


def stamp(path: Path | bytes) -> Stamp:
    """Changes with the file. The ctime catches a copy that kept the size and the mtime."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def spot_check(path: Path) -> str:
    """A digest of the size and a few pages. It finds a cut or unflushed file without reading gigabytes."""
    with path.open("rb", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        digest = xxhash.xxh3_64(b"%d" % size)
        for eighth in range(9):
            file.seek(max(size - 4096, 0) * eighth // 8)
            digest.update(file.read(4096))
    return digest.hexdigest()


def map_array(path: Path, dtype: str, shape: tuple[int, ...], scattered: bool = False) -> NDArray[Any]:
    with path.open("rb") as file:
        mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    if scattered and hasattr(mmap, "MADV_RANDOM"):
        # Without this a cold page brings in its neighbours, which rescoring never reads.
        mapping.madvise(mmap.MADV_RANDOM)
    return np.frombuffer(mapping, dtype).reshape(shape)


def read_manifest(folder: Path) -> Manifest | None:
    try:
        manifest = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest)
    except (OSError, ValueError, msgspec.DecodeError):
        return None
    return manifest if manifest.version == VERSION else None


def manifests() -> Iterator[tuple[Path, Manifest]]:
    for path in sorted(cache_folder("stores").glob(f"*/{MANIFEST}")):
        if re.fullmatch(FOLDER_NAME, path.parent.name) and (manifest := read_manifest(path.parent)):
            yield path.parent, manifest


def open_store(folder: Path, by_any_reader: bool = False, basis: str | None = None) -> Space | None:
    """The space in `folder`, unless the store is absent, damaged, stale, or derived from another `basis`."""
    manifest = read_manifest(folder)
    if manifest is None or basis not in (None, manifest.basis) or manifest.is_stale(by_any_reader):
        return None
    try:
        parts = {name: map_array(folder / name, part.dtype, part.shape) for name, part in manifest.parts.items()}
        scattered = map_array(folder / "rows", "f4", parts["rows"].shape, scattered=True)
        if any(spot_check(folder / name) != part.check for name, part in manifest.parts.items()):
            return None
    except (OSError, ValueError):
        return None
    files = tuple(Path(os.fsdecode(path)) for path in manifest.stamps)
    note_inputs(*files)
    codes = Codes(parts["codes"], parts["scales"], parts["errors"], parts["centre"]) if "codes" in parts else None
    return Space(
        ref=manifest.ref,
        # Other readers may have folded the words in another way.
        words=Vocabulary(parts["words"], parts["starts"], parts["hashes"] if manifest.readers == READERS else None),
        table=Rows(parts["rows"], parts["lengths"], codes, scattered),
        dimension_names=manifest.dimension_names,
        counts=parts.get("counts"),
        subwords=Subwords(*manifest.ngram_sizes, parts["buckets"]) if manifest.ngram_sizes else None,
        pieces=Pieces(parts["tokenizer"]) if "tokenizer" in parts else None,
        columns=_columns(manifest, parts),
        store=folder,
        files=files,
    )


def _columns(manifest: Manifest, parts: dict[str, NDArray[Any]]) -> Columns | None:
    if not manifest.column_types or manifest.roles is None:
        return None
    by_name = {}
    start = 0
    all_starts = parts["cell_starts"].reshape(len(manifest.column_types), -1)
    for (name, type_name), starts in zip(manifest.column_types.items(), all_starts, strict=True):
        blob = parts["cells"][start : start + starts[-1]]
        start += len(blob)
        index = parts["id_hashes"] if name == manifest.roles.id else None
        by_name[name] = Column(Vocabulary(blob, starts, index), type_name)
    return Columns(by_name, manifest.roles, parts.get("repeats", np.zeros((2, 0), np.int64)))
