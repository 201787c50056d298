"""The vectors of a fastText model's own words, which its files do not hold ready."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from wordmap.core.arrays import Floats
from wordmap.core.space.subwords import Subwords


class SubwordRows:
    """A table whose rows are computed when sliced: the mean of a word's own row and those of its n-grams."""

    def __init__(self, words: Sequence[str], own: Floats, subwords: Subwords, bare: str | None = None) -> None:
        self._words = words
        self._own = own
        self._subwords = subwords
        self._bare = bare
        self.shape = own.shape

    def __getitem__(self, span: slice) -> Floats:
        from scipy.sparse import csr_array

        ngrams = [[] if word == self._bare else self._subwords.rows(word) for word in self._words[span]]
        sizes = np.array([len(each) for each in ngrams])
        used, columns = np.unique(np.fromiter(chain.from_iterable(ngrams), np.intp), return_inverse=True)
        picks = csr_array((np.ones(len(columns), "f4"), columns, np.append(0, sizes.cumsum())), (len(sizes), len(used)))
        with np.errstate(all="ignore"):
            return np.asarray((self._own[span] + picks @ self._subwords.buckets[used]) / (sizes + 1)[:, None])
