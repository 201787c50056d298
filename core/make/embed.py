"""Embeds words, phrases or sentences with a modern model."""

from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
from msgspec import Struct, structs

from wordmap.core.errors import WordmapError
from wordmap.core.formats.text_tables import Texts
from wordmap.core.formats.write import check_target
from wordmap.core.models.marks import mark_in
from wordmap.core.progress import Progress
from wordmap.core.space.reading import Chunk, Reading, as_float32, chunk_spans
from wordmap.core.wording import counted, listed, quoted

from .scratch import Made, save_made, scratch_folder


class Embedding(Struct, frozen=True, kw_only=True):
    model: str
    endpoint: str | None = None
    marked: bool = False
    """Embed the [marked] word of a line, in its context, and not the whole line."""

    def __post_init__(self) -> None:
        if self.marked and self.is_remote:
            raise WordmapError("Only a local model can embed a marked word; leave out --marked.")

    @property
    def is_remote(self) -> bool:
        return bool(self.endpoint) or self.model.startswith("text-embedding-")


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
    given: Texts,
    out: Path,
    settings: Embedding,
    overwrite: bool,
    progress: Progress,
    announce: Callable[[str], None],
) -> Made:
    """`announce` hears what will be sent before anything is, and may raise to stop that."""
    check_target(out, overwrite)
    origin = given.origin
    texts = list(dict.fromkeys(text for text in given.texts if text.strip()))
    if not texts:
        raise WordmapError(f"There is nothing to embed in {origin}; give one word, phrase or sentence a line.")
    notes = given.notes + _remarks_on_marks(texts, settings.marked)
    if len(texts) < len(given.texts) and not given.columns:
        notes.append(f"Left out {counted(len(given.texts) - len(texts), 'repeated or blank line')}.")
    if settings.is_remote:
        from wordmap.core.models.endpoint import Endpoint

        reading = Endpoint(settings.endpoint, settings.model).read(texts, origin, progress, announce)
    else:
        from wordmap.core.models.token_model import Encoder

        reading = Encoder(settings.model, progress).read(texts, origin, progress, settings.marked)
    reading.notes += notes
    with scratch_folder() as folder:
        if given.columns:
            reading = structs.replace(reading, chunks=_row_for_row(reading, given, folder), roles=given.roles)
        return save_made([reading], out, overwrite, folder, progress)


def _row_for_row(distinct: Reading, table: Texts, folder: Path) -> Iterator[Chunk]:
    """Each text was embedded once. Now every row of the table gets its text's vector, and its other columns."""
    places: dict[str, int] = {}
    with TemporaryFile(dir=folder) as file:
        for chunk in distinct.chunks:
            places |= {text: place for place, text in enumerate(chunk.words, len(places))}
            file.write(as_float32(chunk.rows).tobytes())
        file.flush()
        vectors = np.memmap(file, np.float32, "r").reshape(len(places), -1)
        rows = [row for row, text in enumerate(table.texts) if text in places]
        for span in chunk_spans(len(rows), vectors.shape[1]):
            texts = [table.texts[row] for row in rows[span]]
            columns = {name: column.take(rows[span]) for name, column in table.columns.items()}
            yield Chunk(texts, vectors[[places[text] for text in texts]], columns=columns)
    if len(rows) < len(table.texts):
        distinct.notes.append(f"Left out {counted(len(table.texts) - len(rows), 'row')} with no text.")
