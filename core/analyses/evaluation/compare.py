"""Two spaces side by side, with a third as the noise floor if there is one."""

from collections.abc import Iterator, Sequence
from typing import Annotated, ClassVar

import numpy as np
from msgspec import Meta, Struct

from wordmap.core.analyses.links import Word
from wordmap.core.arrays import Flags
from wordmap.core.blocks import Block, Column, Row, Table, Text, notes, table
from wordmap.core.figures import Best, Figures, Roughly, nested
from wordmap.core.formats.benchmark_sets import load_set, name_of
from wordmap.core.formats.datasets import Dataset
from wordmap.core.progress import SILENT, Progress
from wordmap.core.protocol import BENCHMARK, Protocol
from wordmap.core.result import Change, Request, Result, Seed
from wordmap.core.search.analogies.batch import Task
from wordmap.core.search.analogies.predict import predict
from wordmap.core.sources.derive import in_frequency_order
from wordmap.core.space.names import told_apart
from wordmap.core.space.space import Space

from ..revisions import by_row_order
from . import statistics
from .frequency import Fitted, benchmark_changes, for_benchmark
from .lookup import prepare_set
from .overlap import MOST_NEIGHBOURS, K, Overlap, overlap
from .pairs import pair_cosines
from .statistics import Interval

_ROLES = ("A", "B", "noise floor")


class ScoreChange(Struct, frozen=True):
    name: str
    questions: int
    first: float
    second: float
    interval: Interval | None
    """Paired, for second − first."""

    def figures(self) -> Figures:
        ties = 2 / self.questions + 0.01
        return {"questions": self.questions, "first": Roughly(self.first, ties), "second": Roughly(self.second, ties)}


def differences(
    first: Space, second: Space, dataset: Dataset, protocol: Protocol, seed: int, progress: Progress
) -> list[ScoreChange]:
    """On what both spaces can answer: by section and then overall, or nothing if they share no question."""
    sides = [for_benchmark(space, protocol, progress) for space in (first, second)]
    if dataset.scored:
        return _on_word_pairs(sides, dataset, seed)
    return _on_analogies(sides, dataset, seed, progress)


def _on_word_pairs(sides: list[Fitted], dataset: Dataset, seed: int) -> list[ScoreChange]:
    first, second = (pair_cosines(side.space, dataset, side.protocol) for side in sides)
    in_both = first.is_known & second.is_known
    scores = first.scores[in_both]
    cosines = [first.cosines[in_both], second.cosines[in_both]]
    before, after = (statistics.spearman(scores, each) for each in cosines)
    if before is None or after is None:
        return []
    draws_before, draws_after = (statistics.spearman_draws(scores, each, seed) for each in cosines)
    interval = statistics.middle_95(draws_after - draws_before)
    return [ScoreChange(f"{dataset.name}, Spearman", len(scores), before, after, interval)]


def _on_analogies(sides: list[Fitted], dataset: Dataset, seed: int, progress: Progress) -> list[ScoreChange]:
    sets = [prepare_set(side.space, dataset, side.protocol) for side in sides]
    shared, *own_indexes = np.intersect1d(sets[0].known, sets[1].known, return_indices=True)
    if not len(shared):
        return []
    batches = [prepared.batch.select(indexes) for prepared, indexes in zip(sets, own_indexes, strict=True)]
    right = []
    for side, batch in zip(sides, batches, strict=True):
        (predictions,) = predict(side.space, [Task(batch, side.protocol)], progress)
        right.append((predictions.ranks == 1).astype(float))
    before, after = right

    def difference(name: str, chosen: Flags, interval: Interval | None) -> ScoreChange:
        return ScoreChange(name, int(chosen.sum()), float(before[chosen].mean()), float(after[chosen].mean()), interval)

    by_section, overall = statistics.intervals(batches[0], after - before, seed)
    sections = batches[0].sections
    lines = [difference(dataset.sections[i].name, sections == i, interval) for i, interval in by_section.items()]
    return [*lines, difference(f"{dataset.name}, top-1", np.ones(len(shared), bool), overall)]


def differences_table(title: str, lines: Sequence[ScoreChange], names: tuple[str, str], caption: str) -> Table:
    rows = [
        (e.name, e.questions, e.first, e.second, e.second - e.first, statistics.shown(e.interval, ".3f")) for e in lines
    ]
    return table(title, ["", "asked", *names, "change", "likely range"], rows, caption)


class Comparison(Result, frozen=True, kw_only=True):
    spaces: tuple[str, ...]
    set: str
    protocol: Protocol
    """As it was used in the first space. Where frequency is unknown, that is not quite what was asked for."""
    second_protocol: Protocol
    """As it was used in the second."""
    benchmark: tuple[ScoreChange, ...]
    overlap: Overlap
    floor: int
    """How many words were examined for change, at most. It has nothing to do with the noise floor."""
    seed: int
    notes: tuple[str, ...]

    def _protocols(self) -> str:
        if self.protocol == self.second_protocol:
            return str(self.protocol)
        return f"in A, {self.protocol}; in B, {self.second_protocol}"

    def blocks(self) -> list[Block]:
        noise = [Column("noise floor", 2, bar=1)] * (len(self.spaces) > 2)
        bands = [(band.name, band.overlap, band.noise_floor) for band in self.overlap.bands]
        changed = [
            Row(
                (e.word, e.overlap, *[e.noise_floor] * len(noise), ", ".join(e.first), ", ".join(e.second)),
                link=Word(e.word),
            )
            for e in self.overlap.changed
        ]
        asked = f"Only what both can answer; {self._protocols()}. Intervals are paired; seed {self.seed}."
        shared = self.overlap.shared_words
        chance = f"where chance is {self.overlap.chance:.4f}"
        examined = min(self.floor, shared)
        if self.overlap.frequency_in is None:
            band_name = "words"
            within = f"Frequency is unknown, so among all {shared:,} shared words, {chance}."
            suspects = "all shared words" if examined == shared else f"the {examined:,} whose cosines changed most"
        else:
            band_name = f"frequency in {_ROLES[self.overlap.frequency_in]}"
            within = f"Among the {shared:,} most frequent shared words, {chance}."
            suspects = f"the {examined:,} most frequent"
        return [
            Text(
                "; ".join(f"{role}: {name}" for role, name in zip(_ROLES, self.spaces, strict=False)),
                "heading",
            ),
            *([differences_table("Benchmark", self.benchmark, ("A", "B"), asked)] if self.benchmark else []),
            table(
                f"Share of the {self.overlap.band_neighbours} nearest in common",
                [band_name, Column("overlap", 2, bar=1), *noise],
                bands,
                within,
            ),
            table(
                f"The words that changed most, by their {self.overlap.word_neighbours} nearest",
                [
                    "word",
                    Column("overlap", 2),
                    *[Column("noise floor", 2)] * len(noise),
                    "nearest in A",
                    "nearest in B",
                ],
                changed,
                f"Of {suspects}, by the overlap of their nearest (maximum {MOST_NEIGHBOURS}).",
            ),
            *notes(self.notes),
        ]

    def data(self) -> Table:
        rows = [("benchmark", e.name, e.first, e.second, *(e.interval or (None, None)), None) for e in self.benchmark]
        shares = [("band", e.name, e.overlap) for e in self.overlap.bands] + [
            ("word", e.word, e.overlap) for e in self.overlap.changed
        ]
        lines = [*rows, *((kind, name, None, None, None, None, share) for kind, name, share in shares)]
        return table(
            "",
            ["kind", "name", "A", "B", "low", "high", "overlap", "protocol"],
            [(*line, self._protocols()) for line in lines],
        )

    def figures(self) -> Figures:
        figures: Figures = {"overlap/shared_words": self.overlap.shared_words}
        for number, line in enumerate(self.benchmark, 1):
            figures |= nested(f"benchmark/{number}", line.figures())
        for number, band in enumerate(self.overlap.bands, 1):
            figures[f"overlap/bands/{number}"] = Roughly(band.overlap, 0.01)
        stability = {each.word: each.overlap - (each.noise_floor or 0) for each in self.overlap.changed}
        # In the smallest spaces only K neighbours are compared, so a tie is worth 1 / K.
        return figures | {"overlap/changed": Best(stability, 1.5 / K)}


class Compare(Request, frozen=True, tag="compare"):
    set: str | Dataset = "google"
    protocol: Protocol = BENCHMARK
    floor: Annotated[int, Meta(ge=1)] = 2000
    """Only this many of the most frequent words can be named as changed: rare words move by chance.

    It has nothing to do with the noise floor, which is an overlap with a third space.
    """
    seed: Seed = 0

    spaces_needed: ClassVar[int] = 2

    @property
    def title(self) -> str:
        return f"Comparison on {name_of(self.set)}"

    def run(self, spaces: Sequence[Space], progress: Progress = SILENT) -> Comparison:
        dataset = load_set(self.set)
        spaces = [in_frequency_order(space, progress) for space in told_apart(spaces[:3])]
        agreement = overlap(spaces, self.floor, self.seed, progress)
        benchmark = differences(spaces[0], spaces[1], dataset, self.protocol, self.seed, progress)
        own_notes = [*dataset.notes] + ([] if benchmark else [f"No question of {dataset.name} can be asked of both."])
        first, second = (for_benchmark(space, self.protocol, progress) for space in spaces[:2])
        own_notes += first.notes + second.notes
        own_notes.append(
            "Retraining alone moves neighbours; the noise floor is the overlap of A with the third space."
            if len(spaces) > 2
            else "Retraining alone moves neighbours, often half of them on a small corpus. To see how many here, "
            "add a third space: A trained again with another seed."
        )
        return Comparison(
            spaces=tuple(space.name for space in spaces),
            set=dataset.name,
            protocol=first.protocol,
            second_protocol=second.protocol,
            benchmark=tuple(benchmark),
            overlap=agreement,
            floor=self.floor,
            seed=self.seed,
            notes=tuple(own_notes),
        )

    def changes_since(self, revision: int, spaces: Sequence[Space]) -> Iterator[Change]:
        if revision == 1:
            yield from benchmark_changes(spaces, self.protocol)
            yield from by_row_order(spaces, "overlap", "notes")
