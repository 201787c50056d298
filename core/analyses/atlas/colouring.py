"""A table's column on the map: its values as colours, and whether neighbours agree on them."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from wordmap.core.arrays import Floats, Ints
from wordmap.core.errors import WordmapError
from wordmap.core.query.where import column_named
from wordmap.core.space.space import Space
from wordmap.core.wording import quoted

from .layout import Layout

NO_VALUE = -1
_BANDS = 5
_MOST_EXACT_NUMBERS = 20
_OWN_SHARE = 0.2
_OTHER_SHARE = 0.6


class Values(NamedTuple):
    column: str
    names: list[str]
    """The commonest first; bands of numbers in their order."""
    codes: Ints
    """For each index, an index into `names`, or NO_VALUE."""


class ValueAgreement(Struct, frozen=True):
    value: str
    rows: int
    agreement: float | None


class Disagreement(Struct, frozen=True):
    word: str
    value: str
    neighbours_value: str
    share: float
    """Of its neighbours that have a value, those that have this other one."""


class Agreement(Struct, frozen=True):
    column: str
    rows: int
    """Those with a value."""
    agreement: float | None
    """How often a neighbour has the row's own value."""
    chance: float
    values: tuple[ValueAgreement, ...]
    disagreeing: tuple[Disagreement, ...]


def values_of(space: Space, layout: Layout, typed: str) -> Values:
    name = column_named(space, typed)
    assert space.columns
    column = space.columns.by_name[name].take(layout.rows.tolist())
    texts = [(text or "").strip() for text in column.texts()]
    counts = Counter(filter(None, texts))
    if not counts:
        raise WordmapError(f"The column {quoted(name)} is empty in these rows; colour by another.")
    if column.holds_numbers and len(counts) > _MOST_EXACT_NUMBERS:
        return _in_bands(name, np.array([float(text or "nan") for text in texts]))
    codes = {text: code for code, (text, _) in enumerate(counts.most_common())}
    return Values(name, list(codes), np.array([codes.get(text, NO_VALUE) for text in texts]))


def _in_bands(name: str, numbers: Floats) -> Values:
    """Of about equal size."""
    is_known = np.isfinite(numbers)
    known = numbers[is_known]
    lows = np.unique(np.quantile(known, np.arange(_BANDS) / _BANDS, method="lower"))
    codes = np.where(is_known, np.searchsorted(lows, numbers, side="right") - 1, NO_VALUE)
    return Values(name, [f"{low:g} to {numbers[codes == code].max():g}" for code, low in enumerate(lows)], codes)


def agreement_on(space: Space, layout: Layout, values: Values) -> Agreement:
    codes = values.codes
    theirs = _neighbours_codes(layout, codes)
    is_pair = (theirs != NO_VALUE) & (codes != NO_VALUE)[:, None]
    pairs = is_pair.sum(axis=1)
    alike = (is_pair & (theirs == codes[:, None])).sum(axis=1)
    has_value = codes != NO_VALUE
    sizes, pairs_by_value, alike_by_value = (
        np.bincount(codes[has_value], weights[has_value]) for weights in (np.ones(len(codes)), pairs, alike)
    )
    by_value = zip(values.names, sizes.tolist(), alike_by_value.tolist(), pairs_by_value.tolist(), strict=True)
    return Agreement(
        column=values.column,
        rows=int(has_value.sum()),
        agreement=float(alike.sum() / pairs.sum()) if pairs.any() else None,
        chance=float((sizes @ (sizes - 1)) / max(sizes.sum() * (sizes.sum() - 1), 1)),
        values=tuple(
            ValueAgreement(name, int(n), same / total if total else None) for name, n, same, total in by_value
        ),
        disagreeing=_disagreeing(
            space, layout, values, theirs, np.flatnonzero((pairs > 0) & (alike <= _OWN_SHARE * pairs))
        ),
    )


def _neighbours_codes(layout: Layout, codes: Ints) -> Ints:
    """(indexes, k). A point speaks with the value of its first row."""
    return codes[layout.first_index][layout.neighbours[layout.inverse, : layout.k]]


def _disagreeing(
    space: Space, layout: Layout, values: Values, theirs: Ints, suspects: Ints
) -> tuple[Disagreement, ...]:
    """Those suspects whose neighbours mostly have one other value, the clearest cases first."""
    found = []
    for index, codes in zip(suspects.tolist(), theirs[suspects].tolist(), strict=True):
        given = [code for code in codes if code != NO_VALUE]
        commonest = max(given, key=given.count)
        share = given.count(commonest) / len(given)
        if share >= _OTHER_SHARE and 2 * len(given) >= len(codes):
            word = space.words[int(layout.rows[index])]
            found.append(Disagreement(word, values.names[values.codes[index]], values.names[commonest], share))
    return tuple(sorted(found, key=lambda each: -each.share))
