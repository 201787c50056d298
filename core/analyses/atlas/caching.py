"""Chooses the rows of an atlas, and gets their layout from the cache or has it computed."""

from collections.abc import Callable

import numpy as np
import xxhash
from msgspec import structs

from wordmap.core.arrays import Floats, Ints
from wordmap.core.errors import WordmapError
from wordmap.core.progress import Progress
from wordmap.core.space.computed import Arrays, cached_arrays
from wordmap.core.space.space import Space

from .layout import Layout

# Raise this whenever a layout is computed differently: cached ones are then left aside.
_VERSION = 2


def has_frequencies(space: Space) -> bool:
    """The rows of a table of sentences may well be in some order, but not in that of frequency."""
    return space.counts is not None or (space.knows_frequency and not space.has_texts and not space.columns)


def layout_of(
    space: Space, top: int, progress: Progress, draft: Callable[[Floats, Ints], object] = lambda *_: None
) -> Layout:
    """Of the `top` most frequent words or, where frequency is unknown, of a seeded sample. Zero rows are left out."""

    def load() -> Layout:
        space.wait(progress)
        rows = space.typical_rows(top) if has_frequencies(space) else np.sort(space.sample(top))
        if len(rows) < 2:
            raise WordmapError(f"{space.name} has fewer than two words that are not zero, so there is nothing to map.")

        def compute() -> Arrays:
            # scipy is slow to import, and a cached layout needs none of it.
            from .computing import compute_layout

            return structs.asdict(compute_layout(space, rows, progress, draft))

        key = f"atlas {_VERSION} {xxhash.xxh3_64_hexdigest(rows.astype(np.int64).data)}"
        return Layout(**cached_arrays(space, key, compute))

    return space.recent("layout", top, load)
