"""The actual numbers of a word, or of each part of a sum, the sum and its answer."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from msgspec import Struct, structs

from wordmap.core.arrays import Floats
from wordmap.core.blocks import Bar, Bars, Block, Column, Row, Strips, Table, Text, notes, table
from wordmap.core.errors import QueryError
from wordmap.core.figures import Figures
from wordmap.core.progress import SILENT, Progress
from wordmap.core.protocol import Protocol
from wordmap.core.query.expression import Term, terms_of, written, written_part
from wordmap.core.query.question import Question, missing_from, read_query, remarks_on, resolve_sides
from wordmap.core.result import LessonView, Request, Result
from wordmap.core.search.ranking import RankRequest, rank
from wordmap.core.space.lookup import at_row, marked
from wordmap.core.space.space import Space

MOST_VECTORS = 40
_MOST_DRAWN = 1024
_MOST_BARS = 12
_CHECKED = 8

Part = Literal["word", "term", "sum", "answer"]


class NamedVector(Struct, frozen=True):
    name: str
    role: Part
    values: tuple[float, ...]
    """A term's include its sign and weight, so that the terms add up to the sum."""
    estimated: bool = False

    @property
    def label(self) -> str:
        return marked({"sum": "= sum", "answer": f"≈ {self.name}"}.get(self.role, self.name), self.estimated)


class Numbers(Result, frozen=True, kw_only=True):
    query: str
    protocol: Protocol
    values: tuple[float, ...]
    """Of the whole expression; of a list, those of its first item."""
    vectors: tuple[NamedVector, ...]
    dimension_names: tuple[str, ...]
    missing: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def headline(self) -> str:
        return f"{len(self.values):,} numbers: {_joined(self.values[:4])}, …"

    def blocks(self) -> list[Block]:
        shown = self._as_bars() if self.dimension_names else self._as_strips()
        return [*shown, *notes(self.notes)]

    def _as_bars(self) -> list[Block]:
        """Where the named dimensions are many, those with the largest values."""
        values = np.array([vector.values for vector in self.vectors])
        extent = (float(values.min()), float(values.max()))
        sizes = np.abs(values).max(axis=0)
        chosen = sorted(np.argsort(-sizes, kind="stable")[:_MOST_BARS].tolist())
        caption = f"The {len(chosen)} largest of {len(sizes):,} dimensions." if len(chosen) < len(sizes) else ""
        charts: list[Block] = []
        for vector in self.vectors:
            bars = tuple(Bar(self.dimension_names[index], vector.values[index]) for index in chosen)
            charts.append(Bars(vector.label, "value", bars, caption, extent=extent))
        if len(self.vectors) == 1:
            return charts
        columns = [Column("dimension"), *(Column(vector.label, 2) for vector in self.vectors)]
        rows = [(self.dimension_names[index], *(vector.values[index] for vector in self.vectors)) for index in chosen]
        return [table("", columns, rows), *charts]

    def _as_strips(self) -> list[Block]:
        count = len(self.values)
        drawn = "Each number" if count <= _MOST_DRAWN else f"Each of the first {_MOST_DRAWN:,} numbers"
        caption = f"{drawn} is one cell. No single number has a meaning of its own; compare the patterns."
        labels = tuple(vector.label for vector in self.vectors)
        values = tuple(vector.values[:_MOST_DRAWN] for vector in self.vectors)
        strips = Strips(f"{count:,} numbers for each word", labels, values, caption)
        if len(self.vectors) == 1:
            return [strips, Text(_joined(values[0]))]
        return [strips, structs.replace(strips.as_table(), title="", caption="")]

    def report(self) -> list[Block]:
        """A report gives the first numbers of the strips by itself."""
        return self.blocks() if self.dimension_names else [self._as_strips()[0], *notes(self.notes)]

    def data(self) -> Table:
        names = self.dimension_names or [f"d{index}" for index in range(len(self.values))]
        rows = [Row((marked(each.name, each.estimated), each.role, *each.values)) for each in self.vectors]
        return table("", ["name", "role", *names], rows)

    def figures(self) -> Figures:
        """Not the answer's, which a tie could change."""
        given = [vector for vector in self.vectors if vector.role != "answer"]
        return {f"vectors/{number}": vector.values[:_CHECKED] for number, vector in enumerate(given, 1)}


def _joined(values: Sequence[float]) -> str:
    return ", ".join(f"{value:z.3g}" for value in values)


class Vector(Request, frozen=True, tag="vector"):
    text: str
    protocol: Protocol = Protocol()

    @classmethod
    def from_lesson(cls, view: LessonView) -> "Vector":
        return cls(view.text, view.protocol or Protocol())

    @property
    def title(self) -> str:
        return f"Numbers: {self.text}"

    def run(self, spaces: Sequence[Space], progress: Progress = SILENT) -> Numbers:
        space = spaces[0]
        # Only a sum has numbers of its own.
        protocol = self.protocol.replace(method="add")
        questions, unknown = resolve_sides(space, read_query(space, self.text, protocol), protocol)
        if all(question.terms == (Term(1, question.terms[0].word),) for question in questions):
            vectors = [_named(each, "word", each.matches[0].vector) for each in questions]
            scale = "Nothing is scaled."
        else:
            vectors = _worked_out(space, questions[0], progress) if len(questions) == 1 else _sums(questions)
            scale = "Each word is first scaled to length 1 (normalize)." if protocol.normalize else "Nothing is scaled."
        if len(vectors) > MOST_VECTORS:
            raise QueryError(f"The numbers of up to {MOST_VECTORS} words can be shown; shorten the query.")
        return Numbers(
            query=self.text,
            protocol=protocol,
            values=next(vector.values for vector in vectors if vector.role != "term"),
            vectors=tuple(vectors),
            dimension_names=space.dimension_names,
            missing=missing_from(questions, unknown),
            notes=(*remarks_on(space, questions, unknown), scale),
        )


def _named(question: Question, role: Part, values: Floats) -> NamedVector:
    return NamedVector(str(question), role, tuple(values.tolist()), question.is_estimated)


def _sums(questions: Sequence[Question]) -> list[NamedVector]:
    return [_named(question, "word", question.part_vectors.sum(axis=0)) for question in questions]


def _worked_out(space: Space, question: Question, progress: Progress) -> list[NamedVector]:
    """Each part, their sum, and the first answer if there is one."""
    estimated = {match.word for match in question.matches if match.is_estimated}
    vectors: list[NamedVector] = []
    for part, values in zip(question.expression, question.part_vectors.tolist(), strict=True):
        name = written_part(part) if vectors else written((part,))
        is_estimated = any(term.word in estimated for term in terms_of((part,)))
        vectors.append(NamedVector(name, "term", tuple(values), is_estimated))
    vectors.append(_named(question, "sum", question.vector()))
    (ranking,) = rank(space, [RankRequest(space, question, 1)], progress)
    if ranking.winner:
        answer = at_row(space, ranking.winner.row)
        vectors.append(NamedVector(answer.word, "answer", tuple(question.scaled(answer).tolist())))
    return vectors
