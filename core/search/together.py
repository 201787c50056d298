"""For searches that want only the rows whose cosine reaches their floor: one comparison serves them all."""

import numpy as np

from wordmap.core.arrays import Ints

from .scan import Estimator, Hits
from .sieve import Sieve


class Together:
    def __init__(self, estimator: Estimator, sieves: list[Sieve], probes: int) -> None:
        self._estimator, self._sieves, self._probes = estimator, sieves, probes
        self._places = np.array([sieve.places[0] for sieve in sieves])
        self._longest = max(sieves, key=lambda sieve: sieve.search.count)
        self._hits: list[Hits] = []
        self._read_floors()

    def _read_floors(self) -> None:
        floors = np.full(self._probes, np.inf)
        np.minimum.at(floors, self._places, [sieve.floor for sieve in self._sieves])
        self._floors = floors

    def sift(self, span: slice) -> None:
        places, rows, high = hits = self._estimator.reaching(span, self._floors[:, None])
        is_crowded = np.bincount(places, minlength=self._probes) > self._longest.crowd(span.stop - span.start)
        if is_crowded.any():
            by_place = self._by_place(places)
            for index in np.flatnonzero(is_crowded[self._places]).tolist():
                own = by_place[self._places[index]]
                self._sieves[index].raise_floor(rows[own], high[own])
            self._read_floors()
            kept = high >= self._floors[places]
            hits = Hits(places[kept], rows[kept], high[kept])
        self._hits.append(hits)

    def hand_out(self) -> None:
        places, rows, high = map(np.concatenate, zip(*self._hits, strict=True))
        by_place = self._by_place(places)
        for sieve in self._sieves:
            own = by_place[sieve.places[0]]
            sieve.contenders.append((rows[own], high[own]))

    def _by_place(self, places: Ints) -> list[Ints]:
        order = np.argsort(places.astype(np.uint16), kind="stable")
        return np.split(order, np.bincount(places, minlength=self._probes).cumsum())
