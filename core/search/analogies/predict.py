"""Answers batches of analogies in one pass over the rows. Each input word's cosines are found once, for all of them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wordmap.core.arrays import Ints
from wordmap.core.jobs import for_each
from wordmap.core.progress import Progress
from wordmap.core.query.question import candidates
from wordmap.core.search import estimators
from wordmap.core.space.space import Space

from .batch import TOO_DEEP, Predictions, Task, word_vectors
from .grid import split_into_grids
from .one_by_one import predict_one_by_one
from .pruned_scorer import PrunedScorer

# Not a power of two, at which a block's lines would all compete for the same places in the cache.
BLOCK_ROWS = 6_080
# Small first blocks raise the thresholds before many rows are scored.
_FIRST_EDGES = (0, 64, 512, 2048)
_WORDS_A_PASS = 2048
_QUESTIONS_A_PASS = 200_000


class _GridPart(NamedTuple):
    task_index: int
    questions: Ints


def predict(space: Space, tasks: Sequence[Task], progress: Progress) -> list[Predictions]:
    """The tasks must agree on their candidates, and on whether vectors are scaled."""
    space.wait(progress)
    predictions = [Predictions.blank(len(task.batch)) for task in tasks]
    is_unsure = [np.ones(len(task.batch), bool) for task in tasks]
    passes = list(_passes(tasks))
    for number, parts in enumerate(passes):
        scorers = [PrunedScorer(space, tasks[index].select(questions)) for index, questions in parts]
        for share in _score_all_rows(space, scorers):
            progress.update("Answering questions", number + share, len(passes))
        for (index, questions), scorer in zip(parts, scorers, strict=True):
            found, is_unsure[index][questions] = scorer.finish()
            predictions[index].put(questions, found)
    for task, found, unsure in zip(tasks, predictions, is_unsure, strict=True):
        # Those with a tie, and those that lay in no grid.
        questions = np.flatnonzero(unsure)
        found.put(questions, predict_one_by_one(space, task.select(questions), progress))
        if task.depth is not None:
            found.ranks[(found.ranks > task.depth) | (found.ranks < 1)] = TOO_DEEP
    return predictions


def _passes(tasks: Sequence[Task]) -> Iterator[list[_GridPart]]:
    """The grids of each pass. Their number of words and questions bounds the memory."""
    parts = [_GridPart(index, each) for index, task in enumerate(tasks) for each in split_into_grids(task.batch)]
    # The same questions under several tasks then come together, and share their words.
    parts.sort(key=lambda part: int(part.questions[0]))
    this_pass: list[_GridPart] = []
    words: set[int] = set()
    for part in parts:
        this_pass.append(part)
        words.update(tasks[part.task_index].batch.inputs[part.questions].ravel().tolist())
        if len(words) > _WORDS_A_PASS or sum(len(each.questions) for each in this_pass) > _QUESTIONS_A_PASS:
            yield this_pass
            this_pass = []
            words = set()
    if this_pass:
        yield this_pass


def _score_all_rows(space: Space, scorers: list[PrunedScorer]) -> Iterator[float]:
    """Yields the share that is done, before each block."""
    protocol = scorers[0].grid.protocol
    among, _ = candidates(space, protocol)
    limit = min(protocol.limit or len(space), len(space)) if among is None else len(among)
    word_rows = np.unique(np.concatenate([scorer.grid.rows for scorer in scorers]))
    words = word_vectors(space, word_rows, protocol).astype(np.float32)
    lines = {scorer: np.searchsorted(word_rows, scorer.grid.rows) for scorer in scorers}
    # With the largest grids first, the threads end at about the same time.
    largest_first = sorted(scorers, key=lambda scorer: -scorer.grid.cells.size)

    def score_block(block: slice) -> None:
        rows = np.arange(block.start, block.stop) if among is None else among[block]
        lengths = space.lengths[rows]
        cosines = estimators.cosines(words, space.rows[block] if among is None else space.gather(rows), lengths)
        for_each(lambda scorer: scorer.score_block(cosines, lines[scorer], rows, lengths), largest_first)

    edges = {*_FIRST_EDGES, *range(0, limit, BLOCK_ROWS), limit}
    for first, stop in pairwise(sorted(edge for edge in edges if edge <= limit)):
        yield first / limit
        score_block(slice(first, stop))
