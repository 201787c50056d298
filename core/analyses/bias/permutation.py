"""One-sided permutation tests on a sum."""

import math
from functools import lru_cache
from itertools import chain, combinations

import numpy as np
from msgspec import Struct

from wordmap.core.arrays import Floats
from wordmap.core.jobs import spans

MOST_LISTED = 50_000


class Significance(Struct, frozen=True):
    hits: int
    splits: int
    is_exact: bool

    @property
    def p(self) -> float:
        return self.hits / self.splits if self.is_exact else (1 + self.hits) / (1 + self.splits)

    def __str__(self) -> str:
        splits = f"all {self.splits:,}" if self.is_exact else f"{self.splits:,} random"
        return f"{self.p:.5f} ({self.hits:,} of {splits} splits)"


@lru_cache(maxsize=4)
def _every_split(count: int, size: int) -> Floats:
    chosen = np.fromiter(chain.from_iterable(combinations(range(count), size)), np.intp).reshape(-1, size)
    splits = np.zeros((len(chosen), count))
    np.put_along_axis(splits, chosen, 1, axis=1)
    return splits


def significance(values: Floats, size: int, draws: int, seed: int) -> list[Significance]:
    """For each row of `values`: how often `size` of them sum to at least what the first `size` do."""
    count = values.shape[1]
    observed = values[:, :size].sum(axis=1) - 1e-12
    if count <= 64 and math.comb(count, size) <= MOST_LISTED:
        splits = _every_split(count, size)
        return [
            Significance(int((splits @ row >= least).sum()), len(splits), True)
            for row, least in zip(values, observed, strict=True)
        ]
    random = np.random.default_rng(seed)
    hits = np.zeros(len(values), int)
    for span in spans(draws, (1 << 20) // max(count, len(values))):
        keys = random.random((span.stop - span.start, count))
        chosen = keys <= np.partition(keys, size - 1, axis=1)[:, size - 1, None]
        hits += (chosen @ values.T >= observed).sum(axis=0)
    return [Significance(each, draws, False) for each in hits.tolist()]
