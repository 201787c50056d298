"""Which characters are operators in a query, and how a word that holds one is quoted."""

import re

DASHES = "-−–—‐‑‒－"
OPERATOR_SPELLINGS = (
    dict.fromkeys(DASHES, "-") | dict(zip("＋×≈→∼，：？＝（）", "+*==~,:?=()", strict=True)) | {"∷": "::"}
)
OPERATORS = "+*(){},:=~?" + "".join(OPERATOR_SPELLINGS)
PLAIN_WORD = rf'[^\s"“”„«»{re.escape(OPERATORS)}]+'
_IS_PLAIN = re.compile(PLAIN_WORD)


def as_typed(word: str) -> str:
    """The text that reaches `word` in a query."""
    plain = _IS_PLAIN.fullmatch(word) and word[0] not in "'‘" and "·" not in word
    return word if plain else '"' + word.replace('"', '""') + '"'
