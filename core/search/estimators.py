"""The plain scan: cosines from the float32 rows, good to within rounding."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordmap.core.arrays import Floats, Ints, set_bits, unbuffered, unit
from wordmap.core.arrays import lengths as row_lengths
from wordmap.core.jobs import in_any_order, spans
from wordmap.core.progress import Progress
from wordmap.core.space.space import Space

from .scoring import Width, rounding_error

BLOCK = 32_768
TILE_ROWS = 64
"""A multiple of the tile of every processor's matrix unit. Blocks of whole tiles need no padding."""
FEW_PROBES = 4
# About what a core's cache holds, in float32.
ESTIMATES_AT_ONCE = 1 << 18
_IN_CACHE = 1 << 17
_GATHERED_AT_ONCE = 1 << 20
# Past this share, reading rows here and there takes longer than reading them all.
MOST_SURVIVORS = 0.15


class Estimate(NamedTuple):
    """Each true cosine lies between high − width and high. `high` has a row a probe and a column a candidate."""

    high: Floats
    width: Width


class Hits(NamedTuple):
    """Pairs of a probe and a row, each with the most that their cosine can be."""

    places: Ints
    rows: Ints
    high: Floats


class Estimator:
    """Bounds the cosines of some unit probes with a block of rows."""

    is_coarse = False

    @property
    def most_in_doubt(self) -> float:
        """If its searches together leave more than this share of the rows in doubt, a finer estimator is quicker."""
        return np.inf

    def __call__(self, span: slice) -> Estimate:
        raise NotImplementedError

    def width(self, rows: Ints) -> Width:
        raise NotImplementedError

    def reaching(self, span: slice, floors: Floats) -> Hits:
        """At least the pairs whose cosine reaches the probe's floor."""
        return hits(self(span).high, floors, span)


def whole_tiles(rows: int) -> int:
    return max(rows // TILE_ROWS, 1) * TILE_ROWS


def hits(values: NDArray[Any], floors: Floats, span: slice) -> Hits:
    with unbuffered():
        found = set_bits(np.packbits(values >= floors.astype(values.dtype)))
    places, columns = np.divmod(found, values.shape[1])
    return Hits(places, columns + span.start, values.ravel()[found])


def cosines(probes: Floats, rows: Floats, lengths: Floats) -> Floats:
    """Of unit probes with rows, in float32. A zero row gives 0."""
    probes = probes.astype(np.float32, copy=False)
    scales = 1 / np.where(lengths > 0, lengths, np.inf)
    if len(probes) > rows.shape[1]:
        return probes @ (rows * scales[:, None]).T
    products = _in_pieces(probes, rows) if len(probes) <= FEW_PROBES else probes @ rows.T
    products *= scales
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


class Scan(Estimator):
    def __init__(self, space: Space, among: Ints | None, probes: Floats) -> None:
        self._space, self._among, self._probes = space, among, probes.astype(np.float32)

    def __call__(self, span: slice) -> Estimate:
        if self._among is None:
            return estimate(self._probes, self._space.rows[span], self._space.lengths[span])
        rows = self._among[span]
        parts = [rows[part] for part in spans(len(rows), _GATHERED_AT_ONCE // self._space.dimensions)]
        found = [estimate(self._probes, self._space.gather(part), self._space.lengths[part]) for part in parts]
        return Estimate(np.hstack([each.high for each in found]), found[0].width)

    def width(self, rows: Ints) -> Width:
        return 2 * rounding_error(self._space.dimensions)


class Basis:
    """Every row's cosine with a few vectors. Any sum of those vectors is then estimated without reading a row."""

    def __init__(self, space: Space, vectors: Floats, progress: Progress) -> None:
        self.vectors = unit(vectors)
        self.cosines = np.empty((len(vectors), len(space)), np.float32)

        def fill(span: slice) -> None:
            progress.check()
            self.cosines[:, span] = cosines(self.vectors, space.rows[span], space.lengths[span])

        in_any_order(fill, spans(len(space), BLOCK))


class Combination(Estimator):
    def __init__(self, basis: Basis, probes: Floats) -> None:
        # Whatever of a probe the basis cannot express widens its interval, so any probe is safe.
        weights = np.linalg.lstsq(basis.vectors.T, probes.T, rcond=1e-3)[0].T
        left_over = row_lengths(probes - weights @ basis.vectors)
        self._error = float((left_over + rounding_error(probes.shape[1]) * (1 + np.abs(weights).sum(axis=1))).max())
        self._basis, self._weights = basis, weights.astype(np.float32)

    def __call__(self, span: slice) -> Estimate:
        high = self._weights @ self._basis.cosines[:, span]
        high += self._error
        return Estimate(high, 2 * self._error)

    def width(self, rows: Ints) -> Width:
        return 2 * self._error
