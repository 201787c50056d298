"""The screen: cosines from the int8 codes, each within a proven interval."""

import numkong
import numpy as np

from wordmap.core import arrays
from wordmap.core.arrays import Floats

from .codes import Codes, quantize
from .scan import Estimate
from .score import rounding_error

# From this many probes it pays to repack each block of codes for a matrix product.
_MANY_PROBES = 8


class Screen:
    """A unit row is centre + decoded + row error, and a probe is its own decoded form + probe error. So their cosine is
    centre·probe + decoded·decoded, give or take |row error| + |decoded row|·|probe error| (Cauchy and Schwarz).
    """

    def __init__(self, codes: Codes, probes: Floats) -> None:
        self._codes = codes
        self._values, scales, errors = quantize(probes.copy())
        self._probe_error = float(errors.max())
        self._margin = self._probe_error * (1 + arrays.length(codes.centre)) + rounding_error(probes.shape[1])
        self._scales = scales.astype(np.float32)[:, None]
        self._shifts = (probes @ codes.centre + self._margin).astype(np.float32)[:, None]

    def __call__(self, span: slice) -> Estimate:
        errors = self._codes.errors[span] * (1 + self._probe_error)
        high = self._products(span)
        high *= self._codes.scales[span]
        high *= self._scales
        high += errors
        high += self._shifts
        errors += self._margin
        errors *= 2
        return Estimate(high, errors)

    def _products(self, span: slice) -> Floats:
        block, probes = self._codes.values[span], self._values
        if len(probes) == 1:
            products = np.asarray(numkong.cdist(probes, block, metric="dot", out_dtype="float32"))
        elif len(probes) < _MANY_PROBES:
            products = np.asarray(numkong.dots_packed(block, numkong.dots_pack(probes, dtype="int8"))).T
        else:
            products = np.asarray(numkong.dots_packed(probes, numkong.dots_pack(block, dtype="int8")))
        return np.ascontiguousarray(products, np.float32).reshape(len(probes), len(block))
