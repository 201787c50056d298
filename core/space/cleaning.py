"""What every new space goes through, whatever its source: dropping unusable rows, and judging the row order."""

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
    if zeros := np.flatnonzero(keep & (lengths == 0)).tolist():
        notes.append(f"{counted(len(zeros), 'vector')} of zeros, first {quoted(words[zeros[0]])}: kept, never ranked.")
    return keep


def with_order(provenance: Provenance, words: Vocabulary, counts: Ints | None) -> Provenance:
    """Settle the row order from counts, or notice rows that are sorted by spelling or are ids."""
    if counts is not None:
        return structs.replace(provenance, order="frequency" if (np.diff(counts) <= 0).all() else "arbitrary")
    if provenance.order != "assumed" or len(words) < 20:
        return provenance
    spread = words[:: max(len(words) // 200, 1)]
    rising = np.mean([a <= b or a.lower() <= b.lower() for a, b in pairwise(spread)])
    ids = np.mean([word.isdecimal() for word in spread])
    return structs.replace(provenance, order="arbitrary") if max(rising, ids) > 0.95 else provenance
