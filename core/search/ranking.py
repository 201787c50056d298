"""Applies a protocol's exclusions to a search: which rows may be answers, and what each rank counts."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from msgspec import Struct

from wordmap.core.arrays import contains_sorted
from wordmap.core.progress import SILENT, Progress
from wordmap.core.query.question import Question, candidates
from wordmap.core.space.space import Space

from .candidate_filter import Found, RankTarget, Search, count_ahead
from .estimators import Basis
from .scoring import scorer_for
from .search import search

ExclusionReason = Literal["excluded", "not a candidate", "never ranked", "estimated", "not stored"]


class RankedRow(Struct, frozen=True):
    row: int
    score: float
    """As users see it."""
    rank: int | None
    """Among the rows that may be answers, if this is one."""
    would_rank: int | None
    """Among all candidates, the excluded inputs too."""
    exclusion_reason: ExclusionReason | None = None


class Ranking(Struct, frozen=True):
    top: tuple[RankedRow, ...]
    """The best k answers, with the excluded inputs that stand among them."""
    tracked: dict[int, RankedRow]
    """The rows that the request asked about."""
    estimated: RankedRow | None = None
    """If the expected word is estimated or was made on the spot: its place, as if it had a row."""

    @property
    def answers(self) -> list[RankedRow]:
        return [each for each in self.top if not each.exclusion_reason]

    @property
    def winner(self) -> RankedRow | None:
        return next(iter(self.answers), None)


class RankRequest:
    """A question that is known to be answerable. `track` has the rows whose rank is wanted, however deep."""

    def __init__(self, space: Space, question: Question, k: int, track: Sequence[int] = ()) -> None:
        self.question = question
        self.k = k
        self.track = track
        self.scorer = scorer_for(question)
        self.among, _ = candidates(space, question.protocol)


def rank(
    space: Space, requests: Sequence[RankRequest], progress: Progress = SILENT, basis: Basis | None = None
) -> list[Ranking]:
    """Answer a batch, in shared passes over the rows."""
    space.wait(progress)
    rankers = [_Ranker(space, request) for request in requests]
    found = search(space, [ranker.search for ranker in rankers], progress, basis)
    return [ranker.ranking(each) for ranker, each in zip(rankers, found, strict=True)]


class _Ranker:
    """The search knows no exclusion. So it is asked for a few more rows, and the inputs are taken out afterwards."""

    def __init__(self, space: Space, request: RankRequest) -> None:
        protocol = request.question.protocol
        self._request = request
        self._limit = min(protocol.limit or len(space), len(space))
        inputs = request.question.input_rows(space) if protocol.exclude_inputs else []
        self._excluded = [row for row in inputs if self._is_candidate(row)]
        scorer = request.scorer
        tracked_scores = scorer.score_rows(space, list(request.track)).tolist() if request.track else []
        self._tracked_scores = dict(zip(request.track, tracked_scores, strict=True))
        targets = [RankTarget(score, row) for row, score in self._tracked_scores.items() if score > -np.inf]
        # An estimated word is ranked as if it had a row after the last.
        self._row_of_estimate = len(space)
        expected = request.question.expected
        if expected and (expected.is_estimated or expected.is_made):
            targets.append(RankTarget(float(scorer.score_vectors(expected.vector[None])[0]), self._row_of_estimate))
        self._excluded_scores = scorer.score_rows(space, self._excluded) if targets else np.zeros(0)
        self.search = Search(
            request.scorer,
            k=request.k + len(self._excluded) if request.k else 0,
            limit=self._limit if request.among is None else len(request.among),
            among=request.among,
            targets=targets,
        )

    def _is_candidate(self, row: int) -> bool:
        among = self._request.among
        return row < self._limit if among is None else contains_sorted(among, row)

    def ranking(self, found: Found) -> Ranking:
        displayed = self._request.scorer.displayed
        top: list[RankedRow] = []
        answers = 0
        for position, (row, score) in enumerate(zip(found.rows.tolist(), found.scores.tolist(), strict=True), 1):
            if answers == self._request.k:
                break
            if row in self._excluded:
                top.append(RankedRow(row, displayed(score), None, position, "excluded"))
            else:
                answers += 1
                top.append(RankedRow(row, displayed(score), answers, position))
        tracked = {row: RankedRow(row, 0.0, None, None, "never ranked") for row in self._tracked_scores}
        for target, ahead in zip(self.search.targets, found.ahead, strict=True):
            tracked[target.row] = self._ranked(target, ahead + 1)
        estimated = tracked.pop(self._row_of_estimate, None)
        return Ranking(tuple(top), tracked, estimated)

    def _ranked(self, target: RankTarget, position: int) -> RankedRow:
        score = self._request.scorer.displayed(target.score)
        if target.row in self._excluded:
            return RankedRow(target.row, score, None, position, "excluded")
        excluded_ahead = count_ahead(target, np.array(self._excluded, np.intp), self._excluded_scores)
        if target.row == self._row_of_estimate:
            question = self._request.question
            is_input = question.expected and question.expected.word in [match.word for match in question.matches]
            if is_input and question.protocol.exclude_inputs:
                return RankedRow(target.row, score, None, position, "excluded")
            reason: ExclusionReason = "not stored" if question.expected and question.expected.is_made else "estimated"
            return RankedRow(target.row, score, position - excluded_ahead, position, reason)
        if not self._is_candidate(target.row):
            return RankedRow(target.row, score, None, position, "not a candidate")
        return RankedRow(target.row, score, position - excluded_ahead, position)
