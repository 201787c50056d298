"""Linzen's (2016) baselines: would less than the analogy have given the same answer?"""

from contextlib import suppress

from msgspec import Struct

from wordmap.core.errors import QueryError
from wordmap.core.progress import Progress
from wordmap.core.query.expression import written
from wordmap.core.query.question import Question
from wordmap.core.report.blocks import Row, Table, table
from wordmap.core.search.ranking import Ask, rank
from wordmap.core.search.scan import Basis
from wordmap.core.space.lookup import Match
from wordmap.core.space.space import Space

Weights = tuple[float, float, float]
"""Of b, a and a*. A word with no weight is still an input, and so is still excluded."""
ANALOGY: Weights = (1, -1, 1)
BASELINES: dict[str, Weights] = {"only-b": (1, 0, 0), "ignore-a": (1, 0, 1), "add-opposite": (1, 1, -1)}


class Baseline(Struct, frozen=True):
    name: str
    query: str
    answer: str | None
    sought: str
    sought_rank: int | None


def baselines(
    space: Space, question: Question, answer: Match, progress: Progress, basis: Basis | None
) -> list[Baseline]:
    protocol, (b, a, a_star) = question.protocol.replace(method="add"), question.matches
    posed = {
        name: Question.of(list(zip(weights, question.matches, strict=True)), protocol, answer)
        for name, weights in BASELINES.items()
    }
    posed["reversed"] = Question.of([(1, answer), (-1, a_star), (1, a)], protocol, b)
    asks = {}
    for name, each in posed.items():
        with suppress(QueryError):
            asks[name] = Ask(
                space, each, 1, [each.expected.row] if each.expected and each.expected.row is not None else []
            )
    # The reversed question holds a word that the basis lacks.
    forward = [ask for name, ask in asks.items() if name != "reversed"]
    orders = rank(space, forward, progress, basis=basis) + rank(space, list(asks.values())[len(forward) :], progress)
    return [
        Baseline(
            name,
            written(tuple(term for term in ask.question.expression if term.weight)),
            space.words[order.winner.row] if order.winner else None,
            (b if name == "reversed" else answer).word,
            next((place.rank for place in order.tracked.values()), None),
        )
        for (name, ask), order in zip(asks.items(), orders, strict=True)
    ]


def baselines_table(lines: tuple[Baseline, ...]) -> Table:
    def same(line: Baseline) -> str:
        return "yes" if line.sought_rank == 1 else f"no ({line.sought_rank:,})" if line.sought_rank else "no (barred)"

    rows = [
        Row((line.query, line.answer, same(line)), "strong" if line.sought_rank == 1 else "plain") for line in lines
    ]
    back = "".join(
        f" The last is the question reversed, which seeks {e.sought}." for e in lines if e.name == "reversed"
    )
    caption = f"All by add, with the same exclusions; in brackets, the rank of the word sought.{back}"
    return table(f"Would less have given {lines[0].sought}?", ["query", "gives", "same?"], rows, caption)
