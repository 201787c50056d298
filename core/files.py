"""Where wordmap keeps things, and how it finds and reads the user's files."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from . import limits
from .errors import WordmapError, wrap_os_errors
from .inputs import note_inputs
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
    expanded = text if os.path.lexists(text) else os.path.expanduser(text)
    if text.endswith(("/", os.sep)) and os.path.isfile(Path(expanded)):
        raise WordmapError(f"{quoted(text)} is a file and not a folder; leave out the last slash.")
    # The system resolves "..", which leads elsewhere after a link, so it must not be shortened away.
    return Path(expanded).absolute()


def output_path(path: str | os.PathLike[str]) -> Path:
    text = os.fspath(path)
    if not text or text.endswith(("/", os.sep)) or os.path.isdir(user_path(text)):
        raise WordmapError(f"{quoted(text)} names a folder; give the name of a file to write.")
    return user_path(text)


def real_path(path: Path) -> Path:
    """With its folders resolved. A link to a file keeps its own name, since its side files lie beside the link."""
    return path.resolve() if path.name == ".." else path.parent.resolve() / path.name


def names_in(folder: Path | str, pattern: str) -> list[str]:
    """Of the files in which the pattern is found, sorted."""
    with os.scandir(folder) as entries:
        return sorted(entry.name for entry in entries if re.search(pattern, entry.name) and entry.is_file())


def read_document(path: Path) -> str:
    """The whole of a small UTF-8 file, with its line ends as LF."""
    note_inputs(path)
    with wrap_os_errors(f"read {path}", "check the path"), path.open(encoding="utf-8-sig") as file:
        try:
            text = file.read(limits.DOCUMENT_BYTES + 1)
        except UnicodeDecodeError:
            raise WordmapError(f"{path.name} is not UTF-8 text; save it with the UTF-8 encoding.") from None
    if len(text) > limits.DOCUMENT_BYTES:
        raise WordmapError(f"{path.name} is past the limit of {limits.DOCUMENT_BYTES >> 20} MiB; split it.")
    return text


def make_private_folder(folder: Path) -> None:
    """What wordmap keeps is made of the user's files, which others may not be allowed to read."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    folder.mkdir(0o700, exist_ok=True)
    with suppress(OSError):
        folder.chmod(0o700)


def remove_own_files(folder: Path, names: Iterable[str]) -> None:
    """And then the folder, if nothing else is in it. On Windows, a file stays for as long as it is mapped."""
    for name in names:
        with suppress(OSError):
            (folder / name).unlink()
    with suppress(OSError):
        folder.rmdir()


def ascii_path(path: Path) -> str:
    """For gensim and Annoy, which on Windows cannot open a path with other letters, as in C:\\Users\\José."""
    text = str(path)
    if sys.platform == "win32" and not text.isascii():
        import ctypes

        short = ctypes.create_unicode_buffer(32_768)
        if (
            not ctypes.windll.kernel32.GetShortPathNameW(str(path.parent), short, len(short))
            or not short.value.isascii()
        ):
            raise WordmapError(f"{path.parent} cannot be used for this; set WORDMAP_HOME to a folder like C:\\wordmap.")
        text = os.path.join(short.value, path.name)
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
