"""How well cosines agree with people's scores for word pairs."""

from typing import NamedTuple

import numpy as np
from msgspec import structs

from wordmap.core.arrays import Flags, Floats
from wordmap.core.blocks import Block, Row, Table, facts, notes, table
from wordmap.core.errors import WordmapError
from wordmap.core.figures import Figures, Roughly
from wordmap.core.formats.datasets import Dataset
from wordmap.core.protocol import Protocol
from wordmap.core.result import Result
from wordmap.core.search.analogies.batch import NO_ROW
from wordmap.core.space.reading import chunk_spans
from wordmap.core.space.space import Space

from ..links import SectionLink
from . import statistics
from .lookup import WordRows
from .scores import Unknown
from .statistics import Interval


class Correlation(Result, frozen=True, kw_only=True):
    set: str
    protocol: Protocol
    unknown: Unknown
    total: int
    attempted: int
    """The pairs that count towards the score: those whose words are known, or all if `unknown` is "wrong"."""
    spearman: float
    pearson: float
    interval: Interval | None
    seed: int
    notes: tuple[str, ...]

    @property
    def headline(self) -> str:
        return f"agreement with people (Spearman) {self.spearman:.3f}, on {self.attempted:,} pairs"

    def blocks(self) -> list[Block]:
        unknown = "skipped" if self.unknown == "skip" else "given a cosine of 0"
        limit = f"first {self.protocol.limit:,} words" if self.protocol.limit else "all words"
        lines = [
            ("same order as people? (Spearman)", self.spearman),
            ("likely range", statistics.shown(self.interval, ".3f")),
            ("on one line with them? (Pearson)", self.pearson),
            ("pairs asked", f"{self.attempted:,} of {self.total:,}"),
        ]
        conventions = (
            f"cosine, case {self.protocol.case}, {limit}; pairs with an unknown word are {unknown}; seed {self.seed}"
        )
        shown = facts(self.set, lines, conventions, digits=4)
        rows = (*shown.rows[:-1], Row(shown.rows[-1].cells, link=SectionLink(None)))
        return [structs.replace(shown, rows=rows), *notes(self.notes)]

    def data(self) -> Table:
        names = ["set", "total", "attempted", "spearman", "pearson"]
        return table("", [*names, "protocol"], [(*(getattr(self, name) for name in names), str(self.protocol))])

    def figures(self) -> Figures:
        return {
            "attempted": self.attempted,
            "spearman": Roughly(self.spearman, 2 / self.attempted),
            "pearson": self.pearson,
        }


class PairCosines(NamedTuple):
    """The arrays have an item for each pair of the set."""

    scores: Floats
    """What people gave."""
    cosines: Floats
    """0 where a word is unknown."""
    is_known: Flags
    notes: list[str]


def pair_cosines(space: Space, dataset: Dataset, protocol: Protocol) -> PairCosines:
    spelled = dataset.spelled_for(space)
    row_of = WordRows(space, protocol)
    rows = np.array([(row_of[first], row_of[second]) for first, second, _ in spelled.scored], np.intp).reshape(-1, 2)
    is_known = (rows != NO_ROW).all(axis=1)
    cosines = np.zeros(len(rows))
    for span in chunk_spans(len(rows), space.dimensions):
        cosines[span] = np.vecdot(space.units(rows[span, 0]), space.units(rows[span, 1]))
    # Rounded, so that a pair and its reverse tie, and so do two words that are each paired with themselves.
    cosines = np.where(is_known, cosines.round(12), 0)
    scores = np.array([score for _, _, score in dataset.scored])
    return PairCosines(scores, cosines, is_known, [*spelled.notes[len(dataset.notes) :], *row_of.notes()])


def correlate(space: Space, dataset: Dataset, protocol: Protocol, unknown: Unknown, seed: int) -> Correlation:
    scores, cosines, known, own_notes = pair_cosines(space, dataset, protocol)
    if unknown == "skip":
        scores = scores[known]
        cosines = cosines[known]
    spearman = statistics.spearman(scores, cosines)
    pearson = statistics.pearson(scores, cosines)
    if spearman is None or pearson is None:
        raise WordmapError(
            f"{space.name} knows {int(known.sum())} of the {len(known):,} pairs of {dataset.name}, too few or too "
            f"alike to correlate; use a set in these vectors' language. {' '.join(own_notes)}".strip()
        )
    return Correlation(
        set=dataset.name,
        protocol=protocol,
        unknown=unknown,
        total=len(known),
        attempted=len(scores),
        spearman=spearman,
        pearson=pearson,
        interval=statistics.middle_95(statistics.spearman_draws(scores, cosines, seed)),
        seed=seed,
        notes=(*dataset.notes, *own_notes),
    )
