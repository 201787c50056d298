"""CSV and TSV, as spreadsheets, pandas, R and the Embedding Projector save them."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from wordmap.core import limits
from wordmap.core.arrays import Floats
from wordmap.core.errors import WordmapError
from wordmap.core.space.reading import CHUNK_NUMBERS, Chunk, as_float32

from . import dropped
from .decoding import Decoder
from .item import incomplete
from .layout import Layout, cell_numbers, trimmed
from .rows import to_number


class _Lines:
    """Feeds the csv module, and remembers whether the last line had its end."""

    def __init__(self, blocks: Iterable[bytes]) -> None:
        self._blocks, self.is_terminated = blocks, True

    def __iter__(self) -> Iterator[str]:
        for block in self._blocks:
            self.is_terminated = block.endswith(b"\n")
            yield from io.StringIO(block.decode(errors="surrogateescape"), newline="")


def read_spreadsheet(
    blocks: Iterable[bytes], layout: Layout, name: str, decoder: Decoder, notes: list[str]
) -> Iterator[Chunk]:
    skipped, count = dropped.Dropped(), 0
    rows = _rows(_Lines(blocks), layout, name, skipped)
    while batch := list(islice(rows, max(CHUNK_NUMBERS // layout.dimensions // 8, 1))):
        count += len(batch)
        words = decoder.words([word.encode(errors="surrogateescape") for word, _ in batch])
        yield Chunk(words, np.array([vector for _, vector in batch]))
    notes += [*skipped.notes(), *dropped.count_note(layout.promised, count + len(skipped)), *decoder.notes()]


def _rows(lines: _Lines, layout: Layout, name: str, skipped: dropped.Dropped) -> Iterator[tuple[str, Floats]]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
    quoting: Any = csv.QUOTE_MINIMAL if layout.quoting else csv.QUOTE_NONE
    reader = csv.reader(lines, delimiter=layout.delimiter or "\t", quoting=quoting, strict=True)
    try:
        for record in islice(reader, layout.skip, None):
            if not trimmed(record):
                continue
            outcome = _vector(record, layout, name)
            if not isinstance(outcome, str):
                word = "" if layout.word_column is None else record[layout.word_column]
                yield word.strip(" ") or word, outcome
            elif lines.is_terminated or outcome == dropped.NOT_FINITE:
                skipped.add(outcome, reader.line_num)
            else:
                raise incomplete(name, f"it stops inside line {reader.line_num}")
    except csv.Error as error:
        raise WordmapError(f"{name} has a broken quote near line {reader.line_num} ({error}); mend that row.") from None


def _vector(record: list[str], layout: Layout, name: str) -> Floats | str:
    if len(record) <= max(layout.columns[-1], layout.word_column or 0):
        return dropped.TOO_FEW
    if len(record) > layout.width:
        return dropped.TOO_MANY
    cells = cell_numbers(record[layout.columns[0]]) if layout.in_one_cell else [record[i] for i in layout.columns]
    if "..." in cells:
        raise WordmapError(f"The vectors in {name} were shortened with “...” when saved; save them with .tolist().")
    if len(cells) != layout.dimensions:
        return dropped.TOO_FEW if len(cells) < layout.dimensions else dropped.TOO_MANY
    try:
        vector = as_float32(list(map(float, cells)))
    except ValueError:
        try:
            vector = as_float32(list(map(to_number, cells)))
        except ValueError:
            return dropped.NOT_NUMBERS if all(cells) else dropped.TOO_FEW
    return vector if np.isfinite(vector).all() else dropped.NOT_FINITE
