"""Links that lead somewhere in the app, and not to a request."""

from collections.abc import Callable

from wordmap.core.blocks import Link


class Choice(Link, frozen=True):
    """A row of a dialog."""

    take: Callable[[], object]


class EntryNumber(Link, frozen=True):
    """A row of the session."""

    number: int
