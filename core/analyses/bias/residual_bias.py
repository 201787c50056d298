"""Gonen and Goldberg's (2019) tests of what debiasing leaves. A word's side always comes from the original vectors."""

import warnings

import numpy as np

from wordmap.core.analyses.evaluation.overlap import nearest
from wordmap.core.analyses.evaluation.statistics import pearson
from wordmap.core.arrays import Floats, Ints, unit
from wordmap.core.formats.probe_files import ProbeFile
from wordmap.core.jobs import spans
from wordmap.core.progress import Progress
from wordmap.core.space.space import Space

FIRST_WORDS = 50_000
_A_SIDE = 500
_NEIGHBOURS = 100
_STARTS = 10
_SAMPLED = 1000
_FEWEST = 5


class ResidualBias:
    def __init__(self, space: Space, probe: ProbeFile, offset: Floats, listed: list[int], seed: int) -> None:
        barred = {word.lower() for word in (*probe.specific, *sum(probe.pairs + probe.equalize, ()))}
        rows = space.frequent_or_all(FIRST_WORDS)
        words = (space.words[row] for row in rows.tolist())
        plain = [len(w) < 20 and w.replace("_", "").isalpha() and w == w.lower() and w not in barred for w in words]
        self.rows: Ints = np.union1d(rows[np.array(plain) & (space.lengths[rows] > 0)], np.array(listed, np.intp))
        blocks = (self.rows[span] for span in spans(len(self.rows), FIRST_WORDS))
        self._bias = np.concatenate([[], *(unit(space.gather(each)) @ offset.astype(np.float32) for each in blocks)])
        self._listed = np.searchsorted(self.rows, listed)
        self._seed = seed
        self.a_side = min(_A_SIDE, len(self.rows) // 4)

    def measure(self, space: Space, progress: Progress) -> tuple[float | None, float | None, float | None]:
        """Cluster agreement; and the neighbour correlation over the listed words, and over random ones."""
        if self.a_side < 2:
            return None, None, None
        sampled = np.random.default_rng(self._seed).permutation(len(self.rows))[:_SAMPLED]
        progress.update("Clustering")
        return self._clusters(space), *(self._neighbours(space, each, progress) for each in (self._listed, sampled))  # type: ignore[return-value]

    def _clusters(self, space: Space) -> float:
        from scipy.cluster.vq import kmeans2

        order = np.argsort(self._bias)
        random = np.random.default_rng(self._seed)
        points = unit(space.gather(self.rows[np.concatenate([order[: self.a_side], order[-self.a_side :]])]))
        with warnings.catch_warnings(action="ignore"):
            runs = [kmeans2(points, 2, iter=30, minit="points", seed=random) for _ in range(_STARTS)]
        _, labels = min(runs, key=lambda run: float(np.square(points - run[0][run[1]]).sum()))
        agreement = float((labels == (np.arange(len(points)) >= self.a_side)).mean())
        return max(agreement, 1 - agreement)

    def _neighbours(self, space: Space, places: Ints, progress: Progress) -> float | None:
        if len(places) < _FEWEST:
            return None
        found = nearest(space, self.rows, places, min(_NEIGHBOURS, len(self.rows) // 4), progress)
        return pearson(self._bias[places].astype(np.float64), (self._bias[found] > 0).sum(axis=1).astype(np.float64))
