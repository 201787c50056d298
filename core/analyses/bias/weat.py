"""The Word Embedding Association Test (Caliskan, Bryson and Narayanan, 2017), with controls for its fragility."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Self

import numpy as np
from msgspec import Meta, structs

from wordmap.core.analyses.links import Word
from wordmap.core.blocks import Bar, Bars, Block, Cell, Table, Text, facts, table
from wordmap.core.figures import Figures, Roughly
from wordmap.core.formats.probe_files import Group
from wordmap.core.progress import SILENT, Progress
from wordmap.core.result import Change, Result, Seed
from wordmap.core.sources.bias_axis import Used
from wordmap.core.space.lookup import Match
from wordmap.core.space.space import Space

from ..evaluation.statistics import Interval, middle_95, shown
from ..revisions import by_letter_case, by_row_order
from .editing import OWN_LISTS, BiasRequest, group_text, read_group
from .lists import ABOUT_VECTORS, credit, lists_table, look_up, lookup_rule, refusal
from .permutation import Significance, significance
from .weat_statistics import WeatVectors, effect_sizes, random_associations

Permutations = Annotated[int, Meta(ge=1, le=1_000_000)]
_P_VALUE_TIES = 0.002
_CONTROL_TIES = 0.05


class Association(Result, frozen=True, kw_only=True):
    probe: str
    lists: tuple[Used, ...]
    """X, Y, A and B."""
    missing: tuple[str, ...]
    conventions: str
    seed: int
    refusal: str | None = None
    effect_size: float | None = None
    p_value: float | None = None
    significance: Significance | None = None
    interval: Interval | None = None
    leave_one_out: Interval | None = None
    most_influential: tuple[str, float] | None = None
    """A word, and the effect size without it."""
    control: Interval | None = None
    control_share: float | None = None
    associations: tuple[float, ...] = ()
    """Of the words of X and then of Y."""

    @property
    def headline(self) -> str:
        return self.refusal or f"effect size {self.effect_size:.2f}, p {self.p_value:.4f}"

    def blocks(self) -> list[Block]:
        x, y, a, b = self.lists
        head = Text(f"{self.probe}: {x.name} and {y.name}, against {a.name} and {b.name}", "heading")
        lists = lists_table(self.lists, self.conventions)
        if self.effect_size is None or self.most_influential is None:
            return [head, Text(self.refusal or "", "warning"), lists]
        lines: list[tuple[str, Cell]] = [
            ("how strong (effect size)", self.effect_size),
            ("how often by chance (p)", str(self.significance)),
            ("likely range (bootstrap)", shown(self.interval, ".2f")),
            ("leaving one word out", shown(self.leave_one_out, ".2f")),
            ("the word that matters most", "{}; without it {:.2f}".format(*self.most_influential)),
            ("with random words (control)", f"{shown(self.control, '.2f')}; {self.control_share:.1%} are as large"),
        ]
        bars = []
        targets = [(word, side) for side in (x, y) for word in side.words]
        for (word, side), association in zip(targets, self.associations, strict=True):
            bars.append(Bar(word, association, side.name, "plain" if side is x else "heading", Word(word)))
        bars.sort(key=lambda bar: -bar.value)
        meaning = f"Above 0, {x.name} lie nearer to {a.name} than {y.name} do. {ABOUT_VECTORS}"
        chart = Bars(
            "Which list each word is nearer to (association)", "association", tuple(bars), ends=(b.name, a.name)
        )
        return [head, facts("", lines, meaning, digits=4), chart, lists]

    def data(self) -> Table:
        cells: dict[str, Cell] = {"probe": self.probe, "effect_size": self.effect_size, "p_value": self.p_value}
        intervals = {"bootstrap": self.interval, "leave-one-out": self.leave_one_out, "control": self.control}
        for name, interval in intervals.items():
            low, high = interval or (None, None)
            cells[f"{name} low"] = low
            cells[f"{name} high"] = high
        cells |= {"missing": ", ".join(self.missing), "refusal": self.refusal, "conventions": self.conventions}
        return table("", cells.keys(), [tuple(cells.values())])

    def figures(self) -> Figures:
        low, high = self.control or (None, None)
        return {
            "effect_size": self.effect_size,
            "p_value": Roughly(self.p_value, _P_VALUE_TIES),
            "interval": self.interval,
            "control/low": Roughly(low, _CONTROL_TIES),
            "control/high": Roughly(high, _CONTROL_TIES),
            "associations": self.associations,
        }


class Weat(BiasRequest, frozen=True, tag="weat"):
    name: str
    targets: tuple[Group, Group]
    attributes: tuple[Group, Group]
    source: str = ""
    permutations: Permutations = 10_000
    seed: Seed = 0

    @property
    def title(self) -> str:
        return f"WEAT: {self.name}"

    @property
    def probe_name(self) -> str:
        return self.name

    def editable_lists(self) -> dict[str, str]:
        x, y = self.targets
        a, b = self.attributes
        return {"X": group_text(x), "Y": group_text(y), "A": group_text(a), "B": group_text(b)}

    def _with_lists(self, texts: Sequence[str]) -> Self:
        x, y, a, b = texts
        targets = (read_group(x, "X"), read_group(y, "Y"))
        attributes = (read_group(a, "A"), read_group(b, "B"))
        return structs.replace(self, targets=targets, attributes=attributes, name=OWN_LISTS, source="")

    def run(self, spaces: Sequence[Space], progress: Progress = SILENT) -> Association:
        space = spaces[0]
        looked_up = [look_up(space, group, progress) for group in (*self.targets, *self.attributes)]
        used, matches = zip(*looked_up, strict=True)
        missing = tuple(word for each in used for word in each.missing)
        result = Association(
            probe=self.name, lists=used, missing=missing, conventions=self._conventions(space), seed=self.seed
        )
        if reason := refusal(used):
            return structs.replace(result, refusal=reason)
        return self._with_figures(result, space, matches)

    def _conventions(self, space: Space) -> str:
        if space.knows_frequency:
            control = f"Random targets are of like frequency, judged by {space.rank_name}"
        else:
            control = "Frequency is unknown, so random targets are any words"
        return (
            f"{lookup_rule(space)} Cosines; standard deviation over both targets, ddof 1; p counts splits at least as "
            f"large. The bootstrap resamples all four lists. {control}. Seed {self.seed}. {credit(self.source)}"
        ).strip()

    def _with_figures(self, result: Association, space: Space, matches: Sequence[list[Match]]) -> Association:
        """The effect size and its p, and three views of how fragile it is: bootstrap, leave-one-out and control."""
        x, y, a, b = matches
        vectors = WeatVectors(x, y, a, b)
        effect = float(effect_sizes(vectors.associations, len(x)))
        if np.isnan(effect):
            return structs.replace(result, refusal="No figure: every target has the same association; vary the lists.")
        (test,) = significance(vectors.associations[None], len(x), self.permutations, self.seed)

        random = np.random.default_rng(self.seed)
        resampled = vectors.bootstrap(random)
        control = effect_sizes(random_associations(space, x + y, vectors.direction, random), len(x))

        left_out = vectors.leave_one_out()
        influence = np.nan_to_num(np.abs(left_out - effect))
        place = int(influence.argmax())
        words = [match.word for match in x + y + a + b]
        return structs.replace(
            result,
            effect_size=effect,
            p_value=test.p,
            significance=test,
            interval=middle_95(resampled),
            leave_one_out=(float(np.nanmin(left_out)), float(np.nanmax(left_out))),
            most_influential=(words[place], float(np.nan_to_num(left_out[place]))),
            control=middle_95(control),
            control_share=float((np.abs(control) >= abs(effect)).mean()),
            associations=tuple(vectors.associations.tolist()),
        )

    def changes_since(self, revision: int, spaces: Sequence[Space]) -> Iterator[Change]:
        if revision == 1:
            yield from by_letter_case(spaces[0])
            if not spaces[0].knows_frequency:
                yield from by_row_order(spaces, "control", "control_share", "conventions")
