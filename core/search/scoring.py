"""The scoring formulas. No other file has them.

Every method scores a candidate from its length and its cosines with a few unit *query vectors*: one for a sum, one a
term for 3CosMul, and two for PairDirection. A higher score is always better, so `Scorer.displayed` turns a score into
the number that users see, such as a distance. Fed the ends of intervals around the cosines, the same formulas bound
the score.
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
"""Keeps 3CosMul from dividing by zero, as in gensim."""
# Nearer than this to b, a candidate's offset from b is rounding noise, and PairDirection scores it 0.
_SAME_POINT = 1e-6

Cosines = Sequence[Floats] | Floats
"""(query vectors, candidates)"""
Width = float | Floats
"""Of the interval around a cosine: one for all candidates, or one each."""


def additive_score(protocol: Protocol, cosines: Floats, lengths: Floats, query_length: float) -> Floats:
    """3CosAdd, from the candidates' lengths and their cosines with the sum. For unit candidates, all metrics agree."""
    if protocol.on_cosines:
        return cosines
    if protocol.metric == "dot":
        return cosines * lengths
    # This is (|q|² − distance²) / 2|q|, which ranks as the distance does and stays in float32's range.
    return np.asarray(lengths * (cosines - lengths / (2 * query_length)))


def multiplicative_score(positive: Cosines, negative: Cosines) -> Floats:
    """3CosMul, from the cosines with the added terms and with the subtracted ones."""

    def product(cosines: Cosines) -> Any:
        total: Any = 1.0
        for with_term in cosines:
            total = total * (np.maximum(with_term, -1) * 0.5 + 0.5)
        return total

    return np.asarray(product(positive) / (product(negative) + EPSILON))


def direction_score(with_offset: Floats, with_b: Floats, b_with_offset: Any) -> Floats:
    """PairDirection, cos(x − b, offset): from x's cosines with the offset and with b, and b's with the offset."""
    return np.asarray(np.clip((with_offset - b_with_offset) / _distance(with_b), -1, 1))


def least_cosine_with_offset(score: Floats, most_with_b: Floats, b_with_offset: Floats) -> Floats:
    """The least at which a candidate can reach `score` by PairDirection, if its cosine with b is at most that."""
    # A positive score is easiest to reach near b, and a negative one at the greatest distance, which is 2.
    distance = np.where(score > 0, _distance(most_with_b), 2)
    return np.where(score > -1, b_with_offset + score * distance, -np.inf)


def _distance(cosines: Floats) -> Floats:
    """Between unit vectors."""
    return np.sqrt(np.maximum(2 - 2 * cosines, _SAME_POINT**2))


def rounding_error(dimensions: int) -> float:
    """The most that float32 can move a cosine: the dot product's sum, the length's sum, and a few more steps."""
    return (dimensions + 32) * 2.0**-23


class Scorer(Struct, frozen=True, eq=False):
    """Scores candidates for one query."""

    query_vectors: Floats
    """(query vectors, dimensions), each of length 1."""

    def score(self, cosines: Floats, lengths: Floats) -> Floats:
        return self.bound(cosines, 0.0, lengths, upper=True)

    def bound(self, highest: Cosines, width: Width, lengths: Floats, upper: bool) -> Floats:
        """The most (or the least) that each score can be, if each cosine lies between highest − width and highest."""
        raise NotImplementedError

    def displayed(self, score: float) -> float:
        return score

    @property
    def unscored_rows(self) -> list[int]:
        """Rows for which the formula is not defined."""
        return []

    def score_rows(self, space: Space, rows: Ints | Sequence[int]) -> Floats:
        """In float64, with −∞ for a row that is never ranked. Equal rows tie wherever they stand."""
        scores = self.score_vectors(space.gather(rows).astype(np.float64))
        if len(space.zero_rows):
            scores[space.lengths[rows] == 0] = -np.inf
        for row in self.unscored_rows:
            scores[np.equal(rows, row)] = -np.inf
        return scores

    def score_vectors(self, vectors: Floats) -> Floats:
        lengths = arrays.lengths(vectors)
        # Unlike a matrix product, vecdot rounds a row the same whatever its place among the others.
        products = np.vecdot(self.query_vectors[:, None], vectors)
        cosines = products / np.where(lengths > 0, lengths, 1)
        return self.score(cosines.clip(-1, 1), lengths)


class Additive(Scorer, frozen=True, eq=False):
    """The query vector is the direction of the sum."""

    protocol: Protocol
    query_length: float

    def score(self, cosines: Floats, lengths: Floats) -> Floats:
        return additive_score(self.protocol, cosines[0], lengths, self.query_length)

    def bound(self, highest: Cosines, width: Width, lengths: Floats, upper: bool) -> Floats:
        cosines = highest[0] if upper else highest[0] - width
        if self.protocol.on_cosines or self.protocol.metric == "dot":
            return additive_score(self.protocol, cosines, lengths, self.query_length)
        # The stored lengths are rounded too, and here they weigh more than any cosine's interval allows for.
        error = rounding_error(self.query_vectors.shape[1])
        query_length = self.query_length * (1 + error if upper else 1 - error)
        return additive_score(self.protocol, cosines, lengths.astype(np.float64), query_length)

    def displayed(self, score: float) -> float:
        if self.protocol.metric == "cosine":
            return score
        if self.protocol.metric == "dot":
            return score * self.query_length
        squared_distance = self.query_length * (self.query_length - 2 * score)
        if self.protocol.normalize:
            # The score is then the plain cosine, which leaves out the candidate's squared length.
            squared_distance += 1
        return max(squared_distance, 0.0) ** 0.5


class Multiplicative(Scorer, frozen=True, eq=False):
    """The query vectors are the added terms, and then the subtracted ones."""

    added_terms: int

    def bound(self, highest: Cosines, width: Width, lengths: Floats, upper: bool) -> Floats:
        if len(highest) > 4:
            # A long product underflows in float32.
            highest = np.asarray(highest, np.float64)
        positive = highest[: self.added_terms]
        negative = highest[self.added_terms :]
        if upper:
            return multiplicative_score(positive, [cosines - width for cosines in negative])
        return multiplicative_score([cosines - width for cosines in positive], negative)


class PairDirection(Scorer, frozen=True, eq=False):
    """The query vectors are the offset and b."""

    b_row: int | None

    @property
    def _b_with_offset(self) -> float:
        return float(self.query_vectors[0] @ self.query_vectors[1])

    def score(self, cosines: Floats, lengths: Floats) -> Floats:
        with_offset, with_b = cosines
        scores = direction_score(with_offset, with_b, self._b_with_offset)
        return np.where(2 - 2 * with_b > _SAME_POINT**2, scores, 0.0)

    def bound(self, highest: Cosines, width: Width, lengths: Floats, upper: bool) -> Floats:
        with_offset = highest[0] if upper else highest[0] - width
        # A short distance to b magnifies the numerator, which helps or harms according to its sign.
        nearer_is_extreme = with_offset > self._b_with_offset if upper else with_offset < self._b_with_offset
        with_b = np.where(nearer_is_extreme, highest[1], highest[1] - width)
        return direction_score(with_offset, with_b, self._b_with_offset)

    @property
    def unscored_rows(self) -> list[int]:
        return [] if self.b_row is None else [self.b_row]


def scorer_for(question: Question) -> Scorer:
    """Raises QueryError if the protocol's method cannot score the question."""
    if refusal := question.refusal:
        raise QueryError(refusal)
    if question.protocol.method == "add":
        total = question.vector()
        length = arrays.length(total)
        return Additive((total / length)[None], question.protocol, length)
    if question.protocol.method == "mul":
        added_first = np.argsort(-question.weights, kind="stable")
        return Multiplicative(question.vectors[added_first], int((question.weights > 0).sum()))
    b, a, a_star = question.vectors
    if arrays.length(a_star - a) <= 2 * ZERO:
        raise QueryError(f"The offset {question.offset_name} is zero, so it has no direction; change a term.")
    return PairDirection(np.array([arrays.unit(a_star - a), b]), question.matches[0].row)
