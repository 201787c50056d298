"""Completing a word, and guessing at a misspelt one."""

import numpy as np

from wordmap.core.arrays import Ints
from wordmap.core.jobs import spans
from wordmap.core.quoting import as_typed

from .space import Space
from .vocabulary import BATCH, SEPARATOR, Vocabulary, fold, pack


def complete(space: Space, prefix: str) -> str | None:
    """The most frequent word that starts with `prefix`. If `prefix` is a word too, only a far more frequent one."""
    if space.estimates and prefix in space.estimates.words:
        return None
    own = space.words.row(prefix)
    wanted = SEPARATOR + pack([prefix])[:-1]
    for span in spans(len(space) if own is None else own // 4, BATCH):
        block = SEPARATOR + space.words.packed(span)
        if (start := block.find(wanted)) >= 0:
            return block[start + 1 : block.index(SEPARATOR, start + 1)].decode(errors="replace")
    return None


def suggestions(space: Space, typed: str, count: int = 3) -> list[str]:
    """What may have been meant, as it could be typed: the mean of a phrase's words, or words an edit or two away."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    parts = typed.split()
    if len(parts) > 1 and all(space.words.spellings(part) for part in parts):
        return [f"mean({', '.join(map(as_typed, parts))})"]
    edits = 1 if len(typed) < 5 else 2
    words = [space.words[row] for row in _within_reach(space, typed, edits).tolist()]
    words += space.estimates.words if space.estimates else []
    near = process.extract(fold(typed), list(map(fold, words)), scorer=OSA.distance, score_cutoff=edits, limit=200)

    def likelihood(found: tuple[str, float, int]) -> tuple[float, bool, bool, int]:
        """People seldom mistake the first letter, and more often drop a letter than add one."""
        word = words[found[2]]
        return found[1], word[:1] != typed[:1], len(word) < len(typed), found[2]

    return [as_typed(words[index]) for _, _, index in sorted(near, key=likelihood)[:count]]


def _within_reach(space: Space, typed: str, edits: int) -> Ints:
    """Rule out nearly every word by its length and by which bytes it holds."""
    masks, sizes = space.remembered("letter masks", lambda: _masks(space.words))
    (mask,), (size,) = _masks(Vocabulary.of([typed]))
    slack = edits * max((len(pack([letter])) - 1 for letter in typed), default=1)
    rows = np.flatnonzero((np.bitwise_count(masks ^ mask) <= 2 * slack) & (np.abs(sizes - size) <= slack))
    return rows[np.bitwise_count(mask & ~masks[rows]) <= slack]


def _masks(words: Vocabulary) -> tuple[Ints, Ints]:
    """A bit for each byte value modulo 32, which also folds ASCII case; and the sizes in bytes."""
    masks = np.empty(len(words), np.uint32)
    sizes = np.empty(len(words), np.int32)
    for span in spans(len(words), BATCH):
        starts = words.starts[span.start : span.stop + 1]
        bits = np.uint32(1) << (words.blob[starts[0] : starts[-1]] & 31)
        masks[span] = np.bitwise_or.reduceat(bits, starts[:-1] - starts[0])
        sizes[span] = np.diff(starts)
    return masks, sizes
