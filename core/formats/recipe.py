"""The provenance of a file that wordmap wrote: inside an .npz or a Parquet file, or else in a file beside it."""

import re
import zipfile
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from wordmap.core.errors import WordmapError
from wordmap.core.space.columns import Roles
from wordmap.core.space.provenance import Provenance
from wordmap.core.space.space import Space
from wordmap.core.space.store import spot_check

from .item import Item

MEMBER = "wordmap.json"
COLUMNS_MEMBER = "wordmap-columns.parquet"
"""In an .npz, the words with their other columns."""
VERSION = 2
SAVED_NAME = re.compile(r"(?i)(.+?)(\.(?:txt|vec|bin|npz|tsv|parquet))(\.(?:gz|bz2|xz))?")
"""The stem, the format's suffix, and any compression's."""


class SavedFacts(Struct, frozen=True, kw_only=True, omit_defaults=True):
    version: int
    provenance: Provenance
    dimension_names: tuple[str, ...] = ()
    roles: Roles | None = None
    notes: tuple[str, ...] = ()
    """What was left out or repaired in making the space."""
    output_file: str | None = None
    """The name under which the output table was saved, beside this file."""
    output_check: str | None = None
    """Of that file, which finds it under any name. Version 1 lacks it."""
    check: str | None = None
    """Of the file that it describes, so that it is not believed of another that took the name."""


def of_space(space: Space) -> SavedFacts:
    roles = space.columns.roles if space.columns else None
    # After a step such as #centre, the model alone no longer gives these vectors.
    provenance = structs.replace(space.provenance, model=None) if space.ref.steps else space.provenance
    return SavedFacts(version=VERSION, provenance=provenance, dimension_names=space.dimension_names, roles=roles)


def in_metadata(metadata: dict[bytes, bytes] | None) -> SavedFacts | None:
    """Of a Parquet file."""
    try:
        return msgspec.json.decode((metadata or {})[MEMBER.encode()], type=SavedFacts)
    except (KeyError, ValueError, msgspec.DecodeError):
        return None


def beside(path: Path) -> Path:
    return path.with_name(f"{path.name}.{MEMBER}")


def output_table_path(model: Path) -> Path:
    """model.npz has model.output.npz."""
    stem = found[1] if (found := SAVED_NAME.fullmatch(model.name)) else model.name
    return model.with_name(f"{stem}.output{model.name.removeprefix(stem).lower()}")


def of(item: Item) -> SavedFacts | None:
    if item.path is None:
        return None
    if not item.head.startswith((b"PK", b"PAR1")):
        item.context.depend_on(beside(item.path))
    return _read(item.path)


def _read(path: Path) -> SavedFacts | None:
    try:
        with path.open("rb") as file:
            start = file.read(4)
        if start == b"PAR1":
            from pyarrow import parquet

            return in_metadata(parquet.read_schema(path).metadata)
        if start.startswith(b"PK"):
            with zipfile.ZipFile(path) as archive, archive.open(MEMBER) as member:
                return msgspec.json.decode(member.read(1 << 24), type=SavedFacts)
        recipe = msgspec.json.decode(beside(path).read_bytes(), type=SavedFacts)
        return recipe if recipe.check == spot_check(path) else None
    except Exception:  # Most files have none; and if an archive is damaged, its reader says so.
        return None


def likely_output_tables(model: Path, saved: SavedFacts) -> list[Path]:
    """By the model's present name, and by the name that it was saved under."""
    return [output_table_path(model), model.with_name(Path(saved.output_file or "output").name)]


def find_output_table(model: Path, saved: SavedFacts) -> Path:
    """Names alone cannot tell: after a renaming, a newer model may have taken the old ones."""
    likely = [path for path in likely_output_tables(model, saved) if path.is_file()]
    if saved.output_check:
        others = [path for path in sorted(model.parent.iterdir()) if path.suffix == model.suffix and path.is_file()]
        found = next((path for path in likely + others if _has_check(path, saved.output_check)), None)
    else:
        found = next((path for path in likely if _fits_version_1(path, model, saved)), None)
    if found is None:
        raise WordmapError(
            f"The output table of {model.name} is not beside it; "
            f"put the file that was saved with it there, as {output_table_path(model).name}."
        )
    return found


def _has_check(path: Path, check: str) -> bool:
    try:
        return spot_check(path) == check
    except OSError:
        return False


def _fits_version_1(table: Path, model: Path, saved: SavedFacts) -> bool:
    """It must come from the same training, and no other model may have a better claim to its name."""
    theirs = _read(table)
    wanted = structs.replace(saved.provenance, table="output")
    if theirs is None or theirs.version != 1 or theirs.provenance != wanted:
        return False
    namesake = table.with_name("".join(table.name.rsplit(".output", 1)))
    return not namesake.is_file() or _has_check(namesake, spot_check(model))
