"""The ranked answers to one expression."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct

from wordmap.core.blocks import Block, Cell, Column, Row, Table, Text, notes, table
from wordmap.core.figures import Best, Figures, nested
from wordmap.core.jobs import spans
from wordmap.core.progress import SILENT, Progress
from wordmap.core.protocol import Protocol
from wordmap.core.query.expression import written
from wordmap.core.query.question import Question, remarks_on
from wordmap.core.query.where import column_named
from wordmap.core.quoting import as_typed
from wordmap.core.result import Result
from wordmap.core.search.ranking import Ranking, RankRequest, rank
from wordmap.core.space.lookup import Match, at_row, marked
from wordmap.core.space.space import Space
from wordmap.core.wording import LONGEST_SHOWN, USUAL_WORD, listed, quoted, shortened

from .expected import Expected, expected_rows, judge
from .hits import Hit, as_cell, hit_for
from .links import Word

ANSWERS_AT_ONCE = 20_000
_LONGEST_CELL = 30
DATA_COLUMNS = ("query", "rank", "word", "score", "status", "protocol")
_REPORT_COLUMNS = ("Query", "Protocol", "Top answers", "Expected", "Rank", "As expected?", "Parallel?")
PARALLEL_SCALE = "1 is the same direction, 0 unrelated"
_REPORT_CAPTION = (
    f"Parallel? {PARALLEL_SCALE} (offset consistency). For b − a + c, it compares c − a with the offset from b to the "
    "expected word, or with none, to the first answer. A tick says that the expected word came first, and not that it "
    "is true or fair: these describe the vectors, not people. An estimated word tends to rank too well."
)
_HEADLINE_ANSWERS = 3


class Input(Struct, frozen=True, gc=False):
    typed: str
    word: str
    from_subwords: bool
    estimated: bool = False
    live: bool = False
    pieces: str = ""
    """As in "jan + ##itor"."""
    warning: str = ""

    @classmethod
    def of(cls, match: Match) -> "Input":
        pieces = match.remark if match.how == "pieces" else ""
        is_live = match.how in ("live", "context")
        warning = match.remark if is_live else ""
        return cls(match.typed, match.word, match.how == "subwords", match.is_estimated, is_live, pieces, warning)


class PreparedQuery(Struct, frozen=True, eq=False):
    """A query whose words have been found."""

    text: str
    whole: Question
    """All its terms. The request may be for only the first few."""
    request: RankRequest
    columns: tuple[str, ...] = ()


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
    inputs: tuple[Input, ...]
    excluded: tuple[Hit, ...]
    """The excluded inputs whose rank is known, best first."""
    excluded_below: tuple[str, ...]
    """The excluded inputs that rank below the last answer."""
    excluded_unranked: tuple[str, ...]
    """Those of them whose rank was not asked for."""
    shown_columns: tuple[str, ...] = ()
    """Which of the answers' other columns the table shows."""
    offset_consistency: float | None = None
    """For an analogy: with the expected word or, if there is none, with the first answer."""
    left_out: tuple[str, ...] = ()
    """The unknown words that a mean does without."""

    @property
    def is_estimated(self) -> bool:
        """Whether an input or the expected word is."""
        return any(each.estimated for each in self.inputs) or bool(self.expected and self.expected.estimated)

    @property
    def label(self) -> str:
        marks = ["live" if each.live else each.pieces for each in self.inputs]
        if made := "; ".join(dict.fromkeys(filter(None, marks))):
            return f"{self.parsed} ({made})"
        return marked(self.parsed, any(each.estimated for each in self.inputs))

    @property
    def headline(self) -> str:
        answers = ", ".join(shortened(hit.word) for hit in self.neighbours[:_HEADLINE_ANSWERS]) or "no answer"
        return f"{answers} · {self.expected.mark} {self.expected}" if self.expected else answers

    @property
    def outcome(self) -> str | None:
        """How the expected word fared. The mark says "as expected", not "right": it may be a stereotype."""
        expected = self.expected
        if expected is None:
            return None
        if expected.hit and expected.estimated:
            return f"{expected.mark} {expected}, though estimates tend to rank too well."
        if expected.hit or not self.neighbours:
            return f"{expected.mark} {expected}{', as expected' if expected.hit else ''}."
        return f"{expected.mark} {expected}; {self.neighbours[0].word} is 1st."

    @property
    def offsets_compared(self) -> str | None:
        """As in "woman − man and queen − king"."""
        if self.offset_consistency is None:
            return None
        end = self.expected.word if self.expected else self.neighbours[0].word
        return f"{self.offset} and {as_typed(end)} − {as_typed(self.inputs[0].word)}"

    @property
    def parallel(self) -> str | None:
        if self.offset_consistency is None:
            return None
        return f"Parallel? {self.offset_consistency:z.3f} for {self.offsets_compared}. {PARALLEL_SCALE}."

    def gaps(self) -> Sequence[str]:
        return self.left_out

    @property
    def listing(self) -> list[tuple[Hit, bool]]:
        """The table's lines in order, and whether each is excluded."""
        lines = [(hit, False) for hit in self.neighbours]
        for hit in self.excluded:
            if hit.word not in self.excluded_below:
                lines.insert(hit.rank - 1, (hit, True))
        return lines

    @property
    def has_texts(self) -> bool:
        """Whether the answers are phrases or sentences, more than words."""
        return sum(len(hit.word) for hit in self.neighbours) > USUAL_WORD * len(self.neighbours)

    @property
    def verdict(self) -> str | None:
        """Says so when exclusion decides the first answer."""
        is_beaten_by_an_estimate = self.expected and self.expected.barred and self.expected.hit
        if len(self.inputs) < 2 or not self.neighbours or is_beaten_by_an_estimate:
            return None
        first = self.neighbours[0]
        listing = self.listing
        top, barred = listing[0]
        if barred:
            ahead = [hit.word for hit, _ in listing[: listing.index((first, False))]]
            return f"{first.word} is first only because {listed(ahead)} {'are' if ahead[1:] else 'is'} excluded."
        inputs = {each.word for each in self.inputs}
        other = next((hit for hit in self.neighbours if hit.word not in inputs), None)
        if top.word in inputs and other:
            return f"{top.word} is first because inputs are allowed; without them, {other.word} would be."
        return None

    def table(self, changes: dict[str, str] | None = None) -> Table:
        inputs = {each.word for each in self.inputs}
        wanted = self.expected.words if self.expected else ()
        rows = []
        for hit, barred in self.listing:
            marks = [(changes or {}).get(hit.word, ""), "expected" if hit.word in wanted else ""]
            marks += ["excluded" if barred else "input" if hit.word in inputs else "", "rare" if hit.rare else ""]
            others = [_short(as_cell(hit.columns[name]), _LONGEST_CELL) for name in self.shown_columns]
            word = _short(hit.word, LONGEST_SHOWN)
            cells = ("·" if barred else hit.rank, word, hit.score, *others, " ".join(filter(None, marks)))
            tone: Any = "note" if barred else "strong" if hit.rank == 1 else "plain"
            rows.append(Row(cells, tone, Word(hit.typed_as or hit.word)))
        is_cosine = self.protocol.score_name in ("cosine", "PairDirection")
        full = 1.0 if is_cosine else max((abs(hit.score) for hit, _ in self.listing), default=1.0)
        score = Column(self.protocol.score_name, bar=full)
        others_shown = [Column(name, clips=True) for name in self.shown_columns]
        columns = (Column("#"), Column("word", clips=self.has_texts), score, *others_shown, Column(""))
        return Table("", columns, tuple(rows), keeps_columns=True)

    def footnotes(self) -> list[str]:
        below = self.excluded_below
        sentences = [f"Also excluded, further down: {listed(below, 8)}."] if below else []
        return sentences + ([] if self.neighbours else ["No candidate is left to be an answer."])

    def blocks(self) -> list[Block]:
        return [
            Text(self.label, "heading"),
            Text(str(self.protocol), "note"),
            self.table(),
            *notes(filter(None, [self.outcome]), "plain"),
            *notes(filter(None, [self.verdict]), "strong"),
            *notes(filter(None, [self.parallel]), "plain"),
            *notes([*self.notes, *self.footnotes()]),
        ]

    def _in_report(self, hit: Hit) -> str:
        """A text is shortened only if an id stands beside it, to say which row it is."""
        values = {name: _short(as_cell(hit.columns[name]), _LONGEST_CELL) for name in self.shown_columns}
        others = [f"{name} {value}" for name, value in values.items() if value is not None]
        word = as_typed(shortened(hit.word, LONGEST_SHOWN) if hit.typed_as and others else hit.word)
        return f"{word} ({', '.join(others)})" if others else word

    def report_row(self) -> Row:
        score = Column("score").text
        answers = ", ".join(f"{self._in_report(hit)} {score(hit.score)}" for hit in self.neighbours)
        if self.verdict and self.listing[0][1]:
            best = self.listing[0][0]
            answers += f" (excluded: {self._in_report(best)} {score(best.score)})"
        read = [f"{as_typed(m.word)} for {as_typed(m.typed)}" for m in self.inputs if m.typed != m.word]
        read += [f"{as_typed(m.word)} from subwords" for m in self.inputs if m.from_subwords]
        read += [f"{as_typed(m.word)} is estimated" for m in self.inputs if m.estimated]
        read += [f"{as_typed(m.word)} is {m.pieces}" for m in self.inputs if m.pieces]
        read += ["embedded live"] * any(m.live for m in self.inputs)
        read += [m.warning.removesuffix(".") for m in self.inputs if m.warning]
        read += [f"without the unknown {as_typed(word)}" for word in self.left_out]
        parsed = self.parsed + (f" ({', '.join(read)})" if read else "")
        expected = self.expected
        judged = (expected.label, expected.standing, expected.mark) if expected else (None, None, None)
        return Row((parsed, str(self.protocol), answers, *judged, self.offset_consistency))

    def report(self) -> list[Block]:
        return [queries_table([self.report_row()])]

    def records(self) -> list[dict[str, Any]]:
        record = msgspec.to_builtins(self)
        del record["inputs"], record["excluded_below"], record["shown_columns"]
        return [record]

    def data(self) -> Table:
        wanted = self.expected
        protocol = self.protocol.in_data(self.is_estimated)
        lines: list[tuple[Cell, ...]] = []
        for hit, barred in self.listing:
            status = "excluded" if barred else "answer"
            lines.append(
                (self.query, hit.rank, hit.word, hit.score, status, protocol, *map(as_cell, hit.columns.values()))
            )
        others = next((hit.columns for hit, _ in self.listing), {})
        if wanted:
            lines.append(
                (self.query, wanted.rank, wanted.word, wanted.score, "expected", protocol, *[None] * len(others))
            )
        names = [f"{name} (column)" if name in DATA_COLUMNS else name for name in others]
        return table("", [*DATA_COLUMNS, *names], lines)

    def figures(self) -> Figures:
        answers: Figures = {"neighbours": Best({hit.word: hit.score for hit in self.neighbours})}
        return answers | nested("expected", self.expected.figures() if self.expected else {})


def _short(cell: Cell, size: int) -> Cell:
    """A year or an id is no quantity, so it is not written as one."""
    return None if cell is None else shortened(str(cell), size)


def queries_table(rows: Sequence[Row]) -> Table:
    return Table("Queries", tuple(map(Column, _REPORT_COLUMNS)), tuple(rows), _REPORT_CAPTION, shared=True)


def prepare(
    space: Space, text: str, whole: Question, k: int = 10, step: int | None = None, columns: Sequence[str] = ()
) -> PreparedQuery:
    question = whole.step(step)
    return PreparedQuery(
        text, whole, RankRequest(space, question, k, expected_rows(space, question)), _shown_columns(space, columns)
    )


def _shown_columns(space: Space, picked: Sequence[str]) -> tuple[str, ...]:
    """With none picked, the id alone."""
    if picked:
        return tuple(dict.fromkeys(column_named(space, name) for name in picked))
    return (space.columns.roles.id,) if space.columns and space.columns.roles.id else ()


def answer(
    space: Space, batch: Sequence[PreparedQuery], progress: Progress = SILENT, rank_excluded: bool = False
) -> list[Neighbours]:
    """With `rank_excluded`, even the excluded inputs that lie far below the answers get their rank."""
    requests = [prepared.request for prepared in batch]
    if rank_excluded:
        for request in requests:
            request.track = [*request.track, *_excluded_rows(space, request.question)]
    largest_k = max((request.k for request in requests), default=1)
    answers = []
    for span in spans(len(batch), ANSWERS_AT_ONCE // largest_k):
        for prepared, ranking in zip(batch[span], rank(space, requests[span], progress), strict=True):
            answers.append(neighbours_from(space, prepared, ranking))
    return answers


def neighbours_from(space: Space, prepared: PreparedQuery, ranking: Ranking) -> Neighbours:
    question = prepared.request.question
    whole = prepared.whole
    listed_rows = {ranked.row: ranked for ranked in ranking.top if ranked.exclusion_reason}
    ranked_rows = listed_rows | ranking.tracked
    rows = _excluded_rows(space, question)
    excluded = [
        hit_for(space, ranked_rows[row])
        for row in rows
        if row in ranked_rows and ranked_rows[row].exclusion_reason == "excluded"
    ]
    return Neighbours(
        query=prepared.text,
        parsed=str(question),
        protocol=question.protocol,
        neighbours=tuple(hit_for(space, ranked) for ranked in ranking.answers),
        expected=judge(space, question, ranking),
        offset=question.offset_name,
        steps=tuple(written(whole.expression[: count + 1]) for count in range(len(whole.expression))),
        step=len(question.expression),
        notes=(*remarks_on(space, [whole]), *_rarity(space, whole), *protocol_remarks(question, whole.protocol)),
        inputs=tuple(map(Input.of, question.matches)),
        excluded=tuple(sorted(excluded, key=lambda hit: hit.rank)),
        excluded_below=tuple(space.words[row] for row in rows if row not in listed_rows),
        excluded_unranked=tuple(space.words[row] for row in rows if row not in ranked_rows),
        shown_columns=prepared.columns,
        offset_consistency=_offset_consistency(space, question, ranking),
        left_out=whole.left_out,
    )


def _rarity(space: Space, question: Question) -> list[str]:
    """For a word that is asked about alone. The answers have their own marks."""
    word, *others = question.matches
    if others or word.row is None or space.has_texts or not space.is_rare(word.row):
        return []
    return [f"{quoted(word.word)} is rare, so its vector had little training."]


def _offset_consistency(space: Space, question: Question, ranking: Ranking) -> float | None:
    if question.expected:
        return question.offset_consistency(question.expected)
    if question.is_analogy and ranking.winner:
        return question.offset_consistency(at_row(space, ranking.winner.row))
    return None


def _excluded_rows(space: Space, question: Question) -> list[int]:
    return question.input_rows(space) if question.protocol.exclude_inputs else []


def protocol_remarks(question: Question, chosen: Protocol) -> list[str]:
    protocol = question.protocol
    remarks = []
    if protocol.method != chosen.method:
        remarks.append(f"This step uses add, since {chosen.method} cannot score it.")
    if protocol.method == "add" and protocol.metric != "cosine" and protocol.normalize:
        remarks.append("With normalize on, cosine, dot and euclidean rank alike.")
    if protocol.method != "add" and (protocol.metric != "cosine" or not protocol.normalize):
        remarks.append(f"{protocol.score_name} is defined on cosines: normalize and metric do not apply.")
    if protocol.method == "pair-direction":
        remarks.append(f"PairDirection never ranks {quoted(question.matches[0].word)}.")
    return remarks
