"""A table's other columns, which stay with its space. Cells are packed text, so reading them needs only numpy."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from msgspec import Struct

from wordmap.core.arrays import Flags, Ints
from wordmap.core.jobs import spans

from .vocabulary import BATCH, SEPARATOR, Vocabulary, pack

EMPTY_CELL = b"\xfe"
"""Like the separator, this byte stands in no UTF-8 text."""
_WHOLE_TYPES = ("int", "uint")
_NUMBER_TYPES = (*_WHOLE_TYPES, "halffloat", "float", "double")


class Column(Struct, frozen=True, eq=False):
    cells: Vocabulary
    type: str = "string"
    """As Arrow names it; "null" if every cell is empty. Cells of "list<…>" and "json" are written as JSON."""

    @classmethod
    def empty(cls, count: int) -> "Column":
        return cls(Vocabulary.from_packed((EMPTY_CELL + SEPARATOR) * count), "null")

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, span: slice) -> "Column":
        return Column(Vocabulary.from_packed(self.cells.packed(span)), self.type)

    def select(self, keep: Flags) -> "Column":
        return Column(self.cells.select(keep), self.type)

    def take(self, rows: Iterable[int | None]) -> "Column":
        """None gives an empty cell."""
        empty = EMPTY_CELL + SEPARATOR
        packed = b"".join(empty if row is None else self.cells.packed(slice(row, row + 1)) for row in rows)
        return Column(Vocabulary.from_packed(packed), self.type)

    def text(self, row: int) -> str | None:
        cell = self.cells.packed(slice(row, row + 1))[:-1]
        return None if cell == EMPTY_CELL else cell.decode(errors="replace")

    def texts(self) -> Iterator[str | None]:
        for span in spans(len(self), BATCH):
            cells = self.cells.packed(span).split(SEPARATOR)[:-1]
            yield from (None if cell == EMPTY_CELL else cell.decode(errors="replace") for cell in cells)

    @property
    def holds_numbers(self) -> bool:
        return self.type.startswith(_NUMBER_TYPES)

    @property
    def holds_json(self) -> bool:
        return self.type.startswith(("json", "list<"))

    def value(self, row: int) -> Any:
        """As JSON would hold it: text, a number, true or false, a list, or None."""
        text = self.text(row)
        if text is None:
            return None
        if self.type.startswith(_WHOLE_TYPES):
            return int(text)
        if self.holds_numbers:
            return float(text) if math.isfinite(float(text)) else None
        if self.type == "bool":
            return text.lower() == "true"
        return json.loads(text, parse_constant=lambda _: None) if self.holds_json else text

    def rows_with(self, text: str | None) -> Ints:
        """The sorted rows whose cell is exactly this: those of its length, narrowed down eight bytes at a time."""
        wanted = (EMPTY_CELL if text is None else text.encode(errors="replace")) + SEPARATOR
        starts = self.cells.starts
        rows = np.flatnonzero(np.diff(starts) == len(wanted))
        if not len(rows):
            return rows
        size = max(size for size in (1, 2, 4, 8) if size <= len(wanted))
        # The bytes from each position on, as one integer.
        pieces = np.ndarray(len(self.cells.blob) - size + 1, f"<u{size}", self.cells.blob, strides=1)
        for offset in {*range(0, len(wanted) - size, size), len(wanted) - size}:
            piece = int.from_bytes(wanted[offset : offset + size], "little")
            rows = rows[pieces[starts[rows] + offset] == piece]
        return rows


def common_type(types: Iterable[str]) -> str:
    """Of a column whose parts were read one by one."""
    distinct = set(types) - {"null"}
    if len(distinct) > 1:
        distinct.discard("list<null>")
    if len(distinct) <= 1:
        return distinct.pop() if distinct else "null"
    if all(name.startswith(("json", "list<")) for name in distinct):
        return "json"
    if all(name.startswith(_WHOLE_TYPES) for name in distinct):
        return "int64"
    return "double" if all(name.startswith(_NUMBER_TYPES) for name in distinct) else "string"


def joined_columns(parts: Sequence[tuple[int, dict[str, Column]]]) -> dict[str, Column]:
    """Whole columns, from parts that each give their number of rows. A part may lack a column."""
    joined = {}
    for name in dict.fromkeys(name for _, columns in parts for name in columns):
        pieces = [columns[name] if name in columns else Column.empty(count) for count, columns in parts]
        cells = Vocabulary.from_packed(b"".join(pack(piece.cells) for piece in pieces))
        joined[name] = Column(cells, common_type(piece.type for piece in pieces))
    return joined


class Roles(Struct, frozen=True, omit_defaults=True):
    """The names of a table's columns that have a job."""

    words: str
    id: str | None = None


class Columns(Struct, frozen=True, eq=False):
    by_name: dict[str, Column]
    """Without the words and the vectors."""
    roles: Roles
    repeats: Ints
    """(2, n): the sorted rows whose text an earlier row has, and that first row. Their words are "text (id)"."""

    @property
    def ids(self) -> Column | None:
        return self.by_name.get(self.roles.id or "")

    def values(self, row: int) -> dict[str, Any]:
        return {name: column.value(row) for name, column in self.by_name.items()}

    def row_of_id(self, text: str) -> int | None:
        if self.ids is None:
            return None
        row = self.ids.cells.row(text)
        # With one id missing, pandas writes 5 as 5.0.
        return self.ids.cells.row(f"{text}.0") if row is None and self.ids.type == "double" else row

    def later_rows(self, row: int) -> list[int]:
        """Those that repeat the text of this one."""
        later, first = self.repeats
        return later[first == row].tolist()

    def texts(self, words: Vocabulary, span: slice) -> list[str]:
        """The words of these rows as the table had them."""
        texts = words[span]
        start, stop = np.searchsorted(self.repeats[0], [span.start, span.stop])
        for later, first in self.repeats[:, start:stop].T.tolist():
            texts[later - span.start] = words[first]
        return texts
