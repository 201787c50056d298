"""The screen: cosines from the int8 codes, each within a proven interval."""

from typing import Any

import numkong
import numpy as np

from wordmap.core import arrays
from wordmap.core.arrays import Floats
from wordmap.core.jobs import in_any_order, spans

from .codes import Codes, quantize
from .scan import ESTIMATES_AT_ONCE, Estimate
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
        self._shifts = (probes @ codes.centre).astype(np.float32)[:, None]

    def __call__(self, span: slice) -> Estimate:
        high = np.empty((len(self._values), span.stop - span.start), np.float32)
        errors = self._codes.errors[span]
        worst = float(errors.max())
        margin = self._margin + worst * self._probe_error

        def fill(piece: slice) -> None:
            rows, part = slice(span.start + piece.start, span.start + piece.stop), high[:, piece]
            np.multiply(self._products(rows), self._codes.scales[rows], out=part, dtype=np.float32)
            part *= self._scales
            part += errors[piece]
            part += self._shifts + margin

        pieces = spans(len(errors), ESTIMATES_AT_ONCE // len(high))
        in_any_order(fill, pieces) if len(pieces) > 8 else fill(slice(0, len(errors)))
        return Estimate(high, 2 * (worst + margin))

    def _products(self, span: slice) -> Any:
        block, probes = self._codes.values[span], self._values
        if len(probes) == 1:
            return np.asarray(numkong.cdist(probes, block, metric="dot", out_dtype="float32")).reshape(1, -1)
        if len(probes) < _MANY_PROBES:
            # The kernel takes four columns at a time, and is slower with fewer.
            packed = numkong.dots_pack(np.resize(probes, (-(-len(probes) // 4) * 4, probes.shape[1])), dtype="int8")
            return np.asarray(numkong.dots_packed(block, packed)).T[: len(probes)]
        return np.asarray(numkong.dots_packed(probes, numkong.dots_pack(block, dtype="int8")))
