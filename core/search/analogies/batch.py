"""Analogy questions as rows of a space, and their answers."""

import numpy as np
from msgspec import Struct

from wordmap.core.arrays import Flags, Ints

SHALLOW = 5
"""Ranks up to this are always known."""
NO_RANK, DEEP, NO_ROW = 0, -1, -1


class Exam(Struct, frozen=True, eq=False):
    """The questions that can be asked."""

    inputs: Ints
    """The rows of b, a and a*, one question a line."""
    wanted: list[tuple[int, ...]]
    """The rows that count as right. The first is the expected word as it was looked up."""
    sections: Ints

    def __len__(self) -> int:
        return len(self.inputs)

    def part(self, places: Ints) -> "Exam":
        return Exam(self.inputs[places], [self.wanted[place] for place in places.tolist()], self.sections[places])

    def is_right(self, answers: Ints) -> Flags:
        return np.array([answer in rows for answer, rows in zip(answers.tolist(), self.wanted, strict=True)], bool)

    @property
    def expected(self) -> Ints:
        return np.array([rows[0] for rows in self.wanted], np.intp)


class Marks(Struct, frozen=True, eq=False):
    excluding: Ints
    """Each question's first answer with the inputs excluded."""
    allowing: Ints
    ranks: Ints
    """Of the best right answer, under the protocol itself; or NO_RANK, or DEEP for one beyond SHALLOW."""

    @classmethod
    def blank(cls, count: int) -> "Marks":
        return cls(np.full(count, NO_ROW), np.full(count, NO_ROW), np.full(count, NO_RANK))

    def put(self, places: Ints, marks: "Marks") -> None:
        self.excluding[places], self.allowing[places], self.ranks[places] = marks.excluding, marks.allowing, marks.ranks


Weights = tuple[float, float, float]
"""Of b, a and a*. A word with no weight is still an input, and so is still excluded."""
ANALOGY: Weights = (1, -1, 1)
