"""Marks each question as the explorer would answer it. This is the reference, and it settles every near tie."""

from contextlib import suppress

from wordmap.core.errors import QueryError
from wordmap.core.jobs import spans
from wordmap.core.progress import Progress
from wordmap.core.protocol import Protocol
from wordmap.core.query.question import Question
from wordmap.core.search.ranking import RankRequest, rank
from wordmap.core.space.lookup import at_row
from wordmap.core.space.space import Space

from .batch import DEEP, NO_RANK, SHALLOW, Exam, Marks, Weights

_BATCH = 1024


def mark_plainly(
    space: Space, exam: Exam, protocol: Protocol, weights: Weights, deep: bool, progress: Progress
) -> Marks:
    marks, excluding = Marks.blank(len(exam)), protocol.replace(exclude_inputs=True)
    for span in spans(len(exam), _BATCH):
        progress.update("Answering questions", span.start, len(exam))
        asks = {}
        for place in range(span.start, span.stop):
            terms = [
                (weight, at_row(space, row)) for weight, row in zip(weights, exam.inputs[place].tolist(), strict=True)
            ]
            # A question whose sum is zero has no answer, and so is wrong.
            with suppress(QueryError):
                asks[place] = RankRequest(
                    space, Question.of(terms, excluding), SHALLOW, exam.wanted[place] if deep else ()
                )
        orders = rank(space, list(asks.values()), progress)
        for place, order in zip(asks, orders, strict=True):
            if order.top:
                marks.allowing[place] = order.top[0].row
            if order.winner:
                marks.excluding[place] = order.winner.row
            right = [each for each in (*order.top, *order.tracked.values()) if each.row in exam.wanted[place]]
            ranks = [e.rank if protocol.exclude_inputs else e.would_rank for e in right if e.bar != "not a candidate"]
            marks.ranks[place] = min(filter(None, ranks), default=NO_RANK if deep else DEEP)
    return marks
