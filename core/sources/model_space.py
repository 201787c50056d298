"""A model as a space. Its rows are the candidates for an answer: the sample's words, or the user's own list."""

import re
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec import structs

from wordmap.core.errors import WordmapError
from wordmap.core.models.configuration import configuration_of
from wordmap.core.models.embedder import Embedder, flaw_notes
from wordmap.core.models.files import files_named, files_of
from wordmap.core.models.live import LiveModel
from wordmap.core.progress import Progress
from wordmap.core.space.provenance import LIVE_MODEL, ModelRecord, Provenance
from wordmap.core.space.space import Space, SpaceRef, fingerprint
from wordmap.core.space.stored import current_store
from wordmap.core.space.vocabulary import Vocabulary

from .built_in import sample_words
from .model_rows import ModelRows, OnePass

_MOST_AT_EVERY_LAYER = 100_000


def open_model(
    model: str, layer: int | None, own_list: Path | None, source: str, name: str, may_download: bool, progress: Progress
) -> Space:
    files = files_named(model, may_download, progress)
    configuration = configuration_of(files, progress)
    record = structs.replace(configuration.record, layer=layer)
    if own_list:
        words, origin, notes = _read_list(own_list, progress)
    else:
        # Words are compared with words, and for that a model asks for its query prompt on both sides.
        record = structs.replace(record, row_prompt=record.query_prompt)
        words, origin, notes = _usual_candidates(record), "the sample's words", []
    provenance = Provenance(
        format=LIVE_MODEL,
        origin=f"the model {record.full_name}",
        table="last layer" if layer is None else f"layer {layer}",
        order="arbitrary" if own_list else "assumed",
        recipe=configuration._replace(record=record).recipe(origin),
        model=record,
    )
    embedder = Embedder.local(record, files)
    if own_list:
        notes += flaw_notes(embedder.flaws(words, progress), record)
    space = _space(embedder, Vocabulary.of(words), provenance, source, name, progress)
    return structs.replace(
        space, ref=structs.replace(space.ref, notes=tuple(notes)), files=(own_list,) if own_list else ()
    )


def model_of_a_report(ref: SpaceRef, progress: Progress) -> Space | None:
    """From its record, if its candidates were the sample's words. Nothing is downloaded."""
    record = ref.provenance.model
    if record is None or ref.provenance.format != LIVE_MODEL:
        return None
    words = Vocabulary.of(_usual_candidates(record))
    if _fingerprint(record, words) != (ref.parent or ref.fingerprint):
        return None
    # Each step such as #centre has added one sentence, and will add it again.
    recipe = ref.provenance.recipe
    provenance = structs.replace(ref.provenance, recipe=recipe[: len(recipe) - len(ref.steps)])
    layer = "" if record.layer is None else f"#layer={record.layer}"
    location = files_of(record).folder if record.place == "folder" else f"{record.name}@{record.revision}"
    source = f"model:{location}{layer}"
    return _space(Embedder.local(record), words, provenance, source, ref.name.partition("#")[0] + layer, progress)


def at_every_layer(space: Space, progress: Progress) -> list[Space]:
    """The same words at each of the model's layers, from the embeddings up. One pass serves them all."""
    live = space.live
    if not isinstance(live, LiveModel):
        if space.ref.steps and live:
            raise WordmapError(f"Layers are read before any step such as #centre; open {space.name.partition('#')[0]}.")
        raise WordmapError(f"{space.name} has no layers; open a model, such as model:Xenova/all-MiniLM-L6-v2.")
    if len(space) > _MOST_AT_EVERY_LAYER:
        raise WordmapError(
            f"Layers have a limit of {_MOST_AT_EVERY_LAYER:,} rows; open the model itself, as model:NAME."
        )

    def layers() -> list[Space]:
        (probe,) = live.embedder.embed_few(["a"], "", True, progress)
        texts = space.columns.texts(space.words, slice(0, len(space))) if space.columns else space.words
        one_pass = OnePass(live.embedder, texts, every_layer=True)
        count, dimensions = probe.layers.shape
        return [_at_layer(space, live.embedder, one_pass, layer, dimensions) for layer in range(count)]

    return space.remembered("every layer", layers)


def _at_layer(space: Space, embedder: Embedder, one_pass: OnePass, layer: int, dimensions: int) -> Space:
    record = structs.replace(embedder.record, layer=layer)
    source, name = (
        re.sub(r"#layer=\d+", "", text) + f"#layer={layer}" for text in (space.ref.source or space.name, space.name)
    )
    provenance = structs.replace(space.provenance, table=f"layer {layer}", model=record)
    ref = structs.replace(
        space.ref,
        name=name,
        source=source,
        fingerprint=_fingerprint(record, space.words),
        provenance=provenance,
        dimensions=dimensions,
    )
    table = ModelRows(ref, space.words, one_pass, layer)
    return structs.replace(space, ref=ref, table=table, live=LiveModel(embedder, layer))


def _space(
    embedder: Embedder, words: Vocabulary, provenance: Provenance, source: str, name: str, progress: Progress
) -> Space:
    record = embedder.record
    live = LiveModel(embedder, record.layer)
    digest = _fingerprint(record, words)
    # With its candidates stored, a model need not be loaded until something new is typed.
    store = current_store(source, digest)
    dimensions = store.dimensions if store else len(live.embed(["a"], False, progress)[0].vector)
    ref = SpaceRef(
        name=name, source=source, fingerprint=digest, words=len(words), dimensions=dimensions, provenance=provenance
    )
    one_pass = OnePass(embedder, words, every_layer=record.layer is not None)
    return Space(ref=ref, words=words, table=ModelRows(ref, words, one_pass, record.layer_index), live=live)


def _fingerprint(record: ModelRecord, words: Vocabulary) -> str:
    """Of the recipe, since the rows are not there yet, and their last bits depend on the processor."""
    return fingerprint(words, msgspec.json.encode(structs.replace(record, name="")))


def _usual_candidates(record: ModelRecord) -> Sequence[str]:
    words = sample_words()
    if record.is_cased:
        return words
    # To such a model, King is king again.
    stored = set(words)
    first_spellings: dict[str, str] = {}
    for word in words:
        first_spellings.setdefault(word.lower(), word.lower() if word.lower() in stored else word)
    return list(first_spellings.values())


def _read_list(path: Path, progress: Progress) -> tuple[Sequence[str], str, list[str]]:
    """The distinct texts, where they came from, and notes."""
    from wordmap.core.formats.text_lists import read_texts

    given = read_texts(path, None, progress)
    texts = list(dict.fromkeys(text for text in given.texts if text.strip()))
    if not texts:
        raise WordmapError(f"{path.name} holds no candidates; write one word, phrase or sentence a line.")
    return texts, given.origin, list(given.notes)
