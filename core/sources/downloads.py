"""Where downloads lie, and which files there wordmap made. The folder may be the user's own Downloads."""

import os
import re
from pathlib import Path

from wordmap.core.files import cache_folder, user_path
from wordmap.core.space.store import spot_check

from .catalogue import FASTTEXT_NAME, entry_named

_NAME = re.compile(r"\w[\w.-]{0,200}")


def download_path(name: str) -> Path:
    return cache_folder("downloads") / name


def side_file(name: str, suffix: str) -> Path:
    """Hidden, so that it is never taken for a finished download."""
    return download_path(f".{name}.{suffix}")


def write_receipt(name: str, address: str) -> None:
    """`address` is a digest of where the finished file came from."""
    side_file(name, "address").write_text(f"{address} {spot_check(download_path(name))}")


def _receipt(name: str) -> list[str]:
    """The address and the file's check. Version 0.1.0 kept no check."""
    try:
        return side_file(name, "address").read_text(errors="replace").split()
    except OSError:
        return []


def is_download(name: str, address: str | None = None) -> bool:
    """Whether wordmap surely made the file of this name, from this address if one is given."""
    path = download_path(name)
    if not os.path.isfile(path) or path.is_symlink():
        return False
    if receipt := _receipt(name):
        return address in (None, receipt[0]) and receipt[1:] in ([], [spot_check(path)])
    # Version 0.1.0 left no receipt for the catalogue's files.
    entry = entry_named(name)
    return entry is not None and entry.size == path.stat().st_size


def _may_be_old_download(name: str) -> bool:
    """Version 0.1.0 left no proof of these, so they are opened but never removed."""
    is_named_so = name.startswith(FASTTEXT_NAME) or re.match("[0-9a-f]{6}-", name)
    return bool(is_named_so) and not _receipt(name) and os.path.isfile(download_path(name))


def downloaded(name: str) -> Path | None:
    """The finished download of this name: ours, or the one that gensim's downloader left."""
    if not _NAME.fullmatch(name):
        return None
    if is_download(name) or _may_be_old_download(name):
        return download_path(name)
    entry = entry_named(name)
    theirs = user_path(os.environ.get("GENSIM_DATA_DIR", "~/gensim-data")) / name / f"{name}.gz"
    return theirs if entry and os.path.isfile(theirs) and theirs.stat().st_size == entry.size else None
