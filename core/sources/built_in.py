"""The spaces that come with wordmap."""

from importlib.resources import files
from pathlib import Path

import msgspec
import numpy as np
from msgspec import structs

from wordmap.core.arrays import Floats
from wordmap.core.space.estimates import Estimates
from wordmap.core.space.memory import from_arrays
from wordmap.core.space.provenance import Provenance
from wordmap.core.space.space import Space, SpaceRef

TINY = ("tiny-counts", "tiny-skipgram", "tiny-shuffled")
BUILT_IN = ("sample", "sample-raw", "toy", *TINY)
_RAW_FINGERPRINT = "47fea955b41a4c15cdbd408262cb40f3"
_TINY_NOTES = ("15,169 tokens is very little text: expect noisy neighbours.",)
_FOLDER = Path(str(files("wordmap.sample_vectors")))


def built_in(name: str) -> Space:
    provenance = msgspec.json.decode((_FOLDER / f"{name}.json").read_bytes(), type=Provenance)
    if name == "sample":
        return _sample(provenance)
    if name == "sample-raw":
        return from_arrays(_words(name), _raw_rows(), name, provenance, source=name)
    if name in TINY:
        return _tiny(name, provenance)
    header, *table = (line.split(",") for line in (_FOLDER / "toy.csv").read_text(encoding="ascii").split())
    return from_arrays([row[0] for row in table], [row[1:] for row in table], name, provenance, header[1:], name)


def with_present_name(ref: SpaceRef) -> SpaceRef:
    """In sessions and reports of wordmap 0.1.0, `sample` is the space that is now called `sample-raw`."""
    base, mark, steps = ref.name.partition("#")
    if base != "sample" or (ref.parent or ref.fingerprint) != _RAW_FINGERPRINT:
        return ref
    source = ref.source.replace("sample", "sample-raw", 1) if ref.source.partition("#")[0] == "sample" else ref.source
    return structs.replace(ref, name=f"sample-raw{mark}{steps}", source=source)


def sample_words() -> list[str]:
    return _words("sample")


def _words(name: str) -> list[str]:
    return (_FOLDER / f"{name}.words").read_text(encoding="ascii").split()


def _raw_rows() -> Floats:
    return np.load(_FOLDER / "sample-raw.npy", mmap_mode="r")


def _sample(provenance: Provenance) -> Space:
    """Its rows are some of sample-raw's, in the same order."""
    words = _words("sample")
    is_kept = np.fromiter(map(set(words).__contains__, _words("sample-raw")), bool)
    space = from_arrays(words, _raw_rows()[is_kept], "sample", provenance, source="sample")
    usual_length = float(space.lengths.mean(dtype=np.float64))
    estimates = Estimates(_FOLDER / "sample-estimated.words", _FOLDER / "sample-estimated.npy", usual_length)
    return structs.replace(space, estimates=estimates)


def _tiny(name: str, provenance: Provenance) -> Space:
    with np.load(_FOLDER / f"{name}.npz") as saved:
        words = saved["words"].tolist()
        # Each dimension of the counts is one of its words.
        dimension_names = words if name == "tiny-counts" else ()
        space = from_arrays(words, saved["vectors"], name, provenance, dimension_names, source=name)
        return structs.replace(space, ref=structs.replace(space.ref, notes=_TINY_NOTES), counts=saved["counts"])
