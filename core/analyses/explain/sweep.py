"""One question under every distinct protocol."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec import Struct

from wordmap.core.blocks import Row, Table, table
from wordmap.core.errors import QueryError
from wordmap.core.progress import Progress
from wordmap.core.protocol import Protocol
from wordmap.core.query.question import Question
from wordmap.core.search.estimators import Basis
from wordmap.core.search.ranking import Ranking, RankRequest, rank
from wordmap.core.space.space import Space
from wordmap.core.wording import listed

from ..expected import expected_rows
from ..query import Query

RULES = {
    "unit vectors": {"method": "add", "normalize": True, "metric": "cosine"},
    "raw, cosine": {"method": "add", "normalize": False, "metric": "cosine"},
    "raw, dot": {"method": "add", "normalize": False, "metric": "dot"},
    "raw, euclidean": {"method": "add", "normalize": False, "metric": "euclidean"},
    "3CosMul": {"method": "mul", "normalize": True, "metric": "cosine"},
    "PairDirection": {"method": "pair-direction", "normalize": True, "metric": "cosine"},
}
LIMITS = (1_000, 10_000, 100_000)


class Outcome(Struct, frozen=True):
    protocol: Protocol
    answer: str | None
    expected_rank: int | None


class SweepLine(Struct, frozen=True):
    name: str
    excluded: Outcome | None
    allowed: Outcome | None
    """None where the rule cannot score the question."""
    is_current: bool


def rule_name(protocol: Protocol) -> str:
    if protocol.method != "add":
        return protocol.score_name
    return "unit vectors" if protocol.normalize else f"raw, {protocol.metric}"


def by_rule(protocol: Protocol) -> dict[str, Protocol]:
    return {name: protocol.replace(**fields) for name, fields in RULES.items()}


def by_limit(space: Space, protocol: Protocol) -> dict[str, Protocol]:
    # The first 1,000 rows of a sorted file are no vocabulary that anyone would choose.
    usual = LIMITS if space.is_in_frequency_order else ()
    limits = sorted({limit for limit in (*usual, protocol.limit) if limit and limit < len(space)})
    named = {f"first {limit:,}": protocol.replace(limit=limit) for limit in limits}
    return named | {f"all {len(space):,}": protocol.replace(limit=None)} if named else {}


def sweep(
    space: Space, question: Question, protocols: dict[str, Protocol], progress: Progress, basis: Basis | None = None
) -> list[SweepLine]:
    """One search a line: the order with exclusion also tells the order without."""
    requests = {}
    for name, protocol in protocols.items():
        with suppress(QueryError):
            requests[name] = RankRequest(
                space, question.under(protocol.replace(exclude_inputs=True)), 1, expected_rows(space, question)
            )
    rankings = dict(zip(requests, rank(space, list(requests.values()), progress, basis=basis), strict=True))
    current = (rule_name(question.protocol), question.protocol.limit)
    return [
        SweepLine(
            name,
            _outcome(space, protocol, rankings[name], excluding=True) if name in rankings else None,
            _outcome(space, protocol, rankings[name], excluding=False) if name in rankings else None,
            (rule_name(protocol), protocol.limit) == current,
        )
        for name, protocol in protocols.items()
    ]


def _outcome(space: Space, protocol: Protocol, ranking: Ranking, excluding: bool) -> Outcome:
    winner = ranking.winner if excluding else next(iter(ranking.top), None)
    ranks = [
        p.rank if excluding else p.would_rank
        for p in ranking.tracked.values()
        if p.exclusion_reason != "not a candidate"
    ]
    answer = space.words[winner.row] if winner else None
    return Outcome(protocol.replace(exclude_inputs=excluding), answer, min(filter(None, ranks), default=None))


def sweep_table(title: str, lines: Sequence[SweepLine], text: str, protocol: Protocol, expected: str | None) -> Table:
    def cell(line: SweepLine, outcome: Outcome | None) -> str:
        if outcome is None:
            return "n/a"
        standing = "barred" if outcome.expected_rank is None else f"{outcome.expected_rank:,}"
        is_here = line.is_current and outcome.protocol.exclude_inputs == protocol.exclude_inputs
        return f"{outcome.answer or 'none'}{f' ({standing})' if expected else ''}{' ◂' if is_here else ''}"

    rows = [
        Row(
            (line.name, cell(line, line.excluded), cell(line, line.allowed)),
            cell_links=(
                None,
                *(Query(text, each.protocol) if each else None for each in (line.excluded, line.allowed)),
            ),
        )
        for line in lines
    ]
    caption = f"In brackets, the rank of {expected}. " if expected else ""
    caption += "n/a: the rule cannot score this query. " if any(line.excluded is None for line in lines) else ""
    return table(title, ["", "inputs excluded", "inputs allowed"], rows, caption + "◂ is the protocol in use.")


def dependence(space: Space, question: Question, progress: Progress) -> str | None:
    """One sentence, if another scoring rule gives another first answer. PairDirection nearly always does."""
    lines = sweep(
        space, Question(question.expression, question.matches, question.protocol), by_rule(question.protocol), progress
    )
    outcomes = {line.name: line.excluded if question.protocol.exclude_inputs else line.allowed for line in lines}
    answers = {name: outcome.answer for name, outcome in outcomes.items() if outcome}
    own = answers.get(rule_name(question.protocol))
    others = [
        f"{answer} under {name.replace(',', '')}"
        for name, answer in answers.items()
        if answer != own and name != "PairDirection"
    ]
    return f"The scoring rule matters: {listed(others, 2)}." if others else None
