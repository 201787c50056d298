"""Where a model's files are: in a folder, or in the hub client's cache. The hub is asked only for what is not here."""

import re
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from wordmap.core.errors import DownloadNeeded, WordmapError, needs
from wordmap.core.files import cache_folder, make_private_folder, user_path
from wordmap.core.formats.hub import Repository, snapshots
from wordmap.core.inputs import note_inputs
from wordmap.core.progress import Progress
from wordmap.core.saving import replacing
from wordmap.core.space.provenance import ModelRecord
from wordmap.core.space.store import short_digest, spot_check
from wordmap.core.wording import quoted, visible

_LISTING = "listing.json"
CACHE_FILES = (_LISTING, "name")
HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*")
_WEIGHT_SUFFIXES = (".onnx", ".safetensors", ".bin")


class _Listing(Struct):
    """What the cache remembers of a model. Without it, a file that was never downloaded would seem not to exist."""

    revision: str
    names: list[str]
    folder: bytes = b""


class ModelFiles(Struct, frozen=True):
    name: str
    place: Literal["hub", "folder"]
    revision: str
    folder: Path
    names: list[str]
    """Of all the model's files, whether they are here or not."""
    may_download: bool = False

    def first(self, *names: str) -> str | None:
        return next((name for name in names if name in self.names), None)

    def fetch(self, names: Iterable[str], progress: Progress) -> None:
        """See to it that those of these which the model has are in its folder."""
        absent = [name for name in names if name in self.names and not (self.folder / name).is_file()]
        if not absent:
            return
        if not self.may_download:
            raise self.download_needed()
        repository = Repository(f"{self.name}@{self.revision}", progress)
        for name in absent:
            repository.get(name)

    def download_needed(self) -> DownloadNeeded:
        return DownloadNeeded(f"model:{self.name}@{self.revision}")


def files_named(name: str, may_download: bool, progress: Progress) -> ModelFiles:
    """A folder, OWNER/MODEL or OWNER/MODEL@REVISION. A model of the hub stays at the revision that was first met."""
    name = name.removeprefix("model:").removeprefix("hf:")
    if name and user_path(name).is_dir():
        return _in_folder(user_path(name), may_download)
    if not HUB_NAME.fullmatch(name.partition("@")[0]):
        raise WordmapError(f"There is no folder {quoted(name)}; give a model's folder, or OWNER/MODEL of the hub.")
    if listing := _saved_listing(name):
        return _on_the_hub(name.partition("@")[0], listing, may_download)
    _check_for_a_backend()
    if not may_download:
        raise DownloadNeeded(f"model:{name}")
    return ask_the_hub(name, progress)


def ask_the_hub(name: str, progress: Progress) -> ModelFiles:
    repository = Repository(name, progress)
    listing = _Listing(repository.revision, repository.files)
    if not repository.is_offline:
        _save_listing(name, name, listing)
    return _on_the_hub(repository.name, listing, may_download=True)


def files_of(record: ModelRecord) -> ModelFiles:
    """Of the very model that made a space. The record comes from a file, so nothing is downloaded."""
    if record.place == "folder":
        folder = (
            Path(listing.folder.decode(errors="surrogateescape"))
            if (listing := _saved_listing(record.revision))
            else None
        )
        if folder and folder.is_dir() and (files := _in_folder(folder)).revision == record.revision:
            return files
        raise WordmapError(
            f"These vectors were made by the model in a folder {quoted(record.name)}, which is not known here or has "
            "changed; give it with --model FOLDER, or as SOURCE#model=FOLDER."
        )
    if not (HUB_NAME.fullmatch(record.name) and re.fullmatch(r"\w+", record.revision)):
        raise WordmapError(f"{quoted(record.name)} is no model of the hub; name the right one with --model.")
    for name in (f"{record.name}@{record.revision}", record.name):
        if (listing := _saved_listing(name)) and listing.revision == record.revision:
            return _on_the_hub(record.name, listing, may_download=False)
    # Another program may have downloaded it. The record has the settings, so only the weights must be here.
    names = _names_in(snapshots(record.name) / record.revision)
    files = _on_the_hub(record.name, _Listing(record.revision, names), may_download=False)
    if not any(name.endswith(_WEIGHT_SUFFIXES) for name in names) or (record.head and "modules.json" not in names):
        _check_for_a_backend()
        raise files.download_needed()
    return files


def _check_for_a_backend() -> None:
    """Before anything is downloaded that could not be run."""
    if not find_spec("sentence_transformers"):
        with needs("embed", "A local model"):
            import onnxruntime  # noqa: F401


def _on_the_hub(name: str, listing: _Listing, may_download: bool) -> ModelFiles:
    return ModelFiles(name, "hub", listing.revision, snapshots(name) / listing.revision, listing.names, may_download)


def _in_folder(folder: Path, may_download: bool = False) -> ModelFiles:
    names = _names_in(folder)
    note_inputs(*(folder / name for name in names))
    deciding = [name for name in names if name.endswith((*_WEIGHT_SUFFIXES, "tokenizer.json", "vocab.txt"))]
    revision = short_digest(" ".join(spot_check(folder / name) for name in deciding))
    name = visible(folder.resolve().name)
    # A saved space holds no path, so the cache remembers where its model is.
    listing = _Listing(revision, [], str(folder).encode(errors="surrogateescape"))
    if _saved_listing(revision) != listing:
        _save_listing(revision, name, listing)
    return ModelFiles(name, "folder", revision, folder, names, may_download)


def _names_in(folder: Path) -> list[str]:
    paths = [*folder.glob("*"), *folder.glob("[!.]*/*")]
    return sorted(path.relative_to(folder).as_posix() for path in paths if path.is_file())


def _saved_listing(key: str) -> _Listing | None:
    try:
        return msgspec.json.decode((cache_folder("models") / short_digest(key) / _LISTING).read_bytes(), type=_Listing)
    except (OSError, msgspec.DecodeError):
        return None


def _save_listing(key: str, name: str, listing: _Listing) -> None:
    folder = cache_folder("models") / short_digest(key)
    with suppress(OSError, WordmapError):
        make_private_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        (folder / "name").write_text(name, encoding="utf-8")
        with replacing(folder / _LISTING, overwrite=True, private=True) as draft:
            draft.write_bytes(msgspec.json.encode(listing))
