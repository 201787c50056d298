"""A word in its context, written as: a loan from the [bank]."""

import re
from typing import NamedTuple

_MARKED = re.compile(r"([^\[\]]*)\[([^\[\]]*)\]([^\[\]]*)")


class Mark(NamedTuple):
    before: str
    word: str
    after: str


def mark_in(line: str) -> Mark | None:
    """If the line has exactly one pair of brackets, with something in them."""
    found = _MARKED.fullmatch(line)
    return Mark(*found.groups()) if found and found[2].strip() else None
