"""Every row's nearest rows by cosine, exactly, without ever holding the table of all cosines.

That table is symmetric, so only its tiles on and above the diagonal are computed. The rows are first ordered so that
alike ones stand together. The diagonal tiles then give each row near neighbours at once, and the other tiles need only
be searched for the few cosines that beat those.
"""

import threading
from functools import partial
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from wordmap.core.arrays import Flags, Floats, Ints, unit
from wordmap.core.jobs import in_parallel, spans
from wordmap.core.progress import Progress

_TILE = 1024
_MOST_WAITING_EDGES = 1_000_000
_PAIRS_A_MERGE = 600
# Two overlapping limits on BLAS's threads would leave the wrong one in force.
_ONE_AT_A_TIME = threading.Lock()


class NeighbourGraph(NamedTuple):
    """Both are (rows, k), nearest first. No row is its own neighbour."""

    indexes: Ints
    cosines: Floats


class _Edges(NamedTuple):
    """Each of `ends` may be a neighbour of the row in `starts`."""

    starts: Ints
    ends: Ints
    cosines: Floats


def neighbour_graph(units: Floats, k: int, progress: Progress) -> NeighbourGraph:
    """`units` (rows, d) have length 1, and there are more than k of them."""
    order = _alike_together(units)
    # Each of our threads takes a tile. BLAS's own threads would only get in their way.
    with _ONE_AT_A_TIME, threadpool_limits(1, "blas"):
        graph = _by_tiles(units[order], k, progress)
    original = np.argsort(order)
    return NeighbourGraph(order[graph.indexes[original]].astype(np.int32), graph.cosines[original])


def _alike_together(units: Floats) -> Ints:
    """An order of the rows by their clusters, after one round of k-means."""
    centres = units[:: _TILE // 2]
    sums = np.zeros_like(centres)
    blocks = spans(len(units), 16 * _TILE)
    for block in blocks:
        nearest = (units[block] @ centres.T).argmax(axis=1)
        is_member = nearest == np.arange(len(centres))[:, None]
        sums += is_member.astype(np.float32) @ units[block]
    clusters = np.concatenate([(units[block] @ unit(sums).T).argmax(axis=1) for block in blocks])
    return np.argsort(clusters, kind="stable")


def _by_tiles(units: Floats, k: int, progress: Progress) -> NeighbourGraph:
    bounds = np.linspace(0, len(units), max(len(units) // _TILE, 1) + 1).astype(int)
    tiles = [slice(start, stop) for start, stop in pairwise(bounds.tolist())]
    within_tiles = list(in_parallel(partial(_within_tile, units, k), tiles))
    graph = NeighbourGraph(*map(np.vstack, zip(*within_tiles, strict=True)))
    pairs = list(combinations(tiles, 2))
    for span in spans(len(pairs), _PAIRS_A_MERGE):
        # The thresholds change only here, so that no result depends on how the threads happen to run.
        search = partial(_between_tiles, units, graph.cosines[:, -1].copy())
        waiting: list[_Edges] = []
        for done, edges in enumerate(in_parallel(search, pairs[span]), span.start + 1):
            progress.update("Finding every word's neighbours", done, len(pairs))
            waiting.append(edges)
            if done == span.stop or sum(len(each.starts) for each in waiting) > _MOST_WAITING_EDGES:
                graph = _merged(graph, _joined(waiting))
                waiting = []
    return graph


def _within_tile(units: Floats, k: int, tile: slice) -> NeighbourGraph:
    cosines = units[tile] @ units[tile].T
    np.fill_diagonal(cosines, -np.inf)
    best = np.argpartition(cosines, -k, axis=1)[:, -k:]
    return _nearest_first(best + tile.start, np.take_along_axis(cosines, best, axis=1), k)


def _between_tiles(units: Floats, thresholds: Floats, tiles: tuple[slice, slice]) -> _Edges:
    """The cosines that beat the k-th best of the row on either side."""
    first, second = tiles
    cosines = units[first] @ units[second].T
    forwards = _where(cosines > thresholds[first, None], cosines, tiles)
    backwards = _where(cosines > thresholds[second], cosines, tiles)
    return _joined([forwards, _Edges(backwards.ends, backwards.starts, backwards.cosines)])


def _where(is_wanted: Flags, cosines: Floats, tiles: tuple[slice, slice]) -> _Edges:
    places = np.flatnonzero(is_wanted)
    rows, columns = np.divmod(places, cosines.shape[1])
    return _Edges(rows + tiles[0].start, columns + tiles[1].start, cosines.ravel()[places])


def _joined(parts: list[_Edges]) -> _Edges:
    return _Edges(*map(np.concatenate, zip(*parts, strict=True)))


def _merged(graph: NeighbourGraph, edges: _Edges) -> NeighbourGraph:
    """Each row's best k among its neighbours so far and its new edges."""
    count, k = graph.indexes.shape
    # By row, and within a row by falling cosine, which lies between −1 and 1.
    order = np.argsort(4.0 * edges.starts - edges.cosines)
    starts = edges.starts[order]
    places = np.arange(len(order)) - np.searchsorted(starts, np.arange(count))[starts]
    is_best = places < k
    indexes = np.zeros((count, k), np.intp)
    cosines = np.full((count, k), -np.inf, np.float32)
    indexes[starts[is_best], places[is_best]] = edges.ends[order[is_best]]
    cosines[starts[is_best], places[is_best]] = edges.cosines[order[is_best]]
    return _nearest_first(np.hstack([graph.indexes, indexes]), np.hstack([graph.cosines, cosines]), k)


def _nearest_first(indexes: Ints, cosines: Floats, k: int) -> NeighbourGraph:
    best = np.argsort(-cosines, axis=1, kind="stable")[:, :k]
    return NeighbourGraph(np.take_along_axis(indexes, best, axis=1), np.take_along_axis(cosines, best, axis=1))
