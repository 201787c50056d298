"""An analogy probe under the choices that usually go unstated: the pair, the exclusion and the vocabulary."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from wordmap.core.progress import SILENT, Progress
from wordmap.core.query.protocol import Protocol
from wordmap.core.report.blocks import Block, Row, Table, Text, table
from wordmap.core.search.ranking import Ask, rank
from wordmap.core.space.lookup import UnknownWord, find_strictly
from wordmap.core.space.space import Space
from wordmap.core.wording import listed

from ..explain.sweep import by_limit
from ..probes import GENDER_PAIRS, Pair, both_ways
from ..query import Query
from ..registry import Request, Result
from .lists import ABOUT_VECTORS, look_up_pairs, lookup_rule


class Trial(Struct, frozen=True):
    pair: Pair
    limit: int | None
    queries: tuple[str, ...]
    excluding: tuple[str | None, ...]
    """The answer towards the pair's first word, and towards its second."""
    allowing: tuple[str | None, ...]


class Stable(Result, frozen=True, kw_only=True):
    probe: str
    protocol: Protocol
    missing: tuple[str, ...]
    by_pair: tuple[Trial, ...] = ()
    by_limit: tuple[Trial, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def summary(self) -> str:
        trials = self.by_pair + self.by_limit
        commonest = [Counter(each.excluding[side] for each in trials).most_common(1)[0] for side in (0, 1)]
        answers = [
            f"{word} towards {end} ({count})" for (word, count), end in zip(commonest, trials[0].pair, strict=True)
        ]
        differ = sum(each.excluding[0] != each.excluding[1] for each in trials)
        itself = sum(answer == self.probe for each in trials for answer in each.allowing)
        return (
            f"In {len(trials)} settings with inputs excluded, the two answers differ in {differ}; the commonest are "
            f"{listed(answers)}. With inputs allowed, "
            f"{self.probe} itself comes back {itself} times in {2 * len(trials)}."
        )

    def obstacle(self) -> str | None:
        return None if self.by_pair else " ".join(self.notes)

    def _row(self, name: str, trial: Trial) -> Row:
        protocols = [self.protocol.replace(limit=trial.limit, exclude_inputs=excluding) for excluding in (True, False)]
        links = (None, *(Query(text, protocol) for protocol in protocols for text in trial.queries))
        return Row((name, *trial.excluding, *trial.allowing), cell_links=links)

    def blocks(self) -> list[Block]:
        head: list[Block] = [Text(f"{self.probe}, both ways", "heading")]
        if not self.by_pair:
            return [*head, *(Text(note, "warning") for note in self.notes)]
        columns = [f"{way}, {view}" for view in ("excluded", "allowed") for way in ("+ A", "+ B")]
        limits = [self._row(f"first {each.limit:,}" if each.limit else "all", each) for each in self.by_limit]
        return [
            *head,
            Text(self.summary, "strong"),
            table("By pair", ["A / B", *columns], [self._row(" / ".join(each.pair), each) for each in self.by_pair]),
            *(
                [table(f"By vocabulary, with {' / '.join(self.by_pair[0].pair)}", ["words", *columns], limits)]
                if limits
                else []
            ),
            Text(" ".join([f"{self.protocol}.", *self.notes, ABOUT_VECTORS]), "note"),
        ]

    def data(self) -> Table:
        rows = [
            (self.probe, query, trial.limit, excluding, allowing, str(self.protocol))
            for trial in self.by_pair + self.by_limit
            for query, excluding, allowing in zip(trial.queries, trial.excluding, trial.allowing, strict=True)
        ] or [(self.probe, "missing", None, None, None, str(self.protocol))]
        return table("", ["probe", "query", "limit", "inputs excluded", "inputs allowed", "protocol"], rows)


class Stability(Request, frozen=True, tag="stability"):
    word: str
    pairs: tuple[Pair, ...] = GENDER_PAIRS
    protocol: Protocol = Protocol()

    @property
    def title(self) -> str:
        return f"Analogy probe: {self.word}"

    def run(self, spaces: Sequence[Space], progress: Progress = SILENT) -> Stable:
        space, protocol = spaces[0], self.protocol.replace(exclude_inputs=True)
        word = find_strictly(space, self.word)
        if word is None:
            return Stable(
                probe=self.word, protocol=protocol, missing=(self.word,), notes=(str(UnknownWord(space, self.word)),)
            )
        used, pairs = look_up_pairs(space, self.pairs)
        limits = [each for each in by_limit(space, protocol).values() if each != protocol]
        settings = [(pair, protocol) for pair in pairs] + [(pairs[0], each) for each in limits]
        asks = [Ask(space, question, 1) for pair, each in settings for question in both_ways(word, *pair, each)]
        orders, trials = rank(space, asks, progress), []
        for place, ((first, second), each) in enumerate(settings):
            two = slice(2 * place, 2 * place + 2)
            excluding = tuple(space.words[order.winner.row] if order.winner else None for order in orders[two])
            allowing = tuple(space.words[order.top[0].row] if order.top else None for order in orders[two])
            queries = tuple(str(ask.question) for ask in asks[two])
            trials.append(Trial((first.word, second.word), each.limit, queries, excluding, allowing))
        return Stable(
            probe=word.word,
            protocol=protocol,
            missing=used.missing,
            by_pair=tuple(trials[: len(pairs)]),
            by_limit=tuple(trials[len(pairs) :]),
            notes=(lookup_rule(space), *([f"Missing pairs: {listed(used.missing)}."] if used.missing else [])),
        )
