"""Linzen's (2016) baselines: would less than the analogy have given the same answer?"""

from contextlib import suppress

from msgspec import Struct

from wordmap.core.blocks import Row, Table, table
from wordmap.core.errors import QueryError
from wordmap.core.progress import Progress
from wordmap.core.query.expression import written
from wordmap.core.query.question import Question
from wordmap.core.search.analogies.batch import Weights
from wordmap.core.search.estimators import Basis
from wordmap.core.search.ranking import RankRequest, rank
from wordmap.core.space.lookup import Match
from wordmap.core.space.space import Space

BASELINES: dict[str, Weights] = {"only-b": (1, 0, 0), "ignore-a": (1, 0, 1), "add-opposite": (1, 1, -1)}
TOP = 10


class Baseline(Struct, frozen=True):
    name: str
    query: str
    answer: str | None
    sought: str
    sought_rank: int | None


def baselines(
    space: Space, question: Question, answer: Match, progress: Progress, basis: Basis | None
) -> list[Baseline]:
    protocol = question.protocol.replace(method="add")
    b, a, a_star = question.matches
    posed = {
        name: Question.of(list(zip(weights, question.matches, strict=True)), protocol)
        for name, weights in BASELINES.items()
    }
    posed["reversed"] = Question.of([(1, answer), (-1, a_star), (1, a)], protocol)
    found = []
    for name, each in posed.items():
        sought = b if name == "reversed" else answer
        with suppress(QueryError):
            # The reversed question holds a word that the basis lacks.
            (ranking,) = rank(
                space, [RankRequest(space, each, TOP)], progress, basis=None if name == "reversed" else basis
            )
            query = written(tuple(term for term in each.expression if term.weight))
            sought_rank = next((ranked.rank for ranked in ranking.top if ranked.row == sought.row), None)
            found.append(
                Baseline(
                    name, query, space.words[ranking.winner.row] if ranking.winner else None, sought.word, sought_rank
                )
            )
    return found


def baselines_table(lines: tuple[Baseline, ...]) -> Table:
    def same(line: Baseline) -> str:
        return "yes" if line.sought_rank == 1 else f"no ({line.sought_rank:,})" if line.sought_rank else "no"

    rows = [
        Row((line.query, line.answer, same(line)), "strong" if line.sought_rank == 1 else "plain") for line in lines
    ]
    back = "".join(
        f" The last is the question reversed, which seeks {e.sought}." for e in lines if e.name == "reversed"
    )
    caption = f"All by add, with the same exclusions; in brackets, the rank of the word sought, up to {TOP}.{back}"
    return table(f"Would less have given {lines[0].sought}?", ["query", "gives", "same?"], rows, caption)
