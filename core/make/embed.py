"""Embeds words, phrases or sentences with a modern model."""

from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
from msgspec import Struct, structs

from wordmap.core.errors import WordmapError
from wordmap.core.formats.text_tables import Texts
from wordmap.core.formats.write import check_target
from wordmap.core.models.backend import Flaw, is_remote
from wordmap.core.models.configuration import configuration_of, endpoint_record, prompts_of
from wordmap.core.models.embedder import Embedder, flaw_notes, named
from wordmap.core.models.endpoint import Endpoint
from wordmap.core.models.files import files_named
from wordmap.core.models.marks import mark_in
from wordmap.core.progress import Progress
from wordmap.core.space.provenance import Provenance
from wordmap.core.space.reading import Chunk, Reading, as_float32, chunk_spans
from wordmap.core.wording import counted, listed, quoted

from .scratch import Made, save_made, scratch_folder

_TEXTS_A_CHUNK = 8192


class Embedding(Struct, frozen=True, kw_only=True):
    model: str
    endpoint: str | None = None
    marked: bool = False
    """Embed the [marked] word of a line, in its context, and not the whole line."""

    def __post_init__(self) -> None:
        if self.marked and is_remote(self.model, self.endpoint):
            raise WordmapError("Only a local model can embed a marked word; leave out --marked.")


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
    if is_remote(settings.model, settings.endpoint):
        reading = _through_an_endpoint(texts, origin, settings, progress, announce)
    else:
        reading = _with_a_local_model(texts, origin, settings, progress)
    reading.notes += notes
    with scratch_folder() as folder:
        if given.columns:
            reading = structs.replace(reading, chunks=_row_for_row(reading, given, folder), roles=given.roles)
        return save_made([reading], out, overwrite, folder, progress)


def _with_a_local_model(texts: list[str], origin: str, settings: Embedding, progress: Progress) -> Reading:
    files = files_named(settings.model, True, progress)
    configuration = configuration_of(files, progress)
    record = structs.replace(configuration.record, marked=settings.marked)
    recipe = configuration.recipe(origin)
    if settings.marked:
        recipe += ("A line with a [marked] word has the mean of that word's tokens, in their context.",)
    provenance = Provenance(
        origin=f"the model {record.full_name}",
        table="last layer",
        order="arbitrary",
        recipe=recipe,
        model=record,
    )
    notes = [] if configuration.stated_by else ["The model states no pooling; the recipe says what was done."]
    chunks = _chunks(Embedder.local(record, files), texts, notes, progress)
    return Reading(chunks=chunks, provenance=provenance, notes=notes)


def _through_an_endpoint(
    texts: list[str], origin: str, settings: Embedding, progress: Progress, announce: Callable[[str], None]
) -> Reading:
    endpoint = Endpoint(settings.endpoint, settings.model)
    record = endpoint_record(settings.model)
    embedder = Embedder.remote(record, endpoint)
    endpoint.send(["".join(embedder.prompted(text, record.row_prompt)) for text in texts], progress, announce)
    recipe = (f"Embedded {origin} through the endpoint at {endpoint.host}.", *prompts_of(record))
    provenance = Provenance(origin=f"the model {record.name}", order="arbitrary", recipe=recipe, model=record)
    notes = [f"The endpoint said: {endpoint.first_cause}."] if endpoint.first_cause else []
    return Reading(chunks=_chunks(embedder, texts, notes, progress), provenance=provenance, notes=notes)


def _chunks(embedder: Embedder, texts: list[str], notes: list[str], progress: Progress) -> Iterator[Chunk]:
    flawed: dict[str, Flaw] = {}
    for span, (rows, flaws) in embedder.in_chunks(texts, _TEXTS_A_CHUNK, False, "Embedding", progress):
        flawed |= {texts[span.start + place]: flaw for place, flaw in flaws.items()}
        yield Chunk(texts[span], rows[:, 0])
    if list(flawed.values()).count("unreadable") == len(texts):
        raise WordmapError(f"{embedder.record.name} cannot read {named(texts)}; choose a model for their language.")
    notes += flaw_notes(flawed, embedder.record)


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
