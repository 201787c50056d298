"""The memory-mapped store: a folder of raw arrays and a manifest, checked whenever it is opened."""

import mmap
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import xxhash
from msgspec import Struct, structs
from numpy.typing import NDArray

from wordmap.core.errors import WordmapError, explained
from wordmap.core.files import HOME_ADVICE, cache_folder, locked
from wordmap.core.progress import Progress
from wordmap.core.search.codes import Codes

from .reading import Reading
from .space import Space, SpaceRef
from .subwords import Subwords
from .vocabulary import Vocabulary

# Raise this whenever the layout changes: old stores are then rebuilt.
VERSION = 1
# Raise this whenever a reader or a derivation changes. Until they are rebuilt, old stores still serve a replay, which
# asks for their rows by fingerprint.
READERS = 2
MANIFEST = "manifest.json"

Stamp = tuple[int, int, int] | None


class Part(Struct, frozen=True):
    dtype: str
    shape: tuple[int, ...]
    check: str


class Manifest(Struct, frozen=True, kw_only=True):
    version: int
    readers: int = 1
    ref: SpaceRef
    stamps: dict[bytes, Stamp]
    parts: dict[str, Part]
    dimension_names: tuple[str, ...]
    ngram_sizes: tuple[int, int] | None

    def is_stale(self, by_any_reader: bool = False) -> bool:
        is_outdated = self.readers != READERS and not by_any_reader
        return is_outdated or any(stamp(path) != known for path, known in self.stamps.items())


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
        if not path.parent.suffix and (manifest := read_manifest(path.parent)):
            yield path.parent, manifest


def open_store(folder: Path, by_any_reader: bool = False) -> Space | None:
    """The space in `folder`, unless the store is absent, damaged or stale."""
    manifest = read_manifest(folder)
    if manifest is None or manifest.is_stale(by_any_reader):
        return None
    try:
        parts = {name: map_array(folder / name, part.dtype, part.shape) for name, part in manifest.parts.items()}
        scattered = map_array(folder / "rows", "f4", parts["rows"].shape, scattered=True)
        if any(spot_check(folder / name) != part.check for name, part in manifest.parts.items()):
            return None
    except (OSError, ValueError):
        return None
    return Space(
        ref=manifest.ref,
        words=Vocabulary(parts["words"], parts["starts"], parts["hashes"]),
        rows=parts["rows"],
        lengths=parts["lengths"],
        dimension_names=manifest.dimension_names,
        counts=parts.get("counts"),
        subwords=Subwords(*manifest.ngram_sizes, parts["buckets"]) if manifest.ngram_sizes else None,
        codes=Codes(parts["codes"], parts["scales"], parts["errors"], parts["centre"]) if "codes" in parts else None,
        scattered=scattered,
        store=folder,
    )


def stored(key: str, name: str, source: str, read: Callable[[], Reading], progress: Progress) -> Space:
    """Open the store for `key`, building it from `read()` first if need be."""
    folder = cache_folder("stores") / xxhash.xxh3_64_hexdigest(key.encode(errors="surrogateescape"))
    space = open_store(folder)
    if space is None:
        with (
            explained(f"keep {name} in the cache ({folder.parent})", HOME_ADVICE),
            locked(folder, lambda: progress.update(f"Waiting for another wordmap that is reading {name}")),
        ):
            space = open_store(folder) or build_store(folder, name, source, read(), progress)
    return structs.replace(space, ref=structs.replace(space.ref, name=name, source=source))


def build_store(folder: Path, name: str, source: str, reading: Reading, progress: Progress) -> Space:
    import shutil

    from .store_writer import write_store

    draft = folder.with_suffix(".part")
    for leftover in (draft, folder):
        shutil.rmtree(leftover, ignore_errors=True)
    draft.mkdir()
    try:
        write_store(draft, name, source, reading, progress)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    if space := open_store(folder):
        return space
    raise WordmapError(f"{name} changed while it was being read; open it again once it is complete.")
