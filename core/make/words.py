"""Cuts text into words at Unicode's word boundaries (UAX #29), and gives each word one spelling."""

import string
import unicodedata
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

import regex

from wordmap.core.errors import WordmapError

PAUSE = ""
"""Stands where there was punctuation."""

_PLAIN_PUNCTUATION = string.punctuation.replace("_", "")
_ZERO_WIDTH_SPACE = "\u200b"
_BOUNDARY = regex.compile(r"\b", regex.WORD | regex.V1)
_LETTER = regex.compile(r"[\p{L}\p{N}]")
_EMOJI = regex.compile(r"(?![©®™‼⁉])[\p{Extended_Pictographic}\p{Regional_Indicator}]")
# Soft hyphens, direction marks and the like. A zero-width space parts words, and a joiner belongs to their spelling.
_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}--[\u200b-\u200d\U000e0020-\U000e007f]]", regex.V1)
# Ligatures, the joined shapes of Arabic letters, and wide or narrow letters.
_PRESENTATION_FORMS = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFFDD)}
_TATWEEL = "\u0640"
_ONE_FORM = str.maketrans("’‘ʼ´‐‑", "''''--", _TATWEEL) | {
    code: form for code, form in _PRESENTATION_FORMS.items() if " " not in form
}
_TURKISH_LETTER = regex.compile("[ıİğĞşŞ]")
# Scripts that are written without blanks, each with the mean length past which its runs of letters are not words.
_UNSPACED = {
    "Chinese or Japanese": (regex.compile(r"(?:[\p{Han}\p{Hiragana}\p{Katakana}ー]\p{P}?)+(?<!\p{P})"), 3),
    "Thai, Lao, Khmer or Burmese": (regex.compile(r"\p{Line_Break=Complex_Context}+"), 8),
}


def _one_form(chunk: str) -> str:
    return chunk if chunk.isascii() else unicodedata.normalize("NFC", _INVISIBLE.sub("", chunk).translate(_ONE_FORM))


def words_in(chunk: str) -> list[str]:
    """The words, emoji and pauses of what stands between two blanks."""
    # Most chunks are one word, with perhaps a comma or a bracket, and that needs no search for boundaries.
    word = chunk.strip(_PLAIN_PUNCTUATION)
    if word.isascii() and word.isalnum():
        return [PAUSE] * (chunk[0] != word[0]) + [word] + [PAUSE] * (chunk[-1] != word[-1])
    return _at_boundaries(chunk)


def _at_boundaries(chunk: str) -> list[str]:
    """Unicode also cuts at a hyphen, and between the letters of Chinese or Thai. Such pieces are joined again."""
    pieces = [piece for piece in _BOUNDARY.split(_one_form(chunk)) if piece]
    # A hyphen between two parts of a word is a part too.
    is_part = [bool(_LETTER.search(piece)) for piece in pieces]
    for place in range(1, len(pieces) - 1):
        is_part[place] |= pieces[place] == "-" and is_part[place - 1] and is_part[place + 1]
    found = []
    for is_word, group in groupby(zip(is_part, pieces, strict=True), key=itemgetter(0)):
        texts = [piece for _, piece in group]
        if is_word:
            # Underscores around a word are plain text's italics.
            word = "".join(texts)
            found += [PAUSE] * word.startswith("_") + [word.strip("_\u200c\u200d")] + [PAUSE] * word.endswith("_")
        else:
            found += [text if _EMOJI.match(text) else PAUSE for text in texts if text != _ZERO_WIDTH_SPACE]
    return found


def token_in(chunk: str) -> list[str]:
    """For text that is already tokenised: all of it, with a pause on each side where it has punctuation."""
    token = _one_form(chunk)
    before, after = ([PAUSE] * (unicodedata.category(end)[0] in "PS") for end in (token[:1] or "a", token[-1:] or "a"))
    return [*before, token, *after]


def lower_case(words: Sequence[str], counts: Sequence[int]) -> list[str]:
    """I may be the capital of i or of Turkish ı, and SS of ss or of ß. The corpus's own spellings decide."""

    def lower(word: str) -> str:
        return word.lower() if word.isascii() else unicodedata.normalize("NFC", word.replace("İ", "i").lower())

    lowered = list(map(lower, words))
    is_unsure = [("I" in word or "SS" in word) for word in words]
    seen: dict[str, int] = {}
    for word, count, unsure in zip(lowered, counts, is_unsure, strict=True):
        seen[word] = seen.get(word, 0) + (0 if unsure else count)
    is_turkish = sum(count for word, count in seen.items() if "ı" in word) > sum(counts) / 10
    for place, word in enumerate(words):
        if is_unsure[place]:
            dotless = lower(word.replace("I", "ı"))
            # With no example in the corpus, the first reading wins.
            likeliest = dotless if is_turkish or _TURKISH_LETTER.search(word) else lowered[place]
            readings = [likeliest, lowered[place], dotless, lower(word.replace("SS", "ß"))]
            lowered[place] = max(readings, key=lambda reading: seen.get(reading, 0))
    return lowered


def check_segmented(block: str, name: str) -> None:
    """Refuse text in which whole clauses would become words. A few quotations do no harm."""
    if block.isascii():
        return
    for script, (pattern, longest_mean) in _UNSPACED.items():
        runs = pattern.findall(block)
        letters = sum(map(len, runs))
        is_much = letters > len(block) / 3 or (letters > 1000 and letters > len(block) / 20)
        if is_much and letters > longest_mean * len(runs):
            raise WordmapError(
                f"{name} holds {script} with no blanks between its words; segment it first, with a tool such as "
                "jieba, MeCab or PyThaiNLP. If it is segmented already, pass --keep-punctuation."
            )


def is_clause(word: str) -> bool:
    """Whether this is far too long for a word of a script without blanks."""
    return any(len(word) > 4 * longest_mean and pattern.fullmatch(word) for pattern, longest_mean in _UNSPACED.values())
