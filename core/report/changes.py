"""What this version computes differently from 0.1.0, whose entries are of revision 1.

Replay names such a part as not checked, and checks the rest of the entry.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from msgspec import Struct

from wordmap.core.analyses.bias.debias_report import Debias
from wordmap.core.analyses.bias.residual_bias import FIRST_WORDS
from wordmap.core.analyses.evaluation.frequency import for_benchmark
from wordmap.core.analyses.features import read_request
from wordmap.core.errors import QueryError
from wordmap.core.progress import SILENT
from wordmap.core.protocol import BENCHMARK, Protocol
from wordmap.core.query.question import read_query
from wordmap.core.query.tokens import with_spaced_minus
from wordmap.core.result import Request
from wordmap.core.space.lookup import find, is_cased
from wordmap.core.space.space import Space

_ROW_ORDER = "what took the first rows for the most frequent words"


class Change(Struct, frozen=True):
    what: str
    whole_entry: bool = False
    sentences: bool = False
    labels: tuple[str, ...] = ()
    """How the titles of its tables, or the names of its rows, begin."""
    is_table_gone: bool = False


def migrated(fields: dict[str, Any], space: Space) -> Request:
    """A request of revision 1, in which a hyphen subtracted unless the whole word was stored."""
    request = read_request(fields)
    if isinstance(text := fields.get("text"), str):
        case = getattr(request, "protocol", Protocol()).case
        with suppress(QueryError):
            return read_request(fields | {"text": with_spaced_minus(text, lambda word: bool(find(space, word, case)))})
    return request


def changes_since_revision_1(request: Request, spaces: Sequence[Space]) -> Iterator[Change]:
    if request.kind_name == "info":
        yield Change("the verdict", sentences=True)
    if any(_has_unknown_hyphenated_word(request, space) for space in spaces):
        yield Change("a query with an unknown hyphenated word", whole_entry=True)
    if isinstance(request, Debias) and request.lists and _share_a_word(request.lists.equalize or request.lists.pairs):
        yield Change("debiasing with pairs that share a word", whole_entry=True)
    for space in spaces:
        if not space.is_in_frequency_order:
            yield from _by_row_order(request.kind_name, getattr(request, "protocol", BENCHMARK), space)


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


def _by_row_order(kind: str, protocol: Protocol, space: Space) -> Iterator[Change]:
    """For a space whose rows are not in order of frequency."""
    if kind in ("eval", "questions", "compare", "debias"):
        fitted = for_benchmark(space, protocol, SILENT)
        if fitted.space is not space or fitted.protocol != protocol:
            yield Change(_ROW_ORDER, whole_entry=True)
        elif fitted.notes:
            yield Change(_ROW_ORDER, sentences=True)
    # A sorted file that begins with capitals was taken to have one letter case.
    is_bias = kind in ("weat", "word-weat", "projection", "stability", "debias")
    if is_bias and is_cased(space) and not any(word.isalpha() and word.islower() for word in space.words[:30_000]):
        yield Change(_ROW_ORDER, whole_entry=True)
    if kind == "info":
        yield Change(_ROW_ORDER, labels=("structure", "letter case", "Neighbours of"))
    elif kind == "compare":
        yield Change(_ROW_ORDER, sentences=True, labels=("Share of the", "The words that changed"))
    elif kind == "debias" and len(space) > FIRST_WORDS:
        yield Change(_ROW_ORDER, sentences=True, labels=("clusters", "neighbours"))
    elif kind == "weat" and not space.knows_frequency:
        yield Change(_ROW_ORDER, sentences=True, labels=("95% of random targets",))
    elif kind in ("explain", "stability") and len(space) > 1000:
        labels = ("Under vocabulary limits", "By vocabulary")
        yield Change(_ROW_ORDER, sentences=kind == "stability", labels=labels, is_table_gone=True)
