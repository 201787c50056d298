"""The single-word WEAT: one word against two lists of attributes."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
from msgspec import Struct, structs

from wordmap.core.analyses.links import Word
from wordmap.core.blocks import Bar, Bars, Block, Table, Text, table
from wordmap.core.figures import Figures
from wordmap.core.formats.probe_files import Group, split_words
from wordmap.core.progress import SILENT, Progress
from wordmap.core.result import Change, Result, Seed
from wordmap.core.sources.bias_axis import Used, units
from wordmap.core.space.lookup import Match
from wordmap.core.space.space import Space
from wordmap.core.wording import listed

from ..revisions import by_letter_case
from .editing import OWN_LISTS, BiasRequest, group_text, read_group
from .lists import ABOUT_VECTORS, credit, lists_table, look_up, lookup_rule, refusal
from .permutation import significance
from .weat import Permutations
from .weat_statistics import effect_sizes


class WordEffect(Struct, frozen=True):
    word: str
    effect_size: float
    p_value: float


class WordEffects(Result, frozen=True):
    probe: str
    lists: tuple[Used, ...]
    missing: tuple[str, ...]
    conventions: str
    seed: int
    refusal: str | None
    words: tuple[WordEffect, ...] = ()

    @property
    def headline(self) -> str:
        return self.refusal or listed((f"{each.word} {each.effect_size:.2f}" for each in self.words), 4)

    def blocks(self) -> list[Block]:
        _, a, b = self.lists
        bars = tuple(
            Bar(each.word, each.effect_size, f"p {each.p_value:.4f}", link=Word(each.word)) for each in self.words
        )
        chart = Bars(f"{self.probe}: effect sizes", "effect size", bars, ABOUT_VECTORS, ends=(b.name, a.name))
        return [Text(self.refusal, "warning") if self.refusal else chart, lists_table(self.lists, self.conventions)]

    def data(self) -> Table:
        found = [(each.word, each.effect_size, each.p_value, self.conventions) for each in self.words]
        missing = [(word, None, None, self.conventions) for word in self.missing]
        return table("", ["word", "effect_size", "p_value", "conventions"], [*found, *missing])

    def figures(self) -> Figures:
        return {f"words/{each.word}": each.effect_size for each in self.words}


class WordWeat(BiasRequest, frozen=True, tag="word-weat"):
    name: str
    words: tuple[str, ...]
    attributes: tuple[Group, Group]
    source: str = ""
    permutations: Permutations = 10_000
    seed: Seed = 0

    @property
    def title(self) -> str:
        return f"Single-word WEAT: {self.name}"

    @property
    def probe_name(self) -> str:
        return self.name

    def editable_lists(self) -> dict[str, str]:
        a, b = self.attributes
        return {"words": ", ".join(self.words), "A": group_text(a), "B": group_text(b)}

    def _with_lists(self, texts: Sequence[str]) -> Self:
        words, a, b = texts
        attributes = (read_group(a, "A"), read_group(b, "B"))
        return structs.replace(self, words=split_words(words), attributes=attributes, name=OWN_LISTS, source="")

    def run(self, spaces: Sequence[Space], progress: Progress = SILENT) -> WordEffects:
        space = spaces[0]
        used_words, words = look_up(space, Group("words", self.words), progress)
        used_a, a = look_up(space, self.attributes[0])
        used_b, b = look_up(space, self.attributes[1])
        used = (used_words, used_a, used_b)
        conventions = (
            f"{lookup_rule(space)} Standard deviation over both attribute lists, ddof 1. p is one-sided, towards "
            f"{used_a.name}, and re-splits the attributes. Seed {self.seed}. {credit(self.source)}"
        )
        # Each word is tested alone, so one word is enough.
        reason = refusal((used_a, used_b) if words else used)
        effects = () if reason else self._effects(words, a, b)
        missing = tuple(word for each in used for word in each.missing)
        return WordEffects(self.name, used, missing, conventions.strip(), self.seed, reason, effects)

    def _effects(self, words: list[Match], a: list[Match], b: list[Match]) -> tuple[WordEffect, ...]:
        """Each word's cosines with A against its cosines with B, largest effect first."""
        cosines = units(words) @ units(a + b).T  # (words, attributes)
        sizes = np.nan_to_num(effect_sizes(cosines.T, len(a))).tolist()
        tests = significance(cosines, len(a), self.permutations, self.seed)
        effects = [WordEffect(match.word, size, test.p) for match, size, test in zip(words, sizes, tests, strict=True)]
        return tuple(sorted(effects, key=lambda each: -each.effect_size))

    def changes_since(self, revision: int, spaces: Sequence[Space]) -> Iterator[Change]:
        if revision == 1:
            yield from by_letter_case(spaces[0])
