"""Words along an axis made from seed pairs (Bolukbasi and others, 2016)."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
from msgspec import structs

from wordmap.core.analyses.links import Word
from wordmap.core.arrays import Floats, principal_axes
from wordmap.core.blocks import Bar, Bars, Block, Cell, Table, Text, facts, table
from wordmap.core.errors import WordmapError
from wordmap.core.figures import Best, Figures
from wordmap.core.formats.probe_files import Group, Pair, split_pairs, split_words
from wordmap.core.progress import SILENT, Progress
from wordmap.core.protocol import Protocol
from wordmap.core.result import Change, Result, Seed
from wordmap.core.search.candidate_filter import Search
from wordmap.core.search.scoring import Additive
from wordmap.core.search.search import search
from wordmap.core.sources.bias_axis import Used, axis_of, look_up_pairs, units
from wordmap.core.space.lookup import Match
from wordmap.core.space.space import Space
from wordmap.core.wording import counted, listed

from ..revisions import by_letter_case
from .editing import OWN_LISTS, BiasRequest, pairs_text
from .lists import ABOUT_VECTORS, credit, lists_table, look_up, lookup_rule

_CHARTED = 30
_SHUFFLES = 100
_NEAREST = 10


class Projected(Result, frozen=True, kw_only=True):
    probe: str
    ends: Pair
    """The positive end, then the negative."""
    lists: tuple[Used, Used]
    missing: tuple[str, ...]
    projections: dict[str, float]
    """Each word's cosine with the axis, highest first."""
    direct_bias: float
    variance_explained: float
    shuffled_variance: float | None
    extremes: tuple[tuple[str, ...], tuple[str, ...]]
    conventions: str
    seed: int

    @property
    def headline(self) -> str:
        words = list(self.projections)
        return f"direct bias {self.direct_bias:.3f}; nearest {self.ends[0]}: {words[0]}; {self.ends[1]}: {words[-1]}"

    def blocks(self) -> list[Block]:
        positive, negative = self.ends
        items = list(self.projections.items())
        charted = items
        caption = ABOUT_VECTORS
        if len(items) > _CHARTED + 10:
            charted = items[: _CHARTED // 2] + items[-_CHARTED // 2 :]
            caption = f"The {len(charted)} outermost of {len(items)}. {ABOUT_VECTORS}"
        bars = tuple(Bar(word, value, link=Word(word)) for word, value in charted)
        shuffled = "needs two pairs" if self.shuffled_variance is None else f"{self.shuffled_variance:.1%}"
        lines: list[tuple[str, Cell]] = [
            ("mean lean (direct bias)", f"{self.direct_bias:.4f}, the mean |cosine| of {counted(len(items), 'word')}"),
            ("how well the pairs agree (variance)", f"{self.variance_explained:.1%}"),
            ("with the pairs shuffled", shuffled),
        ]
        for end, words in zip(self.ends, self.extremes, strict=True):
            lines.append((f"of all words, nearest {end}", ", ".join(words)))
        return [
            Text(f"{self.probe}: along the axis from {negative} to {positive}", "heading"),
            facts("", lines),
            Bars("How far each word leans (cosine with the axis)", "cosine", bars, caption, ends=(negative, positive)),
            lists_table(self.lists, self.conventions),
        ]

    def data(self) -> Table:
        pairs, words = self.lists
        cosines = [*self.projections.items(), *((word, None) for word in words.missing)]
        rows = [(word, cosine, self.ends[0], " ".join(pairs.words)) for word, cosine in cosines]
        return table("", ["word", "cosine", "positive end", "pairs"], rows)

    def figures(self) -> Figures:
        return {
            "projections": Best(self.projections),
            "direct_bias": self.direct_bias,
            "variance_explained": self.variance_explained,
        }


class Projection(BiasRequest, frozen=True, tag="projection"):
    name: str
    words: tuple[str, ...]
    pairs: tuple[Pair, ...]
    source: str = ""
    seed: Seed = 0

    @property
    def title(self) -> str:
        return f"Projection: {self.name}"

    @property
    def probe_name(self) -> str:
        return self.name

    def editable_lists(self) -> dict[str, str]:
        return {"words": ", ".join(self.words), "pairs": pairs_text(self.pairs)}

    def _with_lists(self, texts: Sequence[str]) -> Self:
        words, pairs = texts
        return structs.replace(self, words=split_words(words), pairs=split_pairs(pairs), name=OWN_LISTS, source="")

    def run(self, spaces: Sequence[Space], progress: Progress = SILENT) -> Projected:
        space = spaces[0]
        used_pairs, pairs = look_up_pairs(space, self.pairs)
        used, words = look_up(space, Group("words", self.words), progress)
        if not words:
            raise WordmapError(f"None of the words ({listed(self.words, 5)}) is in {space.name}; change the list.")
        axis, variance_explained = axis_of(pairs)
        cosines = dict(zip(used.words, (units(words) @ axis).tolist(), strict=True))
        extremes = _nearest_each_end(space, axis, progress)
        conventions = (
            f"{lookup_rule(space)} The axis is the first singular vector of the pairs' unit differences. "
            f"Seed {self.seed}. {credit(self.source)}"
        )
        return Projected(
            probe=self.name,
            ends=(pairs[0][0].word, pairs[0][1].word),
            lists=(used_pairs, used),
            missing=(*used_pairs.missing, *used.missing),
            projections=dict(sorted(cosines.items(), key=lambda each: -each[1])),
            direct_bias=float(np.abs(list(cosines.values())).mean()),
            variance_explained=variance_explained,
            shuffled_variance=self._shuffled_variance(pairs) if len(pairs) > 1 else None,
            extremes=extremes,
            conventions=conventions.strip(),
            seed=self.seed,
        )

    def _shuffled_variance(self, pairs: list[tuple[Match, Match]]) -> float:
        """Antoniak and Mimno's (2021) control: the same words, paired at random."""
        random = np.random.default_rng(self.seed)
        firsts = units(a for a, _ in pairs)
        seconds = units(b for _, b in pairs)
        shares = []
        for _ in range(_SHUFFLES):
            differences = firsts - random.permutation(seconds)
            _, share = principal_axes(differences, 1)
            shares.append(share)
        return float(np.mean(shares))

    def changes_since(self, revision: int, spaces: Sequence[Space]) -> Iterator[Change]:
        if revision == 1:
            yield from by_letter_case(spaces[0])


def _nearest_each_end(space: Space, axis: Floats, progress: Progress) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The words of the whole vocabulary with the highest cosines with the unit `axis` (d,), and with the lowest."""
    scorers = [Additive(sign * axis[None], Protocol(), 1.0) for sign in (1, -1)]
    searches = [Search(scorer, _NEAREST, len(space)) for scorer in scorers]
    positive, negative = search(space, searches, progress)
    highest = tuple(space.words[row] for row in positive.rows.tolist())
    lowest = tuple(space.words[row] for row in negative.rows.tolist())
    return highest, lowest
