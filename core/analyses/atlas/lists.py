"""The atlas's lists as rows, each with the rule that puts a word on it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wordmap.core.blocks import Column, Link, Row
from wordmap.core.wording import shortened

from ..links import Word
from .clusters import Cluster
from .colouring import Agreement
from .findings import HUB_FROM, Hub, NearDuplicate, Outlier


class ClusterLink(Link, frozen=True):
    id: int


class ValueLink(Link, frozen=True):
    value: str


class Listing(NamedTuple):
    title: str
    rule: str
    total: int
    columns: tuple[Column, ...]
    rows: Iterator[Row]
    needed_columns: int = 3
    """A narrow screen shows only so many."""


def of_clusters(clusters: Sequence[Cluster]) -> Listing:
    rule = "Groups of words that are each other's neighbours. The picture plays no part."
    rows = (
        Row(
            (f"{each.id}. {shortened(each.label)}", each.size, shortened(", ".join(each.typical))),
            link=ClusterLink(each.id),
        )
        for each in clusters
    )
    return Listing("Clusters", rule, len(clusters), _columns("cluster", "size", "most typical"), rows, needed_columns=2)


def of_hubs(hubs: Sequence[Hub], k: int) -> Listing:
    rule = f"Each is among the {k} nearest of {HUB_FROM * k} words or more; {k} is average."
    rows = (_word_row(each.word, each.neighbour_of) for each in hubs)
    return Listing("Hubs", rule, len(hubs), _columns("hub", "near to so many"), rows)


def of_outliers(outliers: Sequence[Outlier], cosine: float) -> Listing:
    rule = f"Even the nearest word has a cosine below {cosine:.3f}."
    rows = (_word_row(each.word, each.nearest, each.cosine) for each in outliers)
    return Listing("Outliers", rule, len(outliers), _columns("outlier", "nearest", "cosine"), rows)


def of_duplicates(pairs: Sequence[NearDuplicate], cosine: float) -> Listing:
    rule = f"Each has a cosine of {cosine:.3f} or more with an earlier word."
    rows = (_word_row(each.word, each.other, each.cosine) for each in pairs)
    return Listing("Near-duplicates", rule, len(pairs), _columns("word", "repeats", "cosine"), rows)


def of_disagreements(colour: Agreement) -> Listing:
    agreement = "No neighbour has a value."
    if colour.agreement is not None:
        agreement = f"Neighbours agree {colour.agreement:.0%} of the time; by chance, {colour.chance:.0%}."
    rule = f"{agreement} Most neighbours of these rows have one other value, so their own may be wrong."
    columns = (*_columns("word", "has", "they have"), Column("share", percent=True))
    rows = (_word_row(each.word, each.value, each.neighbours_value, each.share) for each in colour.disagreeing)
    return Listing("Rows whose neighbours disagree", rule, len(colour.disagreeing), columns, rows)


def of_values(colour: Agreement) -> Listing:
    columns = (*_columns("value", "size"), Column("neighbours agree", percent=True))
    rows = (
        Row((shortened(each.value), each.rows, each.agreement), link=ValueLink(each.value)) for each in colour.values
    )
    return Listing(f"Values of {colour.column}", f"{colour.rows:,} rows have one.", len(colour.values), columns, rows)


def _columns(*names: str) -> tuple[Column, ...]:
    return tuple(Column(name, clips=True) for name in names)


def _word_row(word: str, *others: str | float) -> Row:
    cells = tuple(shortened(cell) if isinstance(cell, str) else cell for cell in (word, *others))
    return Row(cells, link=Word(word))
