"""Where wordmap keeps things, and how it reads and writes small files safely."""

import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from . import limits
from .errors import WordmapError, explained
from .wording import quoted

HOME_ADVICE = "free some space, or set WORDMAP_HOME to a folder that you can write to"
_ABANDONED_SECONDS = 60


class WouldOverwrite(WordmapError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} already exists; choose another name, or pass --force to replace it.")
        self.path = path


def cache_folder(name: str) -> Path:
    """A folder for what can be made again."""
    return _folder(name, cache=True)


def data_folder(name: str) -> Path:
    """A folder for what the user would miss."""
    return _folder(name, cache=False)


def _folder(name: str, cache: bool) -> Path:
    if home := os.environ.get("WORDMAP_HOME"):
        return user_path(home) / name
    import platformdirs

    find = platformdirs.user_cache_path if cache else platformdirs.user_data_path
    return find("wordmap", appauthor=False) / name


def user_path(path: str | os.PathLike[str]) -> Path:
    text = os.fspath(path)
    if "\0" in text or len(text) > 4000 or any(len(part.encode(errors="replace")) > 255 for part in Path(text).parts):
        raise WordmapError(f"{quoted(text)} cannot be the name of a file; give a shorter or plainer one.")
    # Path.expanduser raises for "~nobody", which may well be a file's name.
    return Path(os.path.expanduser(path)).absolute()


def read_document(path: Path) -> str:
    """The whole of a small UTF-8 file, with its line ends as LF."""
    with explained(f"read {path}", "check the path"), path.open(encoding="utf-8-sig") as file:
        try:
            text = file.read(limits.DOCUMENT_BYTES + 1)
        except UnicodeDecodeError:
            raise WordmapError(f"{path.name} is not UTF-8 text; save it with the UTF-8 encoding.") from None
    if len(text) > limits.DOCUMENT_BYTES:
        raise WordmapError(f"{path.name} is past the limit of {limits.DOCUMENT_BYTES >> 20} MiB; split it.")
    return text


def refuse_existing(path: Path, overwrite: bool) -> None:
    if not overwrite and os.path.lexists(path):
        raise WouldOverwrite(path)


@contextmanager
def replacing(path: Path, overwrite: bool = False) -> Iterator[Path]:
    """Yield a temporary path, which becomes `path` only if the block ends well."""
    refuse_existing(path, overwrite)
    with explained(f"write {path}", "choose a folder that exists, has room and can be written to"):
        if path.exists() and not path.is_file():
            raise WordmapError(f"{path} is not a regular file; give a file name.")
        target = path.resolve()
        prefix = f".{target.name[:100]}."
        _remove_abandoned(target.parent, prefix)
        draft = target.with_name(f"{prefix}{os.urandom(4).hex()}.part")
        try:
            draft.touch()
            yield draft
            refuse_existing(path, overwrite)
            draft.replace(target)
        finally:
            if draft.exists():
                draft.unlink()


def _remove_abandoned(folder: Path, prefix: str) -> None:
    """The drafts of a killed process are hidden, and may hold gigabytes."""
    with suppress(OSError):
        for draft in folder.glob(".*.part"):
            is_ours = re.fullmatch(re.escape(prefix) + r"[0-9a-f]{8}\.part", draft.name)
            if is_ours and time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()


def write_document(path: Path, text: str, overwrite: bool = False) -> None:
    with replacing(path, overwrite) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


@contextmanager
def locked(path: Path, waiting: Callable[[], None]) -> Iterator[None]:
    """Hold `path`'s lock against other processes and threads, calling `waiting` until it is free."""
    from filelock import FileLock, Timeout

    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path.with_name(path.name + ".lock"))
    while True:
        try:
            lock.acquire(timeout=0.1)
            break
        except Timeout:
            waiting()
    try:
        yield
    finally:
        lock.release()
