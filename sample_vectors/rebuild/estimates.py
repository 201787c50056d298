"""A ridge regression from two models' description of a word to its row in the sample."""

from typing import NamedTuple

import numpy as np

from wordmap.core.arrays import Floats, unit

_RIDGE = 0.003
"""As a share of the number of words."""
_HELD_OUT = 2000


class Accuracy(NamedTuple):
    """On words that the regression has not seen."""

    own_row_first: float
    own_row_in_first_ten: float
    mean_cosine: float


def estimate(known: Floats, rows: Floats, unknown: Floats) -> Floats:
    """Unit rows for the descriptions `unknown`, learned from those `known` (words, f) for `rows` (words, d)."""
    mean = known.mean(axis=0)
    # A few of MiniLM's dimensions are always 0.
    spread = known.std(axis=0) + 1e-4
    features = ((known - mean) / spread).astype(np.float64)
    targets = unit(rows.astype(np.float64))
    penalty = _RIDGE * len(known) * np.eye(known.shape[1])
    weights = np.linalg.solve(features.T @ features + penalty, features.T @ targets)
    return unit((unknown - mean) / spread @ weights + targets.mean(axis=0))


def accuracy(descriptions: Floats, rows: Floats) -> Accuracy:
    order = np.random.default_rng(0).permutation(len(rows))
    held_out = order[:_HELD_OUT]
    seen = order[_HELD_OUT:]
    estimates = estimate(descriptions[seen], rows[seen], descriptions[held_out])
    cosines = estimates @ unit(rows.astype(np.float64)).T
    with_own_row = cosines[np.arange(_HELD_OUT), held_out]
    nearer_rows = (cosines > with_own_row[:, None]).sum(axis=1)
    return Accuracy(float((nearer_rows == 0).mean()), float((nearer_rows < 10).mean()), float(with_own_row.mean()))
