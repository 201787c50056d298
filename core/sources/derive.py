"""Spaces made from other spaces. Each streams into a store, and is then a source like any other."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import xxhash
from msgspec import structs

from wordmap.core.arrays import Floats
from wordmap.core.errors import WordmapError
from wordmap.core.progress import Progress
from wordmap.core.space.cleaning import zero_rows_note
from wordmap.core.space.live import Live
from wordmap.core.space.reading import Chunk, Reading, chunk_spans
from wordmap.core.space.space import Space
from wordmap.core.space.stored import stored


def derived(
    space: Space,
    step: str,
    read: Callable[[], Reading],
    progress: Progress,
    key: str = "",
    change: Callable[[Floats, Progress], Floats] | None = None,
) -> Space:
    """`key` tells apart what `step` alone does not, such as the content of a file that it names.

    `change` does to typed texts that are embedded live what `read` does to the rows.
    """
    name, _, argument = step.partition("=")
    public = f"{name}={Path(argument).name}" if argument else name
    parent = space.ref
    source = parent.source and f"{parent.source}#{step}"
    child = stored(source, f"{parent.name}#{public}", read, progress, basis=_basis(space) + key)
    ref = structs.replace(child.ref, steps=(*parent.steps, public), parent=parent.parent or parent.fingerprint)
    if change:
        child = structs.replace(child, pieces=space.pieces, live=_changed(space.live, change) if space.live else None)
    return structs.replace(child, ref=ref, lost_estimates=space.estimates or space.lost_estimates)


def _changed(live: Live, change: Callable[[Floats, Progress], Floats]) -> Live:
    from wordmap.core.models.live import ChangedLive

    return ChangedLive(live, change)


def _basis(space: Space) -> str:
    return f"{space.ref.fingerprint}{space.provenance}{space.dimension_names}{space.notes}{space.ref.columns_digest}"


def transformed(space: Space, change: Callable[[Floats, slice], Floats], recipe: str, progress: Progress) -> Reading:
    """The same words, with each block of rows changed. Zero rows stay zero."""

    def chunks() -> Iterator[Chunk]:
        for span, chunk in space.chunks(progress, "Deriving the space"):
            chunk.rows = change(chunk.rows, span)
            chunk.rows[space.lengths[span] == 0] = 0
            yield chunk

    space.wait(progress)
    return Reading(
        chunks=chunks(),
        roles=space.columns.roles if space.columns else None,
        provenance=structs.replace(space.provenance, recipe=(*space.provenance.recipe, recipe)),
        # The new space counts its own zero rows.
        notes=[note for note in space.notes if note not in zero_rows_note(space.words, space.zero_rows)],
        dimension_names=space.dimension_names,
        files=list(space.files),
    )


def in_frequency_order(space: Space, progress: Progress) -> Space:
    """Under the same name. It is the space itself, unless that has counts and its rows do not follow them."""
    space.wait(progress)
    if space.counts is None or space.is_in_frequency_order:
        return space
    order = space.frequent_or_all()
    counts = space.counts

    def chunk(span: slice) -> Chunk:
        progress.update("Ordering the words by frequency", span.start, len(space))
        rows = order[span]
        return Chunk([space.words[row] for row in rows.tolist()], space.gather(rows), counts[rows])

    def read() -> Reading:
        chunks = map(chunk, chunk_spans(*space.rows.shape))
        return Reading(chunks=chunks, provenance=space.provenance, files=list(space.files))

    ordered = derived(space, "by-frequency", read, progress, key=xxhash.xxh3_64_hexdigest(counts.data))
    return structs.replace(ordered, ref=structs.replace(ordered.ref, name=space.name))


def summed(inputs: Space, outputs: Space, progress: Progress) -> Space:
    if not np.array_equal(inputs.words.blob, outputs.words.blob) or inputs.dimensions != outputs.dimensions:
        raise WordmapError(f"The two tables of {inputs.name} do not match; open one of them alone.")

    def read() -> Reading:
        reading = transformed(inputs, lambda rows, span: rows + outputs.rows[span], "Added the two tables.", progress)
        reading.provenance = structs.replace(reading.provenance, table="the sum of input and output")
        reading.files += outputs.files
        return reading

    name = f"{inputs.name}#table=sum"
    source = f"{inputs.ref.source}#table=sum"
    return stored(source, name, read, progress, basis=_basis(inputs) + _basis(outputs))
