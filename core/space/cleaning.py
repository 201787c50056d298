"""What every new space goes through, whatever its source: dropping unusable rows, and judging the row order."""

import operator
import unicodedata
from itertools import pairwise

import numpy as np
from msgspec import structs

from wordmap.core.arrays import Flags, Floats, Ints
from wordmap.core.errors import WordmapError
from wordmap.core.wording import counted, listed, quoted

from .provenance import Provenance
from .vocabulary import Vocabulary

# Past this, a squared length does not fit a float32.
LONGEST_ROW = 1e18


def usable_rows(name: str, words: Vocabulary, lengths: Floats, notes: list[str]) -> Flags:
    """Which rows to keep. What is dropped is added to `notes`."""

    def note(rows: list[int], what: str) -> None:
        if rows:
            examples = listed(f"{quoted(words[row])} (row {row + 1:,})" for row in rows[:3])
            notes.append(f"Dropped {counted(len(rows), 'row')} {what}: {examples}{', …' if rows[3:] else '.'}")

    keep = lengths < LONGEST_ROW
    note(np.flatnonzero(~keep).tolist(), "with NaN, infinite or enormous values")
    repeats = words.repeats(np.flatnonzero(keep))
    keep[repeats] = False
    note(repeats, "with a duplicate word, keeping the first")
    if not keep.any():
        raise WordmapError(f"{name} has no usable row; check that it holds word vectors. {' '.join(notes)}".strip())
    notes += zero_rows_note(words, np.flatnonzero(keep & (lengths == 0)))
    return keep


def zero_rows_note(words: Vocabulary, rows: Ints) -> list[str]:
    if not len(rows):
        return []
    return [f"{counted(len(rows), 'vector')} of zeros, first {quoted(words[int(rows[0])])}: kept, never ranked."]


def with_order(provenance: Provenance, words: Vocabulary, counts: Ints | None) -> Provenance:
    """Settle the row order from counts, or notice rows that are sorted by spelling, are ids, or are shuffled."""
    if counts is not None:
        return structs.replace(provenance, order="frequency" if (np.diff(counts) <= 0).all() else "arbitrary")
    if provenance.order != "assumed" or len(words) < 20:
        return provenance
    spread = words[:: max(len(words) // 200, 1)]
    are_ids = np.mean([word.isdecimal() for word in spread]) > 0.95
    # Words may have been added at the end of a sorted file.
    parts = [spread, spread[::-1], spread[: max(len(spread) // 2, 20)]]
    if are_ids or any(_are_sorted(part) or _grow_in_length(part) for part in parts) or _are_shuffled(words):
        return structs.replace(provenance, order="arbitrary")
    return provenance


def _are_sorted(words: list[str]) -> bool:
    """By code point, without case, or as a dictionary sorts: without accents and punctuation too."""
    keys = [
        (word, word.lower(), "".join(filter(str.isalnum, unicodedata.normalize("NFKD", word.casefold()))))
        for word in words
    ]
    rising = [any(map(operator.le, first, second)) for first, second in pairwise(keys)]
    return bool(np.mean(rising) > 0.95)


def _grow_in_length(words: list[str]) -> bool:
    sizes = list(map(len, words))
    return len(set(sizes)) > 3 and sizes == sorted(sizes)


def _are_shuffled(words: Vocabulary) -> bool:
    """In a language the most frequent words are the shortest. Large real vocabularies all hold "the"."""
    sizes = np.diff(words.starts)
    if len(words) < 5000 or sizes[:300].mean() < 0.9 * sizes.mean() or sizes.std() < 1.5:
        return False
    return min(words.spellings("the").values(), default=0) > 50
