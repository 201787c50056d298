"""Queries in words: "man is to king as woman is to ?", and "what is king minus man plus woman?"."""

import re
from collections.abc import Callable

from .tokens import Token

_LINKS = {("is", "to"): ":", ("are", "to"): ":", ("as",): "::", ("like",): "::", ("what",): "::"}
_SIGNS = {"plus": "+", "minus": "-"}
_ARTICLES = ("a", "an", "the")
_BLANK = re.compile(r"(?i)what|who|_+|\.\.+|…")


def with_signs(tokens: list[Token], is_stored: Callable[[str], bool]) -> list[Token]:
    """With an operator for each "plus" or "minus" that stands between two words."""
    words = [token.text.lower() if token.kind == "word" else None for token in tokens]
    between = [place for place in range(1, len(words) - 1) if words[place - 1] and words[place + 1]]
    signs = {place: sign for place in between if (sign := _SIGNS.get(words[place] or ""))}
    if not signs or is_stored(" ".join(token.text for token in tokens if token.kind == "word")):
        return tokens
    signed = [Token(signs[place], token.text) if place in signs else token for place, token in enumerate(tokens)]
    return signed[2:] if words[:2] == ["what", "is"] else signed


def as_proportion(tokens: list[Token], is_stored: Callable[[str], bool]) -> list[Token]:
    """The tokens of "man : king :: woman : ?" if these say that in words, and otherwise the same tokens."""
    words = [token.text.lower() if token.kind == "word" else None for token in tokens]
    if words.count("to") < 2 or is_stored(" ".join(token.text for token in tokens)):
        return tokens
    wanted = [":", "::", ":"]
    proportion: list[Token] = []
    place = 0
    while place < len(tokens):
        # A link needs a word before it, which may itself be "as" or "like".
        may_link = wanted and proportion and proportion[-1].kind not in (":", "::")
        links = [link for link in _LINKS if tuple(words[place : place + len(link)]) == link]
        if may_link and links and _LINKS[links[0]] == wanted[0]:
            if proportion[-1].kind == ",":
                proportion.pop()
            proportion.append(Token(wanted.pop(0), " ".join(links[0])))
            place += len(links[0])
        else:
            starts_a_part = not proportion or proportion[-1].kind in (":", "::")
            is_article = words[place] in _ARTICLES and words[place + 1 : place + 2] not in ([], [None], ["is"], ["as"])
            if not (starts_a_part and is_article):
                proportion.append(tokens[place])
            place += 1
    if wanted:
        return tokens
    last = proportion[-1]
    if last.kind == "word" and last.text.rstrip(".!") and not is_stored(last.text):
        proportion[-1] = Token("word", last.text.rstrip(".!"))
    return _with_question_mark(proportion)


def _with_question_mark(proportion: list[Token]) -> list[Token]:
    """People leave the last place empty, or write "what" or a line there."""
    end = max(place for place, token in enumerate(proportion) if token.kind == ":") + 1
    if all(token.kind == "?" or (token.kind == "word" and _BLANK.fullmatch(token.text)) for token in proportion[end:]):
        return [*proportion[:end], Token("?", "?")]
    return proportion
