"""A benchmark's questions one by one."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct

from wordmap.core.arrays import Floats, unit
from wordmap.core.blocks import Block, Plot, Point, Row, Table, notes, table
from wordmap.core.errors import WordmapError
from wordmap.core.figures import Figures, Roughly
from wordmap.core.formats.benchmark_sets import load_set, name_of, set_named
from wordmap.core.formats.datasets import Dataset
from wordmap.core.progress import SILENT, Progress
from wordmap.core.protocol import BENCHMARK, Protocol
from wordmap.core.quoting import as_typed
from wordmap.core.result import Change, LessonView, Request, Result
from wordmap.core.search.analogies.batch import NO_ROW, AnalogyBatch, word_vectors
from wordmap.core.space.reading import chunk_spans
from wordmap.core.space.space import Space
from wordmap.core.wording import listed, quoted

from ..query import Query
from .analogies import answerable, predict_with_all_ranks
from .frequency import benchmark_changes, for_benchmark
from .pairs import pair_cosines

_PLOTTED = 200
_RANK_AXIS = "power of ten of the rank (0 is 1st)"


class QuestionLine(Struct, frozen=True):
    section: str
    query: str
    """Typed into the explorer under the same protocol, this gives the same verdict, unless a note says not."""
    attempted: bool = False
    """Whether the space knows the question's words, so that it could be answered."""
    answer: str | None = None
    rank: int | None = None
    offset_consistency: float | None = None
    score: float | None = None
    """For a word pair, what people gave it."""
    cosine: float | None = None

    @property
    def position(self) -> tuple[float, float] | None:
        if self.score is not None and self.cosine is not None:
            return self.score, self.cosine
        if not self.rank or not self.offset_consistency:
            # A consistency of 0 stands for an offset of length 0, which has no direction.
            return None
        return self.offset_consistency, math.log10(self.rank)


class Answered(Result, frozen=True, kw_only=True):
    set: str
    protocol: Protocol
    lines: tuple[QuestionLine, ...]
    notes: tuple[str, ...] = ()

    @property
    def _is_pairs(self) -> bool:
        return self.lines[0].score is not None

    @property
    def headline(self) -> str:
        asked = [line for line in self.lines if line.attempted]
        if self._is_pairs:
            return f"{len(asked):,} of {len(self.lines):,} pairs are known"
        return f"{sum(line.rank == 1 for line in asked):,} of {len(asked):,} right"

    def blocks(self) -> list[Block]:
        placed = [(line, position) for line in self.lines if (position := line.position)]
        drawn = placed[:: max(math.ceil(len(placed) / _PLOTTED), 1)]
        points = tuple(
            Point(line.query, *at, self._tone(line), link=Query(line.query, self.protocol), labelled=False)
            for line, at in drawn
        )
        axes = ("people's score", "cosine") if self._is_pairs else ("parallel? (offset consistency)", _RANK_AXIS)
        caption = f"{len(drawn):,} of {len(placed):,} drawn." + (
            "" if self._is_pairs else " ✕: the expected word was not first."
        )
        rows = [Row(self._cells(line), self._tone(line), Query(line.query, self.protocol)) for line in self.lines]
        columns = ["pair", "score", "cosine"] if self._is_pairs else ["question", "answer", "rank", "parallel?"]
        plot: list[Block] = [Plot(f"{axes[1]} against {axes[0]}", *axes, points, caption=caption)] if points else []
        return [*plot, *notes([str(self.protocol), *self.notes]), table(f"Questions of {self.set}", columns, rows)]

    def _cells(self, line: QuestionLine) -> tuple[Any, ...]:
        if self._is_pairs:
            return line.query, line.score, line.cosine
        return line.query, line.answer if line.attempted else "(unknown word)", line.rank, line.offset_consistency

    def _tone(self, line: QuestionLine) -> Any:
        return "note" if not line.attempted else "plain" if self._is_pairs or line.rank == 1 else "warning"

    def records(self) -> list[dict[str, Any]]:
        shared = {"set": self.set, "protocol": msgspec.to_builtins(self.protocol)}
        return [msgspec.to_builtins(line) | shared for line in self.lines]

    def data(self) -> Table:
        names = ["score", "cosine"] if self._is_pairs else ["answer", "rank", "offset_consistency"]
        names = ["section", "query", "attempted", *names]
        protocol = str(self.protocol)
        return table(
            "", [*names, "protocol"], [(*(getattr(line, name) for name in names), protocol) for line in self.lines]
        )

    def figures(self) -> Figures:
        """Sums, since a set may have thousands of questions."""
        answerable_lines = [line for line in self.lines if line.attempted]
        right = sum(line.rank == 1 for line in answerable_lines)
        return {
            "lines/attempted": len(answerable_lines),
            "lines/right": Roughly(right, 2 + len(answerable_lines) // 1000),
            "lines/cosines": math.fsum(line.cosine or 0 for line in answerable_lines),
            "lines/offsets": math.fsum(line.offset_consistency or 0 for line in answerable_lines),
        }


class Questions(Request, frozen=True, tag="questions"):
    set: str | Dataset = "google"
    protocol: Protocol = BENCHMARK
    section: str | None = None

    @classmethod
    def from_lesson(cls, view: LessonView) -> "Questions":
        return cls(set_named(view.path), view.protocol or BENCHMARK)

    @property
    def title(self) -> str:
        return f"Questions: {self.section or name_of(self.set)}"

    def run(self, spaces: Sequence[Space], progress: Progress = SILENT) -> Answered:
        dataset = load_set(self.set)
        space, protocol, own_notes = for_benchmark(spaces[0], self.protocol, progress)
        if space is not spaces[0]:
            own_notes.append("Here the words are in order of frequency; asked as queries, a limit would count rows.")
        fitted = msgspec.structs.replace(self, protocol=protocol)
        lines = fitted._pairs(space, dataset) if dataset.scored else fitted._analogies(space, dataset, progress)
        return Answered(set=self.section or dataset.name, protocol=protocol, lines=tuple(lines), notes=tuple(own_notes))

    def _pairs(self, space: Space, dataset: Dataset) -> list[QuestionLine]:
        if self.section is not None:
            raise WordmapError(f"{dataset.name} is a set of word pairs, which has no sections; leave the section out.")
        pairs = pair_cosines(space, dataset, self.protocol)
        lines = []
        for (first, second, score), cosine, is_known in zip(
            dataset.scored, pairs.cosines.tolist(), pairs.is_known.tolist(), strict=True
        ):
            query = f"{as_typed(first)} ~ {as_typed(second)}"
            lines.append(QuestionLine(dataset.name, query, is_known, score=score, cosine=cosine if is_known else None))
        return lines

    def _analogies(self, space: Space, dataset: Dataset, progress: Progress) -> list[QuestionLine]:
        names = [section.name for section in dataset.sections]
        if self.section is not None and self.section not in names:
            raise WordmapError(f"{dataset.name} has no section {quoted(self.section)}; it has {listed(names, 20)}.")
        prepared = answerable(space, dataset, self.protocol)
        batch = prepared.batch
        (predictions,) = predict_with_all_ranks(space, batch, self.protocol, [], progress)
        answer_rows = (predictions.excluding if self.protocol.exclude_inputs else predictions.allowing).tolist()
        ranks = predictions.ranks.tolist()
        consistencies = _offset_consistencies(space, batch, self.protocol)
        question_of = {item: question for question, item in enumerate(prepared.known.tolist())}
        lines = []
        for index, (*given, right_words) in enumerate(prepared.items):
            section = names[prepared.sections[index]]
            if self.section not in (None, section):
                continue
            question = question_of.get(index)
            if question is None:
                lines.append(QuestionLine(section, _as_query(*given, right_words[0])))
                continue
            answer = None if answer_rows[question] == NO_ROW else space.words[answer_rows[question]]
            expected = right_words[0] if len(right_words) == 1 else space.words[batch.right_rows[question][0]]
            # Of several right answers, ask for the one that came.
            expected = next((word for word in right_words if answer and word.upper() == answer.upper()), expected)
            query = _as_query(*given, expected)
            lines.append(QuestionLine(section, query, True, answer, ranks[question] or None, consistencies[question]))
        return lines

    def changes_since(self, revision: int, spaces: Sequence[Space]) -> Iterator[Change]:
        if revision == 1:
            yield from benchmark_changes(spaces, self.protocol)


def _as_query(*words: str) -> str:
    return "{} : {} :: {} : {}".format(*map(as_typed, words))


def _offset_consistencies(space: Space, batch: AnalogyBatch, protocol: Protocol) -> list[float]:
    """For each question, the cosine of a* − a with b* − b."""
    rows = np.column_stack([batch.inputs, batch.expected])
    cosines: Floats = np.zeros(len(batch))
    for span in chunk_spans(len(batch), space.dimensions):
        b, a, a_star, b_star = (word_vectors(space, column, protocol) for column in rows[span].T)
        cosines[span] = np.vecdot(unit(a_star - a), unit(b_star - b))
    return list(cosines.tolist())
