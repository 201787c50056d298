"""Lists of words, as `--among` takes them: lines, or a column of a table."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path

from wordmap.core.errors import WordmapError
from wordmap.core.files import read_document
from wordmap.core.progress import SILENT

from .item import Item, ReadContext
from .rows import plain_lines
from .tables.word_columns import word_column
from .text_tables import text_table, texts_of


def read_word_list(path: Path) -> list[str]:
    words = _from_table(path) or _from_lines(plain_lines(read_document(path)))
    if not any(words):
        raise WordmapError(f"{path.name} holds no words; write one a line.")
    return list(dict.fromkeys(filter(None, words)))


def _from_table(path: Path) -> list[str]:
    """Empty if it is no table, or has only one row, whose cells are then the words."""
    context = ReadContext(SILENT)
    with context.resources:
        table = text_table(Item.at(path, context), None, None) if path.is_file() else None
        if table is None or not table.fields:
            return []
        column = word_column(table, table.fields, None, first_wins=True) or table.fields[0]
        words = texts_of(table, column.name).texts
    return words if len(words) > 1 or table.has_heading else []


def _from_lines(lines: list[str]) -> list[str]:
    """Line ends, commas and tabs part the words, and on a single line so do blanks."""
    marks = "[,;\t]" if len(lines) > 1 or re.search("[,;\t]", "".join(lines)) else " "
    # A line of one character is a word, even if that is a comma.
    return [word.strip() for line in lines for word in (re.split(marks, line) if len(line) > 1 else [line])]


def word_list_text(words: Sequence[str], path: Path) -> str:
    """What `read_word_list` reads back from a file of this name."""
    if path.suffix.lower() == ".csv":
        csv.writer(text := io.StringIO(), lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(zip(["word", *words]))
        return text.getvalue()
    if any(re.search("[,;\t\r\n]", word) for word in words):
        raise WordmapError("Some of these hold a comma, a tab or a line's end, which would part them; save as .csv.")
    # On a single line, blanks would part the words.
    return "".join(f"{word}\n" for word in (words if words[1:] else [*words, *words]))
