"""Where any text can be embedded, a sentence may be typed as it is, with its punctuation and no quotes."""

import re

from wordmap.core.quoting import OPERATORS, as_typed

_SPACED_OPERATOR = re.compile(r"(\s[-−+~=]\s)")
_SENTENCE = re.compile(r"\w[^{}@*~=]*")
_NAME = r"(an? |the )?\S+( \S+)?"
_QUERY_LANGUAGE = re.compile(
    rf"""(?i)::|\s:\s|\bmean\(|\s[-−+][^\W\d]"""
    rf"""|^(what is )?\S+( (plus|minus) \S+)+$"""
    rf"""|^{_NAME} (is|are) to {_NAME},? (as|like|what) {_NAME} (is|are) to\b"""
)
_MISREAD = re.compile(rf"""(?i)[{re.escape(OPERATORS)}"“”„«»]|\b(plus|minus|to)\b""")
"""What the parser would not take as a part of the text."""
_BRACKETS = {"(": ")", "{": "}", "“": "”", "«": "»"}


def with_sentences_quoted(text: str) -> str:
    """Between operators that have blanks on both sides, whatever reads as a sentence is put in quotes."""
    if _QUERY_LANGUAGE.search(text.strip()):
        return text
    pieces = _SPACED_OPERATOR.split(text)
    before = ""
    for place, piece in enumerate(pieces):
        if _is_closed(before) and _is_sentence(piece.strip()):
            pieces[place] = as_typed(piece.strip())
        before += piece
    return "".join(pieces)


def _is_sentence(piece: str) -> bool:
    return bool(" " in piece and _SENTENCE.fullmatch(piece) and _MISREAD.search(piece) and _is_closed(piece))


def _is_closed(text: str) -> bool:
    """Whether all its brackets and quotes are."""
    return text.count('"') % 2 == 0 and all(text.count(left) == text.count(right) for left, right in _BRACKETS.items())
