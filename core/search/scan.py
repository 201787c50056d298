"""The plain scan: cosines from the float32 rows, good to within rounding."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wordmap.core.arrays import Floats, unit
from wordmap.core.arrays import lengths as row_lengths
from wordmap.core.jobs import in_any_order, spans
from wordmap.core.progress import Progress
from wordmap.core.space.space import Space

from .score import rounding_error

BLOCK = 32_768
FEW_PROBES = 4
# About what a core's cache holds, in float32.
ESTIMATES_AT_ONCE = 1 << 18
_IN_CACHE = 1 << 17


class Estimate(NamedTuple):
    """Each true cosine lies between high − width and high. `high` has a row a probe and a column a candidate."""

    high: Floats
    width: float


def cosines(probes: Floats, rows: Floats, lengths: Floats) -> Floats:
    """Of unit probes with rows, in float32. A zero row gives 0."""
    probes = probes.astype(np.float32, copy=False)
    products = _in_pieces(probes, rows) if len(probes) <= FEW_PROBES else probes @ rows.T
    products *= 1 / np.where(lengths > 0, lengths, np.inf)
    return products


def _in_pieces(probes: Floats, rows: Floats) -> Floats:
    """A matrix product repacks the rows, which costs three passes over them. Pieces stay in cache for every probe,
    and are too small for BLAS to thread, which leaves the cores to the caller's threads."""
    size = max(_IN_CACHE // rows.shape[1], 1)
    whole = len(rows) // size * size
    products = np.empty((len(probes), len(rows)), np.float32)
    stacked = rows[:whole].reshape(-1, 1, size, rows.shape[1]) @ probes[:, :, None]
    products[:, :whole] = stacked.swapaxes(0, 1).reshape(len(probes), whole)
    products[:, whole:] = [rows[whole:] @ probe for probe in probes]
    return products


def estimate(probes: Floats, rows: Floats, lengths: Floats) -> Estimate:
    error = rounding_error(rows.shape[1])
    high = cosines(probes, rows, lengths)
    high += error
    return Estimate(high, 2 * error)


class Basis:
    """Every row's cosine with a few vectors. Any sum of those vectors is then estimated without reading a row."""

    def __init__(self, space: Space, vectors: Floats, progress: Progress) -> None:
        self._vectors = unit(vectors)
        self._cosines = np.empty((len(vectors), len(space)), np.float32)

        def fill(span: slice) -> None:
            progress.check()
            self._cosines[:, span] = cosines(self._vectors, space.rows[span], space.lengths[span])

        in_any_order(fill, spans(len(space), BLOCK))

    def estimator(self, probes: Floats) -> Callable[[slice], Estimate]:
        # Whatever of a probe the basis cannot express widens its interval, so any probe is safe.
        weights = np.linalg.lstsq(self._vectors.T, probes.T, rcond=1e-3)[0].T
        left_over = row_lengths(probes - weights @ self._vectors)
        error = float((left_over + rounding_error(probes.shape[1]) * (1 + np.abs(weights).sum(axis=1))).max())

        def estimate(span: slice) -> Estimate:
            high = weights.astype(np.float32) @ self._cosines[:, span]
            high += error
            return Estimate(high, 2 * error)

        return estimate
