"""A table's column on the map: its values as colours, and whether neighbours agree on them."""

import math
import statistics
from collections import Counter
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from wordmap.core.arrays import Ints
from wordmap.core.errors import WordmapError
from wordmap.core.query.where import column_named
from wordmap.core.space.columns import Column
from wordmap.core.space.space import Space
from wordmap.core.wording import quoted

from .layout import Layout

NO_VALUE = -1
_BANDS = 5
_MOST_EXACT_NUMBERS = 20
_ROWS_OF_A_CLASS = 5
_OWN_SHARE = 0.2
_OTHER_SHARE = 0.6


class Values(NamedTuple):
    column: str
    names: list[str]
    """The commonest first; bands of numbers in their order."""
    codes: Ints
    """For each mapped word, an index into `names`, or NO_VALUE."""
    are_bands: bool = False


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
    if column.holds_numbers:
        texts = [text if text and math.isfinite(float(text)) else "" for text in texts]
    counts = Counter(filter(None, texts))
    if not counts:
        raise WordmapError(f"The column {quoted(name)} is empty in these rows; colour by another.")
    if _is_a_quantity(column, counts):
        return _in_bands(
            name, texts, {text: counts[text] for text in sorted(counts, key=float if column.holds_numbers else str)}
        )
    codes = {text: code for code, (text, _) in enumerate(counts.most_common())}
    return Values(name, list(codes), np.array([codes.get(text, NO_VALUE) for text in texts]))


def _is_a_quantity(column: Column, counts: Counter[str]) -> bool:
    """Numbers or dates with many values. Whole numbers that all come again and again are the numbers of classes."""
    if len(counts) <= _MOST_EXACT_NUMBERS or not (column.holds_numbers or column.type.startswith(("date", "time"))):
        return False
    is_whole = column.holds_numbers and all(float(text).is_integer() for text in counts)
    return not (is_whole and statistics.median(counts.values()) >= _ROWS_OF_A_CLASS)


def _in_bands(name: str, texts: list[str], ordered_counts: dict[str, int]) -> Values:
    """Of about equal size. A value that fills more than a band leaves the other bands to the rest."""
    bands: list[list[str]] = [[]]
    left = sum(ordered_counts.values())
    size = 0
    for text, count in ordered_counts.items():
        wanted = left / (_BANDS - len(bands) + 1)
        if size and size + count / 2 > wanted:
            bands.append([])
            left -= size
            size = 0
        bands[-1].append(text)
        size += count
    codes = {text: code for code, band in enumerate(bands) for text in band}
    names = [f"{band[0]} to {band[-1]}" if band[1:] else band[0] for band in bands]
    return Values(name, names, np.array([codes.get(text, NO_VALUE) for text in texts]), are_bands=True)


def agreement_on(space: Space, layout: Layout, values: Values) -> Agreement:
    codes = values.codes
    # A point speaks with the value of its first word.
    by_point = codes[layout.first_index]
    theirs = by_point[layout.neighbours[layout.inverse, : layout.k]]
    has_value = codes != NO_VALUE
    is_pair = (theirs != NO_VALUE) & has_value[:, None]
    pairs = is_pair.sum(axis=1)
    alike = (is_pair & (theirs == codes[:, None])).sum(axis=1)
    suspects = np.flatnonzero((pairs > 0) & (alike <= _OWN_SHARE * pairs))

    sizes = np.bincount(codes[has_value])
    pairs_by_value = np.bincount(codes[has_value], pairs[has_value])
    alike_by_value = np.bincount(codes[has_value], alike[has_value])
    by_value = zip(values.names, sizes.tolist(), alike_by_value.tolist(), pairs_by_value.tolist(), strict=True)
    rows = int(sizes.sum())
    return Agreement(
        column=values.column,
        rows=rows,
        agreement=float(alike.sum() / pairs.sum()) if pairs.any() else None,
        chance=float(sizes @ (sizes - 1)) / max(rows * (rows - 1), 1),
        values=tuple(ValueAgreement(name, n, same / total if total else None) for name, n, same, total in by_value),
        disagreeing=_disagreeing(space, layout, values, theirs, suspects),
    )


def _disagreeing(
    space: Space, layout: Layout, values: Values, theirs: Ints, suspects: Ints
) -> tuple[Disagreement, ...]:
    """Those suspects whose neighbours mostly have one other value, the clearest cases first."""
    found = []
    for index, codes in zip(suspects.tolist(), theirs[suspects].tolist(), strict=True):
        given = [code for code in codes if code != NO_VALUE]
        commonest = max(given, key=given.count)
        share = given.count(commonest) / len(given)
        own = values.codes[index]
        is_the_next_band = values.are_bands and abs(own - commonest) == 1
        if share >= _OTHER_SHARE and 2 * len(given) >= len(codes) and not is_the_next_band:
            word = space.words[int(layout.rows[index])]
            found.append(Disagreement(word, values.names[own], values.names[commonest], share))
    return tuple(sorted(found, key=lambda each: -each.share))
