"""Spaces that live in memory: the built-in ones, and those made of a caller's arrays."""

from collections.abc import Iterable, Sequence
from itertools import compress
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import xxhash
from msgspec import structs

import wordmap.sample_vectors
from wordmap.core import arrays
from wordmap.core.errors import WordmapError

from .cleaning import usable_rows, with_order
from .provenance import Provenance
from .reading import as_float32, check_dimensions
from .space import Space, SpaceRef, fingerprint
from .vocabulary import Vocabulary

TINY = ("tiny-counts", "tiny-skipgram", "tiny-shuffled")
BUILT_IN = ("sample", "toy", *TINY)
_TINY_NOTES = ("15,169 tokens is very little text: expect noisy neighbours.",)
_FOLDER = Path(wordmap.sample_vectors.__file__).parent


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
    lengths, notes = arrays.lengths(rows), list[str]()
    keep = usable_rows(name, vocabulary, lengths, notes)
    if not keep.all():
        vocabulary, rows, lengths = Vocabulary.of(compress(vocabulary, keep)), rows[keep], lengths[keep]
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


def built_in(name: str) -> Space:
    provenance = msgspec.json.decode((_FOLDER / f"{name}.json").read_bytes(), type=Provenance)
    if name == "sample":
        words = (_FOLDER / "sample.words").read_text(encoding="ascii").split()
        return from_arrays(words, np.load(_FOLDER / "sample.npy", mmap_mode="r"), name, provenance, source=name)
    if name in TINY:
        return _tiny(name, provenance)
    header, *table = (line.split(",") for line in (_FOLDER / "toy.csv").read_text(encoding="ascii").split())
    return from_arrays([row[0] for row in table], [row[1:] for row in table], name, provenance, header[1:], name)


def _tiny(name: str, provenance: Provenance) -> Space:
    with np.load(_FOLDER / f"{name}.npz") as saved:
        words = saved["words"].tolist()
        # Each dimension of the counts is one of its words.
        dimension_names = words if name == "tiny-counts" else ()
        space = from_arrays(words, saved["vectors"], name, provenance, dimension_names, source=name)
        return structs.replace(space, ref=structs.replace(space.ref, notes=_TINY_NOTES), counts=saved["counts"])
