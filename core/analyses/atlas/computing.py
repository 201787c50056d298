"""The slow part of an atlas: the neighbour graph, its clusters, the layout, and how well that keeps the graph."""

from collections.abc import Callable
from typing import Any

import graspologic_native
import numpy as np
import xxhash
from scipy import sparse
from scipy.spatial import KDTree

from wordmap.core.arrays import Floats, Ints, unit
from wordmap.core.errors import WordmapError
from wordmap.core.jobs import spans
from wordmap.core.progress import Progress
from wordmap.core.search.neighbour_graph import NeighbourGraph, neighbour_graph
from wordmap.core.space.space import Space

from . import tsne
from .layout import Layout, compared_neighbours

_NEIGHBOURS = 15
_COLLAPSED = 0.999
"""From this mean cosine on, float32 cannot say which rows are neighbours, or duplicates."""


def compute_layout(space: Space, rows: Ints, progress: Progress, draft: Callable[[Floats, Ints], object]) -> Layout:
    """`draft` gets each row's position and cluster, again and again while the layout settles."""
    progress.update("Reading the words")
    units = space.gather(rows)
    units /= space.lengths[rows, None]
    inverse, first_rows = _distinct(units)
    units = units[first_rows] if len(first_rows) < len(units) else units
    mean = units.mean(axis=0, dtype=np.float64).astype(np.float32)
    if mean @ mean > _COLLAPSED:
        advice = "there is nothing to map" if len(units) == 1 else f"map {space.name}#centre, which removes that"
        raise WordmapError(f"The vectors of {space.name} all point the same way; {advice}.")
    graph = neighbour_graph(units, min(_NEIGHBOURS, len(units) - 1), progress)
    progress.update("Finding clusters")
    affinities = tsne.affinities(graph)
    clusters = _clusters(affinities, inverse)
    for step, points in enumerate(tsne.optimise(affinities, tsne.starting_points(units)), 1):
        progress.update("Laying out the map", step, tsne.STEPS)
        positions = points.view(np.float32).reshape(-1, 2)
        draft(positions[inverse], clusters[inverse])
    return Layout(
        rows=rows,
        inverse=inverse,
        positions=positions,
        clusters=clusters,
        typicality=_typicality(units, mean, clusters),
        neighbours=graph.indexes,
        cosines=graph.cosines,
        share_kept=np.array(_share_kept(positions, graph)),
        mean_cosine=np.array(mean @ mean),
    )


def _distinct(units: Floats) -> tuple[Ints, Ints]:
    """Identical rows become one point. Gives the point of each row, and the first row of each point."""
    points: dict[int, int] = {}
    inverse = np.array([points.setdefault(xxhash.xxh3_128_intdigest(row.data), len(points)) for row in units])
    return inverse, np.unique(inverse, return_index=True)[1]


def _clusters(affinities: Any, inverse: Ints) -> Ints:
    """The Leiden algorithm's communities of the graph (Traag and others, 2019), numbered from 1 by falling size."""
    count = affinities.shape[0]
    graph = (affinities.indptr.astype(np.int64), affinities.indices.astype(np.int32), affinities.data.astype(float))
    _, communities = graspologic_native.leiden_csr(*graph, count, seed=0)
    found = np.array([communities[point] for point in range(count)])
    by_size = np.argsort(-np.bincount(found[inverse]), kind="stable")
    return np.argsort(by_size)[found] + 1


def _typicality(units: Floats, mean: Floats, clusters: Ints) -> Floats:
    """How far each point lies in the direction that sets its cluster apart from the rest."""
    membership = sparse.csr_array((np.ones(len(units), np.float32), (clusters, np.arange(len(units)))))
    directions = unit(membership @ units - np.bincount(clusters)[:, None].astype(np.float32) * mean)
    return np.concatenate([np.vecdot(units[span], directions[clusters[span]]) for span in spans(len(units), 4096)])


def _share_kept(positions: Floats, graph: NeighbourGraph) -> float:
    """Of each point's nearest by cosine, among as many nearest on the map."""
    k = compared_neighbours(len(positions))
    _, on_the_map = KDTree(positions).query(positions, k + 1, workers=-1)
    return float((graph.indexes[:, :k, None] == on_the_map[:, None, :]).any(axis=2).mean())
