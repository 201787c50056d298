"""Names a layout's clusters, and finds where each lies on the map."""

import math
import re
from collections import Counter
from collections.abc import Iterable

import numpy as np
from msgspec import Struct

from wordmap.core.arrays import Floats, Ints
from wordmap.core.space.space import Space

from ..probes import is_form_of
from .layout import Layout

_TYPICAL = 5
_NAMING_WORDS = 2
_TEXTS_READ = 300
_POINTS_LOCATED = 300
_KEYWORD = re.compile(r"[^\W\d_]{3,}")


class Cluster(Struct, frozen=True):
    id: int
    label: str
    size: int
    typical: tuple[str, ...]
    """The most typical first."""
    x: float
    y: float
    """Of the spot where most of it lies. Some of its words may lie far from there."""


def named_clusters(space: Space, layout: Layout) -> tuple[Cluster, ...]:
    """The largest first."""
    order = np.lexsort((-layout.typicality, layout.clusters))
    starts = np.flatnonzero(np.diff(layout.clusters[order])) + 1
    groups = np.split(order, starts)
    sizes = np.bincount(layout.clusters[layout.inverse]).tolist()
    if space.has_texts:
        labels = _keywords([[layout.word_of(space, point) for point in points[:_TEXTS_READ]] for points in groups])
    else:
        labels = [_frequent_and_typical(space, layout, points) for points in groups]
    clusters = []
    for number, (points, label) in enumerate(zip(groups, labels, strict=True), 1):
        typical = tuple(layout.word_of(space, point) for point in points[:_TYPICAL])
        x, y = densest(layout.positions[points[:_POINTS_LOCATED]]).tolist()
        clusters.append(Cluster(number, label or typical[0], sizes[number], typical, x, y))
    return tuple(clusters)


def densest(positions: Floats) -> Floats:
    """That one of `positions` (n, 2) which has the nearest quarter of the others closest around it."""
    points = positions @ np.array([1, 1j], np.complex64)
    distances = np.abs(points[:, None] - points)
    quarter = min(len(points) // 4 + 1, len(points) - 1)
    return positions[np.partition(distances, quarter)[:, quarter].argmin()]


def _frequent_and_typical(space: Space, layout: Layout, points: Ints) -> str:
    """`points` come most typical first. Those are often rare words, which would make a poor name."""
    most_typical = points[: max(len(points) // 20, _TYPICAL)]
    return _name_from(layout.word_of(space, point) for point in np.sort(most_typical)[:20])


def _name_from(words: Iterable[str]) -> str:
    """The first few that are not forms of each other."""
    chosen: list[str] = []
    for word in words:
        if not any(is_form_of(word, other) for other in chosen):
            chosen.append(word)
    return ", ".join(chosen[:_NAMING_WORDS])


def _keywords(texts_of_clusters: list[list[str]]) -> list[str]:
    """For each cluster, the words that many of its texts hold, and few of the others."""
    counts = [
        Counter(word for text in texts for word in dict.fromkeys(_KEYWORD.findall(text[:300].lower())))
        for texts in texts_of_clusters
    ]
    overall: Counter[str] = Counter()
    for own in counts:
        overall.update(own)
    total = sum(map(len, texts_of_clusters))
    labels = []
    for own, texts in zip(counts, texts_of_clusters, strict=True):
        lifts = {word: (count / len(texts)) / (overall[word] / total) for word, count in own.items()}
        weights = {word: count * math.log(lifts[word]) for word, count in own.items()}
        labels.append(_name_from(sorted(weights, key=weights.__getitem__, reverse=True)[:6]))
    return labels
