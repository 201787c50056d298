"""A file of texts to embed: its lines, or a column of its table."""

from pathlib import Path

from wordmap.core.errors import WordmapError
from wordmap.core.files import read_document
from wordmap.core.progress import Progress
from wordmap.core.wording import visible

from .item import Item, ReadContext
from .rows import plain_lines
from .text_tables import Texts, is_sheet, text_table, texts_of


def read_texts(path: Path, column: str | None, progress: Progress) -> Texts:
    if not path.is_file() and not column:
        return read_lines(path)
    context = ReadContext(progress)
    with context.resources:
        item = Item.at(path, context)
        table = text_table(item, None, column)
        if table is None and is_sheet(item):
            raise WordmapError(
                f"{item.name} could be a table or lines with commas; "
                "call the column to embed “text”, or pass --read-as lines."
            )
        return texts_of(table, column) if table else read_lines(path)


def read_lines(path: Path) -> Texts:
    return Texts(plain_lines(read_document(path)), f"the lines of {visible(path.name)}")
