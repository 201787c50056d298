"""Answers one grid's questions, skipping the candidates that cannot matter.

The grid's own words are scored first, in float64, and give each question a threshold. All other rows then come in
blocks, in float32, and close calls are redone in float64. A question that still has a tie is left unsure.
"""

import numpy as np

from wordmap.core.arrays import Flags, Floats, Ints
from wordmap.core.jobs import spans
from wordmap.core.space.space import Space

from .batch import NO_RANK, TOP_RANKS, Predictions, Task
from .deep_ranks import DeepRankCounter
from .grid import QuestionGrid, ScoreParts
from .own_words import score_own_words
from .running_best import RunningBest, Scored

_MARGIN = 2e-6
"""Some twenty times the error that float32 leaves in a cosine."""
_FLOAT64_MARGIN_SHARE = 1e-4
_MOST_MAGNIFIED = 40
"""Where a division magnifies float32's error more than this, the question is answered by itself."""
_OPPOSITE = -0.85
"""The cosine past which 3CosMul's division magnifies an error more than that."""
_UNDERFLOWS = 1e-6
_SCORES_AT_ONCE = 1 << 17


class PrunedScorer:
    """Only one thread may use it at a time."""

    def __init__(self, space: Space, task: Task) -> None:
        self.grid = grid = QuestionGrid(space, task)
        self._space = space
        self._depth = task.depth
        self._own = own = score_own_words(space, task, grid)
        is_unsure = grid.score_scales < _UNDERFLOWS
        if task.depth != 0:
            is_unsure |= own.has_tie
        if grid.is_pair_direction:
            is_b_itself = own.rows == grid.rows[grid.b, None]
            is_unsure |= self._has_candidate_near_b(np.where(is_b_itself, 0, own.by_start))
        self._running = RunningBest(own.right_score, self._margins(), own.ahead, is_unsure)
        self._unrecorded: list[Scored] = []
        self._raise_thresholds()

    def _margins(self) -> Floats:
        """For each question, how far apart two float32 scores must be to have a sure order."""
        space = self._space
        protocol = self.grid.protocol
        margin = _MARGIN * max(space.dimensions / 300, 1) ** 0.5
        if protocol.method != "add":
            return np.asarray(10 * margin * np.maximum(self._own.allowing.scores[0], 1))
        longest = 1.0 if protocol.on_cosines else space.remembered("longest", lambda: float(space.lengths.max()))
        return margin * longest * (self.grid.score_scales + (longest if protocol.metric == "euclidean" else 0))

    def _has_candidate_near_b(self, with_b: Floats) -> Flags:
        """PairDirection divides by the offset's length and by a candidate's distance from b. Both may be small."""
        grid = self.grid
        nearest = np.fmax.reduce(with_b, axis=1, initial=0)[grid.start_of]
        distances = np.sqrt(np.maximum(2 - 2 * nearest.astype(np.float64), 1e-12))
        magnification = 2 / (grid.offset_lengths[grid.offset_of] * distances) + 1 / distances**2
        return np.asarray(magnification > _MOST_MAGNIFIED)

    def _has_candidate_opposite_a(self, cosines: Floats, lines: Ints) -> Flags:
        """3CosMul divides by how far a candidate is from the opposite of a."""
        with_a = cosines.take(lines[self.grid.a], axis=0)
        return np.asarray(with_a.min(axis=1) < _OPPOSITE)[self.grid.offset_of]

    def _raise_thresholds(self) -> None:
        """A row matters if it may be the first answer or, while the right answer's rank is shallow, may beat that."""
        grid = self.grid
        running = self._running
        self._is_shallow = running.ahead < (TOP_RANKS if self._depth is None else self._depth)
        thresholds = np.maximum(self._own.excluding.scores[0], running.best_scores[grid.representative])
        thresholds = (
            np.where(self._is_shallow, np.minimum(thresholds, running.right_score), thresholds) - running.margin
        )
        thresholds[running.is_unsure] = np.inf
        # An empty cell holds −1, and so picks the extra item, which nothing reaches.
        by_representative = np.full(len(thresholds) + 1, np.inf)
        np.minimum.at(by_representative, grid.representative, thresholds)
        self._thresholds = by_representative.astype(np.float32)[grid.cells]
        self._pruner = grid.pruner(self._thresholds)
        is_deep = ~(self._is_shallow | running.is_unsure)
        counts_deep = self._depth is None and is_deep.any()
        self._deep_counter = DeepRankCounter(grid, is_deep, running) if counts_deep else None

    def score_block(self, cosines: Floats, lines: Ints, rows: Ints, lengths: Floats) -> None:
        """`rows` is sorted, and `cosines[lines[word]]` has the products of one of the grid's words with those rows."""
        grid = self.grid
        parts = grid.score_parts(cosines, lines, lengths)
        self._mark_unwanted(parts, rows)
        if grid.is_pair_direction:
            self._running.is_unsure |= self._has_candidate_near_b(parts.by_start)
        elif grid.protocol.method == "mul":
            self._running.is_unsure |= self._has_candidate_opposite_a(cosines, lines)
        if self._deep_counter:
            ahead, questions, columns = self._deep_counter.count(parts)
            self._running.ahead[self._deep_counter.questions] += ahead
            self._running.count_ahead(Scored(questions, rows[columns], grid.pair_scores(parts, questions, columns)))
        self._keep_those_reaching(parts, rows)
        # Recording takes many small steps, however few the rows.
        if sum(len(each.rows) for each in self._unrecorded) > len(grid.representative) // 2:
            self._record()

    def _mark_unwanted(self, parts: ScoreParts, rows: Ints) -> None:
        """The grid's own words and zero rows get NaN, which loses every comparison."""
        first, last = self._own.rows.searchsorted([rows[0], rows[-1] + 1])
        if first < last:
            parts.by_start[:, rows.searchsorted(self._own.rows[first:last])] = np.nan
        if len(self._space.zero_rows):
            parts.by_start[:, parts.lengths == 0] = np.nan

    def _keep_those_reaching(self, parts: ScoreParts, rows: Ints) -> None:
        """Score each pair of an offset and a candidate that survives pruning, with every start."""
        grid = self.grid
        survivors = np.flatnonzero(self._pruner(parts))
        for span in spans(len(survivors), _SCORES_AT_ONCE // len(grid.b)):
            offsets, columns = np.divmod(survivors[span], len(rows))
            # These are (survivors, starts).
            by_start = parts.by_start[:, columns].T
            by_offset = parts.by_offset.take(survivors[span])[:, None]
            scores = grid.combine(by_offset, by_start, parts.lengths.take(columns)[:, None], offsets)
            reaching = np.flatnonzero(scores >= self._thresholds.take(offsets, axis=0))
            if len(reaching):
                pairs, starts = np.divmod(reaching, len(grid.b))
                questions = grid.cells[offsets[pairs], starts]
                self._unrecorded.append(Scored(questions, rows[columns[pairs]], scores[pairs, starts]))

    def _record(self) -> None:
        scored = Scored.joined(self._unrecorded)
        self._unrecorded.clear()
        # The deep counter has counted for the other questions.
        self._running.count_ahead(scored.select(self._is_shallow[scored.questions]))
        self._running.update(scored)
        self._raise_thresholds()

    def _exact_scores(self, questions: Ints, rows: Ints) -> Floats:
        """The score of each question with its row, in float64."""
        scores = np.empty(len(rows))
        for span in spans(len(rows), 1024):
            distinct_rows, columns = np.unique(rows[span], return_inverse=True)
            parts = self.grid.exact_parts(self._space, distinct_rows)
            scores[span] = self.grid.pair_scores(parts, questions[span], columns)
        return scores

    def finish(self) -> tuple[Predictions, Flags]:
        """The predictions, and which of them are unsure. A rank beyond the depth is only known to be so."""
        if self._unrecorded:
            self._record()
        running = self._running
        representative = self.grid.representative
        ranks = self._ranks()
        others_best = running.best_scores[representative]
        views = (self._own.excluding, self._own.allowing)
        is_near_own = np.any([np.isclose(others_best, own.scores[0], 0, running.margin) for own in views], axis=0)
        others = running.best_two(representative[is_near_own], self._exact_scores)
        other_scores = others.scores[:, representative]
        is_unsure = running.is_unsure | running.is_unsure[representative]
        answers = []
        for own in views:
            *_, second, first = np.sort(np.vstack([own.scores, other_scores]), axis=0)
            if own is self._own.excluding or self._depth != 0:
                is_unsure |= first <= second + running.margin * _FLOAT64_MARGIN_SHARE
            answers.append(np.where(other_scores[0] > own.scores[0], others.rows[representative], own.rows))
        excluding, allowing = answers
        return Predictions(excluding, allowing, ranks), is_unsure

    def _ranks(self) -> Ints:
        """Decides the close calls in float64, and marks a question as unsure if one of them is a tie."""
        running = self._running
        questions, rows, _ = running.close_calls()
        leads = self._exact_scores(questions, rows) - running.right_score[questions]
        running.is_unsure[questions[np.abs(leads) <= self._own.tie_width[questions]]] = True
        ahead = running.ahead + np.bincount(questions[leads > 0], minlength=len(running.ahead))
        return np.where(running.right_score == np.inf, NO_RANK, ahead + 1)
