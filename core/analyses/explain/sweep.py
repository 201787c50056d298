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
from wordmap.core.wording import ordinal, quoted

from ..expected import Expected, expected_rows
from ..query import Query

RULES = {
    "unit vectors": {"method": "add", "normalize": True, "metric": "cosine"},
    "raw, cosine": {"method": "add", "normalize": False, "metric": "cosine"},
    "raw, dot": {"method": "add", "normalize": False, "metric": "dot"},
    "raw, euclidean": {"method": "add", "normalize": False, "metric": "euclidean"},
    "3CosMul": {"method": "mul", "normalize": True, "metric": "cosine"},
    "PairDirection": {"method": "pair-direction", "normalize": True, "metric": "cosine"},
}
_RULES_IN_WORDS = {
    "unit vectors": "With normalize",
    "raw, cosine": "Without normalize",
    "raw, dot": "By dot product",
    "raw, euclidean": "By distance",
    "3CosMul": "By multiplying (3CosMul)",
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
    if not limits:
        return {}
    named = {f"first {limit:,}": protocol.replace(limit=limit) for limit in limits}
    named[f"all {len(space):,}"] = protocol.replace(limit=None)
    return named


def sweep(
    space: Space, question: Question, protocols: dict[str, Protocol], progress: Progress, basis: Basis | None = None
) -> list[SweepLine]:
    """One search a line: the order with exclusion also tells the order without."""
    requests = {}
    for name, protocol in protocols.items():
        with suppress(QueryError):
            excluding = question.under(protocol.replace(exclude_inputs=True))
            requests[name] = RankRequest(space, excluding, 1, expected_rows(space, question))
    rankings = dict(zip(requests, rank(space, list(requests.values()), progress, basis=basis), strict=True))
    current = (rule_name(question.protocol), question.protocol.limit)
    lines = []
    for name, protocol in protocols.items():
        is_current = (rule_name(protocol), protocol.limit) == current
        if name in rankings:
            excluded = _outcome(space, protocol, rankings[name], excluding=True)
            allowed = _outcome(space, protocol, rankings[name], excluding=False)
            lines.append(SweepLine(name, excluded, allowed, is_current))
        else:
            lines.append(SweepLine(name, None, None, is_current))
    return lines


def _outcome(space: Space, protocol: Protocol, ranking: Ranking, excluding: bool) -> Outcome:
    """The first answer, and the best rank of any expected word."""
    expected = [each for each in ranking.tracked.values() if each.exclusion_reason != "not a candidate"]
    expected += [ranking.estimated] if ranking.estimated else []
    if excluding:
        winner = ranking.winner
        ranks = [each.rank for each in expected]
    else:
        winner = ranking.top[0] if ranking.top else None
        ranks = [each.would_rank for each in expected]
    answer = space.words[winner.row] if winner else None
    return Outcome(protocol.replace(exclude_inputs=excluding), answer, min(filter(None, ranks), default=None))


def sweep_table(
    title: str, lines: Sequence[SweepLine], text: str, protocol: Protocol, expected: Expected | None
) -> Table:
    def cell(line: SweepLine, outcome: Outcome | None) -> str:
        if outcome is None:
            return "cannot score it"
        shown = outcome.answer or "none"
        if expected and outcome.answer != expected.word:
            shown += f" · {expected.label} {_place(expected, outcome.expected_rank)}"
        if line.is_current and outcome.protocol.exclude_inputs == protocol.exclude_inputs:
            shown += " ◂"
        return shown

    def link(outcome: Outcome | None) -> Query | None:
        return Query(text, outcome.protocol) if outcome else None

    rows = []
    for line in lines:
        cells = (line.name, cell(line, line.excluded), cell(line, line.allowed))
        rows.append(Row(cells, cell_links=(None, link(line.excluded), link(line.allowed))))
    return table(title, ["", "inputs excluded", "inputs allowed"], rows, "◂ marks the rules in use.")


def _place(expected: Expected, rank: int | None) -> str:
    if rank is None:
        return "is barred"
    return f"{'would be' if expected.has_no_row else 'is'} {ordinal(rank)}"


def other_first_answers(rules: Sequence[SweepLine], protocol: Protocol, own: str) -> str:
    """A sentence for each scoring rule that does not give `own`."""
    sentences = []
    for line in rules:
        outcome = line.excluded if protocol.exclude_inputs else line.allowed
        # PairDirection nearly always gives another word, which is no news.
        if outcome and outcome.answer not in (own, None) and line.name != "PairDirection":
            sentences.append(f"{_RULES_IN_WORDS[line.name]}, {quoted(outcome.answer or '')} would come first.")
    return " ".join(sentences)
