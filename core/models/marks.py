"""A word in its context. A line marks it with brackets: a loan from the [bank]."""

import re
from typing import NamedTuple

from wordmap.core.errors import QueryError
from wordmap.core.wording import quoted

_MARKED = re.compile(r"([^\[\]]*)\[([^\[\]]*)\]([^\[\]]*)")
# In scripts without blanks, a word may stand right beside another.
_JOINING = r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]]"


class Mark(NamedTuple):
    before: str
    word: str
    after: str


def mark_in(line: str) -> Mark | None:
    """If the line has exactly one pair of brackets, with something in them."""
    found = _MARKED.fullmatch(line)
    return Mark(*found.groups()) if found and found[2].strip() else None


def mark_of(word: str, context: str) -> Mark:
    """Where the whole word stands, in any letter case. Brackets choose among several places."""
    # Slow to import, and few queries have a context.
    import regex

    if (mark := mark_in(context)) and mark.word.casefold() == word.casefold():
        return mark
    pattern = rf"(?V1i)(?<!{_JOINING}){regex.escape(word)}(?!{_JOINING})"
    places = list(regex.finditer(pattern, context)) if word.strip() else []
    if not places:
        raise QueryError(f"{quoted(word)} is not a word of {quoted(context)}; write it just as it stands there.")
    if len(places) > 1:
        times = "twice" if len(places) == 2 else f"{len(places)} times"
        raise QueryError(f"{quoted(word)} stands {times} in {quoted(context)}; put [brackets] round the one you mean.")
    start, end = places[0].span()
    return Mark(context[:start], context[start:end], context[end:])
