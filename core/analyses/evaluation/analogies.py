"""Scores on a set of analogies, and how much of them is the protocol's doing."""

from typing import Any, Literal

import numpy as np
from msgspec import Struct

from wordmap.core.arrays import Flags, Ints
from wordmap.core.errors import WordmapError
from wordmap.core.progress import Progress
from wordmap.core.query.protocol import Protocol
from wordmap.core.report.blocks import Block, Cell, Column, Row, Table, Text, notes, table
from wordmap.core.space.space import Space

from ..explain.baselines import BASELINES
from ..registry import Result
from . import statistics
from .exam import SHALLOW, Exam, Marks, Paper, right_rows, set_paper
from .marking import Task, mark
from .sets import Dataset
from .statistics import Interval

Detail = Literal["score", "headline", "all"]
Unknown = Literal["skip", "wrong"]


class Scores(Struct, frozen=True, kw_only=True):
    name: str
    total: int
    attempted: int
    correct: int
    coverage: float
    accuracy: float | None = None
    interval: Interval | None = None
    top5: float | None = None
    mrr: float | None = None
    counts: dict[str, int] = {}
    """Right answers with exclusion, without it, and under each baseline; and where answers land without it."""
    ocs: float | None = None
    pcs: float | None = None

    def share(self, name: str) -> float | None:
        return self.counts[name] / self.attempted if self.attempted and name in self.counts else None


class Analogies(Result, frozen=True, kw_only=True):
    set: str
    protocol: Protocol
    unknown: Unknown
    total: int
    attempted: int
    correct: int
    accuracy: float
    """The micro mean: every question counts alike."""
    macro_accuracy: float
    overall: Scores
    sections: tuple[Scores, ...]
    seed: int
    notes: tuple[str, ...]

    def _table(self, title: str, columns: list[Column], cells: Any, caption: str) -> Table:
        link = self.__dict__.get("link", lambda name: None)
        rows = [Row((each.name, *cells(each)), link=link(each.name)) for each in self.sections]
        rows += [Row(("all", *cells(self.overall)), "strong", link(None))] if len(rows) > 1 else []
        return table(title, ["section", *columns], rows, caption)

    def blocks(self) -> list[Block]:
        def shares(*names: str) -> Any:
            return lambda each: [each.share(name) for name in names if name in self.overall.counts]

        def columns(*names: str, bar: float = 0) -> list[Column]:
            return [Column(name, percent=True, bar=bar) for name in names if name in self.overall.counts]

        headline, landings = ("excluding", "allowing", "only-b"), ("on b", "on a*", "elsewhere")
        others = ("ignore-a", "add-opposite", "reverse", "reverse only-b")
        has_mrr, unknown = self.overall.mrr is not None, "skipped" if self.unknown == "skip" else "counted wrong"
        blocks: list[Block] = [
            Text(f"{self.set}: {self.correct:,} of {self.attempted:,} right, {self.accuracy:.2%}", "heading"),
            Text(f"{self.protocol}; questions with an unknown word are {unknown}; seed {self.seed}", "note"),
            self._table(
                "How much is the protocol's doing",
                columns(*headline, bar=1),
                shares(*headline),
                "Top-1 with the inputs excluded and allowed. only-b takes b's nearest word and ignores the offset.",
            ),
            self._table(
                "Wrong answers when inputs are allowed",
                columns(*landings, bar=1),
                shares(*landings),
                "For a : a* :: b : ?",
            ),
            self._table(
                "Scores",
                [
                    Column("asked"),
                    *(Column(n, percent=True) for n in ("coverage", "top-1", "top-5")),
                    *[Column("MRR")] * has_mrr,
                    Column("95% of top-1"),
                ],
                lambda e: [
                    e.attempted,
                    e.coverage,
                    e.accuracy,
                    e.top5,
                    *[e.mrr] * has_mrr,
                    statistics.shown(e.interval, ".0%"),
                ],
                f"Micro mean {self.accuracy:.2%}, macro mean {self.macro_accuracy:.2%}. Intervals resample word pairs.",
            ),
        ]
        if "reverse" in self.overall.counts:
            caption = "Baselines add, with exclusion. OCS is the offsets' mean cosine; PCS is 0.5 for shuffled pairs."
            named = [*columns(*others), Column("OCS"), Column("PCS")]
            blocks.append(
                self._table("Baselines and regularity", named, lambda e: [*shares(*others)(e), e.ocs, e.pcs], caption)
            )
        return [*blocks, *notes(self.notes)]

    def data(self) -> Table:
        plain = ["total", "attempted", "correct", "coverage", "accuracy", "top5", "mrr", "ocs", "pcs"]
        rows: list[tuple[Cell, ...]] = [
            (
                *(self.set, each.name, *(getattr(each, name) for name in plain), *(each.interval or (None, None))),
                *(*(each.counts.get(name) for name in self.overall.counts), str(self.protocol)),
            )
            for each in (*self.sections, self.overall)
        ]
        return table("", ["set", "section", *plain, "low", "high", *self.overall.counts, "protocol"], rows)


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
    tasks = {name: Task(exam, plain, BASELINES[name], 1) for name in names}
    if detail == "all":
        b, a, a_star = exam.inputs.T
        right = {row: right_rows(space, protocol, [row]) for row in set(b.tolist())}
        back = Exam(np.column_stack([exam.expected, a_star, a]), [right[row] for row in b.tolist()], exam.sections)
        tasks |= {"reverse": Task(back, plain, depth=1), "reverse only-b": Task(back, plain, BASELINES["only-b"], 1)}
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


def score_analogies(
    space: Space, dataset: Dataset, protocol: Protocol, unknown: Unknown, detail: Detail, seed: int, progress: Progress
) -> Analogies:
    paper = answerable(space, dataset, protocol)
    exam, tasks = paper.exam, _baseline_tasks(space, paper.exam, protocol, detail)
    if detail == "score":
        marks, *others = mark(space, [Task(exam, protocol)], progress)
    else:
        marks, *others = ranked(space, exam, protocol, list(tasks.values()), progress)
    outcomes = _outcomes(space, exam, marks)
    outcomes |= {
        name: task.exam.is_right(each.excluding) for (name, task), each in zip(tasks.items(), others, strict=True)
    }
    by_section, overall = statistics.intervals(exam, (marks.ranks == 1).astype(np.float32), seed)

    def scores(name: str, section: int | None) -> Scores:
        places = np.arange(len(exam)) if section is None else np.flatnonzero(exam.sections == section)
        total = len(paper.items) if section is None else int((paper.sections == section).sum())
        attempted, ranks = total if unknown == "wrong" else len(places), marks.ranks[places]
        if not attempted:
            return Scores(name=name, total=total, attempted=0, correct=0, coverage=0.0)
        interval, asked = overall if section is None else by_section.get(section), len(places) / attempted
        is_relation = detail == "all" and len(places) and (section is not None or len(dataset.sections) == 1)
        ocs, pcs = statistics.regularity(space, exam.part(places), seed) if is_relation else (None, None)
        return Scores(
            name=name,
            total=total,
            attempted=attempted,
            correct=int((ranks == 1).sum()),
            coverage=len(places) / total,
            accuracy=int((ranks == 1).sum()) / attempted,
            interval=interval and (interval[0] * asked, interval[1] * asked),
            top5=int(((ranks > 0) & (ranks <= SHALLOW)).sum()) / attempted,
            mrr=None if detail == "score" else float((1 / ranks[ranks > 0]).sum()) / attempted,
            counts={name: int(flags[places].sum()) for name, flags in outcomes.items()},
            ocs=ocs,
            pcs=pcs,
        )

    whole, sections = scores("all", None), [scores(each.name, i) for i, each in enumerate(dataset.sections)]
    hint = ["The detail “headline” adds MRR and only-b; “all” adds the other baselines, OCS and PCS."]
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
        notes=(*dataset.notes, *paper.notes, *(hint if detail == "score" else [])),
    )
