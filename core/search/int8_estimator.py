"""The screen: cosines from the int8 codes, each within a proven interval."""

from typing import Any

import numkong
import numpy as np
from numpy.typing import NDArray

from wordmap.core import arrays
from wordmap.core.arrays import Floats, Ints
from wordmap.core.jobs import in_any_order, spans
from wordmap.core.space.codes import Codes, quantize

from .estimators import ESTIMATES_AT_ONCE, MOST_SURVIVORS, TILE_ROWS, Estimate, Estimator, Hits, hits, whole_tiles
from .scoring import rounding_error

# From this many probes it pays to repack each block of codes for a matrix product.
_MANY_PROBES = 8


class Screen(Estimator):
    """A unit row is centre + decoded + row error, and a probe is its own decoded form + probe error. So their cosine is
    centre·probe + decoded·decoded, give or take |row error| + |decoded row|·|probe error| (Cauchy and Schwarz).
    """

    is_coarse = True

    def __init__(self, codes: Codes, probes: Floats) -> None:
        self._codes, self._count = codes, len(probes)
        self._values, scales, self._probe_error = self._encode(probes)
        self._margin = self._probe_error * (1 + arrays.length(codes.centre)) + rounding_error(probes.shape[1])
        self._scales = scales.astype(np.float32)[:, None]
        self._largest_product = 127 * max(int(np.abs(self._values).sum(axis=1).max()), 1)
        self._shifts = (probes @ codes.centre).astype(np.float32)[:, None]

    @property
    def most_in_doubt(self) -> float:
        # What a finer estimate would add, for the pass and for each probe, as a share of the rows read one by one.
        return 0.02 + 0.01 * self._count

    def _encode(self, probes: Floats) -> tuple[NDArray[np.int8], Floats, float]:
        values, scales, errors = quantize(probes.copy())
        return values, scales, float(errors.max())

    def __call__(self, span: slice) -> Estimate:
        high = np.empty((self._count, span.stop - span.start), np.float32)
        errors = self._error(self._codes.errors[span])

        def fill(piece: slice) -> None:
            rows, part = slice(span.start + piece.start, span.start + piece.stop), high[:, piece]
            with arrays.unbuffered():
                np.multiply(self._products(rows), self._codes.scales[rows], out=part, dtype=np.float32)
                part *= self._scales
                part += errors[piece]
                part += self._shifts

        pieces = spans(len(errors), whole_tiles(ESTIMATES_AT_ONCE // len(high)))
        # Only the first block has the cores to itself.
        list((map if span.start else in_any_order)(fill, pieces))
        return Estimate(high, 2 * errors)

    def width(self, rows: Ints) -> Floats:
        return 2 * self._error(self._codes.errors[rows])

    def reaching(self, span: slice, floors: Floats) -> Hits:
        """Moves the floors to the products' own units, since few products are worth turning into cosines."""
        scales, products = self._codes.scales[span], self._products(span)
        needed = (floors - self._shifts - self._error(self._codes.errors[span].max())) / self._scales
        if products.dtype == np.int32 and len(products) >= _MANY_PROBES:
            places, rows, values = self._reaching_in_integers(products, scales, needed, span)
        else:
            with arrays.unbuffered():
                places, rows, values = hits(np.multiply(products, scales, dtype=np.float32, order="C"), needed, span)
        high = values * self._scales[places, 0] + self._shifts[places, 0] + self._error(self._codes.errors[rows])
        return Hits(places, rows, high)

    def _reaching_in_integers(self, products: Ints, scales: Floats, needed: Floats, span: slice) -> Hits:
        """Spares the conversion to floats, by rounding each scale up to a whole number of steps."""
        step = float(scales.max()) * self._largest_product / 2**30
        weights = np.ceil(scales / step).astype(np.int32)
        own_steps = scales / weights
        with arrays.unbuffered():
            products *= weights
        # That can only raise a positive product, and lowers a negative one most where the row's own step is least.
        least = needed / np.where(needed > 0, step, own_steps.min())
        places, rows, values = hits(products, np.clip(least, -(2**31), 2**31 - 1), span)
        return Hits(places, rows, values * own_steps[rows - span.start])

    def _error(self, row_errors: Floats) -> Floats:
        return row_errors * (1 + self._probe_error) + self._margin

    def _products(self, span: slice) -> Any:
        block, probes = self._codes.values[span], self._values
        if len(probes) == 1:
            return np.asarray(numkong.cdist(probes, block, metric="dot", out_dtype="float32")).reshape(1, -1)
        if len(probes) < _MANY_PROBES:
            # The kernel takes four columns at a time, and is slower with fewer.
            packed = numkong.dots_pack(np.resize(probes, (-(-len(probes) // 4) * 4, probes.shape[1])), dtype="int8")
            return np.asarray(numkong.dots_packed(block, packed)).T[: len(probes)]
        # NumKong 7.8's kernel for Apple's M4 (ARM SME) stores whole tiles, even past the end of its result.
        count, missing = len(block), -len(block) % TILE_ROWS
        if missing:
            block = np.pad(block, ((0, missing), (0, 0)))
        return np.asarray(numkong.dots_packed(probes, numkong.dots_pack(block, dtype="int8")))[:, :count]


class FineScreen(Screen):
    """Gives each probe a second int8 digit. That takes a third longer, and halves a deep rank's close rows."""

    @property
    def most_in_doubt(self) -> float:
        return MOST_SURVIVORS

    def _encode(self, probes: Floats) -> tuple[NDArray[np.int8], Floats, float]:
        values, scales, _ = super()._encode(probes)
        left_over = probes - values[:, : probes.shape[1]] * scales[:, None]
        second, second_scales, error = super()._encode(left_over)
        self._second_weights = (second_scales / scales).astype(np.float32)[:, None]
        return np.vstack([values, second]), scales, error

    def _products(self, span: slice) -> Any:
        first, second = np.split(super()._products(span).astype(np.float32, order="C"), 2)
        second *= self._second_weights
        return np.add(first, second, out=first)
