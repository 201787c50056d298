"""Answers each question as a query of its own. This is the reference, and it settles every near tie."""

from contextlib import suppress

from wordmap.core.errors import QueryError
from wordmap.core.jobs import spans
from wordmap.core.progress import Progress
from wordmap.core.query.question import Question
from wordmap.core.search.ranking import Ranking, RankRequest, rank
from wordmap.core.space.lookup import at_row
from wordmap.core.space.space import Space

from .batch import NO_RANK, TOP_RANKS, Predictions, Task

_QUESTIONS_AT_ONCE = 1024


def predict_one_by_one(space: Space, task: Task, progress: Progress) -> Predictions:
    predictions = Predictions.blank(len(task.batch))
    for span in spans(len(task.batch), _QUESTIONS_AT_ONCE):
        progress.update("Answering questions", span.start, len(task.batch))
        requests = {}
        for index in range(span.start, span.stop):
            # A question whose sum is zero has no answer, and so is wrong.
            with suppress(QueryError):
                requests[index] = _request(space, task, index)
        for index, ranking in zip(requests, rank(space, list(requests.values()), progress), strict=True):
            if ranking.top:
                predictions.allowing[index] = ranking.top[0].row
            if ranking.winner:
                predictions.excluding[index] = ranking.winner.row
            predictions.ranks[index] = _best_rank(task, task.batch.right_rows[index], ranking)
    return predictions


def _request(space: Space, task: Task, index: int) -> RankRequest:
    """Always with exclusion, since the ranking then also shows where the inputs would stand."""
    rows = task.batch.inputs[index].tolist()
    terms = [(weight, at_row(space, row)) for weight, row in zip(task.weights, rows, strict=True)]
    question = Question.of(terms, task.protocol.replace(exclude_inputs=True))
    return RankRequest(space, question, TOP_RANKS, task.batch.right_rows[index] if task.depth is None else ())


def _best_rank(task: Task, right_rows: tuple[int, ...], ranking: Ranking) -> int:
    right = [each for each in (*ranking.top, *ranking.tracked.values()) if each.row in right_rows]
    candidates = [each for each in right if each.exclusion_reason != "not a candidate"]
    ranks = [each.rank if task.protocol.exclude_inputs else each.would_rank for each in candidates]
    return min(filter(None, ranks), default=NO_RANK)
