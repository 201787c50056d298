"""Which words of `sample-raw` stay in `sample`."""

from collections.abc import Sequence
from pathlib import Path

from .dictionaries import Scowl
from .models import chance_of_ending

_LIKELY = 0.3
_NEARLY_SURE = 0.9
_ALSO_WHOLE = {"ad", "cyan", "decor", "euro", "hi", "ox"}


def word_list(name: str) -> list[str]:
    """Of a file beside this one. Blanks part the words, and an underscore stands for a blank."""
    lines = Path(__file__).with_name(name).read_text(encoding="ascii").splitlines()
    return [word.replace("_", " ") for line in lines if not line.startswith("#") for word in line.split()]


def left_out() -> set[str]:
    """In lower case: obscenities, slurs, and the scraps that pass the rules below."""
    return set(word_list("left-out.txt"))


def whole_words(raw: Sequence[str], scowl: Scowl) -> list[str]:
    """The less a dictionary vouches for a token, the surer GPT-2 must be that a word ends with it."""
    commonest = scowl.words(20, "words")
    common = scowl.words(35, "words")
    known = scowl.words(60, "words", "upper", "proper-names")
    abbreviations = scowl.words(50, "abbreviations", "upper")

    def is_whole(word: str, ending: float) -> bool:
        if word in commonest or word in _ALSO_WHOLE:
            return True
        if len(word) == 2:
            return word in abbreviations and not word.islower() and (word.isupper() or ending >= _NEARLY_SURE)
        if word in common or (word in known and word.istitle()):
            return True
        if word in known or (word.istitle() and word.lower() in common):
            return ending >= _LIKELY
        # In no dictionary: a name, an acronym, or a new word such as "gameplay".
        is_word_shaped = word.istitle() or word.isupper() or (word.islower() and len(word) >= 7)
        return is_word_shaped and ending >= _NEARLY_SURE

    unwanted = left_out()
    endings = chance_of_ending(raw).tolist()
    whole = [word for word, ending in zip(raw, endings, strict=True) if is_whole(word, ending)]
    return [word for word in whole if word.lower() not in unwanted]
