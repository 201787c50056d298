"""Linzen's (2016) baselines: would less than the analogy have given the same answer?"""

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
from wordmap.core.wording import ordinal

BASELINES: dict[str, Weights] = {"only-b": (1, 0, 0), "ignore-a": (1, 0, 1), "add-opposite": (1, 1, -1)}
"""The weights of b, a and a* in the analogy b − a + a*."""
BASELINES_IN_WORDS = {
    "only-b": "no arithmetic: the nearest word",
    "ignore-a": "no subtraction",
    "add-opposite": "the opposite offset",
    "reversed": "the question backwards",
}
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
    """Each of BASELINES seeks `answer`; the reversed question starts from it and seeks b. Some cannot be scored."""
    protocol = question.protocol.replace(method="add")
    b, a, a_star = question.matches
    found = []
    for name, weights in BASELINES.items():
        reduced = Question.of(list(zip(weights, question.matches, strict=True)), protocol)
        found.append(_baseline(space, name, reduced, answer, progress, basis))
    backwards = Question.of([(1, answer), (-1, a_star), (1, a)], protocol)
    # The reversed question holds a word that the basis lacks.
    found.append(_baseline(space, "reversed", backwards, b, progress, basis=None))
    return [baseline for baseline in found if baseline]


def _baseline(
    space: Space, name: str, question: Question, sought: Match, progress: Progress, basis: Basis | None
) -> Baseline | None:
    try:
        (ranking,) = rank(space, [RankRequest(space, question, TOP)], progress, basis=basis)
    except QueryError:
        return None
    query = written(tuple(term for term in question.terms if term.weight))
    answer = space.words[ranking.winner.row] if ranking.winner else None
    rank_of_row = {ranked.row: ranked.rank for ranked in ranking.top}
    sought_rank = None if sought.row is None else rank_of_row.get(sought.row)
    return Baseline(name, query, answer, sought.word, sought_rank)


def _row(line: Baseline) -> Row:
    verdict = "no"
    if line.sought_rank:
        verdict = "yes" if line.sought_rank == 1 else f"no; it is {ordinal(line.sought_rank)}"
    cells = (line.query, line.answer, verdict, BASELINES_IN_WORDS[line.name])
    return Row(cells, "strong" if line.sought_rank == 1 else "plain")


def baselines_table(lines: tuple[Baseline, ...]) -> Table:
    caption = "A yes means that the full analogy was not needed. All of its words stay excluded."
    if lines[-1].name == "reversed":
        caption += f" Backwards, a yes means that {lines[-1].sought} comes back."
    title = f"Would a simpler query give {lines[0].sought} too? (baselines)"
    return table(title, ["query", "gives", "same?", "what it tries"], map(_row, lines), caption)
