"""How far spaces agree on each word's neighbours. It needs no alignment, so their dimensions may differ."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from msgspec import Struct

from wordmap.core.arrays import Floats, Ints, unit
from wordmap.core.errors import WordmapError
from wordmap.core.jobs import spans
from wordmap.core.progress import Progress
from wordmap.core.space.lookup import find
from wordmap.core.space.space import Space

MOST_SHARED = 50_000
K = 10
_WIDE = 50
_BANDS = (1_000, 5_000, 20_000, MOST_SHARED)
_A_BAND = 400
_CHANGED = 15
_ANCHORS = 500


class Band(Struct, frozen=True):
    name: str
    overlap: float
    noise_floor: float | None


class Changed(Struct, frozen=True):
    word: str
    overlap: float
    """Of the 50 nearest."""
    noise_floor: float | None
    first: tuple[str, ...]
    second: tuple[str, ...]


class Overlap(Struct, frozen=True):
    shared_words: int
    chance: float
    bands: tuple[Band, ...]
    changed: tuple[Changed, ...]
    frequency_in: int | None = 0
    """Which space says how frequent a word is. If none can, all shared words are used."""


def shared_rows(spaces: Sequence[Space], guide: Space, progress: Progress) -> Ints:
    """A line for each of the guide's most frequent words that all spaces have, with its row in each."""
    rows = guide.frequent_or_all(2 * MOST_SHARED)
    most = MOST_SHARED if guide.knows_frequency else len(rows)
    columns = []
    for space in spaces:
        progress.update(f"Matching words with {space.name}")
        if np.array_equal(guide.words.blob, space.words.blob):
            columns.append(rows)
        else:
            columns.append(_counterparts([guide.words[row] for row in rows.tolist()], space, most, progress))
    usable = np.all(
        [(column >= 0) & (space.lengths[column] > 0) for space, column in zip(spaces, columns, strict=True)], axis=0
    )
    return np.asarray(np.column_stack(columns)[usable][:most])


def _counterparts(words: list[str], other: Space, most: int, progress: Progress) -> Ints:
    """One to one: an exact spelling has the first claim on a row."""
    likely = other.words[: 8 * MOST_SHARED] if other.is_in_frequency_order else other.words
    exact = {word: row for row, word in enumerate(likely)}
    rows = [exact.get(word, -1) for word in words]
    taken, found = set(rows), 0
    for place, word in enumerate(words):
        if found >= most:
            return np.array(rows[:place] + [-1] * (len(words) - place))
        progress.check()
        if rows[place] < 0 and (match := find(other, word)) and match.row is not None and match.row not in taken:
            rows[place] = match.row
            taken.add(match.row)
        found += rows[place] >= 0
    return np.array(rows)


def nearest(space: Space, rows: Ints, queries: Ints, count: int, progress: Progress) -> Ints:
    """For each query, the `count` nearest others, nearest first. Queries and answers are places in `rows`."""
    found = np.zeros((len(queries), 0), np.intp)
    found_cosines = np.zeros((len(queries), 0), np.float32)
    for block in np.array_split(np.arange(len(rows)), len(rows) // (MOST_SHARED + 1) + 1):
        units = unit(space.gather(rows[block]))
        places, cosines = [], []
        for span in spans(len(queries), 256):
            progress.update("Finding neighbours", block[0] + len(block) * span.start / len(queries), len(rows))
            table = unit(space.gather(rows[queries[span]])) @ units.T
            lines = np.flatnonzero((queries[span] >= block[0]) & (queries[span] <= block[-1]))
            table[lines, queries[span][lines] - block[0]] = -np.inf
            columns = _largest(table, count)
            places.append(block[columns])
            cosines.append(np.take_along_axis(table, columns, axis=1))
        found = np.hstack([found, np.vstack(places)])
        found_cosines = np.hstack([found_cosines, np.vstack(cosines)])
        best = np.argsort(-found_cosines, axis=1, kind="stable")[:, :count]
        found = np.take_along_axis(found, best, axis=1)
        found_cosines = np.take_along_axis(found_cosines, best, axis=1)
    return found


def _largest(table: Floats, count: int) -> Ints:
    """The columns of each line's `count` largest values, largest first."""
    # The count-th best of some groups' maxima is a floor, found far sooner than by a full partition.
    groups = min(table.shape[1], 16 * count)
    maxima = table[:, : table.shape[1] // groups * groups].reshape(len(table), -1, groups).max(axis=1)
    columns = np.empty((len(table), count), np.intp)
    for place, (line, floor) in enumerate(zip(table, np.partition(maxima, -count)[:, -count], strict=True)):
        best = np.flatnonzero(line >= floor)
        columns[place] = best[np.argsort(-line[best], kind="stable")[:count]]
    return columns


def _likely_changed(spaces: Sequence[Space], rows: Ints, count: int, seed: int) -> Ints:
    """The places of the `count` words whose cosines with some random words agree least in the first two spaces.

    Finding every word's neighbours would take time in the square of their number.
    """
    anchors = np.random.default_rng(seed).permutation(len(rows))[:_ANCHORS]
    agreement = np.empty(len(rows))
    for span in spans(len(rows), 4096):
        profiles = []
        for side, space in enumerate(spaces[:2]):
            cosines = unit(space.gather(rows[span, side])) @ unit(space.gather(rows[anchors, side])).T
            profiles.append(unit(cosines - cosines.mean(axis=1, keepdims=True)))
        agreement[span] = np.vecdot(*profiles)
    return np.sort(np.argsort(agreement, kind="stable")[:count])


def overlap(spaces: Sequence[Space], floor: int, seed: int, progress: Progress) -> Overlap:
    guide = next((side for side, space in enumerate(spaces) if space.knows_frequency), None)
    rows, random = shared_rows(spaces, spaces[guide or 0], progress), np.random.default_rng(seed)
    if len(rows) < 3:
        raise WordmapError(f"These spaces share {len(rows)} words, too few to compare; choose two of one language.")
    if guide is None:
        bands = {f"all {len(rows):,}": random.permutation(len(rows))[:_A_BAND]}
        suspects = _likely_changed(spaces, rows, floor, seed)
    else:
        edges = [0, *(edge for edge in _BANDS if edge < len(rows)), len(rows)]
        bands = {f"{a + 1:,} to {b:,}": a + random.permutation(b - a)[:_A_BAND] for a, b in pairwise(edges)}
        suspects = np.arange(min(floor, len(rows)))
    queries = np.unique(np.concatenate([suspects, *bands.values()]))
    narrow, wide = min(K, len(rows) - 1), max(min(_WIDE, len(rows) // 4), min(K, len(rows) - 1))
    lists = [nearest(space, rows[:, side], queries, wide, progress) for side, space in enumerate(spaces)]

    def agreement(other: int, count: int) -> Floats:
        return np.asarray((lists[0][:, :count, None] == lists[other][:, None, :count]).sum(axis=(1, 2)) / count)

    def words(places: Ints) -> tuple[str, ...]:
        return tuple(spaces[0].words[row] for row in rows[places, 0].tolist())

    close, broad = ([agreement(other, count) for other in range(1, len(spaces))] for count in (narrow, wide))
    means = {name: [float(each[queries.searchsorted(band)].mean()) for each in close] for name, band in bands.items()}
    has_noise = len(spaces) > 2
    examined = queries.searchsorted(suspects)
    order = examined[np.argsort((broad[0] - broad[1] if has_noise else broad[0])[examined], kind="stable")[:_CHANGED]]
    changed = [
        Changed(
            word,
            float(broad[0][i]),
            float(broad[1][i]) if has_noise else None,
            words(lists[0][i, :4]),
            words(lists[1][i, :4]),
        )
        for i, word in zip(order.tolist(), words(queries[order]), strict=True)
    ]
    named = tuple(Band(name, values[0], values[1] if has_noise else None) for name, values in means.items())
    return Overlap(len(rows), narrow / (len(rows) - 1), named, tuple(changed), guide)
