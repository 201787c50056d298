"""The provenance of a file that wordmap wrote: inside an .npz, and otherwise in a small file beside it."""

import zipfile
from pathlib import Path

import msgspec
from msgspec import Struct

from wordmap.core.space.provenance import Provenance
from wordmap.core.space.store import spot_check

from .item import Item

MEMBER = "wordmap.json"


class Recipe(Struct, frozen=True, kw_only=True, omit_defaults=True):
    version: int
    provenance: Provenance
    dimension_names: tuple[str, ...] = ()
    output_file: str | None = None
    """The file beside this one that holds the output table."""
    check: str | None = None
    """Of the file that it describes, so that it is not believed of another that took the name."""


def beside(path: Path) -> Path:
    return path.with_name(f"{path.name}.{MEMBER}")


def of(item: Item) -> Recipe | None:
    if item.path is None:
        return None
    try:
        if item.head.startswith(b"PK"):
            with zipfile.ZipFile(item.path) as archive, archive.open(MEMBER) as member:
                return msgspec.json.decode(member.read(1 << 24), type=Recipe)
        item.visit.files.append(beside(item.path))
        recipe = msgspec.json.decode(beside(item.path).read_bytes(), type=Recipe)
        return recipe if recipe.check == spot_check(item.path) else None
    except Exception:  # Most files have none; and if an archive is damaged, its reader says so.
        return None
