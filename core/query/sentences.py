"""An analogy in words: man is to king as woman is to ?"""

import re
from collections.abc import Callable

from .tokens import Token

_LINKS = {("is", "to"): ":", ("are", "to"): ":", ("as",): "::", ("like",): "::"}
_BLANK = re.compile(r"(?i)what|who|_+|\.\.+|…")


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
            proportion.append(tokens[place])
            place += 1
    return tokens if wanted else _with_question_mark(proportion)


def _with_question_mark(proportion: list[Token]) -> list[Token]:
    """People leave the last place empty, or write "what" or a line there."""
    end = max(place for place, token in enumerate(proportion) if token.kind == ":") + 1
    if all(token.kind == "?" or (token.kind == "word" and _BLANK.fullmatch(token.text)) for token in proportion[end:]):
        return [*proportion[:end], Token("?", "?")]
    return proportion
