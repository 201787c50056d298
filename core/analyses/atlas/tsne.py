"""t-SNE (van der Maaten and Hinton, 2008) on a neighbour graph, with its repulsion by FFT (Linderman and others, 2019).

A point on the map is a complex number, so that both coordinates move in one array.
"""

import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import fft, sparse

from wordmap.core.arrays import Floats, principal_axes
from wordmap.core.jobs import WORKERS, spans
from wordmap.core.search.neighbour_graph import NeighbourGraph

Points = NDArray[np.complex64]

STEPS = 280
_PERPLEXITY = 11
_EXAGGERATION = 12
_EXAGGERATED_STEPS = 110
_MOMENTUM = 0.9
_LONGEST_MOVE = 5
_CELL = 0.6
_MOST_CELLS = 512
_MOST_EXACT_POINTS = 400
_POINTS_A_TASK = 4096


def affinities(graph: NeighbourGraph) -> Any:
    """A symmetric sparse matrix whose rows sum to about 1: how strongly each point attracts its neighbours."""
    count, k = graph.indexes.shape
    distances = graph.cosines[:, :1] - graph.cosines
    distances /= np.maximum(distances.mean(axis=1, keepdims=True), 1e-12)
    # Among few points, the full perplexity would make all of them neighbours.
    wanted_entropy = np.log(max(min(_PERPLEXITY, count / 6), 1.5))
    # Each row's precision is found by bisection, on a scale of logarithms.
    log_precision = np.zeros((count, 1), np.float32)
    for change in 4 * 0.5 ** np.arange(10, dtype=np.float32):
        scaled = np.exp(log_precision) * distances
        weights = np.exp(-scaled)
        totals = weights.sum(axis=1, keepdims=True)
        weights /= totals
        entropy = np.log(totals) + (weights * scaled).sum(axis=1, keepdims=True)
        log_precision += np.where(entropy > wanted_entropy, change, -change)
    one_way = sparse.csr_array((weights.ravel(), graph.indexes.ravel(), np.arange(count + 1) * k), (count, count))
    return (one_way + one_way.T).tocsr() / 2


def starting_points(units: Floats) -> Points:
    """The first two principal components, close together."""
    some = units[:: len(units) // 1000 + 1]
    axes, _ = principal_axes(some - some.mean(axis=0), 2)
    projected = units @ axes.T - some.mean(axis=0) @ axes.T
    # A space of one dimension has only one component.
    points = projected[:, 0] + 1j * projected[:, -1]
    points /= np.abs(points).mean() or 1
    # Points that start together, or on one line, would stay so.
    jitter = np.random.default_rng(0).normal(0, 1e-3, (len(units), 2)) @ [1, 1j]
    return (0.5 * points + jitter).astype(np.complex64)


def optimise(affinities: Any, points: Points) -> Iterator[Points]:
    """The points after each step of gradient descent, with momentum and a gain for each coordinate."""
    velocity = np.zeros(2 * len(points), np.float32)
    gains = np.ones_like(velocity)
    repulsion = _repulsion_by_fft if len(points) > _MOST_EXACT_POINTS else _exact_repulsion
    blocks = [_Attraction(affinities[span], span) for span in spans(len(points), _POINTS_A_TASK)]
    with ThreadPoolExecutor(WORKERS) as pool:
        for step in range(STEPS):
            exaggeration = _EXAGGERATION ** max(1 - step / _EXAGGERATED_STEPS, 0)
            repelling = pool.submit(repulsion, points)
            attracting = np.concatenate(list(pool.map(_Attraction.on, blocks, [points] * len(blocks))))
            # This is the usual learning rate, points / exaggeration, with the exaggeration multiplied out.
            gradient = (attracting - repelling.result() / exaggeration).astype(np.complex64).view(np.float32)
            gains = np.where(gradient * velocity < 0, gains + 0.2, gains * 0.8).clip(0.01)
            velocity = (_MOMENTUM * velocity - gains * gradient).clip(-_LONGEST_MOVE, _LONGEST_MOVE)
            points = points + velocity.view(np.complex64)
            yield points


class _Attraction:
    """On a block of points, which is small enough to stay in the processor's cache."""

    def __init__(self, affinities: Any, span: slice) -> None:
        self._span = span
        self._counts = np.diff(affinities.indptr)
        self._starts = affinities.indptr[:-1]
        self._neighbours = affinities.indices.astype(np.intp)
        self._strengths = affinities.data.astype(np.float32)

    def on(self, points: Points) -> Points:
        differences = np.repeat(points[self._span], self._counts)
        differences -= points.take(self._neighbours)
        differences *= self._strengths / (1 + differences.real**2 + differences.imag**2)
        return np.add.reduceat(differences, self._starts)


def _exact_repulsion(points: Points) -> Points:
    differences = points[:, None] - points
    kernel = 1 / (1 + np.abs(differences) ** 2)
    np.fill_diagonal(kernel, 0)
    return (kernel**2 * differences).sum(axis=1) * len(points) / kernel.sum()


def _repulsion_by_fft(points: Points) -> Points:
    """The points are spread onto a grid, the grid is convolved with the force, and the force is read off again."""
    offsets = np.stack([points.real - points.real.min(), points.imag - points.imag.min()])
    cell = _CELL
    while offsets.max() / cell > _MOST_CELLS:
        cell *= 1.25
    # In steps of 16, so that the kernels seldom have to be transformed anew.
    nodes_needed = int(offsets.max() / cell) + 2
    side = math.ceil(nodes_needed / 16) * 16
    corners, weights = _bilinear(offsets / cell, side)
    density = np.bincount(corners.ravel(), weights.ravel(), side * side).astype(np.float32).reshape(side, side)

    # Padded to twice the side, or the convolution would wrap round.
    size = fft.next_fast_len(2 * side, real=True)
    spectrum = fft.fft(fft.rfft(density, size), size, axis=0)
    kernel, forces = _kernel_spectra(size, cell)
    field = fft.irfft(fft.ifft(forces * spectrum, axis=1)[:, :side], size)[:, :, :side]

    # The kernel's sum over all pairs, by Parseval's theorem. The spectrum holds only one half of its frequencies.
    energy = (spectrum.real**2 + spectrum.imag**2) * kernel
    total = (2 * energy.sum() - energy[:, 0].sum()) / size**2 - len(points)
    on_grid = (field[0] + 1j * field[1]).ravel()
    return (on_grid.take(corners) * weights).sum(axis=0) * float(len(points) / max(total, len(points)))


def _bilinear(positions: Floats, side: int) -> tuple[NDArray[np.intp], Floats]:
    """For positions (2, points) in cells: the four grid nodes around each, and their weights, as (4, points)."""
    floors = np.floor(positions)
    first = floors[0].astype(np.intp) * side + floors[1].astype(np.intp)
    right, up = positions - floors
    weights = np.stack([(1 - right) * (1 - up), (1 - right) * up, right * (1 - up), right * up])
    return np.stack([first, first + 1, first + side, first + side + 1]), weights


@lru_cache(1)
def _kernel_spectra(size: int, cell: float) -> tuple[Floats, NDArray[np.complex64]]:
    """Of Student's kernel 1 / (1 + d²), and of the force's two components."""
    distances = (fft.fftfreq(size, 1 / size) * cell).astype(np.float32)
    kernel = 1 / (1 + distances[:, None] ** 2 + distances**2)
    return fft.rfft2(kernel).real, fft.rfft2(np.stack([kernel**2 * distances[:, None], kernel**2 * distances]))
