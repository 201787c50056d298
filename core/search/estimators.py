"""Estimators give the cosines of some query vectors with a block of rows, each within an interval that is proven."""

from typing import NamedTuple

import numpy as np

from wordmap.core import arrays
from wordmap.core.arrays import Floats, Ints
from wordmap.core.jobs import for_each, spans
from wordmap.core.progress import Progress
from wordmap.core.space.space import Space

from .scoring import Width, rounding_error

BLOCK_ROWS = 32_768
TILE_ROWS = 64
"""A multiple of the tile of every processor's matrix unit. Blocks of whole tiles need no padding."""
FEW_QUERY_VECTORS = 4
CACHED_FLOATS = 1 << 18
"""About what a core's cache holds, in float32."""
MOST_RESCORED_SHARE = 0.15
"""Past this share of the rows, reading them one by one takes longer than reading them all."""
_GATHERED_FLOATS = 1 << 20


class Estimate(NamedTuple):
    """Each true cosine lies between highest − width and highest."""

    highest: Floats
    """(query vectors, rows)"""
    width: Width


class Pairs(NamedTuple):
    """Pairs of a query vector and a row, as three arrays of one length."""

    queries: Ints
    rows: Ints
    highest: Floats
    """The most that the pair's cosine can be."""


class Estimator:
    is_coarse = False
    """Whether its intervals are far wider than float32's rounding."""

    @property
    def most_undecided(self) -> float:
        """If it cannot rule out more than this share of the rows, a finer estimator is quicker."""
        return np.inf

    def estimate(self, block: slice) -> Estimate:
        raise NotImplementedError

    def width(self, rows: Ints) -> Width:
        raise NotImplementedError

    def pairs_reaching(self, block: slice, thresholds: Floats) -> Pairs:
        """At least the pairs whose cosine reaches the threshold. `thresholds` is (query vectors, 1)."""
        return pairs_at_least(self.estimate(block).highest, thresholds, block)


def whole_tiles(rows: int) -> int:
    return max(rows // TILE_ROWS, 1) * TILE_ROWS


def pairs_at_least(values: Floats, thresholds: Floats, block: slice) -> Pairs:
    """`values` is (query vectors, rows of the block), and `thresholds` is (query vectors, 1)."""
    found = np.flatnonzero(values >= thresholds.astype(values.dtype))
    queries, columns = np.divmod(found, values.shape[1])
    return Pairs(queries, columns + block.start, values.ravel()[found])


def cosines(query_vectors: Floats, rows: Floats, lengths: Floats) -> Floats:
    """(query vectors, rows), in float32. The query vectors have length 1, and a zero row gives 0."""
    query_vectors = query_vectors.astype(np.float32, copy=False)
    scales = 1 / np.where(lengths > 0, lengths, np.inf)
    if len(query_vectors) > rows.shape[1]:
        # The rows are then fewer numbers to scale than the products.
        return query_vectors @ (rows * scales[:, None]).T
    is_few = len(query_vectors) <= FEW_QUERY_VECTORS
    products = _products_in_pieces(query_vectors, rows) if is_few else query_vectors @ rows.T
    products *= scales
    return products


def _products_in_pieces(query_vectors: Floats, rows: Floats) -> Floats:
    """For a few query vectors, where a matrix product would spend most of its time repacking the rows.

    A piece stays in the cache for all of them. BLAS does not thread so small a piece, so the caller can.
    """
    piece_rows = max(CACHED_FLOATS // 2 // rows.shape[1], 1)
    whole = len(rows) // piece_rows * piece_rows
    pieces = rows[:whole].reshape(-1, 1, piece_rows, rows.shape[1])
    by_piece = pieces @ query_vectors[:, :, None]
    products = np.empty((len(query_vectors), len(rows)), np.float32)
    products[:, :whole] = by_piece.swapaxes(0, 1).reshape(len(query_vectors), whole)
    products[:, whole:] = [rows[whole:] @ vector for vector in query_vectors]
    return products


def float32_estimate(query_vectors: Floats, rows: Floats, lengths: Floats) -> Estimate:
    error = rounding_error(rows.shape[1])
    highest = cosines(query_vectors, rows, lengths)
    highest += error
    return Estimate(highest, 2 * error)


class Float32Estimator(Estimator):
    """From the rows themselves, good to within rounding. With `among`, a block is a slice of those rows."""

    def __init__(self, space: Space, among: Ints | None, query_vectors: Floats) -> None:
        self._space = space
        self._among = among
        self._query_vectors = query_vectors.astype(np.float32)

    def estimate(self, block: slice) -> Estimate:
        space = self._space
        if self._among is None:
            return float32_estimate(self._query_vectors, space.rows[block], space.lengths[block])
        rows = self._among[block]
        parts = [rows[span] for span in spans(len(rows), _GATHERED_FLOATS // space.dimensions)]
        estimates = [float32_estimate(self._query_vectors, space.gather(part), space.lengths[part]) for part in parts]
        return Estimate(np.hstack([each.highest for each in estimates]), estimates[0].width)

    def width(self, rows: Ints) -> Width:
        return 2 * rounding_error(self._space.dimensions)


class Basis:
    """Every row's cosine with a few vectors. Any sum of those vectors is then estimated without reading a row."""

    def __init__(self, space: Space, vectors: Floats, progress: Progress) -> None:
        self.vectors = arrays.unit(vectors)
        self.cosines = np.empty((len(vectors), len(space)), np.float32)

        def fill(block: slice) -> None:
            progress.check()
            self.cosines[:, block] = cosines(self.vectors, space.rows[block], space.lengths[block])

        for_each(fill, spans(len(space), BLOCK_ROWS))


class BasisEstimator(Estimator):
    """Writes each query vector as a weighted sum of the basis, and takes the same sum of the stored cosines."""

    def __init__(self, basis: Basis, query_vectors: Floats) -> None:
        weights = np.linalg.lstsq(basis.vectors.T, query_vectors.T, rcond=1e-3)[0].T
        # Whatever the basis cannot express widens the interval, so any query vector is safe.
        left_over = arrays.lengths(query_vectors - weights @ basis.vectors)
        rounding = rounding_error(query_vectors.shape[1]) * (1 + np.abs(weights).sum(axis=1))
        self._error = float((left_over + rounding).max())
        self._basis = basis
        self._weights = weights.astype(np.float32)

    def estimate(self, block: slice) -> Estimate:
        highest = self._weights @ self._basis.cosines[:, block]
        highest += self._error
        return Estimate(highest, 2 * self._error)

    def width(self, rows: Ints) -> Width:
        return 2 * self._error
