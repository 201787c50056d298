"""A right answer that ranks far down is beaten by too many rows to keep, so they are only counted, at a bit each."""

from typing import NamedTuple

import numpy as np

from wordmap.core.arrays import Flags, Ints
from wordmap.core.jobs import spans

from .grid import QuestionGrid, ScoreParts
from .running_best import RunningBest

_BYTES_AT_ONCE = 2 << 20
_ABOVE_AND_BELOW = np.array([1, -1])[:, None, None]


class BlockCount(NamedTuple):
    surely_ahead: Ints
    """For each of the counter's questions."""
    close_questions: Ints
    close_columns: Ints
    """With `close_questions`, the pairs that are too close to tell."""


class DeepRankCounter:
    """Compares every candidate with two edges, just above and just below the right answer's score."""

    def __init__(self, grid: QuestionGrid, is_deep: Flags, running: RunningBest) -> None:
        self._grid = grid
        # An empty cell holds −1, and so picks the appended False.
        is_wanted = np.append(is_deep, False)[grid.cells]
        cells = np.where(is_wanted, grid.cells, -1)
        width = int(is_wanted.sum(axis=1).max())
        self._starts: Ints | None = None
        """(offsets, width): each offset's deep starts, if picking those leaves out a good part of the grid."""
        if width < 0.8 * len(grid.b):
            self._starts = np.argsort(~is_wanted, axis=1)[:, :width]
            cells = np.take_along_axis(cells, self._starts, axis=1)
        self._cells = cells.ravel()
        self.questions = self._cells[self._cells >= 0]
        edges = np.where(cells < 0, np.inf, running.right_score[cells] + _ABOVE_AND_BELOW * running.margin[cells])
        self._edges = edges.astype(np.float32)
        """(2, offsets, width)"""

    def count(self, parts: ScoreParts) -> BlockCount:
        by_offset, by_start, _ = parts
        byte_count = -(-len(parts.lengths) // 8)
        word_count = -(-byte_count // 8)
        # (2, offsets, width, 64-bit words): a bit for each candidate that is above the edge.
        bits: Ints = np.zeros((*self._edges.shape, word_count), np.uint64)
        offsets = np.arange(len(by_offset))[:, None]
        for span in spans(len(by_offset), _BYTES_AT_ONCE // (self._edges.shape[2] * by_start[0].nbytes)):
            starts = np.arange(len(by_start)) if self._starts is None else self._starts[span]
            own_parts = by_start if self._starts is None else by_start[starts]
            scores = self._grid.combine(by_offset[span, None], own_parts, parts.lengths, (offsets[span], starts, None))
            is_above = scores > self._edges[:, span, :, None]
            bits.view(np.uint8)[:, span, :, :byte_count] = np.packbits(is_above, axis=3)
        surely, possibly = bits.reshape(2, -1, word_count)
        is_close = np.unpackbits((surely ^ possibly).view(np.uint8)).view(bool)
        cells, columns = np.divmod(np.flatnonzero(is_close), 64 * word_count)
        ahead = np.bitwise_count(surely).sum(axis=1, dtype=np.uint16)
        return BlockCount(ahead[self._cells >= 0], self._cells[cells], columns)
