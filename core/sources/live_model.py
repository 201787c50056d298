"""Gives a saved space the model that made it, so that a text which it lacks can be embedded too."""

from collections.abc import Iterator

import numpy as np
from msgspec import structs

from wordmap.core.arrays import unit
from wordmap.core.errors import WordmapError
from wordmap.core.models.backend import is_remote
from wordmap.core.models.configuration import configuration_of, endpoint_record, prompts_of
from wordmap.core.models.embedder import Embedder
from wordmap.core.models.files import files_named
from wordmap.core.models.live import LiveModel
from wordmap.core.progress import Progress
from wordmap.core.space.provenance import ModelRecord
from wordmap.core.space.space import Space

_ROWS_CHECKED = 8
_SAME_FROM = 0.995
"""A cosine that half precision and another back end still reach, and another prompt or pooling seldom does."""


def with_recorded_model(space: Space, record: ModelRecord | None) -> Space:
    """The model is not looked for until a text needs it. No file can bring an endpoint into use."""
    if record is None or record.place == "endpoint" or space.live:
        return space
    return structs.replace(space, live=LiveModel(Embedder.local(record), record.layer, space.dimensions))


def with_named_model(space: Space, name: str | None, url: str | None, may_download: bool, progress: Progress) -> Space:
    """The user names a model or an endpoint. It must give a few of the stored rows again."""
    recorded = space.provenance.model
    name = name or (recorded.name if recorded and recorded.place == "endpoint" else None)
    if name is None:
        raise WordmapError(f"{space.name} does not say which model of the endpoint made it; add --model NAME.")
    if is_remote(name, url):
        from wordmap.core.models.endpoint import Endpoint

        own = endpoint_record(name)
        base = Embedder.remote(own, Endpoint(url, name))
    else:
        files = files_named(name, may_download, progress)
        own = configuration_of(files, progress).record
        base = Embedder.local(own, files)
    record = _matching_record(space, base, progress)
    checked = f"{record.full_name} was checked against stored rows, and embeds typed texts."
    recipe = space.provenance.recipe + (() if record == recorded else (checked, *prompts_of(record)))
    ref = structs.replace(space.ref, provenance=structs.replace(space.provenance, model=record, recipe=recipe))
    return structs.replace(space, ref=ref, live=LiveModel(base.with_record(record), record.layer, space.dimensions))


def _matching_record(space: Space, base: Embedder, progress: Progress) -> ModelRecord:
    """The first of the likely ones under which the model gives some stored rows again."""
    rows = np.sort(space.sample(_ROWS_CHECKED)).tolist()
    texts = [_text_of(space, row) for row in rows]
    best = -1.0
    for record in _likely_records(base.record, space.provenance.model):
        found = LiveModel(base.with_record(record), record.layer, space.dimensions).embed(texts, True, progress)
        cosines = np.vecdot(unit(np.array([each.vector for each in found])), space.units(rows))
        # The median, since a text may have been cut at another length, or edited since.
        cosine = float(np.median(cosines)) if rows else -1.0
        if cosine >= _SAME_FROM:
            are_unit = np.allclose(space.lengths[rows], 1, atol=0.01)
            return record if record.place == "endpoint" else structs.replace(record, normalize=are_unit)
        best = max(best, cosine)
    raise WordmapError(
        f"{base.record.name} did not make {space.name}: its vectors for {len(rows)} stored texts have a cosine of only "
        f"{best:.3f} with theirs. Name the model that did, and with #words=COLUMN the column that it read."
    )


def _text_of(space: Space, row: int) -> str:
    return space.columns.texts(space.words, slice(row, row + 1))[0] if space.columns else space.words[row]


def _likely_records(own: ModelRecord, recorded: ModelRecord | None) -> Iterator[ModelRecord]:
    """As the space says, as the model says, and then as people often do instead."""
    if recorded:
        yield structs.replace(recorded, name=own.name, place=own.place, revision=own.revision)
    poolings = [own.pooling] if own.place == "endpoint" else dict.fromkeys([own.pooling, ("mean",), ("cls",)])
    prompts = [(own.row_prompt, own.query_prompt), (own.query_prompt, own.query_prompt), ("", "")]
    for pooling in poolings:
        for row_prompt, query_prompt in dict.fromkeys(prompts):
            yield structs.replace(own, pooling=pooling, row_prompt=row_prompt, query_prompt=query_prompt)
