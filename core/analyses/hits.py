"""One row among the answers, with its other columns."""

import json
from typing import Any

from msgspec import Struct, structs

from wordmap.core.blocks import Block, Cell, Text, notes
from wordmap.core.search.ranking import RankedRow
from wordmap.core.space.lookup import to_type
from wordmap.core.space.space import Space
from wordmap.core.wording import USUAL_WORD


class Hit(Struct, frozen=True, gc=False, omit_defaults=True):
    rank: int
    """An excluded word's rank counts all candidates; an answer's counts those that are allowed."""
    word: str
    score: float
    rare: bool
    columns: dict[str, Any] = {}
    """The row's other columns, if the space came from a table."""
    typed_as: str | None = None
    """For a long text, its id or row number, which finds the same row."""

    def __hash__(self) -> int:
        return hash((self.rank, self.word, self.score))

    def in_full(self) -> list[Block]:
        """All that a table shortens or leaves out of this row, if there is any."""
        if len(self.word) <= USUAL_WORD and not self.columns:
            return []
        return [*notes(self.word.splitlines(), "plain"), columns_line(self.columns)]


def columns_line(columns: dict[str, Any]) -> Text:
    values = [f"{name}: {as_cell(value)}" for name, value in columns.items() if value is not None]
    return Text("  ·  ".join(values), "note")


def hit_for(space: Space, ranked: RankedRow) -> Hit:
    row = ranked.row
    hit = Hit(ranked.rank or ranked.would_rank or 0, space.words[row], ranked.score, space.is_rare(row))
    if not (space.columns or space.has_texts):
        return hit
    typed = to_type(space, row)
    columns = space.columns.values(row) if space.columns else {}
    return structs.replace(hit, columns=columns, typed_as=None if typed == hit.word else typed)


def as_cell(value: Any) -> Cell:
    """Lists and truth values are written as in JSON."""
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict | bool) else value
