"""Where a query's words and their true neighbours lie on the map."""

from typing import NamedTuple

import numpy as np

from wordmap.core.arrays import Floats
from wordmap.core.jobs import spans
from wordmap.core.progress import Progress
from wordmap.core.protocol import Protocol
from wordmap.core.query.question import single_question
from wordmap.core.search.ranking import rank
from wordmap.core.space.lookup import Match, at_row
from wordmap.core.space.space import Space

from ..neighbours import Neighbours, neighbours_from, prepare
from .clusters import densest
from .layout import Layout

_ANCHORS = 6


class WordOnMap(NamedTuple):
    word: str
    label: str
    x: float
    y: float
    word_index: int | None
    """None for a word that the map lacks, and that was put among its neighbours."""


class QueryOnMap(NamedTuple):
    answer: Neighbours
    inputs: list[WordOnMap]
    neighbours: list[WordOnMap]
    arrows: list[tuple[WordOnMap, WordOnMap]]

    @property
    def marked_neighbours(self) -> list[WordOnMap]:
        """Among many marks, it would not be plain where an arrow ends."""
        return self.neighbours[:1] if self.arrows else self.neighbours


def find_on_the_map(space: Space, layout: Layout, text: str, protocol: Protocol, progress: Progress) -> QueryOnMap:
    """The neighbours are those of an ordinary query, in the whole space."""
    question = single_question(space, text, protocol, "The atlas")
    prepared = prepare(space, text, question)
    (ranking,) = rank(space, [prepared.request], progress)
    matches = [*question.matches, *(at_row(space, each.row) for each in ranking.answers)]
    located = _located(space, layout, matches, progress)
    inputs = located[: len(question.matches)]
    neighbours = located[len(inputs) :]
    arrows = []
    if question.is_analogy and neighbours:
        b, a, a_star = inputs
        arrows = [(a, a_star), (b, neighbours[0])]
    return QueryOnMap(neighbours_from(space, prepared, ranking), inputs, neighbours, arrows)


def _located(space: Space, layout: Layout, matches: list[Match], progress: Progress) -> list[WordOnMap]:
    indexes = [layout.index_of_row(match.row) for match in matches]
    absent = [match.unit for match, index in zip(matches, indexes, strict=True) if index is None]
    placed = iter(_among_neighbours(space, layout, np.array(absent, np.float32), progress) if absent else [])
    located = []
    for match, index in zip(matches, indexes, strict=True):
        x, y = (next(placed) if index is None else layout.positions[layout.inverse[index]]).tolist()
        located.append(WordOnMap(match.word, match.label, x, y, index))
    return located


def _among_neighbours(space: Space, layout: Layout, units: Floats, progress: Progress) -> list[Floats]:
    """For each of `units`, where its neighbours lie closest together. The mean of all could lie far from any."""
    rows = layout.rows[layout.first_index]
    cosines = np.empty((len(units), len(rows)), np.float32)
    for span in spans(len(rows), 4096):
        progress.check()
        cosines[:, span] = units @ space.gather(rows[span]).T / space.lengths[rows[span]]
    positions = []
    for nearest in np.argsort(-cosines, axis=1)[:, :_ANCHORS]:
        anchors = layout.positions[nearest]
        centre = densest(anchors)
        closest_two = np.argsort(np.linalg.norm(anchors - centre, axis=1))[:2]
        positions.append(anchors[closest_two].mean(axis=0))
    return positions
