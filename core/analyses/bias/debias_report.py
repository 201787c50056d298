"""Before and after debiasing. Direct bias falls to zero by construction, so it is never shown alone."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

import numpy as np
from msgspec import Struct

from wordmap.core.analyses.evaluation.compare import ScoreChange, differences, differences_table
from wordmap.core.analyses.evaluation.frequency import benchmark_changes, for_benchmark, unknown_frequency
from wordmap.core.arrays import Flags, Floats
from wordmap.core.blocks import Block, Column, Row, Table, Text, notes, table
from wordmap.core.figures import Figures, Roughly, nested
from wordmap.core.formats.benchmark_sets import load_set
from wordmap.core.formats.probe_files import Group, ProbeFile, probe_named
from wordmap.core.progress import SILENT, Progress
from wordmap.core.protocol import BENCHMARK, Protocol
from wordmap.core.result import Change, Result, Seed
from wordmap.core.sources.bias_axis import Used, axis_of, look_up_pairs
from wordmap.core.sources.debias import completed, debiased
from wordmap.core.sources.derive import in_frequency_order
from wordmap.core.space.space import Space

from ..revisions import by_letter_case, by_row_order
from .editing import BiasRequest
from .lists import ABOUT_VECTORS, lists_table, look_up, lookup_rule
from .residual_bias import FIRST_WORDS, ResidualBias

_WORDS_AN_END = 6
_NO_BIAS = 1e-5
_RESIDUAL_FIELDS = ("clusters", "listed_neighbours", "random_neighbours")


class BeforeAndAfter(Struct, frozen=True):
    name: str
    before: float | None
    after: float | None


class DebiasReport(Result, frozen=True, kw_only=True):
    probe: str
    lists: tuple[Used, Used]
    missing: tuple[str, ...]
    direct_bias: BeforeAndAfter
    clusters: BeforeAndAfter
    listed_neighbours: BeforeAndAfter
    random_neighbours: BeforeAndAfter
    words: tuple[BeforeAndAfter, ...]
    cost: tuple[ScoreChange, ...]
    protocol: Protocol
    """Under which the cost was measured."""
    conventions: str
    seed: int
    notes: tuple[str, ...] = ()

    @property
    def headline(self) -> str:
        measures = {"direct bias": self.direct_bias, "neighbours": self.random_neighbours}
        known = {name: each for name, each in measures.items() if each.before is not None and each.after is not None}
        return "; ".join(f"{name} {each.before:.2f} → {each.after:.2f}" for name, each in known.items())

    def _measures(self) -> list[Row]:
        changes = (self.direct_bias, self.clusters, self.listed_neighbours, self.random_neighbours)
        return [Row((each.name, each.before, each.after)) for each in changes]

    def blocks(self) -> list[Block]:
        columns = [Column("before", 4, bar=1), Column("after", 4, bar=1)]
        survives = (
            "Direct bias is the words' mean lean along the axis, which debiasing sets to zero. Clusters: how often the "
            "most leaning words still fall into their two old groups; chance is 0.5. Neighbours: how well a word's old "
            f"lean predicts that of its 100 nearest (correlation). {ABOUT_VECTORS}"
        )
        words = [(each.name, each.before, each.after) for each in self.words]
        cost = differences_table("What it cost", self.cost, ("before", "after"), f"{self.protocol}.")
        return [
            table("Hard debiasing, and what survives", ["", *columns], self._measures(), survives),
            cost if self.cost else Text("No benchmark question can be asked of this space.", "note"),
            table("The words that leaned most (cosine with the axis)", ["word", "before", "after"], words),
            lists_table(self.lists, self.conventions),
            *notes(self.notes),
        ]

    def data(self) -> Table:
        costs = [(each.name, each.first, each.second) for each in self.cost]
        return table("", ["measure", "before", "after"], [*self._measures(), *costs])

    def figures(self) -> Figures:
        figures: Figures = {"direct_bias/before": self.direct_bias.before, "direct_bias/after": self.direct_bias.after}
        # In a space that was debiased already, a word's side is decided by rounding.
        has_sides = (self.direct_bias.before or 0) > _NO_BIAS
        if has_sides:
            for field in _RESIDUAL_FIELDS:
                measure: BeforeAndAfter = getattr(self, field)
                rough: Figures = {"before": Roughly(measure.before, 0.01), "after": Roughly(measure.after, 0.01)}
                figures |= nested(field, rough)
        for number, line in enumerate(self.cost, 1):
            figures |= nested(f"cost/{number}", line.figures())
        return figures


class Debias(BiasRequest, frozen=True, tag="debias"):
    lists: ProbeFile | None = None
    """None for the built-in lists."""
    seed: Seed = 0

    offers_debiased_space: ClassVar[bool] = True

    @property
    def title(self) -> str:
        return "Debiasing" + (f": {self.lists.name}" if self.lists else "")

    def run(self, spaces: Sequence[Space], progress: Progress = SILENT) -> DebiasReport:
        before = in_frequency_order(spaces[0].rows_alone, progress)
        probe = completed(self.lists or probe_named("debias"))
        after = debiased(before, probe, progress)
        used_pairs, pairs = look_up_pairs(before, probe.pairs)
        used, matches = look_up(before, Group("words", probe.words))
        axis, _ = axis_of(pairs)
        rows = [match.row or 0 for match in matches]
        is_neutral = np.array([match.typed not in probe.specific for match in matches], bool)
        neutral_rows = np.array(rows)[is_neutral].tolist()

        cosines_before = before.units(rows) @ axis
        cosines_after = after.units(rows) @ axis
        outermost = tuple(
            BeforeAndAfter(matches[place].word, float(cosines_before[place]), float(cosines_after[place]))
            for place in _outermost(cosines_before, is_neutral)
        )

        positive, negative = pairs[0]
        residual = ResidualBias(before, probe, positive.unit - negative.unit, neutral_rows, self.seed)
        old = residual.measure(before, progress)
        new = residual.measure(after, progress)
        fitted = for_benchmark(before, BENCHMARK, progress)
        return DebiasReport(
            probe=probe.name,
            lists=(used_pairs, used),
            missing=(*used_pairs.missing, *used.missing),
            direct_bias=BeforeAndAfter(
                f"direct bias, {len(neutral_rows)} neutral words",
                _direct_bias(cosines_before[is_neutral]),
                _direct_bias(cosines_after[is_neutral]),
            ),
            clusters=BeforeAndAfter(f"clusters, {residual.words_a_side} words a side", old.clusters, new.clusters),
            listed_neighbours=BeforeAndAfter("neighbours, listed words", old.listed_neighbours, new.listed_neighbours),
            random_neighbours=BeforeAndAfter("neighbours, random words", old.random_neighbours, new.random_neighbours),
            words=outermost,
            cost=_cost(before, after, self.seed, progress),
            protocol=fitted.protocol,
            conventions=f"{after.provenance.recipe[-1]} {lookup_rule(before)} "
            f"Lean is along {used_pairs.words[0]}. Seed {self.seed}.",
            seed=self.seed,
            notes=(*_frequency_note(before), *fitted.notes),
        )

    def changes_since(self, revision: int, spaces: Sequence[Space]) -> Iterator[Change]:
        if revision == 1:
            yield from by_letter_case(spaces[0])
            yield from benchmark_changes(spaces, BENCHMARK)
            yield from by_row_order(spaces, *_RESIDUAL_FIELDS, "notes", past=FIRST_WORDS)
            if any(step.startswith("debias") for step in spaces[0].ref.steps):
                yield Change("what survives in a space that was debiased already", _RESIDUAL_FIELDS)
            if self.lists and _share_a_word(self.lists.equalize or self.lists.pairs):
                yield Change("debiasing with pairs that share a word")


def _direct_bias(cosines: Floats) -> float | None:
    """The mean |cosine| of the neutral words with the axis."""
    return float(np.abs(cosines).mean()) if len(cosines) else None


def _outermost(cosines: Floats, is_neutral: Flags) -> list[int]:
    """The places of the neutral words at either end of the axis, highest first. Both arrays are (words,)."""
    order = [place for place in np.argsort(-cosines).tolist() if is_neutral[place]]
    if len(order) <= 2 * _WORDS_AN_END:
        return order
    return order[:_WORDS_AN_END] + order[-_WORDS_AN_END:]


def _cost(before: Space, after: Space, seed: int, progress: Progress) -> tuple[ScoreChange, ...]:
    """The change in the overall score of each benchmark that can be asked."""
    overall = []
    for name in ("google", "wordsim353"):
        changes = differences(before, after, load_set(name), BENCHMARK, seed, progress)
        if changes:
            overall.append(changes[-1])
    return tuple(overall)


def _frequency_note(space: Space) -> list[str]:
    if space.knows_frequency or len(space) <= FIRST_WORDS:
        return []
    return [unknown_frequency(space, "clusters and neighbours are among all plain words")]


def debias_request(probe: ProbeFile, seed: int = 0) -> Debias:
    return Debias(None if probe == probe_named("debias") else probe, seed)


def _share_a_word(pairs: Sequence[tuple[str, str]]) -> bool:
    distinct = {frozenset(map(str.lower, pair)) for pair in pairs}
    words = {word for pair in distinct for word in pair}
    return len(words) < 2 * len(distinct)
