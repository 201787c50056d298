"""Where wordmap keeps things, and how it finds and reads the user's files."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from . import limits
from .errors import WordmapError, explained
from .wording import quoted

HOME_ADVICE = "free some space, or set WORDMAP_HOME to a folder that you can write to"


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
