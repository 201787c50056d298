"""One tile's questions against every candidate, skipping those that cannot matter.

The tile's own words (inputs and right answers) are scored first, in float64; they are also the strongest rivals, so
they set high floors. Every other row is met in float32, a block at a time, and close calls are redone in float64. A tie
leaves its question in doubt, for the plain scorer.
"""

from functools import cache
from threading import Lock
from typing import NamedTuple

import numpy as np

from wordmap.core import arrays
from wordmap.core.arrays import Flags, Floats, Ints
from wordmap.core.jobs import spans
from wordmap.core.protocol import Protocol
from wordmap.core.query.question import candidates
from wordmap.core.space.space import Space

from .batch import DEEP, NO_RANK, NO_ROW, SHALLOW, Exam, Marks, Weights
from .deep_ranks import DeepCount
from .grid import Gate, Tile
from .running_best import Standings

# Some twenty times the error that float32 leaves in a cosine.
_TOLERANCE = 2e-6
# The share of that which still leaves float64 keys in doubt.
_IN_FLOAT64 = 1e-4
_TIE = 1e-12
# The tolerance of the methods that divide is ten times as wide, and a cosine near 1 may be off by a quarter of it.
_MOST_MAGNIFIED = 40
# The cosine past which 3CosMul's division magnifies more than that.
_OPPOSITE = -0.85


class _Floors(NamedTuple):
    """What a row must reach to matter. Floors only rise, so a thread may go on with stale ones."""

    grid: Floats
    gate: Gate
    is_shallow: Flags
    """Whether every row that beats the question's right answer reaches its floor."""
    deep: DeepCount | None
    """For the other questions, if their ranks are wanted."""


class Contest:
    def __init__(self, space: Space, exam: Exam, protocol: Protocol, weights: Weights, depth: int | None) -> None:
        """Ranks are found up to `depth`, or with None however deep."""
        self.tile = Tile(space, exam, protocol, weights, merged=depth == 0)
        self._space, self._depth = space, depth
        # Blocks are met on several threads.
        self._changing = Lock()
        self._score_own_words(exam, protocol)
        self._hits: list[tuple[Ints, Ints, Floats, Flags]] = []
        self._raise_floors()

    def _exact(self, questions: Ints, rows: Ints) -> Floats:
        """The key of each question with its row."""
        keys = np.empty(len(rows))
        for part in spans(len(rows), 1024):
            distinct, columns = np.unique(rows[part], return_inverse=True)
            keys[part] = self.tile.keys_at(*self.tile.exact_parts(self._space, distinct), questions[part], columns)
        return keys

    def _has_twin(self, with_b: Floats) -> Flags:
        """PairDirection divides by the offset's length and by a candidate's distance from b. Both may be small."""
        nearest = np.fmax.reduce(with_b, axis=1, initial=0)[self.tile.start_of]
        distances = np.sqrt(np.maximum(2 - 2 * nearest.astype(np.float64), 1e-12))
        return np.asarray(2 / (self.tile.offset_lengths * distances) + 1 / distances**2 > _MOST_MAGNIFIED)

    def _has_opposite(self, cosines: Floats, words: Ints) -> Flags:
        """3CosMul divides by how far a candidate is from the opposite of a."""
        return np.asarray(cosines.take(words[self.tile.a], axis=0).min(axis=1) < _OPPOSITE)[self.tile.offset_of]

    def _score_own_words(self, exam: Exam, protocol: Protocol) -> None:
        space, words, tile = self._space, self._space.words, self.tile
        barred_by = {
            row: words.case_variants(words[row]) if protocol.exclude_variants else [row]
            for row in self.tile.rows.tolist()
        }
        answers = {rows: index for index, rows in enumerate(dict.fromkeys(exam.wanted))}
        own = arrays.distinct([row for rows in (*barred_by.values(), *answers) for row in rows])
        among = candidates(space, protocol)[0]
        is_candidate = own < (protocol.limit or len(space)) if among is None else np.isin(own, among)
        self._own = own = own[is_candidate & (space.lengths[own] > 0)]
        column = {row: index for index, row in enumerate(own.tolist())}

        def membership(groups: "list[list[int]] | list[tuple[int, ...]]") -> Flags:
            flags = np.zeros((len(groups), len(own)), bool)
            for index, rows in enumerate(groups):
                flags[index, [column[row] for row in rows if row in column]] = True
            return flags

        barred = membership(list(barred_by.values()))[np.searchsorted(self.tile.rows, exam.inputs.T)].any(axis=0)
        wanted = membership(list(answers))[[answers[rows] for rows in exam.wanted]]
        shared, with_b, lengths = tile.exact_parts(space, own)
        keys = tile.keys(shared[tile.offset_of], with_b[tile.start_of], lengths, (tile.offset_of, tile.start_of, None))
        doubtful = tile.is_unsteady
        if tile.is_directional:
            keys[own == exam.inputs[:, :1]] = -np.inf
            doubtful |= self._has_twin(np.where(own == tile.rows[tile.b, None], 0, with_b))
        allowed = np.where(barred, -np.inf, keys)
        counted = allowed if protocol.exclude_inputs else keys
        target = np.where(wanted, counted, -np.inf).max(axis=1, initial=-np.inf)
        self._target = np.where(target > -np.inf, target, np.inf)
        self._tie = _TIE * np.maximum(np.abs(np.nan_to_num(target, neginf=0)), tile.sizes)
        lead = counted - self._target[:, None]
        doubtful |= ((np.abs(lead) <= self._tie[:, None]).sum(axis=1) > 1) & (self._depth != 0)
        self._own_best = [_best_two(allowed, own), _best_two(keys, own)]
        self._standings = Standings(self._target, self._tolerance(protocol), (lead > 0).sum(axis=1), doubtful)

    def _tolerance(self, protocol: Protocol) -> Floats:
        space = self._space
        base = _TOLERANCE * max(space.dimensions / 300, 1) ** 0.5
        if protocol.method != "add":
            return np.asarray(10 * base * np.maximum(self._own_best[1][0][0], 1))
        longest = 1.0 if protocol.on_cosines else space.remembered("longest", lambda: float(space.lengths.max()))
        return base * longest * (self.tile.sizes + longest * (protocol.metric == "euclidean"))

    def _raise_floors(self) -> None:
        tile, standings = self.tile, self._standings
        is_shallow = standings.ahead < (SHALLOW if self._depth is None else self._depth)
        floors = np.maximum(self._own_best[0][0][0], standings.best[tile.proxy])
        floors = np.where(is_shallow, np.minimum(floors, self._target), floors) - standings.margin
        by_proxy = np.full(len(floors) + 1, np.inf)
        np.minimum.at(by_proxy, tile.proxy, np.where(standings.doubtful, np.inf, floors))
        grid, is_deep = by_proxy.astype(np.float32)[tile.grid], ~(is_shallow | standings.doubtful)
        deep = DeepCount(tile, is_deep, standings) if self._depth is None and is_deep.any() else None
        self._floors = _Floors(grid, tile.gate(grid), is_shallow, deep)

    def meet(self, cosines: Floats, words: Ints, rows: Ints, lengths: Floats) -> None:
        """`cosines[words[i]]` has the cosines of the tile's word i with these rows, which are sorted."""
        tile, floors = self.tile, self._floors
        shared, with_b = tile.parts(cosines, words)
        # NaN loses every comparison.
        first, last = self._own.searchsorted([rows[0], rows[-1] + 1])
        if first < last:
            with_b[:, rows.searchsorted(self._own[first:last])] = np.nan
        if len(self._space.zero_rows):
            with_b[:, lengths == 0] = np.nan
        if tile.protocol.method != "add":
            magnified = self._has_twin(with_b) if tile.is_directional else self._has_opposite(cosines, words)
            with self._changing:
                self._standings.doubtful |= magnified
        if floors.deep:
            ahead, questions, columns = floors.deep(shared, with_b, lengths)
            keys = tile.keys_at(shared, with_b, lengths, questions, columns)
            with self._changing:
                self._standings.ahead[floors.deep.questions] += ahead
                self._standings.count(questions, rows[columns], keys)
        survivors = np.flatnonzero(floors.gate(shared, with_b.max(axis=0), lengths))
        by_row = cache(lambda: np.ascontiguousarray(with_b.T))
        for part in spans(len(survivors), (1 << 17) // len(tile.b)):
            offsets, columns = np.divmod(survivors[part], len(lengths))
            starts = by_row().take(columns, axis=0) if len(survivors) > len(lengths) // 3 else with_b[:, columns].T
            keys = tile.keys(shared.take(survivors[part])[:, None], starts, lengths.take(columns)[:, None], offsets)
            hits, start = np.divmod(np.flatnonzero(keys >= floors.grid.take(offsets, axis=0)), len(tile.b))
            if len(hits):
                questions = tile.grid[offsets[hits], start]
                with self._changing:
                    self._hits.append((questions, rows[columns[hits]], keys[hits, start], floors.is_shallow[questions]))
                    # Recording takes many small steps, however few the hits.
                    if sum(len(each[0]) for each in self._hits) > len(tile.proxy) // 2:
                        self._record()

    def _record(self) -> None:
        questions, rows, keys, counts = map(np.concatenate, zip(*self._hits, strict=True))
        self._hits.clear()
        self._standings.count(questions[counts], rows[counts], keys[counts])
        self._standings.challenge(questions, rows, keys)
        self._raise_floors()

    def finish(self) -> tuple[Marks, Flags]:
        """The marks, and which of them are in doubt."""
        standings, proxy = self._standings, self.tile.proxy
        if self._hits:
            self._record()
        questions, rows = standings.close_calls()
        lead = self._exact(questions, rows) - self._target[questions]
        ahead = standings.ahead + np.bincount(questions[lead > 0], minlength=len(proxy))
        standings.doubtful[questions[np.abs(lead) <= self._tie[questions]]] = True
        near_own = [np.isclose(standings.best[proxy], keys[0], 0, standings.margin) for keys, _ in self._own_best]
        rival_keys, rival = standings.leaders(proxy[near_own[0] | near_own[1]], self._exact)
        answers, doubtful = [], standings.doubtful | standings.doubtful[proxy]
        for view, (keys, rows) in enumerate(self._own_best):
            *_, second, first = np.sort(np.vstack([keys, rival_keys[:, proxy]]), axis=0)
            doubtful |= (first <= second + standings.margin * _IN_FLOAT64) & (self._depth != 0 or not view)
            answers.append(np.where(rival_keys[0, proxy] > keys[0], rival[proxy], rows))
        ranks = np.where(self._target == np.inf, NO_RANK, ahead + 1)
        ranks = ranks if self._depth is None else np.where(ranks > self._depth, DEEP, ranks)
        return Marks(answers[0], answers[1], ranks), doubtful


def _best_two(keys: Floats, rows: Ints) -> tuple[Floats, Ints]:
    """Each question's two best keys, and the row of the best. Spoils `keys`."""
    if not len(rows):
        return np.full((2, len(keys)), -np.inf), np.full(len(keys), NO_ROW)
    questions, best = np.arange(len(keys)), keys.argmax(axis=1)
    first = keys[questions, best]
    keys[questions, best] = -np.inf
    return np.array([first, keys.max(axis=1)]), rows[best]
