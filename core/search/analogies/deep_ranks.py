"""A deep rank is beaten by too many rows to gather, so they are only counted, at one bit a candidate."""

import numpy as np

from wordmap.core.arrays import Flags, Floats, Ints, set_bits
from wordmap.core.jobs import spans

from .grid import Tile
from .running_best import Standings

_BYTES_AT_ONCE = 2 << 20
_LARGEST = np.iinfo(np.int16).max
# Two parts of a key are each rounded by up to a half.
_ROUNDING = 1.01
_SIDES = np.array([1, -1])[:, None, None]


class DeepCount:
    """Keys that are plain sums are counted in int16, which is half the bytes and leaves few more rows undecided."""

    def __init__(self, tile: Tile, is_deep: Flags, standings: Standings) -> None:
        self._tile, wanted = tile, np.append(is_deep, False)[tile.grid]
        width = int(wanted.sum(axis=1).max())
        # Gathering each offset's deep starts pays only if that leaves out a good part of the grid.
        self._starts = np.argsort(~wanted, axis=1)[:, :width] if width < 0.8 * len(tile.b) else None
        cells = np.where(wanted, tile.grid, -1)
        cells = cells if self._starts is None else np.take_along_axis(cells, self._starts, axis=1)
        self._cells, self._counted = cells.ravel(), np.flatnonzero(cells >= 0)
        self.questions = self._cells[self._counted]
        edges = np.where(cells < 0, np.inf, standings.target[cells] + _SIDES * standings.margin[cells])
        self._scale = 0.99 * _LARGEST / float(tile.sizes.max()) if tile.is_plain_sum else None
        if self._scale:
            edges = np.floor(edges * self._scale + _SIDES * _ROUNDING)
        self._edges = np.minimum(edges, _LARGEST).astype(np.int16) if self._scale else edges.astype(np.float32)

    def __call__(self, shared: Floats, with_b: Floats, lengths: Floats) -> tuple[Ints, Ints, Ints]:
        """How many candidates surely beat each of `questions`; and the undecided pairs of question and column."""
        tile, size = self._tile, -(-len(lengths) // 8)
        if self._scale:
            shared, with_b = _in_int16(shared, with_b, self._scale)
        # Whether a candidate is surely ahead, and whether it may be.
        bits: Ints = np.zeros((*self._edges.shape, -(-size // 8)), np.uint64)
        offsets, all_starts = np.arange(len(shared))[:, None], np.arange(len(with_b))
        for part in spans(len(shared), _BYTES_AT_ONCE // (bits.shape[2] * with_b[0].nbytes)):
            starts = all_starts if self._starts is None else self._starts[part]
            lines = with_b if self._starts is None else with_b[starts]
            keys = tile.keys(shared[part, None], lines, lengths, (offsets[part], starts, None))
            bits.view(np.uint8)[:, part, :, :size] = np.packbits(keys > self._edges[:, part, :, None], axis=3)
        sure, possible = bits.reshape(2, -1, bits.shape[3])
        cells, columns = np.divmod(set_bits((sure ^ possible).view(np.uint8)), 64 * bits.shape[3])
        return np.bitwise_count(sure).sum(axis=1, dtype=np.uint16)[self._counted], self._cells[cells], columns


def _in_int16(shared: Floats, with_b: Floats, scale: float) -> tuple[Floats, Floats]:
    """A column of NaN in `with_b` still loses every comparison."""
    absent, rounded = np.flatnonzero(np.isnan(with_b[0])), []
    for lines, least in ((shared, 0), (with_b, -_LARGEST - 1)):
        scaled = lines * np.float32(scale)
        scaled[:, absent] = least
        rounded.append(np.rint(scaled, out=scaled).astype(np.int16))
    return rounded[0], rounded[1]
