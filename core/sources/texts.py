"""What `embed` is given: the lines of a file, a column of a table, the vocabulary of a SOURCE, or a list."""

from typing import Any, Literal

from wordmap.core.errors import WordmapError
from wordmap.core.files import user_path
from wordmap.core.formats.item import Item, ReadContext
from wordmap.core.formats.recognise import likeness
from wordmap.core.formats.text_lists import read_lines, read_texts
from wordmap.core.formats.text_tables import Texts, texts_of
from wordmap.core.inputs import note_inputs
from wordmap.core.progress import Progress
from wordmap.core.space.space import Space

from .built_in import BUILT_IN
from .frames import is_frame
from .source import open_source

ReadAs = Literal["lines", "vectors"]


def _holds_lines(source: str, progress: Progress) -> bool:
    path = user_path(source)
    if source in BUILT_IN or path.is_dir() or not path.exists():
        return False
    if not path.is_file():
        # A pipe, from which no vectors could be read.
        return True
    context = ReadContext(progress)
    with context.resources:
        found = likeness(Item.at(path, context))
    if found == "either":
        raise WordmapError(
            f"{path.name} could be texts that end in numbers, or words with their vectors; "
            "pass --read-as lines or --read-as vectors."
        )
    return found == "text"


def _from_space(space: Space) -> Texts:
    note_inputs(*space.files)
    origin = f"the vocabulary of {space.name}"
    if not space.columns:
        return Texts(list(space.words), origin)
    texts = space.columns.texts(space.words, slice(0, len(space)))
    return Texts(texts, origin, space.columns.by_name, space.columns.roles)


def texts_to_embed(words: Any, read_as: ReadAs | None, column: str | None, progress: Progress) -> Texts:
    """From a path, a space, a data frame or a list. Without `read_as`, a file's content decides how it is read."""
    if read_as not in (None, "lines", "vectors"):
        raise WordmapError(f"A file cannot be read as {read_as!r}; use lines or vectors.")
    if is_frame(words):
        from wordmap.core.formats.tables.arrow_files import Frame

        return texts_of(Frame(words), column)
    if column and (read_as or not isinstance(words, str)):
        raise WordmapError("A column can be chosen only of a file that is read as a table; leave out --column.")
    if isinstance(words, str):
        if read_as == "lines":
            return read_lines(user_path(words))
        if column or (not read_as and _holds_lines(words, progress)):
            return read_texts(user_path(words), column, progress)
        return _from_space(open_source(words, progress))
    if isinstance(words, Space):
        return _from_space(words)
    # A lone surrogate has no UTF-8, which every model needs.
    return Texts([str(text).encode(errors="replace").decode() for text in words], "a list")
