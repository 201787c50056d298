"""One line of the query language, which gives neighbours, a relation or a similarity."""

from collections.abc import Iterator, Sequence

from msgspec import structs

from wordmap.core import limits
from wordmap.core.errors import QueryError, WordmapError
from wordmap.core.progress import SILENT, Progress
from wordmap.core.protocol import Protocol
from wordmap.core.query.question import read_query, resolve
from wordmap.core.result import Change, LessonView, Request
from wordmap.core.space.space import Space

from .neighbours import Neighbours, PreparedQuery, answer, prepare
from .relation import Relation, answer_relation
from .revisions import by_unknown_words, has_mean
from .similarity import Similarities, Similarity, compare_expressions

Answer = Neighbours | Relation | Similarity | Similarities


class Query(Request, frozen=True, tag="query"):
    text: str
    protocol: Protocol = Protocol()
    k: int = 10
    step: int | None = None
    """Answer only the first so many steps."""
    threshold: float | None = None
    """Where the line is drawn for `x ~ {…}`."""
    columns: tuple[str, ...] = ()
    """Which of a table's other columns to show beside the answers."""

    def __post_init__(self) -> None:
        if not 1 <= self.k <= limits.NEIGHBOURS:
            raise WordmapError(f"k is {self.k:,}; ask for between 1 and the limit of {limits.NEIGHBOURS:,} answers.")
        if self.step is not None and self.step < 1:
            raise WordmapError(f"The step is {self.step}; steps count from 1.")

    @classmethod
    def from_lesson(cls, view: LessonView) -> "Query":
        return cls(view.text, view.protocol or Protocol(), step=view.step).to_keep()

    @property
    def title(self) -> str:
        return f"{self.text}, up to term {self.step}" if self.step else self.text

    def to_keep(self) -> "Query":
        """As the app keeps it: with five answers, which is what a cell of a report can show well."""
        return self if "~" in self.text else structs.replace(self, k=5)

    def run(self, spaces: Sequence[Space], progress: Progress = SILENT) -> Answer:
        (outcome,) = run_queries(spaces[0], [self], progress)
        if isinstance(outcome, QueryError):
            raise outcome
        return outcome

    def changes_since(self, revision: int, spaces: Sequence[Space]) -> Iterator[Change]:
        if revision == 1:
            yield from by_unknown_words(spaces, self.text, self.protocol)
            if self.step and has_mean(self.text):
                yield Change("the steps of a query with a mean")


def run_queries(
    space: Space, queries: Sequence[Query], progress: Progress = SILENT, rank_excluded: bool = False
) -> Iterator[Answer | QueryError]:
    """Answer in order, sharing passes over the rows. A bad query yields its error and spoils no other."""
    outcomes: list[Answer | QueryError | PreparedQuery] = []
    for query in queries:
        try:
            outcomes.append(_begin(space, query, progress, rank_excluded))
        except QueryError as error:
            outcomes.append(error)
    batch = [each for each in outcomes if isinstance(each, PreparedQuery)]
    answers = iter(answer(space, batch, progress, rank_excluded))
    return (next(answers) if isinstance(each, PreparedQuery) else each for each in outcomes)


def ranks_are_cheap(space: Space) -> bool:
    """On a big space, the rank of an input that lies far down can take longer than the query itself."""
    return space.codes is None


def _begin(space: Space, query: Query, progress: Progress, rank_excluded: bool) -> Answer | PreparedQuery:
    """A list or a ~ is answered at once. A single expression is prepared, to be answered with the others."""
    # A column of a table may hold None or NaN among its texts.
    if not isinstance(query.text, str):
        raise QueryError(f"{query.text!r} is no query; give a text.")
    parsed = read_query(space, query.text, query.protocol, progress)
    if parsed.statements[0].versus:
        return compare_expressions(space, query.text, parsed, query.protocol, query.k, query.threshold, progress)
    if parsed.has_list:
        return answer_relation(
            space, query.text, parsed.statements, query.protocol, query.k, rank_excluded, progress, query.columns
        )
    question = resolve(space, parsed.statements[0], query.protocol)
    return prepare(space, query.text, question, query.k, query.step, query.columns)
