"""A report as a reader sees it: a sequence of pieces, each with a digest that Markdown's layout does not change."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import xxhash

Kind = Literal["heading", "paragraph", "code", "picture", "columns", "row", "remark", "html"]
NUMBER_COLUMN = "#"
REMARKS = {
    "Asked first": "guess_question",
    "Guess": "guess",
    "Question": "question",
    "Answer": "note",
    "Note": "note",
}
"""The fields of Remarks, by their labels in a report."""
_USERS_OWN = ("Guess", "Note")


class Piece(NamedTuple):
    kind: Kind
    cells: tuple[str, ...]
    """Its text, with no markup. Only a row and a table's column names have more than one."""

    @property
    def digest(self) -> str:
        text = "\n".join([self.kind, *map(squeezed, self.cells)])
        return xxhash.xxh32_hexdigest(text.encode(errors="backslashreplace"))

    @property
    def text(self) -> str:
        return " | ".join(map(squeezed, self.cells))


def squeezed(text: str) -> str:
    """Wrapping and padding change blanks, and nothing else."""
    return " ".join(text.split())


def is_shared_table(names: Sequence[str]) -> bool:
    """Whether these are the columns of a table with a row for each of several entries."""
    return names[0] == NUMBER_COLUMN and names[-1] == "Note"


def table_pieces(names: Sequence[str], rows: Sequence[Sequence[str]]) -> list[Piece]:
    """Notes and guesses may be edited, so their cells are left out."""
    free = _USERS_OWN if is_shared_table(names) else ()
    pieces = [Piece("columns", tuple(names))]
    for row in rows:
        cells = [*row, *[""] * (len(names) - len(row))]
        pieces.append(Piece("row", tuple(cell for name, cell in zip(names, cells, strict=False) if name not in free)))
    return pieces


def picture_digest(svg: str) -> str:
    return xxhash.xxh3_64_hexdigest(squeezed(svg).encode(errors="backslashreplace"))
