"""Embeds words, phrases or sentences with a modern model."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from wordmap.core.errors import WordmapError
from wordmap.core.files import read_document, user_path
from wordmap.core.formats.item import Item, Visit
from wordmap.core.formats.recognise import likeness
from wordmap.core.formats.rows import headed_column, is_sheet, plain_lines, sheet_rows
from wordmap.core.formats.write import check_target
from wordmap.core.inputs import note_inputs
from wordmap.core.progress import Progress
from wordmap.core.space.memory import BUILT_IN
from wordmap.core.space.source import open_source
from wordmap.core.space.space import Space
from wordmap.core.wording import counted, listed, quoted, visible

from .marks import mark_in
from .scratch import Made, save_made, scratch_folder

ReadAs = Literal["lines", "vectors"]


class Embedding(Struct, frozen=True, kw_only=True):
    model: str
    endpoint: str | None = None
    marked: bool = False
    """Embed the [marked] word of a line, in its context, and not the whole line."""
    read_as: ReadAs | None = None
    """By default the file's content decides."""

    def __post_init__(self) -> None:
        if self.read_as not in (None, "lines", "vectors"):
            raise WordmapError(f"A file cannot be read as {self.read_as!r}; use lines or vectors.")
        if self.marked and self.is_remote:
            raise WordmapError("Only a local model can embed a marked word; leave out --marked.")

    @property
    def is_remote(self) -> bool:
        return bool(self.endpoint) or self.model.startswith("text-embedding-")


def _holds_lines(source: str, progress: Progress) -> bool:
    path = user_path(source)
    if source in BUILT_IN or path.is_dir() or not path.exists():
        return False
    if not path.is_file():
        # A pipe, from which no vectors could be read.
        return True
    visit = Visit(progress)
    with visit.resources:
        found = likeness(Item.at(path, visit))
    if found == "either":
        raise WordmapError(
            f"{path.name} could be texts that end in numbers, or words with their vectors; "
            "pass --read-as lines or --read-as vectors."
        )
    return found == "text"


def _lines(path: Path, as_they_are: bool) -> tuple[list[str], str]:
    text, name = read_document(path), visible(path.name)
    if as_they_are or not is_sheet(path):
        return plain_lines(text), f"the lines of {name}"
    rows = sheet_rows(text)
    if column := headed_column(rows):
        return column, f"the column of texts in {name}"
    if all(len(row) == 1 for row in rows):
        return [row[0] for row in rows], f"the cells of {name}"
    raise WordmapError(
        f"{name} could be a table or lines with commas; call the column to embed “text”, or pass --read-as lines."
    )


def _texts(words: str | Space | Sequence[str], read_as: ReadAs | None, progress: Progress) -> tuple[Sequence[str], str]:
    """What is to be embedded, and what to call that."""
    if isinstance(words, str) and (read_as == "lines" or (not read_as and _holds_lines(words, progress))):
        return _lines(user_path(words), as_they_are=read_as == "lines")
    if isinstance(words, str | Space):
        space = open_source(words, progress) if isinstance(words, str) else words
        note_inputs(*space.files)
        return space.words, f"the vocabulary of {space.name}"
    # A lone surrogate has no UTF-8, which every model needs.
    return [str(text).encode(errors="replace").decode() for text in words], "a list"


def _remarks_on_marks(texts: list[str], marked: bool) -> list[str]:
    if marked:
        plain = [quoted(text) for text in texts if not mark_in(text)]
        if len(plain) == len(texts):
            raise WordmapError("No line has a [marked] word; mark one a line, or leave out --marked.")
        return [f"Embedded whole, as no one word is marked in them: {listed(plain, 5)}."] if plain else []
    # A token such as [CLS] has no context, and so is no mark.
    seeming = [text for text in texts if (mark := mark_in(text)) and (mark.before or mark.after)]
    if not seeming:
        return []
    return [f"Lines such as {quoted(seeming[0])} were embedded whole; --marked takes the word in brackets alone."]


def embed(
    words: str | Space | Sequence[str],
    out: Path,
    settings: Embedding,
    overwrite: bool,
    progress: Progress,
    announce: Callable[[str], None],
) -> Made:
    """`announce` hears what will be sent, and where, before anything is; it may raise to stop that."""
    given, origin = _texts(words, settings.read_as, progress)
    check_target(out, overwrite)
    texts = list(dict.fromkeys(text for text in given if text.strip()))
    if not texts:
        raise WordmapError(f"There is nothing to embed in {origin}; give one word, phrase or sentence a line.")
    notes = _remarks_on_marks(texts, settings.marked)
    if len(texts) < len(given):
        notes.append(f"Left out {counted(len(given) - len(texts), 'repeated or blank line')}.")
    if settings.is_remote:
        from .remote import Endpoint

        reading = Endpoint(settings.endpoint, settings.model).read(texts, origin, progress, announce)
    else:
        from .encoder import Encoder

        reading = Encoder(settings.model, progress).read(texts, origin, progress, settings.marked)
    reading.notes += notes
    with scratch_folder() as folder:
        return save_made([reading], out, overwrite, folder, progress)
