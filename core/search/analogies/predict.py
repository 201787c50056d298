"""Marks an exam under several rules in one pass. Questions that share words share those words' cosines."""

from collections.abc import Iterator, Sequence
from threading import get_ident

import numpy as np
from msgspec import Struct

from wordmap.core.arrays import Ints, distinct, unbuffered
from wordmap.core.jobs import in_any_order, single_threaded_blas, spans
from wordmap.core.progress import Progress
from wordmap.core.protocol import Protocol
from wordmap.core.query.question import candidates
from wordmap.core.search import estimators as scan
from wordmap.core.space.space import Space

from .batch import ANALOGY, DEEP, SHALLOW, Exam, Marks, Weights
from .grid import tile_places, word_vectors
from .one_by_one import mark_plainly
from .pruned_scorer import Contest

# Not a power of two, at which a block's lines would all compete for the same places in the cache.
BLOCK = 6_080
_WORDS_A_PASS = 2048
_QUESTIONS_A_PASS = 200_000


class Task(Struct, frozen=True, eq=False):
    exam: Exam
    protocol: Protocol
    weights: Weights = ANALOGY
    depth: int | None = SHALLOW
    """Ranks beyond this are DEEP; None finds them all. At 0, only the answer with exclusion is wanted."""


_Job = tuple[int, Ints]


def mark(space: Space, tasks: Sequence[Task], progress: Progress) -> list[Marks]:
    """The tasks share their candidates, and whether vectors are scaled."""
    marks = [Marks.blank(len(task.exam)) for task in tasks]
    unsettled = [np.ones(len(task.exam), bool) for task in tasks]
    jobs = [(i, places) for i, task in enumerate(tasks) for places in tile_places(task.exam)]
    passes = list(_passes(tasks, sorted(jobs, key=lambda job: int(job[1][0]))))
    for number, batch in enumerate(passes):
        contests = [
            Contest(space, tasks[i].exam.part(places), tasks[i].protocol, tasks[i].weights, tasks[i].depth)
            for i, places in batch
        ]
        _run(space, contests, progress, number, len(passes))
        with single_threaded_blas():
            outcomes = dict(in_any_order(lambda contest: (contest, contest.finish()), contests))
        for (i, places), contest in zip(batch, contests, strict=True):
            found, unsettled[i][places] = outcomes[contest]
            marks[i].put(places, found)
    for task, each, flags in zip(tasks, marks, unsettled, strict=True):
        places = np.flatnonzero(flags)
        each.put(
            places,
            mark_plainly(space, task.exam.part(places), task.protocol, task.weights, task.depth is None, progress),
        )
        if task.depth is not None:
            each.ranks[(each.ranks > task.depth) | (each.ranks < 1)] = DEEP
    return marks


def _passes(tasks: Sequence[Task], jobs: list[_Job]) -> Iterator[list[_Job]]:
    """Bounds the memory, whatever the number of questions."""
    batch: list[_Job] = []
    words: set[int] = set()
    for job in jobs:
        batch.append(job)
        words.update(tasks[job[0]].exam.inputs[job[1]].ravel().tolist())
        if len(words) > _WORDS_A_PASS or sum(len(places) for _, places in batch) > _QUESTIONS_A_PASS:
            yield batch
            batch, words = [], set()
    if batch:
        yield batch


def _run(space: Space, contests: list[Contest], progress: Progress, number: int, total: int) -> None:
    protocol = contests[0].tile.protocol
    among = candidates(space, protocol)[0]
    limit = min(protocol.limit or len(space), len(space)) if among is None else len(among)
    rows = distinct(np.concatenate([contest.tile.rows for contest in contests]))
    vectors = word_vectors(space, rows, protocol).astype(np.float32)
    work, caller = [(each, np.searchsorted(rows, each.tile.rows)) for each in contests], get_ident()

    def meet(span: slice) -> None:
        if get_ident() == caller:
            progress.update("Answering questions", number + span.start / limit, total)
        block = np.arange(span.start, span.stop) if among is None else among[span]
        lengths = space.lengths[block]
        cosines = scan.cosines(vectors, space.rows[span] if among is None else space.gather(block), lengths)
        with unbuffered():
            for contest, words in work:
                contest.meet(cosines, words, block, lengths)

    # Small first blocks raise the floors before many rows are met.
    edges = sorted({min(edge, limit) for edge in (0, 64, 512, 2048, *(span.stop for span in spans(limit, BLOCK)))})
    blocks = list(map(slice, edges, edges[1:]))
    for span in blocks[:2]:
        meet(span)
    with single_threaded_blas():
        in_any_order(meet, blocks[2:])
