"""Scores a set of analogies, with its baselines."""

from typing import Literal

import numpy as np
from msgspec import structs

from wordmap.core.analyses.explain.baselines import BASELINES
from wordmap.core.arrays import Flags, Ints
from wordmap.core.errors import WordmapError
from wordmap.core.formats.datasets import Dataset
from wordmap.core.progress import Progress
from wordmap.core.protocol import Protocol
from wordmap.core.search.analogies.batch import NO_ROW, TOP_RANKS, AnalogyBatch, Predictions, Task
from wordmap.core.search.analogies.predict import predict
from wordmap.core.space.space import Space

from . import statistics
from .lookup import PreparedSet, prepare_set, right_rows
from .scores import Analogies, Scores, Unknown
from .statistics import Interval

Detail = Literal["score", "headline", "all"]
_HINT = "For more, set the detail to “headline” or “all”: they add ranks and simpler queries (baselines)."


def answerable(space: Space, dataset: Dataset, protocol: Protocol) -> PreparedSet:
    """As `prepare_set`, but refuses a set of which no question can be asked."""
    prepared = prepare_set(space, dataset, protocol)
    if not len(prepared.batch):
        raise WordmapError(
            f"No question of {dataset.name} has all its words in {space.name}; use a set in these vectors' language. "
            + " ".join(prepared.notes)
        )
    return prepared


def predict_with_all_ranks(
    space: Space, batch: AnalogyBatch, protocol: Protocol, baselines: list[Task], progress: Progress
) -> list[Predictions]:
    """For the batch, and then for each baseline. The batch's are remembered, so that its questions open at once."""
    of_baselines: list[Predictions] = []

    def in_one_pass() -> Predictions:
        own, *others = predict(space, [Task(batch, protocol, depth=None), *baselines], progress)
        of_baselines.extend(others)
        return own

    own = space.recent("predictions", (protocol, batch.inputs.tobytes(), batch.right_rows), in_one_pass)
    return [own, *(of_baselines or predict(space, baselines, progress))]


def _baseline_tasks(space: Space, batch: AnalogyBatch, protocol: Protocol, detail: Detail) -> dict[str, Task]:
    """Linzen's (2016) baselines, by name. They always add, with the inputs excluded."""
    is_unit = protocol.normalize or protocol.method != "add"
    adding = protocol.replace(method="add", exclude_inputs=True, normalize=is_unit)
    names = {"score": [], "headline": ["only-b"], "all": list(BASELINES)}[detail]
    tasks = {name: Task(batch, adding, BASELINES[name], depth=0) for name in names}
    if detail == "all":
        reverse = _reversed(space, batch, protocol)
        tasks["reverse"] = Task(reverse, adding, depth=0)
        tasks["reverse only-b"] = Task(reverse, adding, BASELINES["only-b"], depth=0)
    return tasks


def _reversed(space: Space, batch: AnalogyBatch, protocol: Protocol) -> AnalogyBatch:
    """Each a : a* :: b : b* as a* : a :: b* : b."""
    b, a, a_star = batch.inputs.T
    right = {row: right_rows(space, protocol, [row]) for row in set(b.tolist())}
    inputs = np.column_stack([batch.expected, a_star, a])
    return AnalogyBatch(inputs, [right[row] for row in b.tolist()], batch.sections)


def _outcomes(space: Space, batch: AnalogyBatch, predictions: Predictions) -> dict[str, Flags]:
    """Which questions are right with and without exclusion, and which word the wrong ones give without it."""

    def caseless_ids(rows: Ints) -> Ints:
        distinct_rows, inverse = np.unique(rows, return_inverse=True)
        ids = [0 if row == NO_ROW else hash(space.words[row].upper()) for row in distinct_rows.tolist()]
        return np.array(ids)[inverse]

    b, _, a_star = batch.inputs.T
    is_right = batch.is_right(predictions.allowing)
    answers = caseless_ids(predictions.allowing)
    gives_b = ~is_right & (answers == caseless_ids(b))
    gives_a_star = ~is_right & ~gives_b & (answers == caseless_ids(a_star))
    return {
        "excluding": batch.is_right(predictions.excluding),
        "allowing": is_right,
        "on b": gives_b,
        "on a*": gives_a_star,
        "elsewhere": ~(is_right | gives_b | gives_a_star),
    }


class _QuestionResults:
    """Each answerable question's rank and outcomes, from which any section's scores follow."""

    def __init__(
        self, space: Space, batch: AnalogyBatch, protocol: Protocol, detail: Detail, progress: Progress
    ) -> None:
        baselines = _baseline_tasks(space, batch, protocol, detail)
        self._has_all_ranks = detail != "score"
        if self._has_all_ranks:
            own, *of_baselines = predict_with_all_ranks(space, batch, protocol, list(baselines.values()), progress)
        else:
            own, *of_baselines = predict(space, [Task(batch, protocol)], progress)
        self.ranks = own.ranks
        self._outcomes = _outcomes(space, batch, own)
        for (name, task), predictions in zip(baselines.items(), of_baselines, strict=True):
            self._outcomes[name] = task.batch.is_right(predictions.excluding)

    def scores(self, name: str, questions: Ints, total: int, unknown: Unknown, interval: Interval | None) -> Scores:
        """`total` also counts the section's questions that have an unknown word."""
        attempted = total if unknown == "wrong" else len(questions)
        if not attempted:
            return Scores(name=name, total=total, attempted=0, correct=0, coverage=0.0)
        ranks = self.ranks[questions]
        known_ranks = ranks[ranks > 0]
        correct = int((ranks == 1).sum())
        asked_share = len(questions) / attempted
        return Scores(
            name=name,
            total=total,
            attempted=attempted,
            correct=correct,
            coverage=len(questions) / total,
            accuracy=correct / attempted,
            interval=interval and (interval[0] * asked_share, interval[1] * asked_share),
            top5=int((known_ranks <= TOP_RANKS).sum()) / attempted,
            mrr=float((1 / known_ranks).sum()) / attempted if self._has_all_ranks else None,
            counts={name: int(flags[questions].sum()) for name, flags in self._outcomes.items()},
        )


def score_analogies(
    space: Space, dataset: Dataset, protocol: Protocol, unknown: Unknown, detail: Detail, seed: int, progress: Progress
) -> Analogies:
    prepared = answerable(space, dataset, protocol)
    batch = prepared.batch
    results = _QuestionResults(space, batch, protocol, detail, progress)
    intervals, overall_interval = statistics.intervals(batch, (results.ranks == 1).astype(np.float32), seed)
    overall = results.scores("all", np.arange(len(batch)), len(prepared.items), unknown, overall_interval)
    sections = []
    for index, section in enumerate(dataset.sections):
        questions = np.flatnonzero(batch.sections == index)
        total = int((prepared.sections == index).sum())
        scores = results.scores(section.name, questions, total, unknown, intervals.get(index))
        if detail == "all" and len(questions):
            ocs, pcs = statistics.regularity(space, batch.select(questions), seed)
            scores = structs.replace(scores, ocs=ocs, pcs=pcs)
        sections.append(scores)
    return Analogies(
        set=dataset.name,
        protocol=protocol,
        unknown=unknown,
        total=overall.total,
        attempted=overall.attempted,
        correct=overall.correct,
        accuracy=overall.correct / overall.attempted,
        macro_accuracy=float(np.mean([each.accuracy for each in sections if each.accuracy is not None])),
        overall=overall,
        sections=tuple(sections),
        seed=seed,
        notes=(*dataset.notes, *prepared.notes, *([_HINT] if detail == "score" else [])),
    )
