"""The spaces that come with wordmap."""

from pathlib import Path

import msgspec
import numpy as np
from msgspec import structs

import wordmap.sample_vectors
from wordmap.core.space.memory import from_arrays
from wordmap.core.space.provenance import Provenance
from wordmap.core.space.space import Space

TINY = ("tiny-counts", "tiny-skipgram", "tiny-shuffled")
BUILT_IN = ("sample", "toy", *TINY)
_TINY_NOTES = ("15,169 tokens is very little text: expect noisy neighbours.",)
_FOLDER = Path(wordmap.sample_vectors.__file__).parent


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
