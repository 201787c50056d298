"""Lists and clears what wordmap can make or fetch again. Sessions are never touched."""

import shutil
from pathlib import Path

from msgspec import Struct

from wordmap.core.analyses.registry import Result
from wordmap.core.errors import WordmapError, explained
from wordmap.core.files import cache_folder, locked
from wordmap.core.report.blocks import Block, Text, table
from wordmap.core.wording import byte_size, quoted

from .store import read_manifest, stamp

KINDS = {"stores": "store", "downloads": "download", "indexes": "index", "embeddings": "embeddings"}


class Cached(Struct, frozen=True):
    kind: str
    name: str
    size: int
    state: str
    path: str


class Cache(Result, frozen=True):
    items: tuple[Cached, ...]

    def blocks(self) -> list[Block]:
        if not self.items:
            return [Text("The cache is empty.")]
        rows = [(item.kind, item.name, byte_size(item.size), item.state) for item in self.items]
        total = f"{byte_size(sum(item.size for item in self.items))} in {cache_folder('')}"
        return [table("", ["kind", "name", "size", "state"], rows), Text(total, "note")]


def contents() -> Cache:
    with explained("list the cache", "check its permissions"):
        paths = [(kind, path) for folder, kind in KINDS.items() for path in sorted(cache_folder(folder).glob("*"))]
        return Cache(
            tuple(_describe(*each) for each in paths if each[1].suffix not in (".lock", ".address", ".version"))
        )


def _describe(kind: str, path: Path) -> Cached:
    files = list(path.iterdir()) if path.is_dir() else [path]
    size = sum(known[0] for file in files if (known := stamp(file)))
    name, state = path.name.lstrip(".").removesuffix(".part"), "unfinished" if path.suffix == ".part" else "ready"
    if kind == "store" and state == "ready":
        manifest = read_manifest(path)
        is_current = manifest and not manifest.is_stale()
        name, state = manifest.ref.name if manifest else name, "ready" if is_current else "stale"
    elif (path / "name").is_file():
        name = (path / "name").read_text(encoding="utf-8")
    return Cached(kind, name, size, state, str(path))


def clear(names: tuple[str, ...] = ()) -> Cache:
    """Remove the items of these names or kinds (stores, downloads, …), or everything. Gives what was removed."""
    items = contents().items
    for name in names:
        if name not in KINDS and name not in {item.name for item in items}:
            raise WordmapError(f"Nothing in the cache is called {quoted(name)}; run wordmap cache to list it.")
    # An endpoint's answers were paid for, so they go only when they are named.
    kinds = {KINDS[name] for name in names or KINDS.keys() - {"embeddings"} if name in KINDS}
    chosen = tuple(item for item in items if item.name in names or item.kind in kinds)
    for item in chosen:
        path = Path(item.path)
        guard = path.with_name(f".{item.name}.download") if item.kind == "download" else path.with_suffix("")
        with explained(f"remove {path}", "close any wordmap that uses it"), locked(guard, lambda: _busy(path)):  # noqa: B023
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    return Cache(chosen)


def _busy(path: Path) -> None:
    raise WordmapError(f"Another wordmap is writing {path.name}; clear the cache when it has finished.")
