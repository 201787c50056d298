"""Where any text can be embedded, a sentence may be typed with its commas, colons and question mark, and no quotes."""

import re

from wordmap.core.quoting import OPERATORS, as_typed

_SPACED_OPERATOR = re.compile(r"(\s[-−+~=]\s)")
_SENTENCE = re.compile(r'\w[^"“”„«»{}@*~=]*')
_QUERY_LANGUAGE = re.compile(r"(?i)::|\s:\s|\bmean\(|\b(is|are) to\b.*\b(is|are) to\b|\s(plus|minus)\s")
_PUNCTUATION = re.compile(rf"[{re.escape(OPERATORS)}]")


def with_sentences_quoted(text: str) -> str:
    """Between operators that have blanks on both sides, whatever reads as a sentence is put in quotes."""
    if _QUERY_LANGUAGE.search(text):
        return text
    pieces = _SPACED_OPERATOR.split(text)
    before = ""
    for place, piece in enumerate(pieces):
        if _is_closed(before) and _is_sentence(piece.strip()):
            pieces[place] = as_typed(piece.strip())
        before += piece
    return "".join(pieces)


def _is_sentence(piece: str) -> bool:
    return bool(" " in piece and _SENTENCE.fullmatch(piece) and _PUNCTUATION.search(piece) and _is_closed(piece))


def _is_closed(text: str) -> bool:
    """Whether all its brackets and quotes are."""
    pairs = {"(": ")", "{": "}", "“": "”", "«": "»"}
    return text.count('"') % 2 == 0 and all(
        text.count(opening) == text.count(closing) for opening, closing in pairs.items()
    )
