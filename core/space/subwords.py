"""fastText's character n-grams, from which a word that has no row can be built."""

import numpy as np
from msgspec import Struct

from wordmap.core.arrays import Floats
from wordmap.core.errors import needs


class Subwords(Struct, frozen=True):
    shortest: int
    longest: int
    buckets: Floats

    def rows(self, word: str) -> list[int]:
        with needs("gensim", "A fastText model"):
            from gensim.models.fasttext import ft_ngram_hashes

        safe = word.encode(errors="replace").decode()
        return list(ft_ngram_hashes(safe, self.shortest, min(self.longest, len(safe) + 2), len(self.buckets)))

    def compose(self, word: str) -> Floats | None:
        """The vector of an unknown word: the mean of its n-grams."""
        rows = self.rows(word)
        vector = self.buckets[rows].mean(axis=0, dtype=np.float64) if rows else None
        return vector if vector is not None and np.isfinite(vector).all() else None
