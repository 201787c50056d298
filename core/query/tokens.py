"""Cutting a query into words, weights and operators."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby, pairwise

from msgspec import Struct

from wordmap.core import limits
from wordmap.core.errors import QueryError
from wordmap.core.quoting import DASHES, OPERATOR_SPELLINGS, OPERATORS, PLAIN_WORD, as_typed

_HYPHENS = ("-", "‐", "‑")

_NUMBER = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_OPERAND_ENDS = ("word", "quoted", ")", "}", "times", "divided")

_FACTOR = re.compile(rf"\s*(?:(?P<times>[*×])|[/÷])\s*(?P<number>[-−]?{_NUMBER})(?![\w.])")
_DIVIDED_WORD = re.compile(rf"([^\W\d][^/÷]*)(?:[/÷]{_NUMBER})+")
_TOKEN = re.compile(
    rf"""(?P<weight>{_NUMBER})\s*(?:[*×·])
       | (?P<operator>::|[{re.escape(OPERATORS)}])
       | "(?P<straight>(?:[^"]|"")*)"
       | [“„«](?P<curly>[^“”»]*)[“”»]
       | ‘(?P<single>[^‘]*?)’(?!\w)
       | (?P<word>{PLAIN_WORD})
       | (?P<stray>\S)""",
    re.VERBOSE,
)
_HYPHENATED = re.compile(rf"[{re.escape(DASHES)}]{PLAIN_WORD}")
_MOST_HYPHENS = 8


class Token(Struct, frozen=True):
    kind: str
    """"word", "quoted", the operator itself, or for a number "weight" (2*a), "times" (a*2) or "divided" (a/2)."""
    text: str
    is_hyphen: bool = False
    """A "-" with a word directly on each side, which may be a minus."""


def tokenize(text: str, is_stored: Callable[[str], bool]) -> Iterator[Token]:
    if len(text) > limits.QUERY_CHARACTERS:
        raise QueryError(f"The query is past the limit of {limits.QUERY_CHARACTERS:,} characters; shorten it.")
    position = 0
    token = Token("start", "")
    while found := _TOKEN.search(text, position):
        if token.kind in _OPERAND_ENDS and (factor := _FACTOR.match(text, position)):
            token = Token("times" if factor["times"] else "divided", factor["number"].replace("−", "-"))
            position = factor.end()
        else:
            follows_a_word = token.kind == "word" and found.start() == position
            token, position = _token(found, follows_a_word, is_stored)
        yield token


def _token(found: re.Match[str], follows_a_word: bool, is_stored: Callable[[str], bool]) -> tuple[Token, int]:
    """The token that begins with this match, and where it ends."""
    text = found.string
    kind = found.lastgroup or ""
    if kind == "stray":
        raise QueryError(f'The quote at character {found.start() + 1} is not closed; end the word with ".')
    if kind == "operator":
        is_hyphen = found[0] in _HYPHENS and follows_a_word and _starts_a_word(text, found.end())
        return Token(OPERATOR_SPELLINGS.get(found[0], found[0]), found[0], is_hyphen), found.end()
    if kind == "weight":
        return Token("weight", found[kind]), found.end()
    if kind != "word":
        return Token("quoted", found[kind].replace('""', '"') if kind == "straight" else found[kind]), found.end()
    word = text[found.start() : _end_of_word(text, found.start(), found.end(), is_stored)]
    # A slash is otherwise part of a word, as in km/h and 24/7.
    if (divided := _DIVIDED_WORD.fullmatch(word)) and not is_stored(word):
        word = divided[1]
    in_apostrophes = len(word) > 2 and word[0] == word[-1] == "'" and not is_stored(word)
    return Token("quoted", word[1:-1]) if in_apostrophes else Token("word", word), found.start() + len(word)


def _starts_a_word(text: str, position: int) -> bool:
    found = _TOKEN.match(text, position)
    return found is not None and found.lastgroup == "word"


def _end_of_word(text: str, start: int, end: int, is_stored: Callable[[str], bool]) -> int:
    """Take in as many hyphenated parts as make a stored word; any other hyphen is a minus."""
    ends = [end]
    while len(ends) <= _MOST_HYPHENS and (part := _HYPHENATED.match(text, ends[-1])):
        ends.append(part.end())
    return next((longer for longer in reversed(ends[1:]) if is_stored(text[start:longer])), end)


def join_lone_hyphenated(tokens: list[Token]) -> list[Token]:
    """mother-in-law is one word if no arithmetic stands beside it, or if the query's minus signs have blanks.

    So king-man+woman and (king-man) still subtract.
    """
    spaces_its_minus = any(
        token.kind == "-" and not token.is_hyphen and before.kind in ("word", "quoted", ")", "}")
        for before, token in pairwise(tokens)
    )
    joined: list[Token] = []
    for is_run, group in groupby(range(len(tokens)), lambda i: tokens[i].kind == "word" or tokens[i].is_hyphen):
        places = list(group)
        run = tokens[places[0] : places[-1] + 1]
        if is_run and any(token.is_hyphen for token in run) and (spaces_its_minus or _stands_alone(tokens, places)):
            text = " ".join("\0" if token.is_hyphen else token.text for token in run)
            run = [Token("word", text.replace(" \0 ", "-"))]
        joined += run
    return joined


def with_spaced_minus(text: str, is_stored: Callable[[str], bool]) -> str:
    """The query written so that each hyphen outside a stored word subtracts."""
    tokens = list(tokenize(text, is_stored))
    if join_lone_hyphenated(tokens) == tokens:
        return text
    forms = {"quoted": as_typed, "weight": "{}*".format, "times": "*{}".format, "divided": "/{}".format}
    return " ".join(forms[token.kind](token.text) if token.kind in forms else token.text for token in tokens)


def _stands_alone(tokens: list[Token], places: list[int]) -> bool:
    before = tokens[: places[0]]
    after = tokens[places[-1] + 1 :]
    if before and before[-1].kind == "(":
        is_in_mean = len(before) > 1 and before[-2].text.lower() == "mean"
        if not is_in_mean:
            return False
    return not any(token.kind in ("+", "-", "*", "weight", "times", "divided") for token in before[-1:] + after[:1])


def word_at_end(text: str) -> str:
    """The word that is being typed."""
    found = re.search(rf"{PLAIN_WORD}\Z", text[-200:])
    return found[0] if found else ""
