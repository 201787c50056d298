"""Lists and clears what wordmap can make or fetch again. Sessions are never touched, nor anything of the user's."""

import os
import re
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from msgspec import Struct

from wordmap.core.blocks import Block, Text, table
from wordmap.core.errors import WordmapError, wrap_os_errors
from wordmap.core.files import cache_folder, locked, remove_own_files
from wordmap.core.make.scratch import WORK_FOLDER
from wordmap.core.models import files as model_files
from wordmap.core.models.endpoint import ANSWERS_FILE
from wordmap.core.result import Result
from wordmap.core.search import annoy_index
from wordmap.core.space import computed, store
from wordmap.core.wording import byte_size, quoted

from .downloads import is_download, side_file

KINDS = {
    "stores": "store",
    "downloads": "download",
    "indexes": "index",
    "embeddings": "embeddings",
    "computed": "computed",
    "models": "model's listing",
}
# WORDMAP_HOME may be any folder. So an item is known by its name and by its files, and only those are removed.
_FOLDER_NAMES = {
    "store": store.FOLDER_NAME,
    "index": "[0-9a-f]{32}",
    "embeddings": "[0-9a-f]{16}",
    "computed": "[0-9a-f]{16}",
    "model's listing": "[0-9a-f]{16}",
}
_OWN_FILES = {
    "store": store.FILES,
    "index": annoy_index.FILES,
    "computed": computed.FILES,
    "model's listing": model_files.CACHE_FILES,
    "embeddings": (ANSWERS_FILE, f"{ANSWERS_FILE}-journal", "name"),
}
_COMMON_NAMES = {store.MANIFEST, "name", "log"}


class Cached(Struct, frozen=True):
    kind: str
    name: str
    size: int
    state: str
    path: str
    source: str = ""
    """What a store was read from, which tells two of one name apart."""


class Cache(Result, frozen=True):
    items: tuple[Cached, ...]

    def blocks(self) -> list[Block]:
        if not self.items:
            return [Text("The cache is empty.")]
        rows = [(item.kind, item.name, byte_size(item.size), item.state, _folder_of(item)) for item in self.items]
        total = f"{byte_size(sum(item.size for item in self.items))} in {cache_folder('')}"
        return [table("", ["kind", "name", "size", "state", "from"], rows), Text(total, "note")]


def _folder_of(item: Cached) -> str:
    return os.path.dirname(item.source.partition("#")[0]) if os.path.isabs(item.source) else ""


def contents() -> Cache:
    with wrap_os_errors("list the cache", "check its permissions"):
        return Cache(tuple(item for folder, kind in KINDS.items() for item in _items(kind, cache_folder(folder))))


def _items(kind: str, folder: Path) -> Iterator[Cached]:
    for path in sorted(folder.glob("*")):
        if path.is_symlink():
            continue
        if kind == "download":
            yield from _download(path)
        elif kind == "store" and WORK_FOLDER.fullmatch(path.name) and path.is_dir():
            yield Cached(kind, path.stem, _size(list(path.rglob("*"))), "unfinished", str(path))
        elif _is_own_folder(kind, path):
            yield _described(kind, path)


def _download(path: Path) -> Iterator[Cached]:
    unfinished = path.name.removeprefix(".").removesuffix(".part")
    if is_download(path.name):
        yield Cached("download", path.name, _size([path]), "ready", str(path))
    elif path == side_file(unfinished, "part") and side_file(unfinished, "version").exists():
        yield Cached("download", unfinished, _size([path]), "unfinished", str(path))


def _is_own_folder(kind: str, path: Path) -> bool:
    if not (re.fullmatch(_FOLDER_NAMES[kind], path.name.removesuffix(".part")) and path.is_dir()):
        return False
    telling = set(_OWN_FILES[kind]) - _COMMON_NAMES
    return path.suffix == ".part" or any((path / name).is_file() for name in telling)


def _size(paths: list[Path]) -> int:
    return sum(known[0] for path in paths if path.is_file() and (known := store.stamp(path)))


def _described(kind: str, path: Path) -> Cached:
    size = _size([path / name for name in _OWN_FILES[kind]])
    if path.suffix == ".part":
        return Cached(kind, path.stem, size, "unfinished", str(path))
    if kind != "store":
        label = path / "name"
        return Cached(
            kind, label.read_text("utf-8", "replace") if label.is_file() else path.name, size, "ready", str(path)
        )
    if manifest := store.read_manifest(path):
        state = "stale" if manifest.is_stale() else "ready"
        return Cached(kind, manifest.ref.name, size, state, str(path), manifest.ref.source)
    return Cached(kind, path.name, size, "stale", str(path))


def clear(names: tuple[str, ...] = ()) -> Cache:
    """Remove the items of these names, sources or kinds (stores, downloads, …), or all. Gives what was removed."""
    items = contents().items
    # An endpoint's answers were paid for, so they go only when they are named.
    chosen = [] if names else [item for item in items if item.kind != "embeddings"]
    for name in names:
        named = [item for item in items if name == item.name or KINDS.get(name) == item.kind]
        named = named or [item for item in items if item.source == os.path.realpath(name)]
        if not named and name not in KINDS:
            raise WordmapError(f"Nothing in the cache is called {quoted(name)}; run wordmap cache to list it.")
        chosen += [item for item in named if item not in chosen]
    for item in chosen:
        with wrap_os_errors(f"remove {item.path}", "close any wordmap that uses it"):
            _remove(item, Path(item.path))
    return Cache(tuple(chosen))


def _remove(item: Cached, path: Path) -> None:
    busy = partial(_refuse_busy, item.name)
    if item.kind == "download":
        with locked(side_file(item.name, "download"), busy):
            path.unlink(missing_ok=True)
            side_file(item.name, "address" if item.state == "ready" else "version").unlink(missing_ok=True)
    elif WORK_FOLDER.fullmatch(path.name):
        with locked(path.with_suffix(""), busy):
            shutil.rmtree(path)
    else:
        # All builds of one source share a lock.
        with locked(path.with_name(path.stem.partition("-")[0]), busy):
            remove_own_files(path, _OWN_FILES[item.kind])
        if _is_own_folder(item.kind, path) and item.state != "unfinished":
            raise WordmapError(f"{item.name} is in use, or may not be removed; close any wordmap that has it open.")


def _refuse_busy(name: str) -> None:
    raise WordmapError(f"Another wordmap is writing {name}; clear the cache when it has finished.")
