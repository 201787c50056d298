"""The words of a space, as three arrays that can be memory-mapped. No list or dict of all words is ever built."""

import unicodedata
import zlib
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import repeat
from string import ascii_lowercase, ascii_uppercase
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from wordmap.core.arrays import Flags, Ints
from wordmap.core.jobs import spans

# No UTF-8 text holds this byte, so any word can stand between two of them.
SEPARATOR = b"\xff"
BATCH = 1 << 16
_ASCII_FOLD = bytes.maketrans(ascii_uppercase.encode() + b" ", ascii_lowercase.encode() + b"_")
_ROW_BITS = np.uint64(32)
_ROW_MASK = 0xFFFFFFFF


def one_form(text: str) -> str:
    """Without Unicode variants, soft hyphens, or the mark that asks for a colour emoji."""
    return unicodedata.normalize("NFKC", text).replace("’", "'").replace("\u00ad", "").replace("\ufe0f", "")


def caseless(text: str) -> str:
    return one_form(text.upper()).replace("İ", "I").casefold()


def fold(text: str) -> str:
    """The loosest spelling of a word: without case, Unicode variants, or a difference between space and underscore."""
    if text.isascii():
        return text.lower().replace(" ", "_")
    return caseless(text).replace(" ", "_")


def pack(words: Iterable[str]) -> bytes:
    """A piece of a blob: each word and then the separator."""
    if isinstance(words, Vocabulary):
        return words.blob.tobytes()
    return SEPARATOR.join([*map(str.encode, words, repeat("utf-8"), repeat("replace")), b""])


def folded_hashes(packed: bytes) -> Ints:
    """A hash of each word's fold. Folding many words in one call is several times quicker than folding each."""
    folded = packed.translate(_ASCII_FOLD).split(SEPARATOR)[:-1]
    is_ascii = np.fromiter(map(bytes.isascii, folded), bool, len(folded))
    others = np.flatnonzero(~is_ascii).tolist()
    hashes = np.fromiter(map(zlib.crc32, folded), np.uint32, len(folded))
    if others:
        words = packed.split(SEPARATOR)
        joined = SEPARATOR.join([words[place] for place in others]).decode(errors="surrogateescape")
        hashes[others] = list(map(zlib.crc32, fold(joined).encode(errors="surrogateescape").split(SEPARATOR)))
    return hashes


def as_index(hashes: Iterable[Ints]) -> Ints:
    """Sorted integers, each with a word's hash in its upper half and its row in the lower."""
    index = np.concatenate([np.zeros(0, np.uint64), *hashes])
    index <<= _ROW_BITS
    index |= np.arange(len(index), dtype=np.uint32)
    index.sort()
    return index


class Vocabulary(Sequence[str]):
    """The words in file order.

    `blob` holds the packed words, `starts` where each begins, and `hashes` the sorted pairs of (hash of the folded
    word, row), each in one integer.
    """

    def __init__(self, blob: NDArray[np.uint8], starts: Ints | None = None, index: Ints | None = None) -> None:
        self.blob = blob
        if starts is None:
            starts = np.append(0, np.flatnonzero(blob == SEPARATOR[0]) + 1)
        self.starts = starts
        # Indexing a memoryview is several times quicker than indexing an array.
        self._bytes = blob.data
        self._starts = starts.data
        self._rows = range(len(starts) - 1)
        if index is not None:
            self.hashes = index
        self._recent: dict[str, Mapping[str, int]] = {}

    @classmethod
    def of(cls, words: Iterable[str]) -> "Vocabulary":
        return words if isinstance(words, Vocabulary) else cls.from_packed(pack(words))

    @classmethod
    def from_packed(cls, packed: bytes) -> "Vocabulary":
        return cls(np.frombuffer(packed, np.uint8))

    def __len__(self) -> int:
        return len(self.starts) - 1

    @overload
    def __getitem__(self, row: int) -> str: ...
    @overload
    def __getitem__(self, row: slice) -> list[str]: ...
    def __getitem__(self, row: int | slice) -> str | list[str]:
        rows = self._rows[row]
        if isinstance(rows, int):
            return str(self._bytes[self._starts[rows] : self._starts[rows + 1] - 1], "utf-8", "replace")
        if rows.step != 1 or not rows:
            return [self[each] for each in rows]
        packed = self.packed(slice(rows.start, rows.stop))
        return [word.decode(errors="replace") for word in packed[:-1].split(SEPARATOR)]

    def __iter__(self) -> Iterator[str]:
        for span in spans(len(self), BATCH):
            yield from self[span]

    def __contains__(self, word: Any) -> bool:
        return isinstance(word, str) and self.row(word) is not None

    def __repr__(self) -> str:
        return f"<{len(self):,} words: {', '.join(self[:5])}, …>"

    def take(self, rows: Ints) -> list[str]:
        """The first so many are read in one piece, which is several times quicker."""
        is_start = np.array_equal(rows, np.arange(len(rows)))
        return self[: len(rows)] if is_start else [self[row] for row in rows.tolist()]

    def packed(self, span: slice) -> bytes:
        return bytes(self._bytes[self._starts[span.start] : self._starts[span.stop]])

    @cached_property
    def hashes(self) -> Ints:
        return as_index(folded_hashes(self.packed(span)) for span in spans(len(self), BATCH))

    def hashes_by_row(self) -> Ints:
        by_row = np.empty(len(self), np.uint32)
        by_row[self.hashes & _ROW_MASK] = self.hashes >> _ROW_BITS
        return by_row

    def spellings(self, word: str) -> Mapping[str, int]:
        """Every stored word that folds as `word` does, with its row, earliest first."""
        # A query asks about each of its words several times.
        if (found := self._recent.get(word)) is None:
            if len(self._recent) >= BATCH:
                self._recent.clear()
            found = self._recent[word] = self._look_up(word)
        return found

    def _look_up(self, word: str) -> dict[str, int]:
        folded = fold(word)
        index = self.hashes.data
        key = zlib.crc32(folded.encode(errors="replace"))
        found: dict[str, int] = {}
        place = bisect_left(index, key << 32)
        while place < len(index) and index[place] >> 32 == key:
            row = index[place] & _ROW_MASK
            stored = self[row]
            if stored == word or fold(stored) == folded:
                found.setdefault(stored, row)
            place += 1
        return found

    def row(self, word: str) -> int | None:
        """The row of exactly this spelling."""
        return self.spellings(word).get(word)

    def case_variants(self, word: str) -> list[int]:
        """The rows of `word` in any letter case, earliest first. Case is compared as gensim does, in capitals."""
        capitals = word.upper()
        return [row for stored, row in self.spellings(word).items() if stored.upper() == capitals]

    def select(self, keep: Flags) -> "Vocabulary":
        return self if keep.all() else Vocabulary(self.blob[np.repeat(keep, np.diff(self.starts))])

    def repeats(self, rows: Ints) -> dict[int, int]:
        """Those of `rows` whose word is also the word of an earlier one, each with the first that has it."""
        # Only words that share a hash can be equal, and those stand together in the index.
        alike = self.hashes[_shared(self.hashes >> _ROW_BITS)]
        alike_rows = (alike & _ROW_MASK).astype(np.intp)
        # Most of them differ in case, and then so do the sums of their bytes.
        byte_sums = np.add.reduceat(self.blob, self.starts[:-1], dtype=np.uint8)[alike_rows]
        hash_and_sum = (alike >> _ROW_BITS << _ROW_BITS) | byte_sums
        order = np.argsort(hash_and_sum)
        may_repeat = np.zeros(len(self), bool)
        may_repeat[alike_rows[order]] = _shared(hash_and_sum[order])
        first_rows: dict[str, int] = {}
        firsts = {row: first_rows.setdefault(self[row], row) for row in rows[may_repeat[rows]].tolist()}
        return {row: first for row, first in firsts.items() if first != row}


def _shared(ordered: Ints) -> Flags:
    """Which values equal a neighbour."""
    is_same = ordered[1:] == ordered[:-1]
    is_shared = np.zeros(len(ordered), bool)
    is_shared[1:] = is_same
    is_shared[:-1] |= is_same
    return is_shared
