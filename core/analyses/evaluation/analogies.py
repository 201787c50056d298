"""Runs a set of analogies, with its baselines."""

from typing import Literal

import numpy as np
from msgspec import structs

from wordmap.core.arrays import Flags, Ints
from wordmap.core.errors import WordmapError
from wordmap.core.formats.benchmark_sets import Dataset
from wordmap.core.progress import Progress
from wordmap.core.protocol import Protocol
from wordmap.core.search.analogies.batch import SHALLOW, Exam, Marks
from wordmap.core.search.analogies.predict import Task, mark
from wordmap.core.space.space import Space

from ..explain.baselines import BASELINES
from . import statistics
from .lookup import Paper, right_rows, set_paper
from .scores import Analogies, Scores, Unknown
from .statistics import Interval

Detail = Literal["score", "headline", "all"]
_HINT = "The detail “headline” adds MRR and only-b; “all” adds the other baselines, OCS and PCS."


def answerable(space: Space, dataset: Dataset, protocol: Protocol) -> Paper:
    paper = set_paper(space, dataset, protocol)
    if not len(paper.exam):
        raise WordmapError(
            f"No question of {dataset.name} has all its words in {space.name}; use a set in these vectors' language. "
            + " ".join(paper.notes)
        )
    return paper


def ranked(space: Space, exam: Exam, protocol: Protocol, also: list[Task], progress: Progress) -> list[Marks]:
    """With every rank. These marks are held, so that going down to the questions is instant."""
    key, others = (protocol, exam.inputs.tobytes(), exam.wanted), list[Marks]()

    def compute() -> Marks:
        own, *rest = mark(space, [Task(exam, protocol, depth=None), *also], progress)
        others.extend(rest)
        return own

    return [space.recent("marks", key, compute), *(others or mark(space, also, progress))]


def _baseline_tasks(space: Space, exam: Exam, protocol: Protocol, detail: Detail) -> dict[str, Task]:
    is_unit = protocol.normalize or protocol.method != "add"
    plain = protocol.replace(method="add", exclude_inputs=True, normalize=is_unit)
    names = {"score": [], "headline": ["only-b"], "all": list(BASELINES)}[detail]
    tasks = {name: Task(exam, plain, BASELINES[name], 0) for name in names}
    if detail == "all":
        b, a, a_star = exam.inputs.T
        right = {row: right_rows(space, protocol, [row]) for row in set(b.tolist())}
        back = Exam(np.column_stack([exam.expected, a_star, a]), [right[row] for row in b.tolist()], exam.sections)
        tasks |= {"reverse": Task(back, plain, depth=0), "reverse only-b": Task(back, plain, BASELINES["only-b"], 0)}
    return tasks


def _outcomes(space: Space, exam: Exam, marks: Marks) -> dict[str, Flags]:
    def word_ids(rows: Ints) -> Ints:
        distinct, inverse = np.unique(rows, return_inverse=True)
        return np.array([hash(space.words[row].upper()) if row >= 0 else 0 for row in distinct.tolist()])[inverse]

    right, landed = exam.is_right(marks.allowing), word_ids(marks.allowing)
    on_b = ~right & (landed == word_ids(exam.inputs[:, 0]))
    on_a_star = ~right & ~on_b & (landed == word_ids(exam.inputs[:, 2]))
    landings = {"on b": on_b, "on a*": on_a_star, "elsewhere": ~(right | on_b | on_a_star)}
    return {"excluding": exam.is_right(marks.excluding), "allowing": right} | landings


class _Tally:
    """What each attempted question got."""

    def __init__(self, space: Space, paper: Paper, protocol: Protocol, detail: Detail, progress: Progress) -> None:
        exam, tasks = paper.exam, _baseline_tasks(space, paper.exam, protocol, detail)
        if detail == "score":
            marks, *others = mark(space, [Task(exam, protocol)], progress)
        else:
            marks, *others = ranked(space, exam, protocol, list(tasks.values()), progress)
        self.ranks, self._has_deep_ranks = marks.ranks, detail != "score"
        self._outcomes = _outcomes(space, exam, marks)
        for (name, task), each in zip(tasks.items(), others, strict=True):
            self._outcomes[name] = task.exam.is_right(each.excluding)

    def scores(self, name: str, places: Ints, total: int, unknown: Unknown, interval: Interval | None) -> Scores:
        attempted, ranks = total if unknown == "wrong" else len(places), self.ranks[places]
        if not attempted:
            return Scores(name=name, total=total, attempted=0, correct=0, coverage=0.0)
        asked = len(places) / attempted
        return Scores(
            name=name,
            total=total,
            attempted=attempted,
            correct=int((ranks == 1).sum()),
            coverage=len(places) / total,
            accuracy=int((ranks == 1).sum()) / attempted,
            interval=interval and (interval[0] * asked, interval[1] * asked),
            top5=int(((ranks > 0) & (ranks <= SHALLOW)).sum()) / attempted,
            mrr=float((1 / ranks[ranks > 0]).sum()) / attempted if self._has_deep_ranks else None,
            counts={name: int(flags[places].sum()) for name, flags in self._outcomes.items()},
        )


def score_analogies(
    space: Space, dataset: Dataset, protocol: Protocol, unknown: Unknown, detail: Detail, seed: int, progress: Progress
) -> Analogies:
    paper = answerable(space, dataset, protocol)
    exam, tally = paper.exam, _Tally(space, paper, protocol, detail, progress)
    intervals, overall = statistics.intervals(exam, (tally.ranks == 1).astype(np.float32), seed)
    whole, sections = tally.scores("all", np.arange(len(exam)), len(paper.items), unknown, overall), []
    for index, section in enumerate(dataset.sections):
        places, total = np.flatnonzero(exam.sections == index), int((paper.sections == index).sum())
        scores = tally.scores(section.name, places, total, unknown, intervals.get(index))
        ocs, pcs = (
            statistics.regularity(space, exam.part(places), seed) if detail == "all" and len(places) else (None, None)
        )
        sections.append(structs.replace(scores, ocs=ocs, pcs=pcs))
    return Analogies(
        set=dataset.name,
        protocol=protocol,
        unknown=unknown,
        total=whole.total,
        attempted=whole.attempted,
        correct=whole.correct,
        accuracy=whole.correct / whole.attempted,
        macro_accuracy=float(np.mean([each.accuracy for each in sections if each.accuracy is not None])),
        overall=whole,
        sections=tuple(sections),
        seed=seed,
        notes=(*dataset.notes, *paper.notes, *([_HINT] if detail == "score" else [])),
    )
