"""Cutting a query into words, weights and operators."""

import re
from collections.abc import Callable, Iterator

from msgspec import Struct

from wordmap.core import limits
from wordmap.core.errors import QueryError

_DASHES = "-−–—‐‑‒－"
_SPELLINGS = dict.fromkeys(_DASHES, "-") | dict(zip("＋×≈→∼，：？＝（）", "+*==~,:?=()", strict=True)) | {"∷": "::"}
_OPERATORS = "+*(){},:=~?" + "".join(_SPELLINGS)
_PLAIN = rf'[^\s"“”„«»{re.escape(_OPERATORS)}]+'

_TOKEN = re.compile(
    rf"""(?P<weight>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)\s*(?:[*×·])
       | (?P<operator>::|[{re.escape(_OPERATORS)}])
       | "(?P<straight>(?:[^"]|"")*)"
       | [“„«](?P<curly>[^“”»]*)[“”»]
       | ‘(?P<single>[^‘]*?)’(?!\w)
       | (?P<word>{_PLAIN})
       | (?P<stray>\S)""",
    re.VERBOSE,
)
_IS_PLAIN = re.compile(_PLAIN)
_HYPHENATED = re.compile(rf"[{re.escape(_DASHES)}]{_PLAIN}")
_MOST_HYPHENS = 8


class Token(Struct, frozen=True):
    kind: str
    """"word", "quoted", "weight", or the operator itself."""
    text: str


def tokenize(text: str, is_stored: Callable[[str], bool]) -> Iterator[Token]:
    if len(text) > limits.QUERY_CHARACTERS:
        raise QueryError(f"The query is past the limit of {limits.QUERY_CHARACTERS:,} characters; shorten it.")
    position = 0
    while found := _TOKEN.search(text, position):
        kind, position = found.lastgroup or "", found.end()
        if kind == "stray":
            raise QueryError(f'The quote at character {found.start() + 1} is not closed; end the word with ".')
        if kind == "operator":
            yield Token(_SPELLINGS.get(found[0], found[0]), found[0])
        elif kind == "weight":
            yield Token("weight", found[kind])
        elif kind == "word":
            position = _end_of_word(text, found.start(), position, is_stored)
            word = text[found.start() : position]
            in_apostrophes = len(word) > 2 and word[0] == word[-1] == "'" and not is_stored(word)
            yield Token("quoted", word[1:-1]) if in_apostrophes else Token("word", word)
        else:
            yield Token("quoted", found[kind].replace('""', '"') if kind == "straight" else found[kind])


def _end_of_word(text: str, start: int, end: int, is_stored: Callable[[str], bool]) -> int:
    """Take in as many hyphenated parts as make a stored word; any other hyphen is a minus."""
    ends = [end]
    while len(ends) <= _MOST_HYPHENS and (part := _HYPHENATED.match(text, ends[-1])):
        ends.append(part.end())
    return next((longer for longer in reversed(ends[1:]) if is_stored(text[start:longer])), end)


def as_typed(word: str) -> str:
    """The text that reaches `word` in a query."""
    plain = _IS_PLAIN.fullmatch(word) and word[0] not in "'‘" and "·" not in word
    return word if plain else '"' + word.replace('"', '""') + '"'


def word_at_end(text: str) -> str:
    """The word that is being typed."""
    found = re.search(rf"{_PLAIN}\Z", text[-200:])
    return found[0] if found else ""
