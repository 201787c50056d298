"""How well cosines agree with people's scores for word pairs."""

import numpy as np
from msgspec import structs

from wordmap.core.arrays import Flags, Floats
from wordmap.core.blocks import Block, Row, Table, facts, notes, table
from wordmap.core.errors import WordmapError
from wordmap.core.figures import Figures, Roughly
from wordmap.core.formats.benchmark_sets import Dataset
from wordmap.core.protocol import Protocol
from wordmap.core.result import Result
from wordmap.core.search.analogies.batch import NO_ROW
from wordmap.core.space.reading import chunk_spans
from wordmap.core.space.space import Space

from ..links import Section
from . import statistics
from .lookup import Finder
from .scores import Unknown
from .statistics import Interval


class Correlation(Result, frozen=True, kw_only=True):
    set: str
    protocol: Protocol
    unknown: Unknown
    total: int
    attempted: int
    spearman: float
    pearson: float
    interval: Interval | None
    seed: int
    notes: tuple[str, ...]

    def blocks(self) -> list[Block]:
        unknown = "skipped" if self.unknown == "skip" else "given a cosine of 0"
        limit = f"first {self.protocol.limit:,} words" if self.protocol.limit else "all words"
        lines = [
            ("Spearman", self.spearman),
            ("95% of Spearman", statistics.shown(self.interval, ".3f")),
            ("Pearson", self.pearson),
            ("pairs", f"{self.attempted:,} of {self.total:,}"),
        ]
        conventions = (
            f"cosine, case {self.protocol.case}, {limit}; pairs with an unknown word are {unknown}; seed {self.seed}"
        )
        shown = facts(self.set, lines, conventions, digits=4)
        rows = (*shown.rows[:-1], Row(shown.rows[-1].cells, link=Section(None)))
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


def pair_cosines(space: Space, dataset: Dataset, protocol: Protocol) -> tuple[Floats, Floats, Flags, list[str]]:
    """Each pair's score, its cosine, and whether both words are known; and notes on the lookup."""
    finder = Finder(space, protocol)
    rows = np.array([(finder(first), finder(second)) for first, second, _ in dataset.scored], np.intp).reshape(-1, 2)
    known, cosines = (rows != NO_ROW).all(axis=1), np.zeros(len(rows))
    for span in chunk_spans(len(rows), space.dimensions):
        cosines[span] = np.vecdot(space.units(rows[span, 0]), space.units(rows[span, 1]))
    # Rounded, so that a pair and its reverse tie, and so do two words that are each paired with themselves.
    return (
        np.array([score for *_, score in dataset.scored]),
        np.where(known, cosines.round(12), 0),
        known,
        finder.notes(),
    )


def correlate(space: Space, dataset: Dataset, protocol: Protocol, unknown: Unknown, seed: int) -> Correlation:
    scores, cosines, known, remarks = pair_cosines(space, dataset, protocol)
    if unknown == "skip":
        scores, cosines = scores[known], cosines[known]
    spearman, pearson = statistics.spearman(scores, cosines), statistics.pearson(scores, cosines)
    if spearman is None or pearson is None:
        raise WordmapError(
            f"{space.name} knows {int(known.sum())} of the {len(known):,} pairs of {dataset.name}, too few or too "
            f"alike to correlate; use a set in these vectors' language. {' '.join(remarks)}".strip()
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
        notes=(*dataset.notes, *remarks),
    )
