"""A space: words and their rows. It is small and read-only; analyses are functions of it."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np
import xxhash
from msgspec import Struct, structs

from wordmap.core.arrays import Floats, Ints, unit
from wordmap.core.errors import WordmapError
from wordmap.core.progress import SILENT, Progress
from wordmap.core.wording import USUAL_WORD, quoted

from .codes import Codes
from .columns import Columns
from .estimates import Estimates
from .live import Live
from .pieces import Pieces
from .provenance import LIVE_MODEL, Provenance
from .reading import Chunk, chunk_spans
from .rows import AwaitedRows, Rows
from .subwords import Subwords
from .vocabulary import Vocabulary, pack

if TYPE_CHECKING:
    from pathlib import Path


Value = TypeVar("Value")

RARE_BEYOND = 100_000


class SpaceRef(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Enough to describe a space without its vectors, and to find it again."""

    name: str
    """The source without its folders."""
    fingerprint: str
    words: int
    dimensions: int
    provenance: Provenance
    source: str = ""
    """What opens it on this machine. Reports leave it out."""
    steps: tuple[str, ...] = ()
    parent: str = ""
    """The fingerprint of the space to which `steps` were applied."""
    notes: tuple[str, ...] = ()
    columns_digest: str = ""
    """Of a table's other columns, which the fingerprint leaves out."""


def fingerprint(words: Vocabulary, rows_digest: bytes) -> str:
    """Of the words and the float32 rows alone, so that it survives a change of name or format."""
    digest = xxhash.xxh3_128(rows_digest)
    digest.update(words.blob.data)
    return digest.hexdigest()


def columns_digest(names: Collection[str], packed_cells: Iterable[Ints]) -> str:
    if not names:
        return ""
    digest = xxhash.xxh3_64(pack(names))
    for cells in packed_cells:
        digest.update(cells.data)
    return digest.hexdigest()


class Space(Struct, frozen=True, kw_only=True, dict=True, eq=False):
    """Words and their vectors. Get one from `wordmap.load`."""

    ref: SpaceRef
    words: Vocabulary
    """In file order."""
    table: Rows | AwaitedRows
    dimension_names: tuple[str, ...] = ()
    counts: Ints | None = None
    subwords: Subwords | None = None
    estimates: Estimates | None = None
    lost_estimates: Estimates | None = None
    """Those of the space that this was derived from, to say why they are unknown here."""
    live: Live | None = None
    pieces: Pieces | None = None
    columns: Columns | None = None
    store: "Path | None" = None
    files: "tuple[Path, ...]" = ()
    """What it was read from."""

    def __len__(self) -> int:
        return self.ref.words

    def __contains__(self, word: object) -> bool:
        return word in self.words

    def __repr__(self) -> str:
        return f"<Space {self.name}: {len(self):,} × {self.dimensions}>"

    @property
    def _ready(self) -> Rows | None:
        return self.table if isinstance(self.table, Rows) else self.table.ready

    def wait(self, progress: Progress = SILENT) -> Rows:
        """Work that reads all rows calls this first, so that a model's are embedded with progress."""
        return self.table if isinstance(self.table, Rows) else self.table.wait(progress)

    @property
    def rows(self) -> Floats:
        """One float32 row a word, as stored. Read-only."""
        return self.wait().values

    @property
    def lengths(self) -> Floats:
        return self.wait().lengths

    @property
    def codes(self) -> Codes | None:
        return ready.codes if (ready := self._ready) else None

    @property
    def name(self) -> str:
        return self.ref.name

    @property
    def where_words_are(self) -> str:
        """To follow "is not". The name of the default space would mean nothing to a beginner."""
        return "among the built-in words" if self.name == "sample" else f"in {self.name}"

    @property
    def dimensions(self) -> int:
        return self.ref.dimensions

    @property
    def provenance(self) -> Provenance:
        return self.ref.provenance

    @property
    def is_model(self) -> bool:
        """Whether it is a model: source, whose rows are only candidates for the answers."""
        return self.provenance.format == LIVE_MODEL

    @property
    def sends_text(self) -> bool:
        """Whether it embeds through an endpoint, which only the user's own typing may reach."""
        return bool(self.live and self.provenance.model and self.provenance.model.place == "endpoint")

    @property
    def for_a_file(self) -> "Space":
        """For the queries of a report, a lesson or an earlier session."""
        return self.rows_alone if self.sends_text else self

    @property
    def rows_alone(self) -> "Space":
        """Without the means to make a vector for other words, for work that needs every word's row."""
        return structs.replace(self, live=None, pieces=None) if self.live or self.pieces else self

    @property
    def notes(self) -> list[str]:
        """What was skipped or repaired in reading, as sentences."""
        return list(self.ref.notes)

    @property
    def has_texts(self) -> bool:
        """Whether its words are mostly phrases or sentences."""
        return len(self.words.blob) > USUAL_WORD * len(self)

    @property
    def column_names(self) -> tuple[str, ...]:
        """Of the table's other columns, if the space came from one."""
        return tuple(self.columns.by_name) if self.columns else ()

    def vector(self, word: str) -> Floats:
        """The stored values of exactly this spelling, or of this id."""
        return self.gather(self._row(word))

    def record(self, word: str) -> dict[str, Any]:
        """The other columns of exactly this spelling, or of this id."""
        row = self._row(word)
        return self.columns.values(row) if self.columns else {}

    def _row(self, word: str) -> int:
        # An id may be given as a number.
        word = str(word)
        row = self.words.row(word)
        if row is None and self.columns:
            row = self.columns.row_of_id(word)
        if row is None and self.estimates and word in self.estimates.words:
            raise WordmapError(f"{quoted(word)} is only estimated, and has no row; wordmap.vector gives its numbers.")
        if row is None:
            raise WordmapError(f"{quoted(word)} is not in {self.name}; check its spelling and letter case.")
        return row

    def gather(self, rows: Ints | Sequence[int] | int) -> Floats:
        wanted = np.asarray(rows, np.intp)
        if ready := self._ready:
            return (ready.values if ready.scattered is None else ready.scattered).take(wanted, axis=0)
        return cast(AwaitedRows, self.table).some(wanted.ravel()).reshape(*wanted.shape, self.dimensions)

    def units(self, rows: Ints | Sequence[int]) -> Floats:
        """These rows at length 1, in float64."""
        return unit(self.gather(rows).astype(np.float64))

    @cached_property
    def zero_rows(self) -> Ints:
        return np.flatnonzero(self.lengths == 0)

    def are_not_zero(self, rows: Ints | int) -> Any:
        """For each of them. It waits for no other rows."""
        ready = self._ready
        return ready.lengths[rows] > 0 if ready else self.gather(rows).any(axis=-1)

    def sample(self, count: int, seed: int = 0) -> Ints:
        """Up to `count` random rows, none of them zero, in random order."""
        rows = np.random.default_rng(seed).choice(len(self), min(count, len(self)), replace=False)
        return rows[self.are_not_zero(rows)]

    @cached_property
    def _frequency_ranks(self) -> Ints | None:
        if self.counts is None or self.provenance.order == "frequency":
            return None
        return np.argsort(np.argsort(-self.counts, kind="stable"))

    @property
    def rank_name(self) -> str:
        """What `frequency_rank` may honestly be called."""
        return "frequency rank" if self.counts is not None or self.provenance.order == "frequency" else "row"

    @property
    def knows_frequency(self) -> bool:
        """From counts, or from a row order that is stated or at least not contradicted."""
        return self.counts is not None or self.provenance.order != "arbitrary"

    @property
    def is_in_frequency_order(self) -> bool:
        """As far as is known. A space with counts may know its frequencies, and still be in another order."""
        return self.provenance.order != "arbitrary"

    def frequency_rank(self, row: int) -> int:
        """From 1: by the stored counts where there are any, otherwise by row."""
        return 1 + (row if self._frequency_ranks is None else int(self._frequency_ranks[row]))

    def frequent_or_all(self, count: int | None = None) -> Ints:
        """The rows of the `count` most frequent words, in that order. Where frequency is unknown, all rows."""
        if not self.knows_frequency:
            return np.arange(len(self))
        if self._frequency_ranks is None:
            return np.arange(len(self) if count is None else min(count, len(self)))
        return np.argsort(self._frequency_ranks)[:count]

    def typical_rows(self, count: int) -> Ints:
        """Of the `count` most frequent words or, where frequency is unknown, of a seeded sample. None is zero."""
        rows = self.frequent_or_all(count) if self.knows_frequency or len(self) <= count else self.sample(count)
        return rows[self.lengths[rows] > 0]

    @cached_property
    def _last_common_rank(self) -> float:
        can_tell = len(self) >= 1000 and self.knows_frequency and not self.provenance.model
        return min(RARE_BEYOND, 0.75 * len(self)) if can_tell else np.inf

    def is_rare(self, row: int) -> bool:
        """Beyond the first 100,000 words, or in the last quarter of a smaller vocabulary of some size."""
        return self.frequency_rank(row) > self._last_common_rank

    def remembered(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Compute a fact about this space once."""
        facts = self.__dict__.setdefault("facts", {})
        if key not in facts:
            facts[key] = compute()
        return cast(Value, facts[key])

    def recent(self, name: str, key: object, compute: Callable[[], Value]) -> Value:
        """As `remembered`, for what is large: only the value of the last key is held."""
        latest = self.__dict__.setdefault("latest", {})
        held = latest.get(name)
        if held is None or held[0] != key:
            held = latest[name] = (key, compute())
        return cast(Value, held[1])

    def chunks(self, progress: Progress = SILENT, label: str = "Writing") -> Iterator[tuple[slice, Chunk]]:
        """The space as it was read, with the rows of each chunk. Rows that shared a text do so again."""
        for span in chunk_spans(*self.wait(progress).values.shape):
            progress.update(label, span.start, len(self))
            chunk = Chunk(self.words[span], self.rows[span], None if self.counts is None else self.counts[span])
            if self.columns:
                chunk.words = self.columns.texts(self.words, span)
                chunk.columns = {name: column[span] for name, column in self.columns.by_name.items()}
            yield span, chunk
