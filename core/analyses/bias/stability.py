"""An analogy probe under the choices that usually go unstated: the pair, the exclusion and the vocabulary."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple, Self

import numpy as np
from msgspec import Struct, structs

from wordmap.core.blocks import Block, Row, Table, Text, notes, table
from wordmap.core.figures import Figures, FirstAnswers
from wordmap.core.formats.probe_files import GENDER_PAIRS, Pair, split_pairs
from wordmap.core.jobs import spans
from wordmap.core.progress import SILENT, Progress
from wordmap.core.protocol import Protocol
from wordmap.core.query.expression import Term, written_part
from wordmap.core.query.question import Question
from wordmap.core.quoting import as_typed
from wordmap.core.result import Change, Result
from wordmap.core.search.analogies.batch import NO_ROW, AnalogyBatch, Task
from wordmap.core.search.analogies.predict import predict
from wordmap.core.search.ranking import RankRequest, rank
from wordmap.core.sources.bias_axis import look_up_pairs
from wordmap.core.space.lookup import Match, UnknownWord, find_estimate, marked
from wordmap.core.space.making import find_for_a_test
from wordmap.core.space.space import Space
from wordmap.core.space.substitutions import substitution_notes
from wordmap.core.wording import listed

from ..explain.sweep import by_limit
from ..query import Query
from ..revisions import by_letter_case, by_row_order
from .editing import BiasRequest, pairs_text
from .lists import ABOUT_VECTORS, lookup_rule

_WORDS_A_BATCH = 1000


class _Answers(NamedTuple):
    """One word's first answer along each offset."""

    excluding: tuple[str | None, ...]
    allowing: tuple[str | None, ...]
    would_win: tuple[bool, ...] = ()


class Trial(Struct, frozen=True):
    """One word sent both ways along one pair, under one limit on the vocabulary."""

    pair: Pair
    limit: int | None
    queries: tuple[str, ...]
    excluding: tuple[str | None, ...]
    """The answer towards the pair's first word, and towards its second."""
    allowing: tuple[str | None, ...]
    would_win: int = 0
    """For an estimated word, which is never an answer: in how many directions it would come first if it had a row."""


class Stable(Result, frozen=True, kw_only=True):
    probe: str
    protocol: Protocol
    missing: tuple[str, ...]
    by_pair: tuple[Trial, ...] = ()
    by_limit: tuple[Trial, ...] = ()
    notes: tuple[str, ...] = ()
    estimated: bool = False
    is_candidate: bool = True

    @property
    def headline(self) -> str:
        return self.summary if self.by_pair else " ".join(self.notes)

    @property
    def summary(self) -> str:
        trials = self.by_pair + self.by_limit
        answers = []
        for side, end in enumerate(trials[0].pair):
            counts = Counter(each.excluding[side] for each in trials)
            word, count = counts.most_common(1)[0]
            answers.append(f"{word} towards {end} ({count})")
        differ = sum(each.excluding[0] != each.excluding[1] for each in trials)
        itself = sum(each.allowing.count(self.probe) + each.would_win for each in trials)
        comes_back = "comes back" if self.is_candidate else "would come back, were it a candidate,"
        return (
            f"Of {len(trials)} tries with inputs excluded, the two directions differ in {differ}; the commonest are "
            f"{listed(answers)}. With inputs allowed, "
            f"{self.probe} itself {comes_back} {itself} times in {2 * len(trials)}."
        )

    def obstacle(self) -> str | None:
        return None if self.by_pair else " ".join(self.notes)

    def _row(self, name: str, trial: Trial) -> Row:
        protocols = [self.protocol.replace(limit=trial.limit, exclude_inputs=excluding) for excluding in (True, False)]
        links = (None, *(Query(text, protocol) for protocol in protocols for text in trial.queries))
        return Row((name, *trial.excluding, *trial.allowing), cell_links=links)

    def blocks(self) -> list[Block]:
        heading = Text(f"{marked(self.probe, self.estimated)}, sent both ways along each pair", "heading")
        if not self.by_pair:
            return [heading, *notes(self.notes, "warning")]
        columns = ["towards A", "towards B", "A, inputs allowed", "B, inputs allowed"]
        rows = [self._row(" / ".join(each.pair), each) for each in self.by_pair]
        blocks: list[Block] = [heading, Text(self.summary, "strong"), table("By pair", ["pair A / B", *columns], rows)]
        if self.by_limit:
            first_pair = " / ".join(self.by_pair[0].pair)
            rows = [self._row(f"first {each.limit:,}" if each.limit else "all", each) for each in self.by_limit]
            blocks.append(table(f"With fewer words to choose from, along {first_pair}", ["words", *columns], rows))
        blocks.append(Text(" ".join([f"{self.protocol}.", *self.notes, ABOUT_VECTORS]), "note"))
        return blocks

    def data(self) -> Table:
        rows = [
            (self.probe, query, trial.limit, excluding, allowing, self.protocol.in_data(self.estimated))
            for trial in self.by_pair + self.by_limit
            for query, excluding, allowing in zip(trial.queries, trial.excluding, trial.allowing, strict=True)
        ]
        missing = (self.probe, "missing", None, None, None, str(self.protocol))
        return table(
            "", ["probe", "query", "limit", "inputs excluded", "inputs allowed", "protocol"], rows or [missing]
        )

    def figures(self) -> Figures:
        figures: Figures = {}
        for field, trials in (("by_pair", self.by_pair), ("by_limit", self.by_limit)):
            answers = [answer or "" for trial in trials for answer in (*trial.excluding, *trial.allowing)]
            figures[field] = FirstAnswers(tuple(answers))
        return figures


class Stability(BiasRequest, frozen=True, tag="stability"):
    word: str
    pairs: tuple[Pair, ...] = GENDER_PAIRS
    protocol: Protocol = Protocol()

    @property
    def title(self) -> str:
        return f"Analogy probe: {self.word}"

    def editable_lists(self) -> dict[str, str]:
        return {"word": self.word, "pairs": pairs_text(self.pairs)}

    def _with_lists(self, texts: Sequence[str]) -> Self:
        word, pairs = texts
        return structs.replace(self, word=word.strip(), pairs=split_pairs(pairs))

    def with_protocol(self, protocol: Protocol) -> Self:
        return structs.replace(self, protocol=protocol)

    def run(self, spaces: Sequence[Space], progress: Progress = SILENT) -> Stable:
        return next(self.run_many([self], spaces, progress))

    @classmethod
    def run_many(cls, requests: Sequence[Self], spaces: Sequence[Space], progress: Progress) -> Iterator[Stable]:
        for (pairs, protocol), group in groupby(requests, key=attrgetter("pairs", "protocol")):
            words = [request.word for request in group]
            for span in spans(len(words), _WORDS_A_BATCH):
                yield from _run_batch(spaces[0], words[span], pairs, protocol.replace(exclude_inputs=True), progress)

    def changes_since(self, revision: int, spaces: Sequence[Space]) -> Iterator[Change]:
        if revision == 1:
            yield from by_letter_case(spaces[0])
            yield from by_row_order(spaces, "by_limit", "notes", past=1000)


def _run_batch(
    space: Space, typed: list[str], pair_words: tuple[Pair, ...], protocol: Protocol, progress: Progress
) -> Iterator[Stable]:
    """A result for each typed word. Every pair is tried under `protocol`, and the first under the other limits too."""
    found = {word: find_for_a_test(space, word) or find_estimate(space, word, "exact") for word in typed}
    matches = {word: match for word, match in found.items() if match}
    # Without a word to ask about, missing pairs are no error.
    if matches:
        used, pairs = look_up_pairs(space, pair_words)
        own_notes = [lookup_rule(space)]
        if used.missing:
            own_notes.append(f"Missing pairs: {listed(used.missing)}.")
        with_pairs = _trials(space, matches, pairs, protocol, progress)
        limited = [each for each in by_limit(space, protocol).values() if each != protocol]
        with_limits = [_trials(space, matches, pairs[:1], each, progress) for each in limited]
    for word in typed:
        if word not in matches:
            yield Stable(probe=word, protocol=protocol, missing=(word,), notes=(str(UnknownWord(space, word)),))
            continue
        yield Stable(
            probe=matches[word].word,
            protocol=protocol,
            missing=used.missing,
            by_pair=with_pairs[word],
            by_limit=tuple(each[word][0] for each in with_limits),
            notes=(*own_notes, *(substitution_notes([matches[word]]) if matches[word].row is None else ())),
            estimated=matches[word].is_estimated,
            is_candidate=matches[word].row is not None,
        )


def _trials(
    space: Space, matches: dict[str, Match], pairs: list[tuple[Match, Match]], protocol: Protocol, progress: Progress
) -> dict[str, tuple[Trial, ...]]:
    """For each typed word, a trial with each pair."""
    # Each pair gives two questions: word − second + first, and word − first + second.
    offsets = [ends for first, second in pairs for ends in ((second, first), (first, second))]
    offset_texts = [f"{written_part(Term(-1, away.word))} {written_part(Term(1, to.word))}" for away, to in offsets]
    pairs_have_rows = all(match.row is not None for pair in pairs for match in pair)
    stored = {typed: word for typed, word in matches.items() if word.row is not None and pairs_have_rows}
    answers = dict(
        zip(stored, _answers_of_rows(space, list(stored.values()), offsets, protocol, progress), strict=True)
    )
    trials = {}
    for typed, word in matches.items():
        found = answers.get(typed) or _answers_as_queries(space, word, offsets, protocol, progress)
        start = as_typed(word.word)
        queries = [f"{start} {text}" for text in offset_texts]
        trials[typed] = tuple(
            Trial(
                pair=(first.word, second.word),
                limit=protocol.limit,
                queries=tuple(queries[two]),
                excluding=found.excluding[two],
                allowing=found.allowing[two],
                would_win=sum(found.would_win[two]),
            )
            for (first, second), two in zip(pairs, spans(len(offsets), 2), strict=True)
        )
    return trials


def _answers_of_rows(
    space: Space, words: list[Match], offsets: list[tuple[Match, Match]], protocol: Protocol, progress: Progress
) -> list[_Answers]:
    """The questions share their offsets, as a benchmark's do."""
    if not words:
        return []
    inputs = np.array([(word.row, away.row, toward.row) for word in words for away, toward in offsets], np.intp)
    # A batch needs expected answers and sections, of which nothing is read here.
    expected: list[tuple[int, ...]] = [(row,) for row in inputs[:, 0].tolist()]
    batch = AnalogyBatch(inputs, expected, np.zeros(len(inputs), np.intp))
    (predictions,) = predict(space, [Task(batch, protocol)], progress)
    excluding = predictions.excluding.reshape(len(words), -1).tolist()
    allowing = predictions.allowing.reshape(len(words), -1).tolist()

    @cache
    def word_at(row: int) -> str | None:
        return None if row == NO_ROW else space.words[row]

    return [_Answers(tuple(map(word_at, e)), tuple(map(word_at, a))) for e, a in zip(excluding, allowing, strict=True)]


def _answers_as_queries(
    space: Space, word: Match, offsets: list[tuple[Match, Match]], protocol: Protocol, progress: Progress
) -> _Answers:
    """Where a word has no row. As the expected word, it shows whether it would win if allowed."""
    questions = [Question.of([(1, word), (-1, away), (1, toward)], protocol, word) for away, toward in offsets]
    rankings = rank(space, [RankRequest(space, question, 1) for question in questions], progress)
    return _Answers(
        excluding=tuple(space.words[each.winner.row] if each.winner else None for each in rankings),
        allowing=tuple(space.words[each.top[0].row] for each in rankings),
        would_win=tuple(each.estimated is not None and each.estimated.would_rank == 1 for each in rankings),
    )
