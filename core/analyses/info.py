"""Is this space sane?"""

from collections.abc import Iterator, Sequence

import numpy as np
import xxhash
from msgspec import Struct

from wordmap.core.arrays import Floats, unit
from wordmap.core.blocks import Block, Cell, Row, Text, facts, notes, table
from wordmap.core.figures import Figures, Nearest
from wordmap.core.progress import SILENT, Progress
from wordmap.core.protocol import Protocol
from wordmap.core.query.question import Question
from wordmap.core.result import Change, Request, Result
from wordmap.core.search.ranking import RankRequest, rank
from wordmap.core.space.lookup import at_row, is_cased, whole_word
from wordmap.core.space.provenance import Provenance
from wordmap.core.space.reading import chunk_spans
from wordmap.core.space.space import Space
from wordmap.core.wording import byte_size, counted, listed, quoted

from .chance import random_cosines
from .links import Word
from .meaning import Evidence, bears_marks_of_training, evidence_of_meaning
from .revisions import by_row_order

COLLAPSED_FROM = 0.7
_COLLAPSED_ANYWAY = 0.95
_LITTLE_STRUCTURE = 1.5
NOISE_UP_TO = 1.12
_JUDGED_WORDS = 1500
_EVERYDAY_WORDS = ("water", "music", "doctor", "city", "green", "house", "money", "mother", "computer", "walk")


class Verdict(Struct, frozen=True):
    name: str
    text: str


class Inspection(Result, frozen=True, kw_only=True):
    name: str
    words: int
    dimensions: int
    fingerprint: str
    provenance: Provenance
    lengths: tuple[float, float, float]
    """The least, the median and the greatest."""
    cased: bool
    mean_random_cosine: float | None
    structure: float | None
    """How much nearer frequent words are to their nearest neighbours than random points would be."""
    zero_rows: int
    duplicate_rows: int
    notes: tuple[str, ...]
    neighbours: dict[str, tuple[str, ...]]
    verdicts: tuple[Verdict, ...]
    columns: tuple[str, ...] = ()
    """The names of a table's other columns."""

    @property
    def headline(self) -> str:
        return f"{self.words:,} words × {self.dimensions:,} dimensions; {listed(each.name for each in self.verdicts)}"

    def blocks(self) -> list[Block]:
        size = f"{self.words:,} words × {self.dimensions:,} dimensions, {byte_size(self.words * self.dimensions * 4)}"
        least, median, greatest = self.lengths
        lines: list[tuple[str, Cell]] = [
            ("size", size),
            ("lengths", f"{least:.3g} to {greatest:.3g}, median {median:.3g}"),
            ("letter case", "mixed" if self.cased else "one case"),
            ("mean random cosine", "unknown" if self.mean_random_cosine is None else self.mean_random_cosine),
            ("structure", "too small to judge" if self.structure is None else f"{self.structure:.2f} (noise is 1)"),
            *([("other columns", ", ".join(self.columns))] if self.columns else []),
            *self.provenance.facts(),
            *(("note", note) for note in self.notes),
        ]
        rows = [Row((word, ", ".join(near)), link=Word(word)) for word, near in self.neighbours.items()]
        return [
            facts(self.name, lines),
            table("Neighbours of a few words", ["word", "nearest by cosine"], rows),
            Text("Verdict", "heading"),
            *notes((each.text for each in self.verdicts), "strong" if self.verdicts[0].name == "sane" else "warning"),
        ]

    def figures(self) -> Figures:
        figures: Figures = {
            "words": self.words,
            "dimensions": self.dimensions,
            "lengths": self.lengths,
            "mean_random_cosine": self.mean_random_cosine,
            "structure": self.structure,
            "zero_rows": self.zero_rows,
            "duplicate_rows": self.duplicate_rows,
        }
        return figures | {f"neighbours/{word}": Nearest(nearest) for word, nearest in self.neighbours.items()}


class Inspect(Request, frozen=True, tag="info"):
    @property
    def title(self) -> str:
        return "About the vectors"

    def run(self, spaces: Sequence[Space], progress: Progress = SILENT) -> Inspection:
        space = spaces[0]
        space.wait(progress)
        chance = random_cosines(space)
        structure = _structure(space)
        duplicates = _duplicates(space, progress)
        mean_cosine = float(chance.mean()) if len(chance) else None
        rows = common_rows(space, 5)
        requests = [RankRequest(space, Question.of([(1, at_row(space, row))], Protocol()), 6) for row in rows]
        nearest = [tuple(space.words[p.row] for p in ranking.answers) for ranking in rank(space, requests, progress)]
        return Inspection(
            name=space.name,
            words=len(space),
            dimensions=space.dimensions,
            fingerprint=space.ref.fingerprint,
            provenance=space.provenance,
            lengths=(float(space.lengths.min()), float(np.median(space.lengths)), float(space.lengths.max())),
            cased=is_cased(space),
            mean_random_cosine=mean_cosine,
            structure=structure,
            zero_rows=len(space.zero_rows),
            duplicate_rows=len(duplicates),
            notes=space.ref.notes,
            neighbours={space.words[row]: near for row, near in zip(rows, nearest, strict=True)},
            verdicts=tuple(_verdicts(space, mean_cosine, structure, evidence_of_meaning(space), duplicates)),
            columns=space.column_names,
        )

    def changes_since(self, revision: int, spaces: Sequence[Space]) -> Iterator[Change]:
        if revision == 1:
            yield Change("the verdict", ("verdicts",))
            yield from by_row_order(spaces, "structure", "neighbours")


def common_rows(space: Space, count: int) -> list[int]:
    """Frequent words that say something: past the function words where there are enough, and made of letters."""
    if not space.knows_frequency:
        looked_up = [whole_word(space, word, "prefer-exact") for word in _EVERYDAY_WORDS]
        everyday = [found[0] for found in looked_up if found]
        if len(everyday) >= count:
            return everyday[:count]
    rows = space.typical_rows(3000).tolist()
    wordy = [row for row in rows if space.words[row].isalpha() and len(space.words[row]) > 3]
    rows = wordy if len(wordy) >= count else rows
    skipped = min(len(rows) // 10, 150)
    rows = rows[skipped : skipped + 500]
    step = max(len(rows) // count, 1)
    return rows[::step][:count]


def _structure(space: Space) -> float | None:
    """A mean cosine near 0 looks healthy, but is just what untrained vectors have. Close neighbours tell them apart."""

    def nearness(rows: Floats) -> float:
        units = unit(unit(rows) - unit(rows).mean(axis=0))
        # Less 2 on the diagonal, so that no word is its own nearest.
        cosines = units @ units.T - 2 * np.eye(len(units), dtype=np.float32)
        return float(cosines.max(axis=1).mean())

    vectors = space.gather(space.typical_rows(_JUDGED_WORDS))
    if len(vectors) < 30 or space.dimensions < 16:
        return None
    noise = np.random.default_rng(0).standard_normal(vectors.shape, np.float32)
    return nearness(vectors) / nearness(noise)


def _duplicates(space: Space, progress: Progress) -> list[tuple[int, int]]:
    """Each row that repeats an earlier one, with that one. Only rows alike in length and last value are compared."""
    keys = space.lengths.view(np.uint32).astype(np.uint64) << np.uint64(32)
    for span in chunk_spans(*space.rows.shape):
        progress.update("Looking for duplicate rows", span.start, len(space))
        keys[span] |= space.rows[span, -1].view(np.uint32)
    ordered = np.sort(keys)
    repeated_keys = ordered[1:][ordered[1:] == ordered[:-1]]
    suspects = np.flatnonzero(np.isin(keys, repeated_keys) & (space.lengths > 0))
    first_with_digest: dict[int, int] = {}
    duplicates = []
    for row in suspects.tolist():
        digest = xxhash.xxh3_128_intdigest(space.rows[row].data)
        earlier = first_with_digest.setdefault(digest, row)
        if earlier != row:
            duplicates.append((row, earlier))
    return duplicates


def _verdicts(
    space: Space,
    mean_cosine: float | None,
    structure: float | None,
    evidence: Evidence | None,
    duplicates: list[tuple[int, int]],
) -> list[Verdict]:
    found = {}
    has_meaning = evidence is not None and evidence.shows_meaning
    if structure is not None and structure <= NOISE_UP_TO and not has_meaning:
        found["untrained"] = (
            "Looks untrained: words are no nearer to their neighbours than random points are. "
            "Check that training ran, and that the vectors were saved after it."
        )
    elif evidence and evidence.shows_none:
        found["no meaning"] = (
            "Related English words are hardly nearer to each other than unrelated ones. "
            "Check that these are trained vectors, and that each word stands beside its own row."
        )
    # word2vec and its kin begin collapsed, and come apart in training. Many healthy sentence models stay close.
    has_window = space.provenance.window.isdecimal()
    is_flat = structure is not None and structure < _LITTLE_STRUCTURE
    if mean_cosine is not None and mean_cosine >= (COLLAPSED_FROM if has_window or is_flat else _COLLAPSED_ANYWAY):
        training = "Train on more text or for longer, or open" if has_window else "Open"
        found["collapsed"] = (
            f"Collapsed onto one direction: random words have a mean cosine of {mean_cosine:.2f}. "
            f"{training} {space.name}#centre, which removes that direction."
        )
    if len(zeros := space.zero_rows):
        found["zero rows"] = (
            f"Has {counted(len(zeros), 'zero row')}, first {quoted(space.words[int(zeros[0])])}, which are never "
            "ranked. Padding is harmless; otherwise check how unknown words were saved."
        )
    if duplicates:
        later, earlier = (quoted(space.words[row]) for row in duplicates[0])
        cause = "the same text is there twice" if space.has_texts else "unknown words were all given one vector"
        found["duplicate rows"] = (
            f"Has {counted(len(duplicates), 'duplicate row')}: {later} has the vector of {earlier}, so they tie. "
            f"Check whether {cause}."
        )
    if found:
        return [Verdict(*each) for each in found.items()]
    reason = None
    if evidence and has_meaning:
        related = "related English words" if evidence.is_english else "entries that are spelled alike"
        reason = f"{related} are nearer to each other than to most others"
    elif structure and not is_flat and not (evidence and evidence.is_english) and bears_marks_of_training(space):
        reason = "words have close neighbours, and frequent ones are longer, as training leaves them"
    advice = "Read the neighbours above, then measure with wordmap eval."
    if mean_cosine is not None and mean_cosine >= COLLAPSED_FROM:
        advice += " All cosines are high here, as they are in many sentence models, so go by ranks."
    if reason is None:
        return [Verdict("undecided", f"No verdict: nothing shows whether these vectors fit their words. {advice}")]
    return [Verdict("sane", f"Looks sane: {reason}. {advice}")]
