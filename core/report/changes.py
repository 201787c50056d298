"""What this version computes differently from the one that made an entry. Replay names that, and checks the rest."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from wordmap.core.analyses.bias.aftermath import Debias
from wordmap.core.analyses.bias.survival import FIRST_WORDS
from wordmap.core.analyses.evaluation.frequency import for_benchmark
from wordmap.core.analyses.registry import Request
from wordmap.core.errors import QueryError
from wordmap.core.progress import SILENT
from wordmap.core.query.protocol import BENCHMARK, Protocol
from wordmap.core.query.question import read_query
from wordmap.core.space.lookup import find, is_cased
from wordmap.core.space.space import Space

EVERYTHING = ""
SENTENCES = "sentences"


class Change(NamedTuple):
    what: str
    parts: tuple[str, ...] = (EVERYTHING,)
    """How the titles of the tables, or the names of the rows, begin; or SENTENCES. None for a table that is gone."""

    def covers(self, *names: str) -> bool:
        return any(name.startswith(self.parts) for name in names)


def changes_since_methods_1(request: Request, spaces: Sequence[Space]) -> list[Change]:
    """Version 0.1.0 made entries by methods 1."""
    kind, changes = request.kind_name, []
    if kind == "info":
        changes.append(Change("the verdict", (SENTENCES,)))
    if any(_has_unknown_hyphenated_word(request, space) for space in spaces):
        changes.append(Change("a query with a hyphen in an unknown word"))
    if isinstance(request, Debias) and request.lists and _share_a_word(request.lists.equalize or request.lists.pairs):
        changes.append(Change("debiasing with pairs that share a word"))
    for space in spaces:
        if not space.is_in_frequency_order:
            parts = _resting_on_frequency(kind, getattr(request, "protocol", BENCHMARK), space)
            changes += [Change("what takes the first rows for the most frequent words", parts)] * bool(parts)
            if kind in ("explain", "stability") and len(space) > 1000:
                changes.append(Change("the answers under vocabulary limits", ()))
    return changes


def _has_unknown_hyphenated_word(request: Request, space: Space) -> bool:
    protocol = getattr(request, "protocol", Protocol())
    with suppress(QueryError):
        for statement in read_query(space, getattr(request, "text", ""), protocol).statements:
            words = [term.word for term in statement.expression + (statement.versus or ())] + [statement.expected or ""]
            if any("-" in word and not find(space, word, protocol.case) for word in words):
                return True
    return False


def _share_a_word(pairs: Sequence[tuple[str, str]]) -> bool:
    distinct = {frozenset(map(str.lower, pair)) for pair in pairs}
    return len(frozenset().union(*distinct)) < 2 * len(distinct)


def _resting_on_frequency(kind: str, protocol: Protocol, space: Space) -> tuple[str, ...]:
    is_benchmark = kind in ("eval", "questions", "compare", "debias")
    if is_benchmark and (space.knows_frequency or for_benchmark(space, protocol, SILENT)[1] != protocol):
        return (EVERYTHING,)
    # A sorted file that begins with capitals was taken to have one letter case.
    is_bias = kind in ("weat", "word-weat", "projection", "stability", "debias")
    if is_bias and is_cased(space) and not any(word.isalpha() and word.islower() for word in space.words[:30_000]):
        return (EVERYTHING,)
    is_large = len(space) > 1000
    return {
        "info": ("structure", "letter case", "Neighbours of"),
        "eval": (SENTENCES,) * bool(protocol.limit and protocol.limit < len(space)),
        "questions": (SENTENCES,) * bool(protocol.limit and protocol.limit < len(space)),
        "compare": ("Share of the", "The words that changed", SENTENCES),
        "debias": ("clusters", "neighbours", SENTENCES) * (len(space) > FIRST_WORDS),
        "weat": ("95% of random targets", SENTENCES) * (not space.knows_frequency),
        "explain": ("Under vocabulary limits",) * is_large,
        "stability": ("By vocabulary", SENTENCES) * is_large,
    }.get(kind, ())
