"""Writes the user's files: whole or not at all, never over an input, and over any other file only when asked."""

import os
import re
import stat
import sys
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import WordmapError, wrap_os_errors
from .inputs import is_input

_ABANDONED_SECONDS = 60


class WouldOverwrite(WordmapError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} already exists; choose another name, or pass --force to replace it.")
        self.path = path


def check_replaceable(paths: Iterable[Path], overwrite: bool) -> None:
    """Refuse an input of the running command, and without `overwrite` any file that exists."""
    existing = [path for path in paths if os.path.lexists(path)]
    for path in existing:
        if is_input(path):
            raise WordmapError(f"{path} is one of the inputs, and is never replaced; choose another name.")
        if os.path.exists(path) and not os.path.isfile(path):
            raise WordmapError(f"{path} is not a regular file; give a file name.")
    if existing and not overwrite:
        raise WouldOverwrite(existing[0])


@contextmanager
def replacing(path: Path, overwrite: bool = False, like: Path | None = None, private: bool = False) -> Iterator[Path]:
    """Yield a temporary path, which becomes `path` only if the block ends well.

    A file that is replaced keeps its permissions. A new one takes those of `like`, if that exists.
    """
    check_replaceable([path], overwrite)
    with wrap_os_errors(f"write {path}", "choose a folder that exists, has room and can be written to"):
        target = Path(os.path.realpath(path))
        model = next((each.stat() for each in (target, like) if each and each.exists()), None)
        prefix = _draft_prefix(target.name)
        _remove_abandoned(target.parent, prefix)
        draft = target.with_name(f"{prefix}{os.urandom(4).hex()}.part")
        try:
            draft.touch(0o600 if model or private else 0o666)
            yield draft
            if model and not private:
                _copy_permissions(model, draft)
            check_replaceable([path], overwrite)
            draft.replace(target)
        finally:
            if draft.exists():
                draft.unlink()


def _draft_prefix(name: str) -> str:
    """Short enough to leave room for an ending, and never that of another name."""
    return f".{name}." if len(name) <= 50 else f".{name[:50]}-{zlib.crc32(os.fsencode(name)):08x}."


def _copy_permissions(model: os.stat_result, path: Path) -> None:
    mode = model.st_mode & 0o777
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(path, -1, model.st_gid)
            os.chown(path, model.st_uid, -1)
    if path.stat().st_gid != model.st_gid:
        # What one group was allowed must not pass to another.
        mode &= ~stat.S_IRWXG
    # Some disks, such as memory sticks, have no permissions.
    with suppress(OSError):
        path.chmod(mode)


def _remove_abandoned(folder: Path, prefix: str) -> None:
    """The drafts of a killed process are hidden, and may hold gigabytes."""
    with suppress(OSError):
        for draft in folder.glob(".*.part"):
            is_ours = re.fullmatch(re.escape(prefix) + r"[0-9a-f]{8}\.part", draft.name)
            if is_ours and time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()


def write_document(path: Path, text: str, overwrite: bool = False, like: Path | None = None) -> None:
    with replacing(path, overwrite, like) as draft:
        draft.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")
