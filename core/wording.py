"""Small pieces of English, and the one rule for showing a user's word."""

import re
from collections.abc import Iterable

# Control characters, line separators, lone surrogates, and the marks that reorder the text around them.
UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
USUAL_WORD = 20
"""In characters. Anything longer is more a text than a word."""
LONGEST_SHOWN = 60


def visible(text: str) -> str:
    """Spell out the characters that a terminal or a document would act on."""
    if text.isprintable():
        return text
    return UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def shortened(text: str, size: int = LONGEST_SHOWN) -> str:
    return text if len(text) <= size else text[: size - 1] + "…"


def quoted(word: str) -> str:
    return f"“{shortened(visible(word))}”"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def ordinal(number: int) -> str:
    """1st, 2nd, 11th, 1,003rd."""
    is_teen = number % 100 in (11, 12, 13)
    return f"{number:,}" + ("th" if is_teen else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th"))


def listed(items: Iterable[object], most: int | None = None, last: str = "and") -> str:
    """ "a, b and c", or "a, b and 7 more"."""
    names = [str(item) for item in items]
    if most is not None and len(names) > most:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return f"{', '.join(names[:-1])} {last} {names[-1]}" if len(names) > 1 else "".join(names)


def percentage(share: float) -> str:
    """For a share of a sample, which cannot show 0% or 100%."""
    return ">99.9%" if share > 0.999 else "<0.1%" if share < 0.001 else f"{share:.1%}"


def byte_size(size: float) -> str:
    for unit in ("bytes", "kB", "MB"):
        if size < 999.5:
            return f"{size:.0f} {unit}"
        size /= 1000
    return f"{size:.1f} GB"
