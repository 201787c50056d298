"""The stream that readers, derivations, training and embedding all yield, and that stores and files are made of."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import Struct, field

from wordmap.core import limits
from wordmap.core.arrays import Flags, Floats, Ints
from wordmap.core.errors import WordmapError
from wordmap.core.jobs import spans
from wordmap.core.progress import SILENT, Progress

from .columns import Column, Roles
from .provenance import Provenance
from .subwords import Subwords

CHUNK_NUMBERS = 1 << 20


class Chunk(Struct):
    words: Sequence[str]
    rows: Floats
    counts: Ints | None = None
    """How often each word was seen in training, where the source says."""
    columns: dict[str, Column] = field(default_factory=dict)
    """A table's other columns."""

    def select(self, keep: Flags) -> "Chunk":
        return Chunk(
            list(compress(self.words, keep)),
            self.rows[keep],
            None if self.counts is None else self.counts[keep],
            {name: column.select(keep) for name, column in self.columns.items()},
        )


class Reading(Struct, kw_only=True):
    """A space on its way. `notes` is complete only once `chunks` is used up."""

    chunks: Iterable[Chunk]
    provenance: Provenance
    notes: list[str] = field(default_factory=list)
    dimension_names: Sequence[str] = ()
    subwords: Subwords | None = None
    tokenizer: bytes = b""
    """For a token table, its tokenizer.json."""
    fingerprint: str = ""
    """For rows whose last bits depend on the processor, what stands in for their digest."""
    roles: Roles | None = None
    """For a table, whose chunks may have other columns."""
    files: list[Path] = field(default_factory=list)
    """The files whose change makes a store of this stale."""
    searches: list[tuple[Path, str]] = field(default_factory=list)
    """Folders, each with a pattern: a file of such a name that appears or goes makes it stale too."""


def chunk_spans(count: int, dimensions: int) -> list[slice]:
    return spans(count, CHUNK_NUMBERS // max(dimensions, 1))


def as_float32(rows: Any) -> Floats:
    if isinstance(rows, np.ndarray) and rows.dtype.kind == "c":
        raise WordmapError("The vectors are complex numbers; give their real and imaginary parts as dimensions.")
    with np.errstate(over="ignore", invalid="ignore"):
        return np.ascontiguousarray(rows, dtype=np.float32)


def check_dimensions(dimensions: int, name: str) -> None:
    if not 0 < dimensions <= limits.DIMENSIONS:
        raise WordmapError(f"{name} has {dimensions:,} dimensions; wordmap takes from 1 to {limits.DIMENSIONS:,}.")


def chunked(
    words: Sequence[str], rows: Any, counts: Ints | None = None, progress: Progress = SILENT, label: str = "Reading"
) -> Iterator[Chunk]:
    """Stream a table. `rows` may be anything with a shape that gives an array when sliced."""
    for span in chunk_spans(*rows.shape):
        progress.update(label, span.start, len(words))
        yield Chunk(words[span], as_float32(rows[span]), None if counts is None else counts[span])


def with_columns(chunks: Iterable[Chunk], columns: dict[str, Column]) -> Iterator[Chunk]:
    """Give each chunk its own rows of these whole columns."""
    start = 0
    for chunk in chunks:
        span = slice(start, start + len(chunk.rows))
        start = span.stop
        chunk.columns |= {name: column[span] for name, column in columns.items()}
        yield chunk
