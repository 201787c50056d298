"""How the words of one answer stood in another: at the step before, under another protocol, or in another space."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from msgspec import Struct

from wordmap.core.blocks import Block, Column, Row, Table, Text, notes, table
from wordmap.core.figures import Figures, nested
from wordmap.core.progress import SILENT, Progress
from wordmap.core.protocol import Protocol
from wordmap.core.query.question import single_question
from wordmap.core.result import Change, Request, Result
from wordmap.core.search.ranking import rank
from wordmap.core.space.lookup import find
from wordmap.core.space.names import told_apart
from wordmap.core.space.space import Space

from .neighbours import Neighbours, answer, neighbours_from, prepare
from .query import Query
from .revisions import by_unknown_words

# Each exact rank costs two comparisons a row.
MOST_TRACKED = 60


class Movement(Struct, frozen=True):
    before: Neighbours
    ranks: dict[str, int | str]
    """For each word of the present answer, its rank before, or why it had none."""
    changes: dict[str, str]


def movement(now: Neighbours, space: Space, query: Query, progress: Progress) -> Movement:
    """Answer `query` on `space`, and find the words of `now` in that answer, however deep."""
    question = single_question(space, query.text, query.protocol, "A comparison of ranks")
    prepared = prepare(space, query.text, question, query.k, query.step)
    hits = now.neighbours[:MOST_TRACKED]
    rows = {}
    for hit in hits:
        match = find(space, hit.word)
        if match and match.row is not None:
            rows[hit.word] = match.row
    prepared.request.track = [*prepared.request.track, *rows.values()]
    (ranking,) = rank(space, [prepared.request], progress)
    ranks: dict[str, int | str] = {}
    for hit in hits:
        if hit.word in rows:
            ranked = ranking.tracked[rows[hit.word]]
            ranks[hit.word] = ranked.rank or str(ranked.exclusion_reason)
        else:
            ranks[hit.word] = "absent"
    changes = {hit.word: _change(ranks[hit.word], hit.rank) for hit in hits}
    return Movement(neighbours_from(space, prepared, ranking), ranks, changes)


def _change(before: int | str, now: int) -> str:
    if isinstance(before, str):
        return "new"
    if before == now:
        return "="
    arrow = "↑" if before > now else "↓"
    moved = abs(before - now)
    return f"{arrow}{moved}" if moved < 1000 else f"{arrow}far"


class Contrasted(Result, frozen=True):
    query: str
    protocol: Protocol
    spaces: tuple[str, str]
    answers: tuple[Neighbours, Neighbours]
    ranks_in_second: dict[str, int | str]
    ranks_in_first: dict[str, int | str]

    def blocks(self) -> list[Block]:
        first, second = self.answers
        shared = {hit.word.casefold() for hit in first.neighbours} & {hit.word.casefold() for hit in second.neighbours}
        blocks: list[Block] = [Text(first.label, "heading"), Text(str(self.protocol), "note")]
        ranks_in_other = (self.ranks_in_second, self.ranks_in_first)
        for name, each, ranks in zip(self.spaces, self.answers, ranks_in_other, strict=True):
            rows = [Row((hit.rank, hit.word, hit.score, ranks.get(hit.word))) for hit in each.neighbours]
            blocks.append(table(name, ["rank", "word", Column(self.protocol.score_name), "rank in the other"], rows))
            if each.outcome:
                blocks.append(Text(each.outcome, "plain"))
            blocks += notes(each.notes)
        return [*blocks, Text(f"{len(shared)} of the first {len(first.neighbours)} answers are shared.", "strong")]

    def data(self) -> Table:
        sides = zip(self.spaces, self.answers, (self.ranks_in_second, self.ranks_in_first), strict=True)
        rows = [
            (
                self.query,
                name,
                hit.rank,
                hit.word,
                hit.score,
                ranks.get(hit.word),
                self.protocol.in_data(each.is_estimated),
            )
            for name, each, ranks in sides
            for hit in each.neighbours
        ]
        return table("", ["query", "vectors", "rank", "word", "score", "rank in the other", "protocol"], rows)

    def figures(self) -> Figures:
        first, second = self.answers
        return nested("answers/1", first.figures()) | nested("answers/2", second.figures())


class Contrast(Request, frozen=True, tag="contrast"):
    """One query in two spaces."""

    text: str
    protocol: Protocol = Protocol()
    k: int = 10

    spaces_needed: ClassVar[int] = 2

    @property
    def title(self) -> str:
        return f"In two spaces: {self.text}"

    def run(self, spaces: Sequence[Space], progress: Progress = SILENT) -> Contrasted:
        first, second = told_apart(spaces[:2])
        query = Query(self.text, self.protocol, self.k)
        question = single_question(first, self.text, self.protocol, "A comparison of ranks")
        (here,) = answer(first, [prepare(first, self.text, question, self.k)], progress)
        there = movement(here, second, query, progress)
        back = movement(there.before, first, query, progress)
        return Contrasted(
            self.text, self.protocol, (first.name, second.name), (here, there.before), there.ranks, back.ranks
        )

    def changes_since(self, revision: int, spaces: Sequence[Space]) -> Iterator[Change]:
        if revision == 1:
            yield from by_unknown_words(spaces, self.text, self.protocol)
