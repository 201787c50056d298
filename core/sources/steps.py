"""The steps that may follow a SOURCE: #centre, #all-but-the-top and #debias."""

import numpy as np

from wordmap.core.arrays import Floats
from wordmap.core.errors import WordmapError
from wordmap.core.progress import Progress
from wordmap.core.space.reading import Reading, chunk_spans
from wordmap.core.space.space import Space
from wordmap.core.wording import counted

from .derive import derived, transformed

STEPS = ("centre", "all-but-the-top", "debias")
_WIDEST_COVARIANCE = 8192


def derive(space: Space, step: str, progress: Progress) -> Space:
    name, _, argument = step.partition("=")
    if name == "debias":
        from .debias import debiased_by

        return debiased_by(space, argument, progress)
    if name == "centre" and not argument:
        return _without_top(space, step, 0, progress)
    most = min(space.dimensions, len(space)) - 1
    if name != "all-but-the-top" or (argument and not (argument.isdecimal() and 0 < int(argument[:9]) <= most)):
        raise WordmapError(
            f"There is no step #{step}; use #centre, #debias, or #all-but-the-top=N with N up to {most}."
        )
    count = int(argument or max(round(space.dimensions / 100), 1))
    return _without_top(space, step, count, progress)


def _without_top(space: Space, step: str, count: int, progress: Progress) -> Space:
    """Mu and Viswanath (2018), projecting the centred vectors, so that the result has zero mean."""
    if count and space.dimensions > _WIDEST_COVARIANCE:
        raise WordmapError(f"All-but-the-top has a limit of {_WIDEST_COVARIANCE:,} dimensions; use #centre instead.")

    def change(rows: Floats, progress: Progress) -> Floats:
        mean, axes = space.remembered(("mean and top axes", count), lambda: _mean_and_axes(space, count, progress))
        centred = rows - mean
        return centred - (centred @ axes.T) @ axes if count else centred

    def read() -> Reading:
        removed = f", then removed the top {counted(count, 'principal component')} (all-but-the-top)" if count else ""
        recipe = f"Subtracted the mean of the stored rows{removed}."
        return transformed(space, lambda rows, _: change(rows, progress), recipe, progress)

    return derived(space, step, read, progress, change=change)


def _mean_and_axes(space: Space, count: int, progress: Progress) -> tuple[Floats, Floats]:
    blocks = chunk_spans(*space.wait(progress).values.shape)
    total = np.zeros(space.dimensions)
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
    return mean, axes
