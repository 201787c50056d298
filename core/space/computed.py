"""Arrays that took long to compute from a space. They are cached under its name, and cleared with its store."""

import zipfile
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordmap.core.errors import WordmapError
from wordmap.core.files import cache_folder, make_private_folder
from wordmap.core.saving import replacing

from .space import Space
from .store import short_digest

Arrays = dict[str, NDArray[Any]]

_ARRAYS = "arrays.npz"
FILES = (_ARRAYS, "name")


def cached_arrays(space: Space, key: str, compute: Callable[[], Arrays]) -> Arrays:
    """`key` holds all that decides them, but for the words and rows. A cache that fails costs only time."""
    if not space.ref.source:
        # A program's own arrays leave nothing on disk.
        return compute()
    folder = cache_folder("computed") / short_digest(f"{space.ref.fingerprint} {key}")
    with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile), np.load(folder / _ARRAYS) as saved:
        return dict(saved)
    arrays = compute()
    with suppress(OSError, WordmapError):
        make_private_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        (folder / "name").write_text(space.name, encoding="utf-8", errors="replace")
        with replacing(folder / _ARRAYS, overwrite=True, private=True) as draft, draft.open("wb") as file:
            np.savez(file, allow_pickle=False, **arrays)
    return arrays
