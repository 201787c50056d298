"""Which characters are operators in a query, and how a word that holds one is quoted."""

import re

DASHES = "-−–—‐‑‒－"
OPERATOR_SPELLINGS = (
    dict.fromkeys(DASHES, "-") | dict(zip("＋×≈→∼，：？＝（）", "+*==~,:?=()", strict=True)) | {"∷": "::"}
)
OPERATORS = "+*(){},:=~?" + "".join(OPERATOR_SPELLINGS)
PLAIN_WORD = rf'[^\s"“”„«»{re.escape(OPERATORS)}]+'
_IS_PLAIN = re.compile(PLAIN_WORD)
IN_CONTEXT = r'(?:"(?:[^"]|"")*"|[^\s",;]+) @ "(?:[^"]|"")*"'
"""As in bank @ "a loan from the bank". Such a text stands for that word in its context, wherever a word can."""
_WORD_AND_CONTEXT = re.compile(r'(?s)(?:"((?:[^"]|"")*)"|([^"]+)) @ "((?:[^"]|"")*)"')


def as_typed(word: str) -> str:
    """The text that reaches `word` in a query."""
    plain = _IS_PLAIN.fullmatch(word) and word[0] not in "'‘" and "·" not in word
    if plain or ((parts := split_context(word)) and in_context(*parts) == word):
        return word
    return _in_quotes(word)


def in_context(word: str, context: str) -> str:
    return f"{word if as_typed(word) == word and '@' not in word else _in_quotes(word)} @ {_in_quotes(context)}"


def split_context(text: str) -> tuple[str, str] | None:
    """The word and its context, if the text is written so."""
    found = _WORD_AND_CONTEXT.fullmatch(text) if ' @ "' in text else None
    if not found:
        return None
    in_quotes, plain, context = found.groups()
    return plain or in_quotes.replace('""', '"'), context.replace('""', '"')


def _in_quotes(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
