"""What the user has chosen on the map: a query, or the words of a cluster, a value or a box."""

import math
import statistics
from functools import partial
from typing import NamedTuple

import numpy as np

from wordmap.core.analyses.atlas.layout import Layout
from wordmap.core.analyses.atlas.lists import ClusterLink, ValueLink
from wordmap.core.analyses.atlas.locating import QueryOnMap, find_on_the_map
from wordmap.core.analyses.atlas.result import AtlasResult
from wordmap.core.analyses.hits import columns_line
from wordmap.core.analyses.links import Word
from wordmap.core.arrays import Ints
from wordmap.core.blocks import Block, Column, Link, Row, Table, Text, notes
from wordmap.core.errors import WordmapError
from wordmap.core.progress import Progress
from wordmap.core.quoting import as_typed
from wordmap.core.space.lookup import to_type
from wordmap.core.space.space import Space

from ..runner import formatting_errors, typing_pause
from ..widgets.base import Field
from ..wiring import Wired
from .map_view import MapView
from .panel import Panel
from .scene import Scene
from .word_lists import WordList, word_list_blocks


class ShownAtlas(NamedTuple):
    space: Space
    layout: Layout
    result: AtlasResult
    scene: Scene


class Chooser:
    """Keeps the field, the map and the panel on the same choice."""

    def __init__(self, wired: Wired, field: Field, map_view: MapView, panel: Panel) -> None:
        self._wired = wired
        self._field = field
        self._map = map_view
        self._panel = panel
        self.atlas: ShownAtlas | None = None
        map_view.word_chosen.connect(partial(self._choose_word, flies=False))
        map_view.cluster_chosen.connect(self._choose_cluster)
        map_view.box_chosen.connect(partial(self._choose_words, "The box", flies=False))
        panel.chosen.connect(self._follow)

    @property
    def has_chosen(self) -> bool:
        return bool(self._field.value) or (self.atlas is not None and self.atlas.scene.chosen is not None)

    def let_go(self) -> None:
        self._field.put("")
        self.find(flies=False)

    def find(self, flies: bool, delay: float = 0) -> None:
        """Mark the field's query on the map."""
        runner = self._wired.runner
        runner.cancel(self)
        atlas = self.atlas
        text = self._field.value
        protocol = self._wired.state.protocol
        if atlas is None:
            return
        if not text.strip():
            atlas.scene.highlight()
            self._map.redraw()
            self._panel.back_to_the_list()
            return

        def work(progress: Progress) -> QueryOnMap:
            with formatting_errors():
                return find_on_the_map(atlas.space, atlas.layout, text, protocol, progress)

        def done(found: QueryOnMap) -> None:
            atlas.scene.highlight(found=found)
            self._map.redraw()
            self._panel.show(_found_blocks(found, atlas))
            if flies:
                self._fly_to(found)

        def failed(error: WordmapError) -> None:
            atlas.scene.highlight()
            self._map.redraw()
            self._panel.show([Text(str(error), "warning")])

        runner.submit(self, work, done, failed, max(delay, typing_pause(atlas.space)))

    def _fly_to(self, found: QueryOnMap) -> None:
        word, *others = found.inputs
        if others:
            goals = found.inputs + found.neighbours[:1]
            self._map.fly_to(np.array([each.x for each in goals]), np.array([each.y for each in goals]))
        else:
            distances = [math.hypot(each.x - word.x, each.y - word.y) for each in found.neighbours]
            self._map.fly_close_to(word.x, word.y, radius=statistics.median(distances or [math.inf]))

    def _follow(self, link: Link) -> None:
        match link:
            case Word():
                self._choose_word(link.word, flies=True)
            case ClusterLink():
                self._choose_cluster(link.id)
            case ValueLink():
                self.choose_value(link.value)

    def _choose_word(self, word: str, flies: bool) -> None:
        if self.atlas:
            row = self.atlas.space.words.row(word)
            self._field.put(as_typed(word if row is None else to_type(self.atlas.space, row)))
            self.find(flies)

    def _choose_cluster(self, number: int) -> None:
        if self.atlas:
            cluster = self.atlas.result.clusters[number - 1]
            indexes = np.flatnonzero([point.cluster == number for point in self.atlas.result.points])
            self._choose_words(f"Cluster {number} ({cluster.label})", indexes, flies=True, typical=cluster.typical)

    def choose_value(self, value: str) -> None:
        if self.atlas:
            indexes = np.flatnonzero([point.value == value for point in self.atlas.result.points])
            self._choose_words(value, indexes, flies=True)

    def _choose_words(self, title: str, indexes: Ints, flies: bool, typical: tuple[str, ...] = ()) -> None:
        if self.atlas is None or not len(indexes):
            return
        self.let_go()
        scene = self.atlas.scene
        scene.highlight(indexes=indexes)
        self._map.redraw()
        words = tuple(self.atlas.result.points[index].word for index in indexes.tolist())
        self._panel.show(word_list_blocks(self._wired, WordList(title, words, typical)))
        if flies:
            # A few of its words may lie anywhere.
            xs, ys = (np.quantile(values[indexes], [0.1, 0.9]) for values in (scene.dots.xs, scene.dots.ys))
            self._map.fly_to(xs, ys)


def _found_blocks(found: QueryOnMap, atlas: ShownAtlas) -> list[Block]:
    """A query's text, a single word's columns and cluster, and the neighbours."""
    answer = found.answer
    word, *others = found.inputs
    blocks: list[Block] = [Text(answer.label if others else word.label[:1000], "heading")]
    if not others and word.word in atlas.space and atlas.space.columns:
        blocks += [columns_line(atlas.space.record(word.word))]
    if not others and word.word_index is not None:
        cluster = atlas.result.clusters[atlas.result.points[word.word_index].cluster - 1]
        row = Row((f"cluster {cluster.id}: {cluster.label}",), "code", ClusterLink(cluster.id))
        blocks.append(Table("", (Column("", clips=True),), (row,)))
    rows = tuple(Row((hit.word, hit.score), link=Word(hit.word)) for hit in answer.neighbours)
    columns = (Column("nearest", clips=True), Column(answer.protocol.score_name))
    remarks = [*answer.notes, f"Found with {answer.protocol}.", "Enter in the field or on the map opens it in Explore."]
    if any(each.word_index is None for each in (*found.inputs, *found.marked_neighbours)):
        remarks.insert(0, "○ is not on the map, and stands among its neighbours.")
    return [*blocks, Table("", columns, rows, keeps_columns=True), *notes(remarks)]
