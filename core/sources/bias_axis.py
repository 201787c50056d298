"""The direction that pairs of words such as she/he define, on which projection and debiasing rest."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
from msgspec import Struct

from wordmap.core.arrays import Floats, principal_axes
from wordmap.core.errors import WordmapError
from wordmap.core.formats.probe_files import Pair
from wordmap.core.space.lookup import Match
from wordmap.core.space.making import find_for_a_test
from wordmap.core.space.space import Space
from wordmap.core.wording import listed

MOST_LOST = 0.2


class Used(Struct, frozen=True):
    """What became of a list in one space."""

    name: str
    words: tuple[str, ...]
    missing: tuple[str, ...]
    made: tuple[str, ...] = ()
    """Those of the words that have no row: embedded live, or with the pieces of which they are the mean."""

    @property
    def shortfall(self) -> str | None:
        total = len(self.words) + len(self.missing)
        if len(self.missing) > MOST_LOST * total:
            return f"{self.name} has lost {len(self.missing)} of {total} words"
        return f"{self.name} has fewer than two words" if len(self.words) < 2 else None


def look_up_pairs(space: Space, pairs: Sequence[Pair]) -> tuple[Used, list[tuple[Match, Match]]]:
    """A pair with a missing word is dropped whole."""
    found = [(pair, find_for_a_test(space, pair[0]), find_for_a_test(space, pair[1])) for pair in pairs]
    whole = [(a, b) for _, a, b in found if a and b and a.word != b.word]
    lost = tuple("/".join(pair) for pair, a, b in found if not (a and b and a.word != b.word))
    if not whole:
        raise WordmapError(f"None of the pairs ({listed(lost, 5)}) is in {space.name}; give pairs in its language.")
    return Used("pairs", tuple(f"{a.word}/{b.word}" for a, b in whole), lost, made_among(chain(*whole))), whole


def made_among(matches: Iterable[Match]) -> tuple[str, ...]:
    """With any warning."""
    made = [match for match in matches if match.is_made]
    return tuple(f"{match.word} ({match.remark})" if match.remark else match.word for match in made)


def units(matches: Iterable[Match]) -> Floats:
    return np.array([match.unit for match in matches])


def axis_of(pairs: Sequence[tuple[Match, Match]]) -> tuple[Floats, float]:
    """The first singular vector of the uncentred differences, towards the first pair's first word; and its share."""
    differences = units(a for a, _ in pairs) - units(b for _, b in pairs)
    if not np.abs(differences).max() > 1e-9:
        raise WordmapError("The words of each pair have the same direction, so they make no axis; choose other pairs.")
    (axis,), (share,) = principal_axes(differences, 1)
    return axis if axis @ differences[0] > 0 else -axis, float(share)
