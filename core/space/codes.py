"""An int8 copy of the unit rows. It is a quarter of the bytes to read, and its error is known for every row."""

from importlib.util import find_spec

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from wordmap.core import arrays
from wordmap.core.arrays import Floats

# Below this many numbers, a float32 pass is over before an int8 pass has started its threads.
SMALLEST = 30_000_000
_LANES = 64


class Codes(Struct, frozen=True):
    """Each unit row equals centre + scale × values, give or take a vector no longer than its error."""

    values: NDArray[np.int8]
    scales: Floats
    errors: Floats
    centre: Floats


def worthwhile(count: int, dimensions: int) -> bool:
    return count * dimensions >= SMALLEST and dimensions >= _LANES and find_spec("numkong") is not None


def centre_of(rows: Floats) -> Floats:
    """Any centre is correct. One near the mean leaves less to round."""
    return np.asarray(arrays.unit(rows[:: max(len(rows) // 2000, 1)]).mean(axis=0), np.float32)


def quantize(vectors: Floats) -> tuple[NDArray[np.int8], Floats, Floats]:
    """Round each row to int8, padded for the vector unit. Gives values, scales and errors; spoils its input."""
    count, dimensions = vectors.shape
    sizes = np.abs(vectors)
    # Sizes order as their bits do, and this is quicker than a maximum along rows of floats.
    largest = np.maximum.reduceat(sizes.ravel().view(f"i{sizes.itemsize}"), np.arange(count) * dimensions)
    scales = np.maximum(largest.view(sizes.dtype) / 127, 1e-12)
    vectors *= (1 / scales)[:, None]
    rounded = np.rint(vectors, out=sizes)
    values = np.zeros((count, -(-dimensions // _LANES) * _LANES), np.int8)
    values[:, :dimensions] = rounded
    vectors -= rounded
    return values, scales, arrays.lengths(vectors) * scales


def encode(rows: Floats, lengths: Floats, centre: Floats) -> Codes:
    residuals = rows * (1 / np.where(lengths > 0, lengths, 1))[:, None]
    residuals -= centre
    return Codes(*quantize(residuals), centre)
