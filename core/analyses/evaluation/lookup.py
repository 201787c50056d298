"""A set's questions as rows of one space, and the marks that they get."""

from collections.abc import Iterable
from functools import cache
from itertools import chain
from operator import itemgetter

import numpy as np
from msgspec import Struct

from wordmap.core.arrays import Ints
from wordmap.core.formats.benchmark_sets import Dataset, Item
from wordmap.core.protocol import Protocol
from wordmap.core.search.analogies.batch import NO_ROW, Exam
from wordmap.core.space.lookup import find, whole_word
from wordmap.core.space.space import Space
from wordmap.core.wording import counted, listed, quoted


class Finder:
    """Finds each word once, within the limit as gensim's evaluators do, and remembers what that swapped."""

    def __init__(self, space: Space, protocol: Protocol) -> None:
        self._space, self._protocol, self._limit = space, protocol, protocol.limit or len(space)
        self.rows: dict[str, int] = {}

    def __call__(self, word: str) -> int:
        if word not in self.rows:
            found = whole_word(self._space, word, self._protocol.case)
            self.rows[word] = found[0] if found and found[0] < self._limit else NO_ROW
        return self.rows[word]

    def notes(self) -> list[str]:
        words, limit = self._space.words, self._limit
        unknown = [word for word, row in self.rows.items() if row == NO_ROW]
        beyond = [word for word in unknown if limit < len(words) and find(self._space, word, self._protocol.case)]
        swapped = [(word, words[row]) for word, row in self.rows.items() if row != NO_ROW and words[row] != word]
        merged = [f"{word} as {stored}" for word, stored in swapped if word in words or word.lower() != stored.lower()]
        sentences = [
            (unknown, f"Unknown here: {listed(map(quoted, unknown), 6)}."),
            (
                beyond,
                f"Of those, {len(beyond):,} lie beyond the limit of {limit:,}; limit 0 lifts it.",
            ),
            (swapped, f"{counted(len(swapped), 'word')} matched in another spelling or letter case."),
            (merged, f"{counted(len(merged), 'key')} merged with another: {listed(merged, 5)}."),
        ]
        return [sentence for cases, sentence in sentences if cases]


class Paper(Struct, frozen=True, eq=False):
    """All of a set, and the part of it that one space can attempt."""

    items: list[Item]
    sections: Ints
    attempted: Ints
    exam: Exam
    notes: list[str]


def right_rows(space: Space, protocol: Protocol, rows: Iterable[int]) -> tuple[int, ...]:
    """Unless case is exact, another letter case of an answer counts too."""
    known = [row for row in rows if row != NO_ROW]
    variants = (
        [] if protocol.case == "exact" else [v for row in known for v in space.words.case_variants(space.words[row])]
    )
    return tuple(dict.fromkeys(known + variants))


def set_paper(space: Space, dataset: Dataset, protocol: Protocol) -> Paper:
    by_section = [section.items() for section in dataset.sections]
    items = [item for section in by_section for item in section]
    sections = np.repeat(np.arange(len(by_section)), [len(section) for section in by_section])
    finder = Finder(space, protocol)
    row = cache(finder)
    right = cache(lambda answers: right_rows(space, protocol, map(finder, answers)))
    inputs = np.fromiter(map(row, chain.from_iterable(map(itemgetter(2, 0, 1), items))), np.intp).reshape(-1, 3)
    wanted = [right(item[3]) for item in items]
    attempted = np.flatnonzero((inputs != NO_ROW).all(axis=1) & np.fromiter(map(bool, wanted), bool))
    return Paper(items, sections, attempted, Exam(inputs, wanted, sections).part(attempted), finder.notes())
