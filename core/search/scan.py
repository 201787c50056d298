"""The plain scan: cosines from the float32 rows, good to within rounding."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from wordmap.core.arrays import Floats, unit
from wordmap.core.arrays import lengths as row_lengths
from wordmap.core.jobs import spans
from wordmap.core.progress import Progress
from wordmap.core.space.space import Space

from .score import rounding_error

_IN_CACHE = 1 << 21


class Estimate(NamedTuple):
    """Each true cosine lies between high − width and high. `high` has a row a probe and a column a candidate."""

    high: Floats
    width: Any


def cosines(probes: Floats, rows: Floats, lengths: Floats) -> Floats:
    """Of unit probes with rows, in float32. A zero row gives 0."""
    probes = probes.astype(np.float32, copy=False)
    # BLAS repacks the rows for a matrix product, which costs as much as three passes over them.
    products = np.array([rows @ probe for probe in probes]) if len(probes) < 4 else probes @ rows.T
    products *= 1 / np.where(lengths > 0, lengths, np.inf)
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
        for span in spans(len(space), _IN_CACHE // space.dimensions):
            progress.check()
            self._cosines[:, span] = cosines(self._vectors, space.rows[span], space.lengths[span])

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
