"""One tile's questions against every candidate, skipping those that cannot matter.

The tile's own words (inputs and right answers) are scored first, in float64; they are also the strongest rivals, so
they set high floors. Every other row is met in float32, a block at a time. Where float32 cannot tell a winner, the
question is left in doubt, for the plain scorer.
"""

from functools import cache
from itertools import pairwise, starmap
from threading import Lock

import numpy as np

from wordmap.core import arrays
from wordmap.core.arrays import Flags, Floats, Ints
from wordmap.core.jobs import spans
from wordmap.core.query.protocol import Protocol
from wordmap.core.space.space import Space

from ..explain.baselines import Weights
from .exam import DEEP, NO_RANK, NO_ROW, SHALLOW, Exam, Marks
from .tile import Tile

# Some twenty times the error that float32 leaves in a cosine.
_TOLERANCE = 2e-6
_TIE = 1e-12
_SAME_POINT = 0.999
_MOST_CLOSE_CALLS = 100


class Contest:
    def __init__(self, space: Space, exam: Exam, protocol: Protocol, weights: Weights, depth: int | None) -> None:
        """Ranks are found up to `depth`, or with None however deep."""
        self.tile = Tile(space, exam, protocol, weights, merged=depth == 0)
        self._space, self._depth, count = space, depth, len(exam)
        # Blocks are met on several threads. Floors and counts only rise, so reading a stale one is safe.
        self._changing = Lock()
        self._doubtful = self.tile.is_unsteady
        self._score_own_words(exam, protocol)
        self._margin = self._tolerance(protocol)
        self._rival_keys, self._rival = np.full((2, count), -np.inf), np.full(count, NO_ROW)
        self._close: list[tuple[Ints, Ints]] = []
        self._close_calls = np.zeros(count, np.intp)
        self._grid = np.full((len(self.tile.a), len(self.tile.b)), -1)
        self._grid[self.tile.offset_of, self.tile.start_of] = np.arange(count)
        # Of the questions in one place, one meets the rivals for all.
        self._proxy = self._grid[self.tile.offset_of, self.tile.start_of]

    def _exact(self, questions: Ints, rows: Ints, across: bool) -> Floats:
        """The keys of each question with every row (`across`), or with its own one."""
        tile, (distinct, columns) = self.tile, np.unique(rows, return_inverse=True)
        vectors = self._space.gather(distinct).astype(np.float64)
        cosines, lengths = tile.vectors @ arrays.unit(vectors).T, arrays.lengths(vectors)[columns]
        shared, with_b = tile.shared_part(cosines[tile.a], cosines[tile.a_star]), cosines[tile.b]
        offsets, starts = tile.offset_of[questions], tile.start_of[questions]
        if across:
            self._doubt_twins(np.where(distinct == tile.rows[tile.b, None], 0, with_b))
            return tile.keys(shared[offsets], with_b[starts], lengths, (offsets, starts, None))
        return tile.keys(shared[offsets, columns], with_b[starts, columns], lengths, (offsets, starts))

    def _doubt_twins(self, with_b: Floats) -> None:
        """PairDirection divides by a candidate's distance from b."""
        if self.tile.is_directional:
            has_twin = np.asarray((with_b > _SAME_POINT).any(axis=1))
            with self._changing:
                self._doubtful |= has_twin[self.tile.start_of]

    def _score_own_words(self, exam: Exam, protocol: Protocol) -> None:
        space, words = self._space, self._space.words
        barred_by = {
            row: words.case_variants(words[row]) if protocol.exclude_variants else [row]
            for row in self.tile.rows.tolist()
        }
        answers = {rows: index for index, rows in enumerate(dict.fromkeys(exam.wanted))}
        own = arrays.distinct([row for rows in (*barred_by.values(), *answers) for row in rows])
        self._own = own = own[(own < (protocol.limit or len(space))) & (space.lengths[own] > 0)]
        column = {row: index for index, row in enumerate(own.tolist())}

        def membership(groups: "list[list[int]] | list[tuple[int, ...]]") -> Flags:
            flags = np.zeros((len(groups), len(own)), bool)
            for index, rows in enumerate(groups):
                flags[index, [column[row] for row in rows if row in column]] = True
            return flags

        barred = membership(list(barred_by.values()))[np.searchsorted(self.tile.rows, exam.inputs.T)].any(axis=0)
        wanted = membership(list(answers))[[answers[rows] for rows in exam.wanted]]
        keys = self._exact(np.arange(len(exam)), own, across=True)
        if self.tile.is_directional:
            keys[own == exam.inputs[:, :1]] = -np.inf
        allowed = np.where(barred, -np.inf, keys)
        counted = allowed if protocol.exclude_inputs else keys
        (target, _), self._target_row = _best_two(np.where(wanted, counted, -np.inf), own)
        self._target = np.where(target > -np.inf, target, np.inf)
        self._tie = _TIE * np.maximum(np.abs(np.nan_to_num(target, neginf=0)), self.tile.sizes)
        self._ahead = self._beats(counted, own, np.arange(len(exam))[:, None]).sum(axis=1)
        self._own_best = [_best_two(allowed, own), _best_two(keys, own)]

    def _beats(self, keys: Floats, rows: Ints, questions: Ints) -> Flags:
        target, tie = self._target[questions], self._tie[questions]
        return (keys > target + tie) | ((keys >= target - tie) & (rows < self._target_row[questions]))

    def _tolerance(self, protocol: Protocol) -> Floats:
        space = self._space
        base = _TOLERANCE * max(space.dimensions / 300, 1) ** 0.5
        if protocol.method != "add":
            return np.asarray(10 * base * np.maximum(self._own_best[1][0][0], 1))
        longest = 1.0 if protocol.on_cosines else space.remembered("longest", lambda: float(space.lengths.max()))
        return base * longest * (self.tile.sizes + longest * (protocol.metric == "euclidean"))

    def meet(self, cosines: Floats, words: Ints, span: slice) -> None:
        """`cosines[words[i]]` has the cosines of the tile's word i with this block of rows."""
        tile, lengths = self.tile, self._space.lengths[span]
        with_b, shared = cosines[words[tile.b]], tile.shared_part(cosines[words[tile.a]], cosines[words[tile.a_star]])
        # NaN loses every comparison.
        with_b[:, self._own[slice(*np.searchsorted(self._own, [span.start, span.stop]))] - span.start] = np.nan
        with_b[:, lengths == 0] = np.nan
        self._doubt_twins(with_b)
        is_shallow = self._ahead < (SHALLOW if self._depth is None else self._depth)
        if self._depth is None:
            self._count_all(shared, with_b, np.flatnonzero(~is_shallow & ~self._doubtful), span)
        floors = np.maximum(self._own_best[0][0][0], self._rival_keys[0][self._proxy])
        floors = np.where(is_shallow, np.minimum(floors, self._target), floors) - self._margin
        by_proxy = np.full(len(floors) + 1, np.inf)
        np.minimum.at(by_proxy, self._proxy, np.where(self._doubtful, np.inf, floors))
        grid = by_proxy.astype(np.float32)[self._grid]
        bound = tile.keys(shared, with_b.max(axis=0), lengths, None)
        survivors = np.flatnonzero(bound >= grid.min(axis=1, keepdims=True))
        by_row = cache(lambda: np.ascontiguousarray(with_b.T))
        for part in spans(len(survivors), (1 << 17) // len(tile.b)):
            offsets, columns = np.divmod(survivors[part], len(lengths))
            starts = by_row()[columns] if len(survivors) > len(lengths) // 3 else with_b[:, columns].T
            own_part = shared.ravel()[survivors[part], None]
            keys = tile.keys(own_part, starts, lengths[columns, None], offsets)
            hits, start = np.divmod(np.flatnonzero(keys >= grid[offsets]), len(tile.b))
            if len(hits):
                questions = self._grid[offsets[hits], start]
                with self._changing:
                    self._record(questions, columns[hits] + span.start, keys[hits, start], is_shallow)

    def _record(self, questions: Ints, rows: Ints, keys: Floats, is_shallow: Flags) -> None:
        lead, counts = (keys - self._target[questions]) / self._margin[questions], is_shallow[questions]
        self._ahead += np.bincount(questions[counts & (lead > 1)], minlength=len(self._ahead))
        close = counts & (np.abs(lead) <= 1)
        self._note_close(questions[close], rows[close])
        first, second = self._rival_keys
        before = first[questions]
        np.maximum.at(first, questions, keys.astype(np.float64))
        leads = keys > np.where(keys == first[questions], before, np.inf)
        self._rival[questions[leads]] = rows[leads]
        np.maximum.at(second, questions, np.where(rows == self._rival[questions], before, keys))

    def _note_close(self, questions: Ints, rows: Ints) -> None:
        if len(questions):
            self._close.append((questions, rows))
            self._close_calls += np.bincount(questions, minlength=len(self._close_calls))
            self._doubtful |= self._close_calls > _MOST_CLOSE_CALLS

    def _count_all(self, shared: Floats, with_b: Floats, deep: Ints, span: slice) -> None:
        """A deep rank is beaten by too many rows to gather, so they are only counted."""
        tile, lengths = self.tile, self._space.lengths[span]
        deep = deep[np.argsort(tile.offset_of[deep], kind="stable")]
        edges = (self._target + np.array([[1], [-1]]) * self._margin).astype(np.float32)[:, deep, None]
        offsets, firsts = np.unique(tile.offset_of[deep], return_index=True)
        starts, size = tile.start_of[deep], -(-len(lengths) // 8)
        # One bit a candidate: whether it is surely ahead, and whether it may be.
        bits = np.zeros((2, len(deep), -(-size // 8)), np.uint64)
        for offset, part in zip(offsets.tolist(), starmap(slice, pairwise([*firsts.tolist(), len(deep)])), strict=True):
            keys = tile.keys(shared[offset], with_b[starts[part]], lengths, (offset, starts[part], None))
            bits.view(np.uint8)[:, part, :size] = np.packbits(keys > edges[:, part], axis=2)
        ahead = np.bitwise_count(bits[0]).sum(axis=1, dtype=np.intp)
        near = (bits[0] ^ bits[1]).ravel()
        words = np.flatnonzero(near != 0)
        found, bit = np.divmod(np.flatnonzero(np.unpackbits(near[words].view(np.uint8)).view(bool)), 64)
        places, columns = np.divmod(words[found] * 64 + bit, bits.shape[2] * 64)
        with self._changing:
            self._ahead[deep] += ahead
            self._note_close(deep[places], columns + span.start)

    def finish(self) -> tuple[Marks, Flags]:
        """The marks, and which of them are in doubt."""
        if self._close:
            questions, rows = map(np.concatenate, zip(*self._close, strict=True))
            for part in spans(len(rows), 4096):
                wins = self._beats(self._exact(questions[part], rows[part], across=False), rows[part], questions[part])
                self._ahead += np.bincount(questions[part][wins], minlength=len(self._ahead))
        answers, rival_keys, rival = [], self._rival_keys[:, self._proxy], self._rival[self._proxy]
        for view, (keys, rows) in enumerate(self._own_best):
            *_, second, first = np.sort(np.vstack([keys, rival_keys]), axis=0)
            self._doubtful |= (first <= second + self._margin) & (self._depth != 0 or not view)
            answers.append(np.where(rival_keys[0] > keys[0], rival, rows))
        ranks = np.where(self._target == np.inf, NO_RANK, self._ahead + 1)
        return Marks(
            answers[0], answers[1], ranks if self._depth is None else np.where(ranks > self._depth, DEEP, ranks)
        ), self._doubtful


def _best_two(keys: Floats, rows: Ints) -> tuple[Floats, Ints]:
    """Each question's two best keys, and the row of the best. Spoils `keys`."""
    questions, best = np.arange(len(keys)), keys.argmax(axis=1)
    first = keys[questions, best]
    keys[questions, best] = -np.inf
    return np.array([first, keys.max(axis=1)]), rows[best]
