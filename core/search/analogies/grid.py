"""Questions that share words, as a grid of offsets (a, a*) by starts (b), and their keys from the words' cosines."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from wordmap.core import arrays
from wordmap.core.arrays import Flags, Floats, Ints
from wordmap.core.protocol import Protocol
from wordmap.core.search.scoring import additive_key, along_needed, direction_key, multiplicative_key
from wordmap.core.space.space import Space

from .batch import Exam, Weights

_SIDE = 96
_STEPS = 32

Gate = Callable[[Floats, Floats, Floats], Flags]


def _numbered(values: Ints) -> Ints:
    """Number the distinct values in order of first appearance."""
    _, first, inverse = np.unique(values, return_index=True, return_inverse=True)
    return np.asarray(np.argsort(np.argsort(first))[inverse])


def _starts(offsets: Ints, b: Ints) -> Ints:
    """b, and how often the question has come before: a repeated one, with its own answer, needs its own place."""
    asked = offsets << 32 | b
    order = np.argsort(asked, kind="stable")
    repeats = np.empty(len(asked), np.intp)
    repeats[order] = np.arange(len(asked)) - np.searchsorted(asked[order], asked[order])
    return b << 32 | repeats


def _bands(numbers: Ints) -> Ints:
    """Of equal width, since a thin last band would leave its questions to the plain scorer."""
    count = int(numbers.max(initial=0)) + 1
    return numbers * -(-count // _SIDE) // count


def tile_places(exam: Exam) -> Iterator[Ints]:
    """The questions of each grid that is full enough to pay for itself."""
    for places in np.split(np.arange(len(exam)), np.flatnonzero(np.diff(exam.sections)) + 1):
        b, a, a_star = exam.inputs[places].T
        offsets = _numbered(a << 32 | a_star)
        starts = _numbered(_starts(offsets, b))
        tiles = _bands(offsets) << 32 | _bands(starts)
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
        starts, self.start_of = np.unique(b << 32 if merged else _starts(self.offset_of, b), return_inverse=True)
        self.b = starts >> 32
        self.grid = np.full((len(self.a), len(self.b)), -1)
        self.grid[self.offset_of, self.start_of] = np.arange(len(exam))
        self.proxy = self.grid[self.offset_of, self.start_of]
        """Of the questions in one place, one meets the rivals for all."""
        self._starts_are_a = np.array_equal(self.a, self.b)
        self.vectors = word_vectors(space, self.rows, protocol)
        self.sizes = arrays.lengths(self.vectors)[words.reshape(-1, 3)] @ np.abs(weights)
        self.is_directional = protocol.method == "pair-direction"
        self.is_plain_sum = protocol.method == "add" and protocol.on_cosines
        moves = self.vectors[self.a_star] - self.vectors[self.a]
        self._offset_sizes = np.maximum(arrays.lengths(moves), 1e-9)[:, None]
        self.start_along = (moves / self._offset_sizes) @ self.vectors[self.b].T
        self.offset_lengths = self._offset_sizes[self.offset_of, 0]
        """Of each question."""

    @property
    def is_unsteady(self) -> Flags:
        """Questions whose raw vectors are so short that their products could underflow in float32."""
        return np.asarray(self.sizes < 1e-6)

    def parts(self, cosines: Floats, words: Ints) -> tuple[Floats, Floats]:
        """Each offset's part of the keys, and each start's. `cosines[words[i]]` belongs to the word i."""
        with_b = cosines.take(words[self.b], axis=0)
        with_a = with_b if self._starts_are_a else cosines.take(words[self.a], axis=0)
        shared = self._shared_part(with_a, cosines.take(words[self.a_star], axis=0))
        return shared, multiplicative_key([with_b], []) if self.protocol.method == "mul" else with_b

    def exact_parts(self, space: Space, rows: Ints) -> tuple[Floats, Floats, Floats]:
        """In float64, with the rows' lengths."""
        vectors = space.gather(rows).astype(np.float64)
        lengths = arrays.lengths(vectors)
        return *self.parts(self.vectors @ vectors.T / lengths, np.arange(len(self.rows))), lengths

    def _shared_part(self, a: Floats, a_star: Floats) -> Floats:
        """From the cosines with each offset's two words. It may overwrite `a_star`."""
        if self.protocol.method == "mul":
            return multiplicative_key([a_star], [a])
        _, a_weight, a_star_weight = self._weights
        if (a_weight, a_star_weight) == (-1, 1):
            a_star -= a
        else:
            a_star = a_weight * a + a_star_weight * a_star
        return a_star / self._offset_sizes.astype(a.dtype) if self.is_directional else a_star

    def keys(self, shared: Floats, with_b: Floats, lengths: Floats, at: Any) -> Floats:
        """They order candidates as the explorer's keys do. `at` indexes the grid. `with_b` is overwritten if it has
        the keys' shape."""
        if self.is_directional:
            return direction_key(shared, with_b, self.start_along[at].astype(shared.dtype))
        spare = with_b if with_b.ndim == shared.ndim else None
        if self.protocol.method == "mul":
            return np.multiply(shared, with_b, out=spare)
        return additive_key(self.protocol, np.add(shared, with_b, out=spare), lengths, 1.0)

    def gate(self, floors: Floats) -> Gate:
        """Rules out most pairs of an offset and a candidate, by the candidate's nearest b. `floors` is a grid."""
        if not self.is_directional:
            weakest = floors.min(axis=1, keepdims=True)
            return lambda shared, nearest, lengths: self.keys(shared, nearest, lengths, None) >= weakest
        # A start that lies further along the offset has a lower floor, so the two are only weighed together.
        steps = np.arange(_STEPS + 1) / _STEPS
        needed = along_needed(floors[..., None], steps, self.start_along[..., None]).min(axis=1).astype(np.float32)
        return lambda shared, nearest, _: shared >= needed.take(_step_above(nearest), axis=1)

    def keys_at(self, shared: Floats, with_b: Floats, lengths: Floats, questions: Ints, columns: Ints) -> Floats:
        """The key of each question with the candidate in its column."""
        offsets, starts = self.offset_of[questions], self.start_of[questions]
        return self.keys(shared[offsets, columns], with_b[starts, columns], lengths[columns], (offsets, starts))


def _step_above(cosines: Floats) -> Ints:
    return np.ceil(np.fmin(np.fmax(cosines, 0), 1) * _STEPS).astype(np.intp)


def word_vectors(space: Space, rows: Ints, protocol: Protocol) -> Floats:
    is_raw = protocol.method == "add" and not protocol.normalize
    return space.gather(rows).astype(np.float64) if is_raw else space.units(rows)
