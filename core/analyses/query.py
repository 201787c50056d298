"""One line of the query language, which gives neighbours, a relation or a similarity."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct, structs

from wordmap.core import limits
from wordmap.core.errors import QueryError, WordmapError
from wordmap.core.progress import SILENT, Progress
from wordmap.core.protocol import Protocol
from wordmap.core.query.question import read_query, resolve
from wordmap.core.quoting import as_typed
from wordmap.core.result import Request, Result
from wordmap.core.space.space import Space

if TYPE_CHECKING:
    from .neighbours import Posed


class Query(Request, frozen=True, tag="query"):
    text: str
    protocol: Protocol = Protocol()
    k: int = 10
    step: int | None = None
    """Answer only the first so many terms."""
    threshold: float | None = None
    """Where the line is drawn for `x ~ {…}`."""

    def __post_init__(self) -> None:
        if not 1 <= self.k <= limits.NEIGHBOURS:
            raise WordmapError(f"k is {self.k:,}; ask for between 1 and the limit of {limits.NEIGHBOURS:,} answers.")
        if self.step is not None and self.step < 1:
            raise WordmapError(f"The step is {self.step}; steps count from 1.")

    @property
    def title(self) -> str:
        return self.text

    def to_keep(self) -> "Query":
        """As the app keeps it: with five answers, which is what a cell of a report can show well."""
        return self if "~" in self.text else structs.replace(self, k=5)

    def run(self, spaces: Sequence[Space], progress: Progress = SILENT) -> Result:
        (outcome,) = run_queries(spaces[0], [self], progress)
        if isinstance(outcome, QueryError):
            raise outcome
        return outcome


class Word(Struct, frozen=True):
    """The link behind a word: its neighbours, under whichever protocol is in use when it is followed."""

    word: str

    def query(self, protocol: Protocol) -> Query:
        # PairDirection cannot score a single word.
        return Query(
            as_typed(self.word), protocol.replace(method="add") if protocol.method == "pair-direction" else protocol
        )


def run_queries(
    space: Space, queries: Sequence[Query], progress: Progress = SILENT, rank_excluded: bool | None = None
) -> Iterator[Result | QueryError]:
    """Answer in order, sharing passes over the rows. A bad query yields its error and spoils no other."""
    from .neighbours import Posed, answer

    outcomes: list[Result | QueryError | Posed] = []
    for query in queries:
        try:
            outcomes.append(_prepare(space, query, progress))
        except QueryError as error:
            outcomes.append(error)
    answers = iter(answer(space, [each for each in outcomes if isinstance(each, Posed)], progress, rank_excluded))
    return (next(answers) if isinstance(each, Posed) else each for each in outcomes)


def _prepare(space: Space, query: Query, progress: Progress) -> "Result | Posed":
    # A column of a table may hold None or NaN among its texts.
    if not isinstance(query.text, str):
        raise QueryError(f"{query.text!r} is no query; give a text.")
    parsed = read_query(space, query.text, query.protocol)
    if parsed.statements[0].versus:
        from .similarity import compare_expressions

        return compare_expressions(space, query, parsed, progress)
    if parsed.has_list:
        from .relation import answer_relation

        return answer_relation(space, query, parsed.statements, progress)
    from .neighbours import pose

    return pose(space, query, resolve(space, parsed.statements[0], query.protocol))
