"""A space that lives in memory, made of words and an array, or of a data frame."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import xxhash

from wordmap.core import arrays
from wordmap.core.arrays import Floats
from wordmap.core.errors import WordmapError

from .cleaning import Cleaning, no_usable_row, with_order
from .columns import Columns, joined_columns
from .provenance import Provenance
from .reading import Chunk, Reading, as_float32, check_dimensions
from .rows import Rows
from .space import Space, SpaceRef, columns_digest, fingerprint
from .vocabulary import Vocabulary, pack


def from_arrays(
    words: Iterable[object],
    vectors: Any,
    name: str = "arrays",
    provenance: Provenance | None = None,
    dimension_names: Sequence[str] = (),
    source: str = "",
) -> Space:
    vocabulary = Vocabulary.of(map(str, words))
    rows = checked_rows(vectors, len(vocabulary))
    reading = Reading(
        chunks=[Chunk(vocabulary, rows)],
        provenance=provenance or Provenance(format="arrays in memory"),
        dimension_names=dimension_names,
    )
    return in_memory(reading, name, source)


def checked_rows(vectors: Any, words: int) -> Floats:
    """A float32 copy."""
    try:
        rows = as_float32(vectors)
    except (TypeError, ValueError) as error:
        raise WordmapError(f"The vectors are not a table of numbers ({error}); pass one row a word.") from None
    if rows.ndim != 2 or len(rows) != words:
        raise WordmapError(f"{words:,} words do not match vectors of shape {rows.shape}; pass one row a word.")
    # The caller may go on training, and the lengths and the fingerprint would then be wrong.
    is_shared = isinstance(vectors, np.ndarray) and np.may_share_memory(rows, vectors)
    return rows.copy() if is_shared else rows


def in_memory(reading: Reading, name: str, source: str = "") -> Space:
    """The space takes over the chunks' rows."""
    chunks = list(reading.chunks)
    if not chunks:
        raise no_usable_row(name, reading.notes)
    # A chunk that cannot be written to is a view of an Arrow array, and perhaps of the caller's own memory.
    is_own = len(chunks) == 1 and chunks[0].rows.flags.writeable
    rows = chunks[0].rows if is_own else np.concatenate([chunk.rows for chunk in chunks])
    check_dimensions(rows.shape[1], name)
    lengths = arrays.lengths(rows)
    words = Vocabulary.from_packed(b"".join(pack(chunk.words) for chunk in chunks))
    columns = joined_columns([(len(chunk.rows), chunk.columns) for chunk in chunks])
    ids = columns.get(reading.roles.id or "") if reading.roles else None
    cleaning = Cleaning(name, words, lengths, ids, reading.notes)
    if cleaning.changes_words:
        words = cleaning.words(slice(0, len(rows)))
        rows = rows[cleaning.keep]
        lengths = lengths[cleaning.keep]
        columns = {key: column.select(cleaning.keep) for key, column in columns.items()}
    rows.flags.writeable = False
    ref = SpaceRef(
        name=name,
        source=source,
        fingerprint=fingerprint(words, xxhash.xxh3_128_digest(rows.data)),
        words=len(rows),
        dimensions=rows.shape[1],
        provenance=with_order(reading.provenance, words, None),
        notes=tuple(reading.notes),
        columns_digest=columns_digest(columns, (column.cells.blob for column in columns.values())),
    )
    return Space(
        ref=ref,
        words=words,
        table=Rows(rows, lengths),
        dimension_names=tuple(reading.dimension_names),
        columns=Columns(columns, reading.roles, cleaning.repeats()) if columns and reading.roles else None,
    )
