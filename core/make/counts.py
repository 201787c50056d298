"""Vectors by counting: which words stand near which."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import svds

from wordmap.core.arrays import Floats, signed
from wordmap.core.errors import WordmapError
from wordmap.core.progress import Progress

from .corpus import Corpus
from .settings import Training

_DENSE_UP_TO = 600


def cooccurrences(corpus: Corpus, words: list[str], window: int, progress: Progress) -> Any:
    """How often each two words lie within `window` places on one line, once rare words are gone. It is symmetric."""
    shape, done, total = (len(words), len(words)), 0, sum(corpus.counts[word] for word in words)
    counts = sparse.csr_array(shape, dtype=np.float64)
    for ids in corpus.ids({word: index for index, word in enumerate(words)}, gap=1):
        progress.update("Counting", done, total)
        lines, block = np.cumsum(ids < 0), sparse.csr_array(shape, dtype=np.float64)
        ids, lines = ids[ids >= 0], lines[ids >= 0]
        for distance in range(1, window + 1):
            near = lines[:-distance] == lines[distance:]
            block += sparse.csr_array((np.ones(near.sum()), (ids[:-distance][near], ids[distance:][near])), shape)
        counts, done = counts + block, done + len(ids)
    if not counts.nnz:
        raise WordmapError("No two words share a line, so nothing co-occurs; give running text and not a word list.")
    return counts + counts.T


def ppmi(counts: Any) -> Any:
    """max(0, log(P(word, context) / (P(word) P(context)))), in nats."""
    cells, totals = counts.tocoo(), counts.sum(axis=1)
    values = np.log(cells.data * totals.sum() / (totals[cells.row] * totals[cells.col]))
    positive = values > 0
    return sparse.csr_array((values[positive], (cells.row[positive], cells.col[positive])), counts.shape)


def reduced(matrix: Any, dimensions: int, seed: int) -> tuple[Floats, Floats]:
    """U√S and V√S: the words' and the contexts' vectors."""
    if matrix.shape[0] <= _DENSE_UP_TO or 2 * dimensions >= matrix.shape[0] or not matrix.nnz:
        left, values, right = np.linalg.svd(matrix.toarray())
    else:
        left, values, right = svds(matrix, dimensions, v0=np.random.default_rng(seed).standard_normal(matrix.shape[0]))
    order = np.argsort(-values, kind="stable")[:dimensions]
    scale = np.sqrt(values[order]) * np.sign(np.vecdot(signed(left.T[order]), left.T[order]))
    return left[:, order] * scale, right[order].T * scale


class DenseRows:
    """A sparse matrix that becomes dense only a slice at a time."""

    def __init__(self, matrix: Any) -> None:
        self._matrix, self.shape = matrix, matrix.shape

    def __getitem__(self, span: slice) -> Any:
        return self._matrix[span].toarray()


def count_tables(corpus: Corpus, words: list[str], settings: Training, progress: Progress) -> list[Any]:
    matrix = cooccurrences(corpus, words, settings.window, progress)
    matrix = ppmi(matrix) if settings.weighting == "ppmi" else matrix
    if not settings.svd:
        return [DenseRows(matrix[:, : settings.dimensions or 2000])]
    progress.update("Reducing by SVD")
    return list(reduced(matrix, settings.dimensions or 100, settings.seed))
