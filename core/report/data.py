"""Results as JSON and CSV."""

import csv
import io
import json
from collections.abc import Iterable
from typing import Any

from wordmap.core.blocks import Cell
from wordmap.core.wording import UNSAFE, visible

_FORMULA_STARTS = ("=", "+", "-", "@")


def safe_json(value: Any) -> str:
    """One line, in which no character can act on a terminal."""
    text = json.dumps(value, ensure_ascii=False)
    return text if text.isprintable() else UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def csv_lines(rows: Iterable[Iterable[Cell]]) -> str:
    """Numbers are unrounded. Text that a spreadsheet would run as a formula gets an apostrophe."""

    def inert(cell: Cell) -> Cell:
        if not isinstance(cell, str):
            return cell
        return "'" + visible(cell) if cell.lstrip().startswith(_FORMULA_STARTS) else visible(cell)

    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(map(inert, row) for row in rows)
    return text.getvalue()
