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


def shared_rows(spaces: Sequence[Space], progress: Progress) -> Ints:
    """A line for each of the first space's most frequent words that all have, with its row in each."""
    first = spaces[0]
    rows = first.by_frequency(2 * MOST_SHARED)
    columns = [rows]
    for other in spaces[1:]:
        progress.update(f"Matching words with {other.name}")
        same_words = np.array_equal(first.words.blob, other.words.blob)
        columns.append(
            rows if same_words else _counterparts([first.words[row] for row in rows.tolist()], other, progress)
        )
    table = np.column_stack(columns)
    usable = np.all(
        [(column >= 0) & (space.lengths[column] > 0) for space, column in zip(spaces, columns, strict=True)], axis=0
    )
    return np.asarray(table[usable][:MOST_SHARED])


def _counterparts(words: list[str], other: Space, progress: Progress) -> Ints:
    """One to one: an exact spelling has the first claim on a row."""
    frequent = {word: row for row, word in enumerate(other.words[: 8 * MOST_SHARED])}
    rows = [frequent.get(word, -1) for word in words]
    taken, found = set(rows), 0
    for place, word in enumerate(words):
        if found >= MOST_SHARED:
            return np.array(rows[:place] + [-1] * (len(words) - place))
        progress.check()
        if rows[place] < 0 and (match := find(other, word)) and match.row is not None and match.row not in taken:
            rows[place] = match.row
            taken.add(match.row)
        found += rows[place] >= 0
    return np.array(rows)


def nearest(units: Floats, queries: Ints, count: int, progress: Progress) -> Ints:
    """For each query, the `count` nearest other rows of `units`, nearest first."""
    found = np.empty((len(queries), count), np.intp)
    groups = min(len(units), 16 * count)
    for span in spans(len(queries), 256):
        progress.update("Finding neighbours", span.start, len(queries))
        cosines = units[queries[span]] @ units.T
        cosines[np.arange(len(cosines)), queries[span]] = -np.inf
        # The count-th best of some groups' maxima is a floor, found far sooner than by a full partition.
        maxima = cosines[:, : len(units) // groups * groups].reshape(len(cosines), -1, groups).max(axis=1)
        for place, (line, floor) in enumerate(zip(cosines, np.partition(maxima, -count)[:, -count], strict=True)):
            best = np.flatnonzero(line >= floor)
            found[span.start + place] = best[np.argsort(-line[best], kind="stable")[:count]]
    return found


def overlap(spaces: Sequence[Space], floor: int, seed: int, progress: Progress) -> Overlap:
    rows, random = shared_rows(spaces, progress), np.random.default_rng(seed)
    if len(rows) < 3:
        raise WordmapError(f"These spaces share {len(rows)} words, too few to compare; choose two of one language.")
    edges = [0, *(edge for edge in _BANDS if edge < len(rows)), len(rows)]
    bands = {f"{a + 1:,} to {b:,}": a + random.permutation(b - a)[:_A_BAND] for a, b in pairwise(edges)}
    frequent = np.arange(min(floor, len(rows)))
    queries = np.unique(np.concatenate([frequent, *bands.values()]))
    narrow, wide = min(K, len(rows) - 1), max(min(_WIDE, len(rows) // 4), min(K, len(rows) - 1))
    lists = [nearest(unit(space.gather(rows[:, i])), queries, wide, progress) for i, space in enumerate(spaces)]

    def agreement(other: int, count: int) -> Floats:
        return np.asarray((lists[0][:, :count, None] == lists[other][:, None, :count]).sum(axis=(1, 2)) / count)

    def words(places: Ints) -> tuple[str, ...]:
        return tuple(spaces[0].words[row] for row in rows[places, 0].tolist())

    close, broad = ([agreement(other, count) for other in range(1, len(spaces))] for count in (narrow, wide))
    means = {name: [float(each[queries.searchsorted(band)].mean()) for each in close] for name, band in bands.items()}
    has_noise = len(spaces) > 2
    order = np.argsort((broad[0] - broad[1] if has_noise else broad[0])[frequent], kind="stable")[:_CHANGED]
    changed = [
        Changed(
            word,
            float(broad[0][i]),
            float(broad[1][i]) if has_noise else None,
            words(lists[0][i, :4]),
            words(lists[1][i, :4]),
        )
        for i, word in zip(order.tolist(), words(order), strict=True)
    ]
    named = tuple(Band(name, values[0], values[1] if has_noise else None) for name, values in means.items())
    return Overlap(len(rows), narrow / (len(rows) - 1), named, tuple(changed))
