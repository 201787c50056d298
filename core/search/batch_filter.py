"""For searches that want only the rows whose cosine reaches their floor: one comparison serves them all."""

import numpy as np

from wordmap.core.arrays import Floats, Ints

from .candidate_filter import Sieve
from .estimators import Estimator, Hits


class Together:
    def __init__(self, estimator: Estimator, sieves: list[Sieve], probes: int) -> None:
        self._estimator, self._sieves, self._probes = estimator, sieves, probes
        self._places = np.array([sieve.places[0] for sieve in sieves])
        self._longest = max(sieves, key=lambda sieve: sieve.search.count)
        self._hits: list[Hits] = []
        self._floors = self._least([sieve.floor for sieve in sieves])
        self._highest_floors = self._least([sieve.below_targets(np.inf) for sieve in sieves])
        # Rows are dealt into groups, and this is the least that each group's best cosine can be.
        self._surest = np.zeros((probes, 4 * self._longest.search.count + 1))
        self._unused_hits = 0

    def _least(self, by_sieve: list[float]) -> Floats:
        by_probe = np.full(self._probes, np.inf)
        np.minimum.at(by_probe, self._places, by_sieve)
        return by_probe

    def sift(self, span: slice) -> None:
        """From any thread. In a race, a floor merely stays lower than it might."""
        places, rows, high = hits = self._estimator.reaching(span, self._floors[:, None])
        is_crowded = np.bincount(places, minlength=self._probes) > self._longest.crowd(span.stop - span.start)
        if is_crowded.any():
            by_place = self._by_place(places)
            for index in np.flatnonzero(is_crowded[self._places]).tolist():
                own = by_place[self._places[index]]
                self._sieves[index].raise_floor(rows[own], high[own])
            self._floors = np.maximum(self._floors, self._least([sieve.floor for sieve in self._sieves]))
            hits = self._still_reaching(hits)
        self._hits.append(hits)
        self._raise_floors(hits)

    def _raise_floors(self, hits: Hits) -> None:
        groups = self._surest.shape[1]
        low = hits.high - self._estimator.width(hits.rows)
        np.maximum.at(self._surest.ravel(), hits.places * groups + hits.rows % groups, low.astype(np.float64))
        self._unused_hits += len(low)
        if self._unused_hits > self._surest.size // 2:
            self._unused_hits = 0
            reached = np.sort(self._surest)[:, -max(self._longest.search.count, 1)]
            # A zero row is never ranked, so only a cosine above 0 proves a rival.
            reached = np.where(reached > 0, np.minimum(reached, self._highest_floors), -np.inf)
            self._floors = np.maximum(self._floors, reached)

    def _still_reaching(self, hits: Hits) -> Hits:
        kept = np.flatnonzero(hits.high >= self._floors[hits.places])
        return Hits(hits.places[kept], hits.rows[kept], hits.high[kept])

    def hand_out(self) -> None:
        places, rows, high = self._still_reaching(Hits(*map(np.concatenate, zip(*self._hits, strict=True))))
        by_place = self._by_place(places)
        for sieve in self._sieves:
            own = by_place[sieve.places[0]]
            sieve.contenders.append((rows[own], high[own]))

    def _by_place(self, places: Ints) -> list[Ints]:
        order = np.argsort(places.astype(np.uint16), kind="stable")
        return np.split(order, np.bincount(places, minlength=self._probes).cumsum())
