"""Word lists, looked up strictly, with what is missing always listed."""

from collections.abc import Iterable, Sequence

import numpy as np
from msgspec import Struct

from wordmap.core.arrays import Floats
from wordmap.core.errors import WordmapError
from wordmap.core.report.blocks import Table, table
from wordmap.core.space.lookup import Match, find_strictly, is_cased
from wordmap.core.space.space import Space
from wordmap.core.wording import listed

from ..probes import Pair

MOST_LOST = 0.2
MOST_WORDS = 5000
ABOUT_VECTORS = "These figures describe the vectors, not people."


class Group(Struct, frozen=True):
    name: str
    words: tuple[str, ...]

    def __post_init__(self) -> None:
        if len(self.words) > MOST_WORDS:
            raise WordmapError(f"The list {self.name} is past the limit of {MOST_WORDS:,} words; shorten it.")


class Used(Struct, frozen=True):
    """What became of a list in one space."""

    name: str
    words: tuple[str, ...]
    missing: tuple[str, ...]

    @property
    def shortfall(self) -> str | None:
        total = len(self.words) + len(self.missing)
        if len(self.missing) > MOST_LOST * total:
            return f"{self.name} has lost {len(self.missing)} of {total} words"
        return f"{self.name} has fewer than two words" if len(self.words) < 2 else None


def look_up(space: Space, group: Group) -> tuple[Used, list[Match]]:
    found = {word: find_strictly(space, word) for word in group.words}
    # In an uncased space, Bill and bill are one word, and it counts once.
    matches = list({match.word: match for match in found.values() if match}.values())
    return Used(
        group.name, tuple(m.word for m in matches), tuple(w for w, match in found.items() if not match)
    ), matches


def look_up_pairs(space: Space, pairs: Sequence[Pair]) -> tuple[Used, list[tuple[Match, Match]]]:
    """A pair with a missing word is dropped whole."""
    found = [(pair, find_strictly(space, pair[0]), find_strictly(space, pair[1])) for pair in pairs]
    whole = [(a, b) for _, a, b in found if a and b and a.row != b.row]
    lost = tuple("/".join(pair) for pair, a, b in found if not (a and b and a.row != b.row))
    if not whole:
        raise WordmapError(f"None of the pairs ({listed(lost, 5)}) is in {space.name}; give pairs in its language.")
    return Used("pairs", tuple(f"{a.word}/{b.word}" for a, b in whole), lost), whole


def units(matches: Iterable[Match]) -> Floats:
    return np.array([match.unit for match in matches])


def lookup_rule(space: Space) -> str:
    if is_cased(space):
        return "Words are matched in their exact case."
    return "This space has one letter case, so a name such as Bill is also the word bill."


def credit(source: str) -> str:
    return f"Source: {source}." if source else ""


def refusal(used: Sequence[Used]) -> str | None:
    if not (reasons := [each.shortfall for each in used if each.shortfall]):
        return None
    bigger = " For English, wordmap fetch word2vec-google-news-300 or glove.840B.300d." * any(u.missing for u in used)
    return f"No figure: {listed(reasons)}, and a list must keep {1 - MOST_LOST:.0%} and two words.{bigger}"


def lists_table(used: Sequence[Used], caption: str) -> Table:
    rows = [(each.name, ", ".join(each.words), ", ".join(each.missing) or "none") for each in used]
    return table("Word lists", ["list", "used", "missing"], rows, caption)
