"""What float32 keys have shown so far of a tile's questions. What they cannot decide is kept for float64."""

from collections.abc import Callable

import numpy as np

from wordmap.core.arrays import Flags, Floats, Ints

from .batch import NO_ROW

_MOST_CLOSE_CALLS = 100


class Standings:
    def __init__(self, target: Floats, margin: Floats, ahead: Ints, doubtful: Flags) -> None:
        """`target` has the right answers' keys, and `margin` how far apart two keys must be to have an order."""
        self.target, self.margin, self.ahead, self.doubtful = target, margin, ahead, doubtful
        self.best = np.full(len(target), -np.inf)
        self._leaders: tuple[Ints, Ints, Floats] = (np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0))
        self._close: list[tuple[Ints, Ints]] = [self._leaders[:2]]
        self._close_calls = np.zeros(len(target), np.intp)

    def _times(self, questions: Ints) -> Ints:
        return np.bincount(questions, minlength=len(self.target))

    def count(self, questions: Ints, rows: Ints, keys: Floats) -> None:
        """These rows may beat the right answer."""
        lead = (keys - self.target[questions]) / self.margin[questions]
        self.ahead += self._times(questions[lead > 1])
        if len(close := np.flatnonzero(np.abs(lead) <= 1)):
            self._close.append((questions[close], rows[close]))
            self._close_calls += self._times(questions[close])
            self.doubtful |= self._close_calls > _MOST_CLOSE_CALLS

    def challenge(self, questions: Ints, rows: Ints, keys: Floats) -> None:
        """These rows may be the first answer."""
        held = self._leaders
        questions, rows, keys = np.append(held[0], questions), np.append(held[1], rows), np.append(held[2], keys)
        np.maximum.at(self.best, questions, keys)
        leads = keys >= (self.best - self.margin)[questions]
        self.doubtful |= self._times(questions[leads]) > _MOST_CLOSE_CALLS
        leads &= ~self.doubtful[questions]
        self._leaders = questions[leads], rows[leads], keys[leads]

    def close_calls(self) -> tuple[Ints, Ints]:
        questions, rows = map(np.concatenate, zip(*self._close, strict=True))
        return questions, rows

    def leaders(self, contested: Ints, exact: Callable[[Ints, Ints], Floats]) -> tuple[Floats, Ints]:
        """Each question's two best keys, and the row of the best. The keys are exact for `contested` questions, and
        wherever two lie close."""
        questions, rows, keys = self._leaders
        is_close = (self._times(np.append(questions, contested)) > 1)[questions]
        keys[is_close] = exact(questions[is_close], rows[is_close])
        best, row = np.full((2, len(self.target)), -np.inf), np.full(len(self.target), NO_ROW)
        np.maximum.at(best[0], questions, keys)
        is_first = keys == best[0, questions]
        row[questions[is_first]] = rows[is_first]
        np.maximum.at(best[1], questions, np.where(rows == row[questions], -np.inf, keys))
        return best, row
