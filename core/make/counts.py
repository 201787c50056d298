"""Vectors by counting: which words stand near which."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import svds

from wordmap.core.arrays import Floats, lengths, signed
from wordmap.core.progress import Progress

from .corpus import Corpus
from .settings import Training

_DENSE_UP_TO = 600
_ROUNDING = 1e-10


def cooccurrences(corpus: Corpus, window: int, progress: Progress) -> Any:
    """How often each two words lie within `window` places in one passage, once rare words are gone. It is symmetric."""
    shape = (len(corpus.words), len(corpus.words))
    counts = sparse.csr_array(shape, dtype=np.float64)
    for ids in corpus.blocks("Counting", progress):
        passages = np.cumsum(ids < 0)
        block = sparse.csr_array(shape, dtype=np.float64)
        ids, passages = ids[ids >= 0], passages[ids >= 0]
        for distance in range(1, window + 1):
            near = passages[:-distance] == passages[distance:]
            block += sparse.csr_array((np.ones(near.sum()), (ids[:-distance][near], ids[distance:][near])), shape)
        counts += block
    return counts + counts.T


def ppmi(counts: Any) -> Any:
    """max(0, log(P(word, context) / (P(word) P(context)))), in nats."""
    cells = counts.tocoo()
    totals = counts.sum(axis=1)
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
    words = left[:, order] * scale
    contexts = right[order].T * scale
    # Of a word that the leading components do not reach, only rounding is left, and its direction is random.
    for table in (words, contexts):
        table[lengths(table) <= _ROUNDING * np.abs(scale).max()] = 0
    return words, contexts


class DenseRows:
    """A sparse matrix that becomes dense only a slice at a time."""

    def __init__(self, matrix: Any) -> None:
        self._matrix = matrix
        self.shape = matrix.shape

    def __getitem__(self, span: slice) -> Any:
        return self._matrix[span].toarray()


def count_tables(corpus: Corpus, settings: Training, progress: Progress) -> list[Any]:
    matrix = cooccurrences(corpus, settings.window, progress)
    matrix = ppmi(matrix) if settings.weighting == "ppmi" else matrix
    if not settings.svd:
        return [DenseRows(matrix[:, : settings.dimensions or 2000])]
    progress.update("Reducing by SVD")
    return list(reduced(matrix, settings.dimensions or 100, settings.seed))
