"""What several features have computed differently since revision 1, which is that of wordmap 0.1.0."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from wordmap.core.errors import QueryError
from wordmap.core.protocol import Protocol
from wordmap.core.query.question import read_query
from wordmap.core.result import Change
from wordmap.core.space.lookup import find, is_cased
from wordmap.core.space.space import Space

REVISION = 2
"""Raise this when a result is computed differently or gains a figure, and say how in its request's `changes_since`."""
ROW_ORDER = "what took the first rows for the most frequent words"


def by_row_order(spaces: Sequence[Space], *fields: str, past: int = 0) -> Iterator[Change]:
    """For fields that rested on the first rows, of a space with more than `past` of them."""
    if any(not space.is_in_frequency_order and len(space) > past for space in spaces):
        yield Change(ROW_ORDER, fields)


def by_letter_case(space: Space) -> Iterator[Change]:
    """A sorted file that begins with capitals was taken to have one letter case."""
    if space.is_in_frequency_order or not is_cased(space):
        return
    if not any(word.isalpha() and word.islower() for word in space.words[:30_000]):
        yield Change(ROW_ORDER)


def by_unknown_words(spaces: Sequence[Space], text: str, protocol: Protocol) -> Iterator[Change]:
    """One with a hyphen was read as a subtraction, and one in a mean stopped its item of a list."""
    for space in spaces:
        with suppress(QueryError):
            for statement in read_query(space, text, protocol).statements:
                unknown = [word for word in statement.words if not find(space, word, protocol.case)]
                if any("-" in word for word in unknown):
                    yield Change("a query with an unknown hyphenated word")
                if unknown and not space.subwords and has_mean(text):
                    yield Change("a mean with an unknown word")


def has_mean(text: str) -> bool:
    return re.search(r"(?i)\bmean\s*\(", text) is not None
