"""Links that are no Request yet. `following.py` makes one of each."""

from wordmap.core.blocks import Link
from wordmap.core.protocol import Protocol


class Word(Link, frozen=True):
    """To a word's neighbours, under whichever protocol is in use when it is followed."""

    word: str


class QueryText(Link, frozen=True):
    """To a query, from the result of another query."""

    text: str
    protocol: Protocol


class SectionLink(Link, frozen=True):
    """To the questions of the benchmark in view: those of one section, or with None all."""

    name: str | None
