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
        return derived(space, step, lambda: _without_top(space, 0, progress), progress)
    most = min(space.dimensions, len(space)) - 1
    if name != "all-but-the-top" or (argument and not (argument.isdecimal() and 0 < int(argument[:9]) <= most)):
        raise WordmapError(
            f"There is no step #{step}; use #centre, #debias, or #all-but-the-top=N with N up to {most}."
        )
    count = int(argument or max(round(space.dimensions / 100), 1))
    return derived(space, step, lambda: _without_top(space, count, progress), progress)


def _without_top(space: Space, count: int, progress: Progress) -> Reading:
    """Mu and Viswanath (2018), projecting the centred vectors, so that the result has zero mean."""
    if count and space.dimensions > _WIDEST_COVARIANCE:
        raise WordmapError(f"All-but-the-top has a limit of {_WIDEST_COVARIANCE:,} dimensions; use #centre instead.")
    blocks = chunk_spans(*space.rows.shape)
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

    def change(rows: Floats, _: slice) -> Floats:
        centred = rows - mean
        return centred - (centred @ axes.T) @ axes if count else centred

    removed = f", then removed the top {counted(count, 'principal component')} (all-but-the-top)" if count else ""
    return transformed(space, change, f"Subtracted the mean of the stored rows{removed}.", progress)
