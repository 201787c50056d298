"""The query that a space opens on, so that the screen is never empty."""

from contextlib import suppress

from wordmap.core.errors import QueryError
from wordmap.core.protocol import Protocol
from wordmap.core.query.question import read_query, resolve
from wordmap.core.quoting import as_typed
from wordmap.core.space.lookup import to_type
from wordmap.core.space.space import Space

EXAMPLE = "king - man + woman = queen"


def opening_query(space: Space, current: str = "") -> str:
    """The current query if this space can answer it, or the famous one, or one of its own frequent words."""
    if space.is_model:
        # It can answer anything, and trying would be work for the screen's thread.
        return current or (EXAMPLE if "queen" in space else as_typed(to_type(space, 0)))
    space = space.rows_alone
    for text in (current, EXAMPLE):
        with suppress(QueryError):
            resolve(space, read_query(space, text, Protocol()).statements[0], Protocol())
            return text
    from .info import common_rows

    return as_typed(to_type(space, next(iter(common_rows(space, 1)), 0)))
