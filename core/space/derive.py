"""Spaces made from other spaces. Each streams into a store, and is then a source like any other."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import xxhash
from msgspec import structs

from wordmap.core.arrays import Floats
from wordmap.core.errors import WordmapError
from wordmap.core.progress import Progress
from wordmap.core.wording import counted

from .reading import Chunk, Reading, chunk_spans
from .space import Space
from .store import stored

STEPS = ("centre", "all-but-the-top", "debias")
_WIDEST_COVARIANCE = 8192


def derive(space: Space, step: str, progress: Progress) -> Space:
    name, _, argument = step.partition("=")
    if name == "debias":
        from wordmap.core.analyses.bias.debias import debiased_by

        return debiased_by(space, argument, progress)
    if name == "centre" and not argument:
        return derived(space, step, lambda: _without_top(space, 0, progress), progress)
    most = min(space.dimensions, len(space)) - 1
    if name != "all-but-the-top" or (argument and not (argument.isdecimal() and 0 < int(argument[:9]) <= most)):
        raise WordmapError(
            f"There is no step #{step}; use #centre, #debias, or #all-but-the-top=N with N up to {most}."
        )
    count = int(argument or max(round(space.dimensions / 100), 1))
    return derived(space, step, lambda: _without_top(space, count, progress), progress)


def derived(space: Space, step: str, read: Callable[[], Reading], progress: Progress, key: str = "") -> Space:
    """`key` tells apart what `step` alone does not, such as the content of a file that it names."""
    name, _, argument = step.partition("=")
    public = f"{name}={Path(argument).name}" if argument else name
    parent = space.ref
    source = parent.source and f"{parent.source}#{step}"
    child = stored(source, f"{parent.name}#{public}", read, progress, basis=_basis(space) + key)
    ref = structs.replace(child.ref, steps=(*parent.steps, public), parent=parent.parent or parent.fingerprint)
    return structs.replace(child, ref=ref)


def _basis(space: Space) -> str:
    return f"{space.ref.fingerprint}{space.provenance}{space.dimension_names}{space.notes}"


def transformed(space: Space, change: Callable[[Floats, slice], Floats], recipe: str, progress: Progress) -> Reading:
    """The same words, with each block of rows changed. Zero rows stay zero."""

    def chunk(span: slice) -> Chunk:
        progress.update("Deriving the space", span.start, len(space))
        rows = change(space.rows[span], span)
        rows[space.lengths[span] == 0] = 0
        return Chunk(space.words[span], rows, None if space.counts is None else space.counts[span])

    return Reading(
        chunks=map(chunk, chunk_spans(*space.rows.shape)),
        provenance=structs.replace(space.provenance, recipe=(*space.provenance.recipe, recipe)),
        notes=[note for note in space.notes if "of zeros" not in note],
        dimension_names=space.dimension_names,
        files=list(space.files),
    )


def _without_top(space: Space, count: int, progress: Progress) -> Reading:
    """Mu and Viswanath (2018), projecting the centred vectors, so that the result has zero mean."""
    if count and space.dimensions > _WIDEST_COVARIANCE:
        raise WordmapError(f"All-but-the-top has a limit of {_WIDEST_COVARIANCE:,} dimensions; use #centre instead.")
    blocks, total = chunk_spans(*space.rows.shape), np.zeros(space.dimensions)
    for span in blocks:
        progress.update("Finding the mean", span.start, len(space))
        total += space.rows[span].sum(axis=0, dtype=np.float64)
    mean = (total / max(len(space) - len(space.zero_rows), 1)).astype(np.float32)
    axes = np.zeros((0, space.dimensions), np.float32)
    if count:
        scatter = np.zeros((space.dimensions, space.dimensions))
        for span in blocks:
            progress.update("Finding the top components", span.start, len(space))
            centred = (space.rows[span] - mean)[space.lengths[span] > 0].astype(np.float64)
            scatter += centred.T @ centred
        axes = np.linalg.eigh(scatter)[1].T[-count:].astype(np.float32)

    def change(rows: Floats, _: slice) -> Floats:
        centred = rows - mean
        return centred - (centred @ axes.T) @ axes if count else centred

    removed = f", then removed the top {counted(count, 'principal component')} (all-but-the-top)" if count else ""
    return transformed(space, change, f"Subtracted the mean of the stored rows{removed}.", progress)


def in_frequency_order(space: Space, progress: Progress) -> Space:
    """Under the same name. It is the space itself, unless that has counts and its rows do not follow them."""
    if space.counts is None or space.is_in_frequency_order:
        return space
    order, counts = space.frequent_or_all(), space.counts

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

    name, source = f"{inputs.name}#table=sum", f"{inputs.ref.source}#table=sum"
    return stored(source, name, read, progress, basis=_basis(inputs) + _basis(outputs))
