"""A space that lives in memory, made of words and an array."""

from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Any

import numpy as np
import xxhash

from wordmap.core import arrays
from wordmap.core.errors import WordmapError

from .cleaning import usable_rows, with_order
from .provenance import Provenance
from .reading import as_float32, check_dimensions
from .space import Space, SpaceRef, fingerprint
from .vocabulary import Vocabulary


def from_arrays(
    words: Iterable[object],
    vectors: Any,
    name: str = "arrays",
    provenance: Provenance | None = None,
    dimension_names: Sequence[str] = (),
    source: str = "",
) -> Space:
    vocabulary = Vocabulary.of(map(str, words))
    try:
        rows = as_float32(vectors)
    except (TypeError, ValueError) as error:
        raise WordmapError(f"The vectors are not a table of numbers ({error}); pass one row a word.") from None
    if rows.ndim != 2 or len(rows) != len(vocabulary):
        raise WordmapError(
            f"{len(vocabulary):,} words do not match vectors of shape {rows.shape}; pass one row a word."
        )
    check_dimensions(rows.shape[1], name)
    lengths = arrays.lengths(rows)
    notes = list[str]()
    keep = usable_rows(name, vocabulary, lengths, notes)
    if not keep.all():
        vocabulary = Vocabulary.of(compress(vocabulary, keep))
        rows = rows[keep]
        lengths = lengths[keep]
    elif isinstance(vectors, np.ndarray) and np.may_share_memory(rows, vectors):
        # The caller may go on training, and the lengths and the fingerprint would then be wrong.
        rows = rows.copy()
    rows.flags.writeable = False
    ref = SpaceRef(
        name=name,
        source=source,
        fingerprint=fingerprint(vocabulary, xxhash.xxh3_128_digest(rows.data)),
        words=len(rows),
        dimensions=rows.shape[1],
        provenance=with_order(provenance or Provenance(format="arrays in memory"), vocabulary, None),
        notes=tuple(notes),
    )
    return Space(ref=ref, words=vocabulary, rows=rows, lengths=lengths, dimension_names=tuple(dimension_names))
