"""Finds a source's store in the cache, and builds it if it is missing or stale."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec import structs

from wordmap.core.errors import wrap_os_errors
from wordmap.core.files import HOME_ADVICE, cache_folder, locked, remove_own_files
from wordmap.core.progress import Progress

from .reading import Reading
from .space import Space
from .store import FILES, manifests, open_store, short_digest


def stored(source: str, name: str, read: Callable[[], Reading], progress: Progress, basis: str = "") -> Space:
    """Open the store of `source`, building it from `read()` first if need be. A source has one store at a time.

    A derived space gives as its `basis` whatever decides its rows. One that has no source goes by its name.
    """
    place = cache_folder("stores") / short_digest(source or name)
    current = partial(current_store, source or name, basis)
    with wrap_os_errors(f"keep {name} in the cache ({place.parent})", HOME_ADVICE):
        space = current()
        if space is None:
            with locked(place, lambda: progress.update(f"Waiting for another wordmap that is reading {name}")):
                space = current()
                if space is None:
                    # Its threads are slow to import, and most runs find their store.
                    from .store_writer import build_store

                    reading = read()
                    _remove_outdated(place, source)
                    folder = place.with_name(f"{place.name}-{os.urandom(4).hex()}")
                    space = build_store(folder, name, source, reading, progress, _digest(basis))
    return structs.replace(space, ref=structs.replace(space.ref, name=name, source=source))


def current_store(source: str, basis: str = "") -> Space | None:
    builds = (folder for folder in cache_folder("stores").glob(f"{short_digest(source)}-*") if not folder.suffix)
    return next(filter(None, (open_store(folder, basis=_digest(basis)) for folder in builds)), None)


def _digest(basis: str) -> str:
    return short_digest(basis) if basis else ""


def _remove_outdated(place: Path, source: str) -> None:
    """This source's earlier stores, and each derived store whose files have changed since."""
    outdated = [folder for folder in place.parent.glob(f"{place.name}*") if folder.is_dir()]
    for folder, manifest in manifests():
        if (source and manifest.ref.source == source) or (manifest.basis and manifest.is_stale(by_any_reader=True)):
            outdated.append(folder)
    for folder in outdated:
        remove_own_files(folder, FILES)
