"""Predicted vectors for words that a space lacks. They can be a query's inputs, and are never its answers."""

from functools import cached_property
from pathlib import Path

import numpy as np
from msgspec import Struct

from wordmap.core.arrays import Floats, unit

from .vocabulary import Vocabulary


class Estimates(Struct, frozen=True, dict=True):
    """Most runs need none of them, so the files are read on first use."""

    words_file: Path
    directions_file: Path
    """One row a word, of any length."""
    length: float
    """What every estimate is scaled to, since only its direction was predicted."""

    @cached_property
    def words(self) -> Vocabulary:
        return Vocabulary.of(self.words_file.read_text(encoding="ascii").splitlines())

    def vector(self, index: int) -> Floats:
        direction = np.load(self.directions_file, mmap_mode="r")[index]
        return self.length * unit(direction.astype(np.float64))
