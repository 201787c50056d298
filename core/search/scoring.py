"""The scoring formulas, and no other file has them.

Every rule is a function of a candidate's length and of its cosines with a few unit probes. It gives a key, for which
higher is better. The same function, fed the ends of intervals around those cosines, bounds the key.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import Struct

from wordmap.core import arrays
from wordmap.core.arrays import Floats, Ints
from wordmap.core.errors import QueryError
from wordmap.core.protocol import Protocol
from wordmap.core.query.question import ZERO, Question
from wordmap.core.space.space import Space

EPSILON = 1e-6
# Nearer than this to b, a candidate's offset from b is rounding noise, and PairDirection scores it 0.
_SAME_POINT = 1e-6
Cosines = Sequence[Floats] | Floats
# Of an interval: one for all candidates, or one each.
Width = float | Floats


def additive_key(protocol: Protocol, cosines: Floats, lengths: Floats, size: Any) -> Floats:
    """From cosines with the query vector, whose length is `size`. Among unit candidates all metrics rank alike."""
    if protocol.on_cosines:
        return cosines
    if protocol.metric == "dot":
        return cosines * lengths
    # Half of what the squared distance lacks of size², per unit of size: it stays in float32's range.
    return np.asarray(lengths * (cosines - lengths / (2 * size)))


def multiplicative_key(positive: Cosines, negative: Cosines) -> Floats:
    """3CosMul."""

    def product(cosines: Cosines) -> Any:
        total: Any = 1.0
        for each in cosines:
            total = total * (np.maximum(each, -1) * 0.5 + 0.5)
        return total

    return np.asarray(product(positive) / (product(negative) + EPSILON))


def direction_key(along: Floats, with_start: Floats, start_along: Any) -> Floats:
    """PairDirection: cos(x − b, offset), from x's cosines with the offset and with b, and b's with the offset."""
    return np.asarray(np.clip((along - start_along) / _distance(with_start), -1, 1))


def along_needed(key: Floats, most_with_start: Floats, start_along: Floats) -> Floats:
    """The least cosine with the offset at which PairDirection can reach `key`. Below 0, it pays to lie far from b."""
    return np.where(key > -1, start_along + key * np.where(key > 0, _distance(most_with_start), 2), -np.inf)


def _distance(cosines: Floats) -> Floats:
    return np.sqrt(np.maximum(2 - 2 * cosines, _SAME_POINT**2))


class Rule(Struct, frozen=True, eq=False):
    probes: Floats

    def key(self, cosines: Floats, lengths: Floats) -> Floats:
        return self.bound(cosines, 0.0, lengths, upper=True)

    def bound(self, high: Cosines, width: Width, lengths: Floats, upper: bool) -> Floats:
        """The most (or the least) that the key can be, if each cosine lies between high − width and high."""
        raise NotImplementedError

    def score(self, key: float) -> float:
        """The number that users see."""
        return key

    @property
    def undefined_rows(self) -> list[int]:
        return []

    def exact(self, space: Space, rows: Ints | Sequence[int]) -> Floats:
        """Keys in float64. Each depends on its row alone, so equal rows tie wherever they stand. −∞ is never ranked."""
        keys = self.of_vectors(space.gather(rows).astype(np.float64))
        if len(space.zero_rows):
            keys[space.lengths[rows] == 0] = -np.inf
        for row in self.undefined_rows:
            keys[np.equal(rows, row)] = -np.inf
        return keys

    def of_vectors(self, vectors: Floats) -> Floats:
        lengths = arrays.lengths(vectors)
        cosines = np.vecdot(self.probes[:, None], vectors) / np.where(lengths > 0, lengths, 1)
        return self.key(np.minimum(np.maximum(cosines, -1), 1), lengths)


class Additive(Rule, frozen=True, eq=False):
    protocol: Protocol
    size: float

    def key(self, cosines: Floats, lengths: Floats) -> Floats:
        return additive_key(self.protocol, cosines[0], lengths, self.size)

    def bound(self, high: Cosines, width: Width, lengths: Floats, upper: bool) -> Floats:
        cosines = high[0] if upper else high[0] - width
        if self.protocol.on_cosines or self.protocol.metric == "dot":
            return additive_key(self.protocol, cosines, lengths, self.size)
        # The stored lengths are rounded too, and here they weigh more than any cosine's interval allows for.
        error = rounding_error(self.probes.shape[1])
        size = self.size * (1 + error if upper else 1 - error)
        return additive_key(self.protocol, cosines, lengths.astype(np.float64), size)

    def score(self, key: float) -> float:
        if self.protocol.metric != "euclidean":
            return key * self.size if self.protocol.metric == "dot" else key
        squared = self.size * (self.size - 2 * key) + self.protocol.normalize
        return max(squared, 0.0) ** 0.5


class Multiplicative(Rule, frozen=True, eq=False):
    positives: int
    """The first probes are the positive terms."""

    def bound(self, high: Cosines, width: Width, lengths: Floats, upper: bool) -> Floats:
        if len(high) > 4:
            # A long product underflows in float32.
            high = np.asarray(high, np.float64)
        positive, negative = high[: self.positives], high[self.positives :]
        if upper:
            return multiplicative_key(positive, [cosines - width for cosines in negative])
        return multiplicative_key([cosines - width for cosines in positive], negative)


class PairDirection(Rule, frozen=True, eq=False):
    """The probes are the offset and b."""

    start_row: int | None

    def key(self, cosines: Floats, lengths: Floats) -> Floats:
        keys = direction_key(cosines[0], cosines[1], float(self.probes[0] @ self.probes[1]))
        return np.where(2 - 2 * cosines[1] > _SAME_POINT**2, keys, 0.0)

    def bound(self, high: Cosines, width: Width, lengths: Floats, upper: bool) -> Floats:
        start_along = float(self.probes[0] @ self.probes[1])
        along = high[0] if upper else high[0] - width
        # A short distance to b magnifies the numerator, which helps or harms according to its sign.
        magnify = along > start_along if upper else along < start_along
        return direction_key(along, np.where(magnify, high[1], high[1] - width), start_along)

    @property
    def undefined_rows(self) -> list[int]:
        return [] if self.start_row is None else [self.start_row]


def rounding_error(dimensions: int) -> float:
    """The most that float32 can move a cosine: the dot product's sum, the length's sum, and a few more steps."""
    return (dimensions + 32) * 2.0**-23


def rule_for(question: Question) -> Rule:
    if refusal := question.refusal:
        raise QueryError(refusal)
    if question.protocol.method == "add":
        vector = question.vector()
        size = arrays.length(vector)
        return Additive((vector / size)[None], question.protocol, size)
    vectors, weights = question.vectors, question.weights
    if question.protocol.method == "mul":
        return Multiplicative(vectors[np.argsort(-weights, kind="stable")], int((weights > 0).sum()))
    b, a, a_star = vectors
    if arrays.length(a_star - a) <= 2 * ZERO:
        raise QueryError(f"The offset {question.offset_name} is zero, so it has no direction; change a term.")
    return PairDirection(np.array([arrays.unit(a_star - a), b]), question.matches[0].row)
