"""Working room in the cache, and the way from a stream of rows to a saved space."""

import os
import re
import shutil
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from wordmap.core.blocks import Block, facts, notes
from wordmap.core.errors import WordmapError, wrap_os_errors
from wordmap.core.files import HOME_ADVICE, cache_folder, locked, make_private_folder
from wordmap.core.formats.write import save
from wordmap.core.progress import Progress
from wordmap.core.result import Result
from wordmap.core.space.provenance import UNKNOWN, Provenance
from wordmap.core.space.reading import Reading
from wordmap.core.space.store_writer import build_store


class Made(Result, frozen=True):
    out: str
    words: int
    dimensions: int
    provenance: Provenance
    notes: tuple[str, ...]

    def blocks(self) -> list[Block]:
        known = [(name, value) for name, value in self.provenance.facts() if value != UNKNOWN and name != "format"]
        size = ("size", f"{self.words:,} words × {self.dimensions:,} dimensions")
        return [facts(f"Wrote {self.out}", [size, *known]), *notes(self.notes)]


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """If the process is killed, `wordmap cache` lists what is left as unfinished, and the next run removes it."""
    with wrap_os_errors(f"work in {cache_folder('stores')}", HOME_ADVICE):
        folder = new_work_folder()
        try:
            with locked(folder.with_suffix(""), lambda: None):
                make_private_folder(folder)
                yield folder
        except BaseException as error:
            # Its frames hold mapped files, which Windows cannot remove.
            traceback.clear_frames(error.__traceback__)
            raise
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            folder.with_suffix(".lock").unlink(missing_ok=True)


def save_made(readings: Sequence[Reading], out: Path, overwrite: bool, folder: Path, progress: Progress) -> Made:
    """A space, and perhaps its output table. Rows go through a store, so they are checked, and never held whole.

    The stores are unmapped when this returns; before that, Windows could not remove them.
    """
    space, *outputs = (build_store(folder / str(n), out.name, "", each, progress) for n, each in enumerate(readings))
    remarks = space.notes + save(space, out, overwrite, progress, next(iter(outputs), None), keep_notes=True)
    return Made(str(out), len(space), space.dimensions, space.provenance, tuple(remarks))


WORK_FOLDER = re.compile(r"work-[0-9a-f]{8}\.part")


def new_work_folder() -> Path:
    """A name for one. Those of killed runs are removed first, since each may hold a whole corpus."""
    for path in cache_folder("stores").glob("work-*.part"):
        if WORK_FOLDER.fullmatch(path.name) and not path.is_symlink():
            with suppress(WordmapError), locked(path.with_suffix(""), _refuse_to_wait):
                shutil.rmtree(path, ignore_errors=True)
    return cache_folder("stores") / f"work-{os.urandom(4).hex()}.part"


def _refuse_to_wait() -> None:
    raise WordmapError("Another wordmap is working in this folder.")
