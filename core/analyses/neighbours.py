"""The ranked answers to one expression."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import msgspec
from msgspec import Struct

from wordmap.core.blocks import Block, Cell, Column, Row, Table, Text, notes, table
from wordmap.core.jobs import spans
from wordmap.core.progress import SILENT, Progress
from wordmap.core.protocol import Protocol
from wordmap.core.query.expression import written
from wordmap.core.query.question import Question
from wordmap.core.quoting import as_typed
from wordmap.core.result import Result
from wordmap.core.search.ranking import Ask, Order, Place, rank
from wordmap.core.space.space import Space
from wordmap.core.wording import listed, quoted

from .expected import Expected, expected_rows, judge
from .query import Query, Word

ANSWERS_AT_ONCE = 20_000
DATA_COLUMNS = ("query", "rank", "word", "score", "status", "protocol")
_REPORT_COLUMNS = ("Query", "Protocol", "Top answers", "Expected", "Rank")


class Hit(Struct, frozen=True, gc=False):
    rank: int
    """An excluded word's rank counts all candidates; an answer's counts those that are allowed."""
    word: str
    score: float
    rare: bool = False


class Posed(Struct, frozen=True, eq=False):
    query: Query
    whole: Question
    ask: Ask
    ranks_excluded: bool = True
    """Whether its JSON ranks the excluded inputs that lie below the table."""


class Neighbours(Result, frozen=True):
    query: str
    parsed: str
    protocol: Protocol
    neighbours: tuple[Hit, ...]
    expected: Expected | None
    offset: str | None
    steps: tuple[str, ...]
    step: int
    notes: tuple[str, ...]

    # What follows rests on the search itself, which `answer` leaves here, outside the fields. Of the order's top it
    # keeps only the excluded rows.
    @property
    def _search(self) -> tuple[Space, Posed, Order]:
        found: tuple[Space, Posed, Order] = self.__dict__["search"]
        return found

    @property
    def question(self) -> Question:
        return self._search[1].ask.question

    @cached_property
    def excluded(self) -> tuple[Hit, ...]:
        """The barred inputs, best first. A deep rank takes a pass of its own, so it waits until it is asked for."""
        space, _, order = self._search
        rows = _barred_rows(space, self.question)
        places = {place.row: place for place in order.top} | order.tracked
        if unplaced := [row for row in rows if row not in places]:
            places |= rank(space, [Ask(space, self.question, 0, unplaced)])[0].tracked
        hits = [_hit(space, places[row]) for row in rows if places[row].bar == "excluded"]
        return tuple(sorted(hits, key=lambda hit: hit.rank))

    @property
    def listing(self) -> list[tuple[Hit, bool]]:
        """The table's lines in order, and whether each is excluded."""
        space, _, order = self._search
        lines = [(hit, False) for hit in self.neighbours]
        for place in order.top:
            lines.insert((place.would_rank or 1) - 1, (_hit(space, place), True))
        return lines

    @property
    def verdict(self) -> str | None:
        """Says so when exclusion decides the first answer."""
        if len(self.question.matches) < 2 or not self.neighbours:
            return None
        first, listing = self.neighbours[0], self.listing
        top, barred = listing[0]
        if barred:
            ahead = [hit.word for hit, _ in listing[: listing.index((first, False))]]
            return f"{first.word} is first only because {listed(ahead)} {'are' if ahead[1:] else 'is'} excluded."
        inputs = {match.word for match in self.question.matches}
        other = next((hit for hit in self.neighbours if hit.word not in inputs), None)
        if top.word in inputs and other:
            return f"{top.word} is first because inputs are allowed; without them, {other.word} would be."
        return None

    def table(self, changes: dict[str, str] | None = None) -> Table:
        inputs = {match.word for match in self.question.matches}
        wanted = self.expected.words if self.expected else ()
        rows = []
        for hit, barred in self.listing:
            marks = [(changes or {}).get(hit.word, ""), "expected" if hit.word in wanted else ""]
            marks += ["excluded" if barred else "input" if hit.word in inputs else "", "rare" if hit.rare else ""]
            cells = ("·" if barred else hit.rank, hit.word, hit.score, " ".join(filter(None, marks)))
            tone: Any = "note" if barred else "strong" if hit.rank == 1 else "plain"
            rows.append(Row(cells, tone, Word(hit.word)))
        is_cosine = self.protocol.score_name in ("cosine", "PairDirection")
        full = 1.0 if is_cosine else max((abs(hit.score) for hit, _ in self.listing), default=1.0)
        columns = (Column("#"), Column("word"), Column(self.protocol.score_name, bar=full), Column(""))
        return Table("", columns, tuple(rows))

    @property
    def _excluded_below(self) -> list[str]:
        space, _, order = self._search
        shown = {place.row for place in order.top}
        return [space.words[row] for row in _barred_rows(space, self.question) if row not in shown]

    def footnotes(self) -> list[str]:
        below = self._excluded_below
        sentences = [f"Also excluded, further down: {listed(below, 8)}."] if below else []
        return sentences + ([] if self.neighbours else ["No candidate is left to be an answer."])

    def blocks(self) -> list[Block]:
        offset = f"; offset {self.offset}" if self.offset else ""
        return [
            Text(self.parsed, "heading"),
            Text(f"{self.protocol}{offset}", "note"),
            self.table(),
            *notes([str(self.expected)] if self.expected else [], "plain"),
            *notes(filter(None, [self.verdict]), "strong"),
            *notes([*self.notes, *self.footnotes()]),
        ]

    def report_row(self) -> Row:
        score = Column("score").text
        answers = ", ".join(f"{as_typed(hit.word)} {score(hit.score)}" for hit in self.neighbours)
        if self.verdict and self.listing[0][1]:
            best = self.listing[0][0]
            answers += f" (excluded: {as_typed(best.word)} {score(best.score)})"
        question = self.question
        read = [f"{as_typed(m.word)} for {as_typed(m.typed)}" for m in question.matches if m.typed != m.word]
        read += [f"{as_typed(m.word)} from subwords" for m in question.matches if m.row is None]
        parsed = self.parsed + (f" ({', '.join(read)})" if read else "")
        expected: tuple[Cell, Cell] = (self.expected.word, self.expected.standing) if self.expected else (None, None)
        return Row((parsed, str(self.protocol), answers, *expected))

    def report(self) -> list[Block]:
        return [queries_table([self.report_row()])]

    def records(self) -> list[dict[str, Any]]:
        if self._search[1].ranks_excluded:
            excluded, unranked = list(self.excluded), []
        else:
            excluded, unranked = [hit for hit, barred in self.listing if barred], self._excluded_below
        return [msgspec.to_builtins(self) | {"excluded": msgspec.to_builtins(excluded), "excluded_unranked": unranked}]

    def data(self) -> Table:
        wanted = self.expected
        lines: list[tuple[Cell, ...]] = [
            (hit.rank, hit.word, hit.score, "excluded" if barred else "answer") for hit, barred in self.listing
        ]
        lines += [(wanted.rank, wanted.word, wanted.score, "expected")] if wanted else []
        protocol = str(self.protocol)
        return table("", DATA_COLUMNS, [(self.query, *line, protocol) for line in lines])


def queries_table(rows: Sequence[Row]) -> Table:
    return Table("Queries", tuple(map(Column, _REPORT_COLUMNS)), tuple(rows), shared=True)


def pose(space: Space, query: Query, whole: Question) -> Posed:
    question = whole.step(query.step or len(whole.matches))
    return Posed(query, whole, Ask(space, question, query.k, expected_rows(space, question)))


def answer(
    space: Space, batch: Sequence[Posed], progress: Progress = SILENT, rank_excluded: bool | None = None
) -> list[Neighbours]:
    """Excluded inputs below the table are ranked now (True), when they are asked for (None), or not in JSON (False)."""
    for posed in batch if rank_excluded else ():
        posed.ask.track = [*posed.ask.track, *_barred_rows(space, posed.ask.question)]
    if rank_excluded is False:
        batch = [msgspec.structs.replace(posed, ranks_excluded=False) for posed in batch]
    answers = []
    for span in spans(len(batch), ANSWERS_AT_ONCE // max((posed.ask.k for posed in batch), default=1)):
        orders = rank(space, [posed.ask for posed in batch[span]], progress)
        answers += [neighbours_from(space, posed, order) for posed, order in zip(batch[span], orders, strict=True)]
    return answers


def neighbours_from(space: Space, posed: Posed, order: Order) -> Neighbours:
    question, whole = posed.ask.question, posed.whole
    result = Neighbours(
        query=posed.query.text,
        parsed=str(question),
        protocol=question.protocol,
        neighbours=tuple(_hit(space, place) for place in order.top if not place.bar),
        expected=judge(space, question, order),
        offset=question.offset_name,
        steps=tuple(written(whole.expression[: count + 1]) for count in range(len(whole.expression))),
        step=len(question.matches),
        notes=(*whole.remarks(space), *_protocol_remarks(question, whole.protocol)),
    )
    result.__dict__["search"] = (space, posed, Order(tuple(place for place in order.top if place.bar), order.tracked))
    return result


def _hit(space: Space, place: Place) -> Hit:
    return Hit(place.rank or place.would_rank or 0, space.words[place.row], place.score, space.is_rare(place.row))


def _barred_rows(space: Space, question: Question) -> list[int]:
    return question.input_rows(space) if question.protocol.exclude_inputs else []


def _protocol_remarks(question: Question, chosen: Protocol) -> list[str]:
    protocol, remarks = question.protocol, []
    if protocol.method != chosen.method:
        remarks.append(f"This step uses add, since {chosen.method} cannot score it.")
    if protocol.method == "add" and protocol.metric != "cosine" and protocol.normalize:
        remarks.append("With normalize on, cosine, dot and euclidean rank alike.")
    if protocol.method != "add" and (protocol.metric != "cosine" or not protocol.normalize):
        remarks.append(f"{protocol.score_name} is defined on cosines: normalize and metric do not apply.")
    if protocol.method == "pair-direction":
        remarks.append(f"PairDirection never ranks {quoted(question.matches[0].word)}.")
    return remarks
