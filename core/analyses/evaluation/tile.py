"""Questions that share words, as a grid of offsets (a, a*) by starts (b), and their keys from the words' cosines."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from wordmap.core import arrays
from wordmap.core.arrays import Flags, Floats, Ints
from wordmap.core.query.protocol import Protocol
from wordmap.core.search.score import additive_key, direction_key, multiplicative_key
from wordmap.core.space.space import Space

from ..explain.baselines import Weights
from .exam import Exam

_SIDE = 64


def _numbered(values: Ints) -> Ints:
    """Number the distinct values in order of first appearance."""
    _, first, inverse = np.unique(values, return_index=True, return_inverse=True)
    return np.asarray(np.argsort(np.argsort(first))[inverse])


def _repeats(values: Ints) -> Ints:
    """How often each value has come before."""
    order = np.argsort(values, kind="stable")
    counts = np.empty(len(values), np.intp)
    counts[order] = np.arange(len(values)) - np.searchsorted(values[order], values[order])
    return counts


def tile_places(exam: Exam) -> Iterator[Ints]:
    """The questions of each grid that is full enough to pay for itself."""
    for places in np.split(np.arange(len(exam)), np.flatnonzero(np.diff(exam.sections)) + 1):
        b, a, a_star = exam.inputs[places].T
        offsets, starts = _numbered(a << 32 | a_star), _numbered(b)
        tiles = (_repeats(offsets << 32 | starts) << 40) | (offsets // _SIDE << 20) | (starts // _SIDE)
        order = np.argsort(tiles, kind="stable")
        for part in np.split(order, np.flatnonzero(np.diff(tiles[order])) + 1):
            if len(part) > 1.5 * (len(set(offsets[part].tolist())) + len(set(starts[part].tolist()))):
                yield places[part]


class Tile:
    """A key has a part that an offset's questions share, and grows with the candidate's cosine with b."""

    def __init__(self, space: Space, exam: Exam, protocol: Protocol, weights: Weights, merged: bool) -> None:
        """If `merged`, questions that differ only in words of weight 0 share a place in the grid."""
        self.protocol, self._weights = protocol, weights
        self.rows, words = np.unique(exam.inputs, return_inverse=True)
        b, a, a_star = words.reshape(-1, 3).T
        if merged:
            a, a_star = a * bool(weights[1]), a_star * bool(weights[2])
        offsets, self.offset_of = np.unique(a << 32 | a_star, return_inverse=True)
        self.a, self.a_star = offsets >> 32, offsets & 0xFFFFFFFF
        self.b, self.start_of = np.unique(b, return_inverse=True)
        self.vectors = word_vectors(space, self.rows, protocol)
        self.sizes = arrays.lengths(self.vectors)[words.reshape(-1, 3)] @ np.abs(weights)
        self.is_directional = protocol.method == "pair-direction"
        moves = self.vectors[self.a_star] - self.vectors[self.a]
        self._offset_sizes = np.maximum(arrays.lengths(moves), 1e-9)[:, None]
        self.start_along = (moves / self._offset_sizes) @ self.vectors[self.b].T

    @property
    def is_unsteady(self) -> Flags:
        """Questions whose offset is so short that PairDirection would magnify rounding."""
        return np.asarray((self._offset_sizes[self.offset_of, 0] < 0.1) & self.is_directional)

    def shared_part(self, a: Floats, a_star: Floats) -> Floats:
        """From the cosines with each offset's two words, which it may overwrite."""
        if self.protocol.method == "mul":
            return multiplicative_key([a_star], [a])
        _, a_weight, a_star_weight = self._weights
        if (a_weight, a_star_weight) == (-1, 1):
            a_star -= a
        else:
            a_star = a_weight * a + a_star_weight * a_star
        return a_star / self._offset_sizes.astype(a.dtype) if self.is_directional else a_star

    def keys(self, shared: Floats, with_b: Floats, lengths: Floats, at: Any) -> Floats:
        """They order candidates as the explorer's keys do. `at` indexes the grid, and `with_b` may then be overwritten;
        or it is None, for a bound over all b."""
        if self.protocol.method == "mul":
            return multiplicative_key([with_b], []) * shared
        if self.is_directional:
            start_along = self.start_along.min(axis=1, keepdims=True) if at is None else self.start_along[at]
            keys = direction_key(shared, with_b, start_along.astype(shared.dtype))
            # Below 0, a candidate gains by lying far from b, so the nearest b no longer bounds it.
            return np.maximum(keys, 0) if at is None else keys
        return additive_key(self.protocol, np.add(shared, with_b, out=None if at is None else with_b), lengths, 1.0)


def word_vectors(space: Space, rows: Ints, protocol: Protocol) -> Floats:
    is_raw = protocol.method == "add" and not protocol.normalize
    return space.gather(rows).astype(np.float64) if is_raw else space.units(rows)
