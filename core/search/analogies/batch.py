"""Analogy questions as rows of a space, and their answers. A question is a : a* :: b : ?"""

import numpy as np
from msgspec import Struct

from wordmap.core.arrays import Flags, Floats, Ints
from wordmap.core.protocol import Protocol
from wordmap.core.space.space import Space

Weights = tuple[float, float, float]
"""Of b, a and a*. A word with no weight is still an input, and so is still excluded."""
ANALOGY: Weights = (1, -1, 1)

TOP_RANKS = 5
"""How deep ranks are found unless all are asked for."""
NO_ROW = -1
NO_RANK = 0
"""No right answer is a candidate."""
TOO_DEEP = -1
"""The rank lies beyond the depth that was asked for."""


class AnalogyBatch(Struct, frozen=True, eq=False):
    inputs: Ints
    """(questions, 3): the rows of b, a and a*."""
    right_rows: list[tuple[int, ...]]
    """For each question, the rows that count as right. The first is the expected word as it was looked up."""
    sections: Ints
    """(questions,): the number of each one's section."""

    def __len__(self) -> int:
        return len(self.inputs)

    def select(self, questions: Ints) -> "AnalogyBatch":
        right_rows = [self.right_rows[question] for question in questions.tolist()]
        return AnalogyBatch(self.inputs[questions], right_rows, self.sections[questions])

    def is_right(self, answers: Ints) -> Flags:
        return np.array([row in right for row, right in zip(answers.tolist(), self.right_rows, strict=True)], bool)

    @property
    def expected(self) -> Ints:
        return np.array([rows[0] for rows in self.right_rows], np.intp)


class Task(Struct, frozen=True, eq=False):
    """A batch, and how it is to be answered."""

    batch: AnalogyBatch
    protocol: Protocol
    weights: Weights = ANALOGY
    depth: int | None = TOP_RANKS
    """How deep ranks are found; None finds them all. At 0, only the answer with exclusion is wanted."""

    def select(self, questions: Ints) -> "Task":
        return Task(self.batch.select(questions), self.protocol, self.weights, self.depth)


class Predictions(Struct, frozen=True, eq=False):
    """Three arrays with an item for each question."""

    excluding: Ints
    """The row of the first answer when the inputs are excluded, or NO_ROW."""
    allowing: Ints
    """The same when they are allowed."""
    ranks: Ints
    """Of the best right answer, under the protocol itself; or NO_RANK, or TOO_DEEP."""

    @classmethod
    def blank(cls, count: int) -> "Predictions":
        return cls(np.full(count, NO_ROW), np.full(count, NO_ROW), np.full(count, NO_RANK))

    def put(self, questions: Ints, found: "Predictions") -> None:
        self.excluding[questions] = found.excluding
        self.allowing[questions] = found.allowing
        self.ranks[questions] = found.ranks


def word_vectors(space: Space, rows: Ints, protocol: Protocol) -> Floats:
    """(rows, dimensions) in float64, scaled as the protocol says."""
    is_raw = protocol.method == "add" and not protocol.normalize
    return space.gather(rows).astype(np.float64) if is_raw else space.units(rows)
