"""The Why pane. All its views share one pass over the rows, which finds their cosines with the terms."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec import structs

from wordmap.core.blocks import Block, Table, Text, notes, table
from wordmap.core.errors import QueryError, WordmapError
from wordmap.core.figures import Best, Figures, FirstAnswers, nested
from wordmap.core.progress import SILENT, Progress
from wordmap.core.protocol import Protocol
from wordmap.core.query.question import Question, single_question
from wordmap.core.result import Change, LessonView, Request, Result
from wordmap.core.search.estimators import Basis
from wordmap.core.search.ranking import rank
from wordmap.core.space.lookup import at_row
from wordmap.core.space.space import Space

from ..neighbours import Neighbours, neighbours_from, prepare
from ..revisions import by_row_order, by_unknown_words, has_mean
from . import slider, sweep
from .as_python import as_python
from .baselines import Baseline, baselines, baselines_table
from .geometry import Breakdown, Offsets, break_down, offsets

_MOST_SHARED_TERMS = 8
_BROKEN_DOWN = 3


class Explanation(Result, frozen=True, kw_only=True):
    query: str
    protocol: Protocol
    answer: Neighbours
    rules: tuple[sweep.SweepLine, ...]
    limits: tuple[sweep.SweepLine, ...]
    breakdowns: tuple[Breakdown, ...]
    baselines: tuple[Baseline, ...]
    offsets: Offsets | None
    slider: slider.Slider | None
    python: str
    notes: tuple[str, ...]

    @property
    def headline(self) -> str:
        return self.answer.headline

    def gaps(self) -> Sequence[str]:
        return self.answer.gaps()

    def blocks(self) -> list[Block]:
        sweeps = {"Under each scoring rule": self.rules, "With fewer words to choose from": self.limits}
        first = self.answer.neighbours[0].word if self.answer.neighbours else "nothing"
        findings = [self.answer.outcome, self.offsets.verdict if self.offsets else None]
        blocks: list[Block] = [
            Text(" ".join(filter(None, findings)), "strong"),
            Text(f"{self.answer.label} gives {first} ({self.protocol}).", "note"),
            Text(sweep.other_first_answers(self.rules, self.protocol, first)),
            *(breakdown.bars() for breakdown in self.breakdowns),
        ]
        for title, lines in sweeps.items():
            if lines:
                blocks.append(sweep.sweep_table(title, lines, self.query, self.protocol, self.answer.expected))
        if self.baselines:
            blocks.append(baselines_table(self.baselines))
        if self.offsets:
            blocks += self.offsets.blocks()
        if self.slider:
            blocks += self.slider.blocks()
        return [*blocks, *notes(self.notes), Text("As Python", "heading"), Text(self.python, "code")]

    def data(self) -> Table:
        outcomes = [each for line in (*self.rules, *self.limits) for each in (line.excluded, line.allowed) if each]
        rows = [
            (self.query, each.protocol.in_data(self.answer.is_estimated), each.answer, each.expected_rank)
            for each in outcomes
        ]
        return table("", ["query", "protocol", "answer", "expected rank"], dict.fromkeys(rows))

    def figures(self) -> Figures:
        figures = nested("answer", self.answer.figures())
        for field, lines in (("rules", self.rules), ("limits", self.limits)):
            outcomes = [outcome for line in lines for outcome in (line.excluded, line.allowed) if outcome]
            figures[field] = FirstAnswers(tuple(outcome.answer or "" for outcome in outcomes))
        figures["baselines"] = FirstAnswers(tuple(baseline.answer or "" for baseline in self.baselines))
        if self.offsets:
            figures["offsets"] = (self.offsets.consistency, self.offsets.within_pair)
        if self.slider:
            figures["slider"] = Best(dict(self.slider.ranking))
        return figures


class Explain(Request, frozen=True, tag="explain"):
    text: str
    protocol: Protocol = Protocol()
    t: float = 1.0
    """Where the slider stands."""

    def __post_init__(self) -> None:
        if not slider.LOWEST <= self.t <= slider.HIGHEST:
            raise WordmapError(f"t is {self.t}; give a value from {slider.LOWEST:g} to {slider.HIGHEST:g}.")

    @classmethod
    def from_lesson(cls, view: LessonView) -> "Explain":
        return cls(view.text, view.protocol or Protocol())

    @property
    def title(self) -> str:
        return f"Why: {self.text}"

    def run(self, spaces: Sequence[Space], progress: Progress = SILENT) -> Explanation:
        space = spaces[0]
        question = single_question(space, self.text, self.protocol, "An explanation")
        # Moving the slider changes nothing else.
        fixed = space.recent(
            "explanation", (self.text, self.protocol), lambda: _explain(space, self.text, question, progress)
        )
        if not fixed.winner_intervals:
            return fixed.explanation
        try:
            at_t = slider.slide(space, question, self.t, fixed.winner_intervals, progress, fixed.basis)
        except QueryError:
            return fixed.explanation
        return structs.replace(fixed.explanation, slider=at_t)

    def changes_since(self, revision: int, spaces: Sequence[Space]) -> Iterator[Change]:
        if revision == 1:
            yield from by_unknown_words(spaces, self.text, self.protocol)
            yield from by_row_order(spaces, "limits", past=1000)
            if has_mean(self.text):
                yield Change("the parts of a score with a mean", ("breakdowns",))


class _FixedPart(NamedTuple):
    """All that does not depend on where the slider stands."""

    explanation: Explanation
    winner_intervals: tuple[slider.WinnerInterval, ...]
    basis: Basis | None


def _explain(space: Space, text: str, question: Question, progress: Progress) -> _FixedPart:
    protocol = question.protocol
    prepared = prepare(space, text, question)
    space.wait(progress)
    basis = Basis(space, question.vectors, progress) if len(question.matches) <= _MOST_SHARED_TERMS else None
    (ranking,) = rank(space, [prepared.request], progress, basis=basis)
    answer = neighbours_from(space, prepared, ranking)
    best = [at_row(space, ranked.row) for ranked in ranking.answers][:_BROKEN_DOWN]
    rules = sweep.by_rule(protocol)
    limits = sweep.by_limit(space, protocol)
    lines = sweep.sweep(space, question, rules | limits, progress, basis)
    result = Explanation(
        query=text,
        protocol=protocol,
        answer=answer,
        rules=tuple(lines[: len(rules)]),
        limits=tuple(lines[len(rules) :]),
        breakdowns=(),
        baselines=(),
        offsets=None,
        slider=None,
        python=as_python(space, question, prepared.request.k),
        notes=(*answer.notes, *_scope_notes(question)),
    )
    winner_intervals: tuple[slider.WinnerInterval, ...] = ()
    # Under a method that is not a sum, the sum may be zero; then these views have nothing to show.
    with suppress(QueryError):
        shown = {match.word: match for match in best}
        if question.expected:
            shown[question.expected.word] = question.expected
        result = structs.replace(result, breakdowns=tuple(break_down(question, match) for match in shown.values()))
        if question.is_analogy and best:
            is_right = answer.expected.hit if answer.expected else None
            # An expected word with no row may be right without being the first answer.
            is_first = is_right and answer.expected and not answer.expected.barred
            judged = best[0] if is_first or not question.expected else question.expected
            result = structs.replace(
                result,
                baselines=tuple(baselines(space, question, best[0], progress, basis)),
                offsets=offsets(space, question, judged, is_right),
            )
            winner_intervals = slider.winner_intervals(space, question, progress, basis)
    return _FixedPart(result, winner_intervals, basis)


def _scope_notes(question: Question) -> list[str]:
    remarks = []
    if question.protocol.score_name not in ("cosine", "dot"):
        remarks.append(f"The {question.protocol.score_name} score is no sum of terms, so the bars split the cosine.")
    if not question.is_analogy:
        remarks.append("An analogy, x - y + z, would also show simpler queries, its offsets and a slider.")
    return remarks
