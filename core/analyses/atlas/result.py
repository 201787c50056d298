"""An atlas as a result: its map, and its lists."""

from collections.abc import Iterable
from itertools import islice
from typing import Literal

from msgspec import Struct

from wordmap.core.blocks import Block, Cloud, CloudLabel, Row, Table, Text, notes, table
from wordmap.core.drawing.placement import DISTINCT_COLOURS
from wordmap.core.figures import Best, Figures, Roughly
from wordmap.core.result import Result
from wordmap.core.wording import counted

from . import lists
from .clusters import Cluster
from .colouring import Agreement
from .findings import HUB_FROM, Hub, NearDuplicate, Outlier
from .lists import Listing

ListName = Literal["clusters", "hubs", "outliers", "duplicates", "values"]

_FEW_POINTS = 200
"""So few need no names for their clusters."""
_LISTED = 15
_MOST_DOTS = 50_000
_MOST_LABELS = 400


class MapPoint(Struct, frozen=True, gc=False, omit_defaults=True):
    word: str
    x: float
    y: float
    cluster: int
    value: str | None = None
    """Of the column that gives the colours."""


class AtlasResult(Result, frozen=True, kw_only=True):
    space: str
    words: int
    """In the space. `points` may be fewer."""
    chosen_by: Literal["all", "frequency", "sample"]
    neighbours: int
    """How many of each word's nearest, by cosine, the measures and lists go by."""
    neighbours_kept: float
    clusters: tuple[Cluster, ...]
    hubs: tuple[Hub, ...]
    outliers: tuple[Outlier, ...]
    outlier_cosine: float
    near_duplicates: tuple[NearDuplicate, ...]
    duplicate_cosine: float
    colour: Agreement | None
    points: tuple[MapPoint, ...]
    notes: tuple[str, ...]

    @property
    def coverage(self) -> str:
        count = len(self.points)
        if self.chosen_by == "all":
            return f"all {count:,} words" if count == self.words else f"{count:,} of {self.words:,} words"
        chosen = f"the {count:,} most frequent" if self.chosen_by == "frequency" else f"a random {count:,}"
        return f"{chosen} of {self.words:,} words"

    @property
    def trust(self) -> str:
        kept = f"Keeps {self.neighbours_kept:.0%} of a word's {self.neighbours} nearest."
        return f"{kept} Far distances and cluster sizes mean little."

    @property
    def headline(self) -> str:
        counts = {"cluster": self.clusters, "hub": self.hubs, "outlier": self.outliers}
        counts_text = ", ".join(counted(len(found), name) for name, found in counts.items())
        return f"{counts_text}, {counted(len(self.near_duplicates), 'near-duplicate')}"

    @property
    def legend(self) -> tuple[str, ...]:
        """The values that have a colour of their own."""
        return tuple(each.value for each in self.colour.values[:DISTINCT_COLOURS]) if self.colour else ()

    def groups(self, points: Iterable[MapPoint]) -> list[int]:
        """Each point's colour, from 1. Rare and empty values have 0, which is grey."""
        if not self.colour:
            return [point.cluster for point in points]
        numbers: dict[str | None, int] = {value: number for number, value in enumerate(self.legend, 1)}
        return [numbers.get(point.value, 0) for point in points]

    def cluster_labels(self) -> list[CloudLabel]:
        clusters = self.clusters[:_MOST_LABELS] if len(self.points) > _FEW_POINTS else ()
        return [CloudLabel(each.label, each.x, each.y, 0 if self.colour else each.id, True) for each in clusters]

    def cloud(self) -> Cloud:
        dots = self.points[:: len(self.points) // (_MOST_DOTS + 1) + 1]
        first = self.points[:_MOST_LABELS]
        words = [CloudLabel(p.word, p.x, p.y, group) for p, group in zip(first, self.groups(first), strict=True)]
        colours = f"Coloured by {self.colour.column}" if self.colour else "Coloured by cluster"
        thinned = f" {len(dots):,} of the dots are drawn." if len(dots) < len(self.points) else ""
        return Cloud(
            title=f"Atlas of {self.space}: {self.coverage}",
            xs=tuple(round(point.x, 2) for point in dots),
            ys=tuple(round(point.y, 2) for point in dots),
            groups=tuple(self.groups(dots)),
            labels=tuple(self.cluster_labels() or words),
            legend=self.legend,
            caption=f"{colours}. {self.trust}{thinned}",
        )

    @property
    def list_names(self) -> list[ListName]:
        names: list[ListName] = ["clusters", "hubs", "outliers", "duplicates"]
        return [*names, "values"] if self.colour else names

    def listing(self, name: ListName, most: int = _LISTED, is_narrow: bool = False) -> list[Block]:
        """One list, with its rule and the rows that it covers."""
        blocks: list[Block] = []
        for each in self._lists(name):
            rows = tuple(islice(each.rows, most))
            columns = each.columns[: each.needed_columns] if is_narrow else each.columns
            shown = f" The first {len(rows):,} are shown." if len(rows) < each.total else ""
            blocks.append(Text(f"{each.title}: {each.total:,} among {self.coverage}", "heading"))
            blocks.append(Text(each.rule + shown, "note"))
            if rows:
                rows = tuple(Row(row.cells[: len(columns)], link=row.link) for row in rows)
                blocks.append(Table("", columns, rows, keeps_columns=True))
        return blocks

    def _lists(self, name: ListName) -> list[Listing]:
        match name:
            case "clusters":
                return [lists.of_clusters(self.clusters)]
            case "hubs":
                return [lists.of_hubs(self.hubs, self.neighbours)]
            case "outliers":
                return [lists.of_outliers(self.outliers, self.outlier_cosine)]
            case "duplicates":
                return [lists.of_duplicates(self.near_duplicates, self.duplicate_cosine)]
            case "values":
                return [lists.of_disagreements(self.colour), lists.of_values(self.colour)] if self.colour else []

    def blocks(self) -> list[Block]:
        return [self.cloud(), *notes(self.notes), *(block for name in self.list_names for block in self.listing(name))]

    def data(self) -> Table:
        labels = {each.id: each.label for each in self.clusters}
        columns = ["word", "x", "y", "cluster", "cluster_label", *(["value"] if self.colour else [])]
        rows = [(p.word, p.x, p.y, p.cluster, labels[p.cluster], p.value)[: len(columns)] for p in self.points]
        return table("", columns, rows)

    def figures(self) -> Figures:
        """Not the positions: another processor's rounding grows into another layout, which is just as good."""
        figures: Figures = {
            "points": len(self.points),
            "neighbours_kept": Roughly(self.neighbours_kept, 0.01 + 0.7 / len(self.points) ** 0.5),
            "clusters": Roughly(len(self.clusters), 2 + len(self.clusters) // 4),
            "hubs": _about(len(self.hubs)),
            "hubs/most": _about(self.hubs[0].neighbour_of if self.hubs else HUB_FROM * self.neighbours),
            "outliers": _about(len(self.outliers)),
            "outliers/first": Best({each.word: -each.cosine for each in self.outliers[:_LISTED]}),
            "outlier_cosine": self.outlier_cosine,
            "near_duplicates": _about(len(self.near_duplicates)),
            "duplicate_cosine": self.duplicate_cosine,
        }
        if self.colour:
            figures["colour/agreement"] = Roughly(self.colour.agreement, 0.002 + 1 / len(self.points))
            figures["colour/disagreeing"] = _about(len(self.colour.disagreeing))
            figures["colour/first"] = Best({each.word: each.share for each in self.colour.disagreeing[:_LISTED]})
        return figures


def _about(count: int) -> Roughly:
    """A tie may move a few words in or out."""
    return Roughly(count, 2 + count // 100)
