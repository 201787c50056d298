"""What float32 scores have shown so far of a grid's questions. What they cannot decide is kept for float64."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wordmap.core.arrays import Flags, Floats, Ints

from .batch import NO_ROW
from .own_words import BestTwo

_MOST_CLOSE_CALLS = 100


class Scored(NamedTuple):
    """Pairs of a question and a row, as three arrays of one length."""

    questions: Ints
    rows: Ints
    scores: Floats

    @classmethod
    def joined(cls, parts: "list[Scored]") -> "Scored":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def select(self, chosen: Flags) -> "Scored":
        return Scored(self.questions[chosen], self.rows[chosen], self.scores[chosen])


_NONE = Scored(np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0))


class RunningBest:
    """All its arrays are by question."""

    def __init__(self, right_score: Floats, margin: Floats, ahead: Ints, is_unsure: Flags) -> None:
        self.right_score = right_score
        """The right answer's score."""
        self.margin = margin
        """How far apart two float32 scores must be to have a sure order."""
        self.ahead = ahead
        """How many rows surely beat the right answer."""
        self.is_unsure = is_unsure
        """Whether the question must be answered again, by itself."""
        self.best_scores = np.full(len(right_score), -np.inf)
        self._leaders = _NONE
        self._close_calls = [_NONE]
        self._close_call_counts = np.zeros(len(right_score), np.intp)

    def _counts(self, questions: Ints) -> Ints:
        return np.bincount(questions, minlength=len(self.right_score))

    def count_ahead(self, scored: Scored) -> None:
        """Count the rows that beat the right answer, and keep those that are too close to tell."""
        leads = (scored.scores - self.right_score[scored.questions]) / self.margin[scored.questions]
        self.ahead += self._counts(scored.questions[leads > 1])
        is_close = np.abs(leads) <= 1
        if is_close.any():
            self._close_calls.append(scored.select(is_close))
            self._close_call_counts += self._counts(scored.questions[is_close])
            self.is_unsure |= self._close_call_counts > _MOST_CLOSE_CALLS

    def update(self, scored: Scored) -> None:
        """Keep each question's leaders: the rows within the margin of its best score."""
        scored = Scored.joined([self._leaders, scored])
        np.maximum.at(self.best_scores, scored.questions, scored.scores)
        is_leader = scored.scores >= (self.best_scores - self.margin)[scored.questions]
        self.is_unsure |= self._counts(scored.questions[is_leader]) > _MOST_CLOSE_CALLS
        self._leaders = scored.select(is_leader & ~self.is_unsure[scored.questions])

    def close_calls(self) -> Scored:
        return Scored.joined(self._close_calls)

    def best_two(self, need_exact: Ints, exact_scores: Callable[[Ints, Ints], Floats]) -> BestTwo:
        """Of the leaders. Scores are exact for the questions in `need_exact`, and for those with several leaders."""
        questions, rows, scores = self._leaders
        is_close = (self._counts(np.append(questions, need_exact)) > 1)[questions]
        scores[is_close] = exact_scores(questions[is_close], rows[is_close])
        best = BestTwo(np.full((2, len(self.right_score)), -np.inf), np.full(len(self.right_score), NO_ROW))
        np.maximum.at(best.scores[0], questions, scores)
        is_first = scores == best.scores[0, questions]
        best.rows[questions[is_first]] = rows[is_first]
        np.maximum.at(best.scores[1], questions, np.where(rows == best.rows[questions], -np.inf, scores))
        return best
