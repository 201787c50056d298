"""The cosines among a list of words, in groups."""

import re
from collections.abc import Sequence
from itertools import chain

import numpy as np

from wordmap.core.blocks import Block, Grid, notes
from wordmap.core.errors import QueryError
from wordmap.core.figures import Figures
from wordmap.core.progress import SILENT, Progress
from wordmap.core.protocol import Case
from wordmap.core.quoting import IN_CONTEXT
from wordmap.core.result import LessonView, Request, Result
from wordmap.core.space.lookup import Match, marked
from wordmap.core.space.making import embed_ahead, find_or_make
from wordmap.core.space.space import Space
from wordmap.core.space.substitutions import left_out_notes, substitution_notes
from wordmap.core.wording import quoted, shortened

from .links import Word

MOST_WORDS = 100
Groups = tuple[tuple[str, ...], ...]


def read_groups(text: str) -> Groups:
    """From "cat, dog; car, bus". Without any comma, blanks part the words. Quotes keep anything together."""
    item = r'"((?:[^"]|"")*)"|(;)|([^,;]+)' if "," in re.sub('"[^"]*"', "", text) else r'"((?:[^"]|"")*)"|(;)|([^\s;]+)'
    groups: list[list[str]] = [[]]
    for with_context, in_quotes, semicolon, plain in re.findall(rf"[\s,]*(?:({IN_CONTEXT})|{item})", text):
        if semicolon:
            groups.append([])
        elif word := with_context or in_quotes.replace('""', '"') or plain.strip():
            groups[-1].append(word)
    return tuple(tuple(group) for group in groups if group)


def write_groups(groups: Groups) -> str:
    def written(word: str) -> str:
        needs_quotes = re.search(r'[\s,;"]', word) and not re.fullmatch(IN_CONTEXT, word)
        return '"' + word.replace('"', '""') + '"' if needs_quotes else word

    return "; ".join(", ".join(map(written, group)) for group in groups)


class Cosines(Result, frozen=True):
    words: tuple[str, ...]
    group_starts: tuple[int, ...]
    cosines: tuple[tuple[float, ...], ...]
    missing: tuple[str, ...]
    notes: tuple[str, ...]
    estimated: tuple[str, ...] = ()

    @property
    def headline(self) -> str:
        mean = np.array(self.cosines)[np.triu_indices(len(self.words), 1)].mean()
        return self._by_group() or f"Mean cosine {mean:.3f}."

    def _by_group(self) -> str:
        group = np.searchsorted(self.group_starts, np.arange(len(self.words)), side="right")
        same = group[:, None] == group
        values = np.array(self.cosines)
        within = values[same & ~np.eye(len(group), dtype=bool)]
        between = values[~same]
        if not (len(within) and len(between)):
            return ""
        return f"Mean cosine {within.mean():.3f} within groups, and {between.mean():.3f} between them."

    def blocks(self) -> list[Block]:
        labels = tuple(marked(word, word in self.estimated) for word in self.words)
        links = tuple(Word(word) for word in self.words)
        return [Grid("Cosines", labels, self.cosines, self.group_starts, self._by_group(), links), *notes(self.notes)]

    def figures(self) -> Figures:
        """The table is symmetric, so a word needs only its cosines with those before it."""
        return {f"cosines/{word}": self.cosines[index][:index] for index, word in enumerate(self.words)}


class Heatmap(Request, frozen=True, tag="heatmap"):
    groups: Groups
    case: Case = "prefer-exact"

    @classmethod
    def from_lesson(cls, view: LessonView) -> "Heatmap":
        return cls(read_groups(view.text))

    @property
    def title(self) -> str:
        return f"Heatmap: {shortened(write_groups(self.groups))}"

    def run(self, spaces: Sequence[Space], progress: Progress = SILENT) -> Cosines:
        if sum(map(len, self.groups)) > MOST_WORDS:
            raise QueryError(f"A heatmap has a limit of {MOST_WORDS} words; shorten the list.")
        embed_ahead(spaces[0], chain(*self.groups), self.case, progress)
        found = [_look_up(spaces[0], group, self.case) for group in self.groups]
        matches = [match for present, _ in found for match in present]
        missing = tuple(word for _, absent in found for word in absent)
        remarks = left_out_notes(spaces[0], missing)
        if len(matches) < 2:
            raise QueryError(" ".join([*remarks, "A heatmap needs two words; give a list such as cat, dog; car, bus."]))
        remarks += substitution_notes(matches)
        remarks += [f"The vector of {quoted(match.word)} is zero." for match in matches if not match.vector.any()]
        units = np.array([match.unit for match in matches])
        starts = np.cumsum([len(present) for present, _ in found if present])[:-1]
        cosines = tuple(map(tuple, np.clip(units @ units.T, -1, 1).tolist()))
        words = tuple(match.word for match in matches)
        estimated = tuple(match.word for match in matches if match.is_estimated)
        return Cosines(words, tuple(starts.tolist()), cosines, missing, tuple(remarks), estimated)


def _look_up(space: Space, words: Sequence[str], case: Case) -> tuple[list[Match], list[str]]:
    """The matches, and the words that have none."""
    found = [(word, find_or_make(space, word, case)) for word in words]
    return [match for _, match in found if match], [word for word, match in found if not match]
