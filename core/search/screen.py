"""The screen: cosines from the int8 codes, each within a proven interval."""

from typing import Any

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
        high = np.multiply(self._products(span), self._codes.scales[span], dtype=np.float32, order="C")
        high *= self._scales
        high += errors
        high += self._shifts
        errors += self._margin
        errors *= 2
        return Estimate(high, errors)

    def _products(self, span: slice) -> Any:
        block, probes = self._codes.values[span], self._values
        if len(probes) == 1:
            return np.asarray(numkong.cdist(probes, block, metric="dot", out_dtype="float32")).reshape(1, -1)
        if len(probes) < _MANY_PROBES:
            # The kernel takes four columns at a time, and is slower with fewer.
            packed = numkong.dots_pack(np.resize(probes, (-(-len(probes) // 4) * 4, probes.shape[1])), dtype="int8")
            return np.asarray(numkong.dots_packed(block, packed)).T[: len(probes)]
        return np.asarray(numkong.dots_packed(probes, numkong.dots_pack(block, dtype="int8")))
