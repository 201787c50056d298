"""One relation over many words: {king, actor} - man + woman = {queen, actress}."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from wordmap.core.blocks import Block, Cell, Column, Row, Table, Text, notes, table
from wordmap.core.errors import QueryError
from wordmap.core.figures import Figures, nested
from wordmap.core.jobs import spans
from wordmap.core.progress import Progress
from wordmap.core.protocol import Protocol
from wordmap.core.query.expression import Statement, written
from wordmap.core.query.question import as_one_error, missing_from, remarks_on, resolve, single_question, unknown_words
from wordmap.core.quoting import as_typed
from wordmap.core.result import Result
from wordmap.core.space.lookup import UnknownWord
from wordmap.core.space.space import Space
from wordmap.core.wording import listed

from .links import QueryText
from .neighbours import (
    ANSWERS_AT_ONCE,
    DATA_COLUMNS,
    PARALLEL_SCALE,
    Neighbours,
    answer,
    prepare,
    protocol_remarks,
    queries_table,
)


class Skipped(Struct, frozen=True):
    query: str
    reason: str


class Relation(Result, frozen=True):
    query: str
    protocol: Protocol
    answers: tuple[Neighbours, ...]
    skipped: tuple[Skipped, ...]
    success_rate: float | None
    """The share of the answerable items whose expected word came first."""
    notes: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    """The words that the space lacks."""

    @property
    def summary(self) -> str:
        rate = self.success_rate
        count = len(self.answers)
        done = f"{count} answered" if rate is None else f"{round(rate * count)} of {count} as expected ({rate:.0%})"
        return done + (f"; {len(self.skipped)} could not be asked." if self.skipped else ".")

    @property
    def headline(self) -> str:
        firsts = [each.neighbours[0].word if each.neighbours else "none" for each in self.answers]
        return f"{listed(firsts, 8)} · {self.summary}"

    def gaps(self) -> Sequence[str]:
        return self.missing or [each.query for each in self.skipped]

    def table(self) -> Table:
        is_judged = self.success_rate is not None
        analogy = next((each for each in self.answers if each.offsets_compared), None)
        columns: list[str | Column] = ["query", "first answer"]
        # A narrow screen has room for only one of these, and the item's own table has both.
        columns.append("as expected?" if is_judged else Column(self.protocol.score_name))
        caption = ""
        if analogy:
            columns.append(Column("parallel?", 2))
            caption = f"Parallel? {PARALLEL_SCALE}. It compares two offsets, such as {analogy.offsets_compared}."
        rows = [self._row(each, is_judged) for each in self.answers]
        return table("", columns, [Row(row.cells[: len(columns)], row.tone, row.link) for row in rows], caption)

    def _row(self, item: Neighbours, is_judged: bool) -> Row:
        first = item.neighbours[0] if item.neighbours else None
        expected = item.expected
        judgement: Cell = first.score if first else None
        if is_judged:
            judgement = f"{expected.mark} {expected}" if expected else None
        cells = (item.label, first.word if first else None, judgement, item.offset_consistency)
        return Row(cells, "warning" if expected and not expected.hit else "plain", QueryText(item.query, self.protocol))

    def blocks(self) -> list[Block]:
        head: list[Block] = [Text(self.query, "heading", "query"), Text(str(self.protocol), "note", "protocol")]
        return [*head, Text(self.summary, "strong"), self.table(), *notes(self.notes)]

    def report(self) -> list[Block]:
        protocol = str(self.protocol)
        rows = [each.report_row() for each in self.answers]
        rows += [Row((each.query, protocol, each.reason)) for each in self.skipped]
        if self.success_rate is not None:
            rows.append(Row((f"{self.query} (together)", protocol, self.summary)))
        return [queries_table(rows)]

    def records(self) -> list[dict[str, Any]]:
        shared = {"list": self.query, "success_rate": self.success_rate}
        empty: dict[str, Any] = {
            "protocol": msgspec.to_builtins(self.protocol),
            "neighbours": [],
            "excluded": [],
            "expected": None,
        }
        answered = [record | shared for each in self.answers for record in each.records()]
        return answered + [{"query": each.query, "error": each.reason} | empty | shared for each in self.skipped]

    def data(self) -> Table:
        tables = [each.data() for each in self.answers]
        skipped = [(each.query, None, None, None, each.reason, str(self.protocol)) for each in self.skipped]
        columns = tables[0].columns if tables else DATA_COLUMNS
        padded = [cells + (None,) * (len(columns) - len(cells)) for cells in skipped]
        return table("", columns, [*(row for each in tables for row in each.rows), *padded])

    def figures(self) -> Figures:
        figures: Figures = {"skipped": len(self.skipped)}
        for number, item in enumerate(self.answers, 1):
            figures |= nested(f"answers/{number}", item.figures())
        return figures


def answer_relation(
    space: Space,
    text: str,
    statements: Sequence[Statement],
    protocol: Protocol,
    k: int,
    rank_excluded: bool,
    progress: Progress,
    columns: Sequence[str] = (),
) -> Relation:
    batch = []
    failures = {}
    skipped = []
    for statement in statements:
        item = written(statement.expression) + (f" = {as_typed(statement.expected)}" if statement.expected else "")
        try:
            batch.append(prepare(space, item, resolve(space, statement, protocol), k, columns=columns))
        except QueryError as error:
            skipped.append(Skipped(item, error.brief))
            failures[item] = error
    errors = list(failures.values())
    if not batch:
        raise as_one_error(space, errors)
    answers = tuple(answer(space, batch, progress, rank_excluded))
    hits = [each.expected.hit for each in answers if each.expected]
    unknown = unknown_words(errors)
    questions = [each.whole for each in batch]
    remarks = remarks_on(space, questions, unknown)
    remarks += [f"{item}: {error}" for item, error in failures.items() if not isinstance(error, UnknownWord)]
    remarks += [remark for each in batch for remark in protocol_remarks(each.whole, protocol)]
    return Relation(
        text,
        protocol,
        answers,
        tuple(skipped),
        success_rate=sum(hits) / len(hits) if hits else None,
        notes=tuple(dict.fromkeys(remarks)),
        missing=missing_from(questions, unknown),
    )


def in_parts(space: Space, relation: Relation, k: int, rank_excluded: bool) -> Iterator[Relation]:
    """The same with k answers an item, a few items at a time: all at once could take gigabytes."""
    texts = [each.query for each in relation.answers]
    for span in spans(len(texts), ANSWERS_AT_ONCE // k):
        batch = []
        for text in texts[span]:
            question = single_question(space, text, relation.protocol, "An item")
            batch.append(prepare(space, text, question, k))
        answers = tuple(answer(space, batch, rank_excluded=rank_excluded))
        skipped = relation.skipped if span.stop == len(texts) else ()
        yield msgspec.structs.replace(relation, answers=answers, skipped=skipped)
