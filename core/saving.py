"""Writes the user's files: whole or not at all, and never over a file unasked."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import WordmapError, explained

_ABANDONED_SECONDS = 60


class WouldOverwrite(WordmapError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} already exists; choose another name, or pass --force to replace it.")
        self.path = path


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
