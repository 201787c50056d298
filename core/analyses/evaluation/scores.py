"""The result of a set of analogies, and how much of it is the protocol's doing."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from wordmap.core.blocks import Block, Cell, Column, Row, Table, Text, notes, table
from wordmap.core.figures import Figures, Roughly, nested
from wordmap.core.protocol import Protocol
from wordmap.core.result import Result

from ..explain.baselines import BASELINES_IN_WORDS
from ..links import SectionLink
from .statistics import Interval, shown

Unknown = Literal["skip", "wrong"]

# The keys are those of JSON and CSV.
_COLUMN_NAMES = {
    "excluding": "inputs excluded",
    "allowing": "inputs allowed",
    "on b": "gave back the start word",
    "on a*": "gave back the added word",
    "elsewhere": "gave another word",
    "coverage": "words known",
    "top-1": "first",
    "top-5": "in first five",
    "MRR": "1/rank (MRR)",
    "95% of top-1": "likely range",
    "reverse": "backwards",
    "reverse only-b": "backwards, no arithmetic",
    "OCS": "parallel? (OCS)",
    "PCS": "beats shuffled (PCS)",
} | BASELINES_IN_WORDS


class Scores(Struct, frozen=True, kw_only=True):
    name: str
    total: int
    attempted: int
    """The questions that count towards the score: those whose words are known, or all if `unknown` is "wrong"."""
    correct: int
    coverage: float
    accuracy: float | None = None
    interval: Interval | None = None
    top5: float | None = None
    mrr: float | None = None
    counts: dict[str, int] = {}
    """Right answers with exclusion, without it, and under each baseline; and where answers land without it."""
    ocs: float | None = None
    pcs: float | None = None

    def share(self, name: str) -> float | None:
        return self.counts[name] / self.attempted if self.attempted and name in self.counts else None

    def cell(self, column: str) -> Cell:
        named: dict[str, Cell] = {"asked": self.attempted, "coverage": self.coverage, "top-1": self.accuracy}
        named |= {"top-5": self.top5, "MRR": self.mrr, "OCS": self.ocs, "PCS": self.pcs}
        return (named | {"95% of top-1": shown(self.interval, ".0%")}).get(column, self.share(column))

    def figures(self) -> Figures:
        ties = 2 + self.attempted // 1000
        counts: Figures = {name: Roughly(count, ties) for name, count in self.counts.items()}
        figures: Figures = {
            "attempted": self.attempted,
            "correct": Roughly(self.correct, ties),
            "mrr": Roughly(self.mrr, ties / max(self.attempted, 1)),
            "ocs": self.ocs,
        }
        return figures | nested("counts", counts)


class Analogies(Result, frozen=True, kw_only=True):
    set: str
    protocol: Protocol
    unknown: Unknown
    total: int
    attempted: int
    """The questions that count towards the score: those whose words are known, or all if `unknown` is "wrong"."""
    correct: int
    accuracy: float
    """The micro mean: every question counts alike."""
    macro_accuracy: float
    overall: Scores
    sections: tuple[Scores, ...]
    seed: int
    notes: tuple[str, ...]

    @property
    def headline(self) -> str:
        return f"{self.correct:,} of {self.attempted:,} right, {self.accuracy:.2%}"

    def _table(self, title: str, names: Iterable[str], caption: str, bar: float = 0) -> list[Block]:
        """With those of the columns that were measured."""
        lines = [*self.sections, *([self.overall] if self.sections[1:] else [])]
        used = [name for name in names if any(each.cell(name) is not None for each in lines)]
        columns = [
            Column(_COLUMN_NAMES.get(name, name), percent=name not in ("MRR", "OCS", "PCS"), bar=bar) for name in used
        ]
        rows = [
            Row((each.name, *map(each.cell, used)), "strong", SectionLink(None))
            if each is self.overall
            else Row((each.name, *map(each.cell, used)), link=SectionLink(each.name))
            for each in lines
        ]
        return [table(title, ["section", *columns], rows, caption)] if used else []

    def blocks(self) -> list[Block]:
        unknown = "skipped" if self.unknown == "skip" else "counted wrong"
        rules = "The share of right answers. The last column ignores the analogy, and takes the start word's nearest."
        words = "In king − man + woman, the start word is king and the added word is woman."
        means = f"Over all questions {self.accuracy:.2%} (micro mean); over sections {self.macro_accuracy:.2%} (macro)."
        simpler = "Each query excludes the inputs. PCS is 0.5 if shuffled pairs are just as parallel."
        baselines = ("ignore-a", "add-opposite", "reverse", "reverse only-b", "OCS", "PCS")
        landings = ("on b", "on a*", "elsewhere")
        return [
            Text(f"{self.set}: {self.headline}", "heading"),
            *self._table("How much the rules decide", ("excluding", "allowing", "only-b"), rules, bar=1),
            Text(f"Rules: {self.protocol}; questions with an unknown word are {unknown}; seed {self.seed}", "note"),
            *self._table("Wrong answers when inputs are allowed", landings, words, bar=1),
            *self._table("Scores", ("asked", "coverage", "top-1", "top-5", "MRR", "95% of top-1"), means),
            *self._table("Simpler queries (baselines), and the offsets", baselines, simpler),
            *notes(self.notes),
        ]

    def data(self) -> Table:
        plain = ["total", "attempted", "correct", "coverage", "accuracy", "top5", "mrr", "ocs", "pcs"]
        rows: list[tuple[Cell, ...]] = [
            (
                *(self.set, each.name, *(getattr(each, name) for name in plain), *(each.interval or (None, None))),
                *(*(each.counts.get(name) for name in self.overall.counts), str(self.protocol)),
            )
            for each in (*self.sections, self.overall)
        ]
        return table("", ["set", "section", *plain, "low", "high", *self.overall.counts, "protocol"], rows)

    def figures(self) -> Figures:
        figures = nested("overall", self.overall.figures())
        for number, section in enumerate(self.sections, 1):
            figures |= nested(f"sections/{number}", section.figures())
        return figures
