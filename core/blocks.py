"""What a result looks like. Renderers know these few blocks and no feature; each block can be a plain table."""

from collections.abc import Iterable, Sequence
from itertools import repeat, zip_longest
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, structs

from .wording import visible

Cell = str | int | float | None
Anchor = Literal["", "query", "protocol", "slider"]
Tone = Literal["plain", "note", "strong", "warning", "heading", "code"]


class Link(Struct, frozen=True):
    """What to open when the user chooses a row or a point: a Request, or something that leads to one. Never saved."""


class BlockStruct(Struct, frozen=True, omit_defaults=True):
    """The base of every block and of what a block holds. Sessions save these without their defaults."""


class Column(BlockStruct, frozen=True):
    name: str
    digits: Annotated[int, Meta(ge=0, le=12)] = 3
    percent: bool = False
    bar: float = 0.0
    """On screen, draw a bar that is full at this value."""
    clips: bool = False
    """On screen, a cell that is too wide is shortened, and not wrapped."""

    def text(self, cell: Cell) -> str:
        if cell is None:
            return ""
        if isinstance(cell, str):
            text = visible(cell)
            return text if text == text.strip() else f"“{text}”"
        if isinstance(cell, int):
            return f"{cell:,}"
        if self.percent:
            return f"{cell:z.1%}"
        return f"{cell:z.{self.digits}f}" if abs(cell) < 1e9 else f"{cell:.3e}"


class Row(BlockStruct, frozen=True):
    cells: tuple[Cell, ...]
    tone: Tone = "plain"
    link: Link | None = None
    cell_links: tuple[Link | None, ...] = ()


class Text(BlockStruct, frozen=True, tag="text"):
    text: str
    tone: Tone = "plain"
    anchor: Anchor = ""
    """By which a view can find this text, to scroll to it or to leave it out. Never saved."""

    def as_table(self) -> "Table":
        return Table("", (Column("text"),), (Row((self.text,)),))


class Table(BlockStruct, frozen=True, tag="table"):
    title: str
    columns: tuple[Column, ...]
    rows: tuple[Row, ...]
    caption: str = ""
    shared: bool = False
    """In a report, the rows of all shared tables with this title form one table."""
    headed: bool = True
    """Whether the screen needs the column names."""
    keeps_columns: bool = False
    """On a narrow screen, other tables may be written row by row. A long ranking would lose its shape."""

    def as_table(self) -> "Table":
        return self

    def numeric(self) -> list[bool]:
        """Which columns hold numbers, and so are aligned to the right."""
        columns = self.by_column([row.cells for row in self.rows])
        return [any(map(isinstance, cells, repeat((int, float)))) for cells in columns]

    def by_column(self, lines: Iterable[Sequence[Cell]]) -> list[tuple[Any, ...]]:
        """Lines that are too short are filled up with empty text."""
        columns = zip_longest(self.columns, *lines, fillvalue="")
        return [cells[1:] for cells in columns][: len(self.columns)]

    def texts(self) -> list[list[str]]:
        return [list(map(Column.text, self.columns, row.cells)) for row in self.rows]


class Bar(BlockStruct, frozen=True):
    label: str
    value: float
    note: str = ""
    tone: Tone = "plain"
    link: Link | None = None


class Bars(BlockStruct, frozen=True, tag="bars"):
    """Signed bars on one scale."""

    title: str
    measure: str
    bars: tuple[Bar, ...]
    caption: str = ""
    threshold: float | None = None
    ends: tuple[str, str] | None = None
    """What the negative and the positive side mean."""
    extent: tuple[float, float] | None = None
    """Values that the scale must hold too, so that several charts can share it."""

    def as_table(self) -> Table:
        rows = tuple(Row((bar.label, bar.value, bar.note), bar.tone, bar.link) for bar in self.bars)
        noted = [Column("remark")] if any(bar.note for bar in self.bars) else []
        sides = f"Negative: {self.ends[0]}. Positive: {self.ends[1]}. " if self.ends else ""
        return Table(self.title, (Column("item"), Column(self.measure), *noted), rows, (sides + self.caption).strip())


class Point(BlockStruct, frozen=True):
    label: str
    x: float
    y: float
    tone: Tone = "plain"
    value: float | None = None
    link: Link | None = None
    labelled: bool = True


class Line(BlockStruct, frozen=True):
    """Between two points, by their positions."""

    start: int
    end: int
    arrow: bool = False


class Plot(BlockStruct, frozen=True, tag="plot"):
    """Points in order of importance: where labels do not all fit, the first get theirs."""

    title: str
    x_name: str
    y_name: str
    points: tuple[Point, ...]
    lines: tuple[Line, ...] = ()
    value_name: str = ""
    caption: str = ""

    def __post_init__(self) -> None:
        if not all(0 <= end < len(self.points) for line in self.lines for end in (line.start, line.end)):
            raise ValueError("a line joins points that the plot lacks")

    def as_table(self) -> Table:
        names = ["point", self.x_name, self.y_name, *filter(None, [self.value_name])]
        rows = tuple(Row((p.label, p.x, p.y, p.value), p.tone, p.link) for p in self.points)
        return Table(self.title, tuple(map(Column, names)), rows, self.caption)


class Grid(BlockStruct, frozen=True, tag="grid"):
    """A square heatmap of values from −1 to 1."""

    title: str
    labels: tuple[str, ...]
    values: tuple[tuple[float, ...], ...]
    group_starts: tuple[int, ...] = ()
    caption: str = ""
    links: tuple[Link, ...] = ()

    def as_table(self) -> Table:
        rows = tuple(Row((label, *values)) for label, values in zip(self.labels, self.values, strict=False))
        return Table(self.title, (Column("word"), *(Column(label, 2) for label in self.labels)), rows, self.caption)


class Strips(BlockStruct, frozen=True, tag="strips"):
    """Vectors one under another, on one scale, with a cell for each number."""

    title: str
    labels: tuple[str, ...]
    values: tuple[tuple[float, ...], ...]
    caption: str = ""

    @property
    def largest(self) -> float:
        return max((abs(value) for values in self.values for value in values), default=0.0) or 1.0

    def as_table(self) -> Table:
        """The first few numbers of each."""
        count = min(max(map(len, self.values), default=0), 6)
        columns = (Column("vector"), *(Column(f"no. {number}") for number in range(1, count + 1)))
        rows = tuple(Row((label, *values[:count])) for label, values in zip(self.labels, self.values, strict=False))
        return Table(self.title, columns, rows, self.caption)


class CloudLabel(BlockStruct, frozen=True):
    text: str
    x: float
    y: float
    group: int
    is_name: bool = False
    """Of a region, and not of one dot."""


class Cloud(BlockStruct, frozen=True, tag="cloud"):
    """Too many points to name them all. Each has the colour of its group, and group 0 is grey."""

    title: str
    xs: tuple[float, ...]
    ys: tuple[float, ...]
    groups: tuple[Annotated[int, Meta(ge=0, le=1 << 30)], ...]
    labels: tuple[CloudLabel, ...]
    """In order of importance."""
    legend: tuple[str, ...] = ()
    """What the groups from 1 on stand for, if that can be said."""
    caption: str = ""

    def __post_init__(self) -> None:
        if not 0 < len(self.xs) == len(self.ys) == len(self.groups):
            raise ValueError("a cloud needs an x, a y and a group for each dot")

    def as_table(self) -> Table:
        return Table(self.title, (Column("dots drawn"),), (Row((len(self.xs),)),), self.caption)


Drawing = Plot | Grid | Strips | Cloud
"""The blocks that can be saved as a picture."""
Block = Text | Table | Bars | Drawing


def table(
    title: str, columns: Iterable[str | Column], rows: Iterable[Row | tuple[Cell, ...]], caption: str = ""
) -> Table:
    """A Table from plain names and tuples."""
    return Table(
        title,
        tuple(Column(column) if isinstance(column, str) else column for column in columns),
        tuple(row if isinstance(row, Row) else Row(row) for row in rows),
        caption,
    )


def facts(title: str, pairs: Iterable[tuple[str, Cell]], caption: str = "", digits: int = 3) -> Table:
    """Names and values, one a line."""
    value = Column("value", digits)
    rows = tuple(Row((name, value.text(cell))) for name, cell in pairs)
    return Table(title, (Column("fact"), value), rows, caption, headed=False)


def notes(sentences: Iterable[str], tone: Tone = "note") -> list[Block]:
    return [Text(sentence, tone) for sentence in sentences]


def unlinked(block: Block) -> Block:
    """The block as it is saved."""
    match block:
        case Text():
            return structs.replace(block, anchor="")
        case Table():
            return structs.replace(block, rows=tuple(Row(row.cells, row.tone) for row in block.rows))
        case Bars():
            return structs.replace(block, bars=tuple(structs.replace(bar, link=None) for bar in block.bars))
        case Plot():
            return structs.replace(block, points=tuple(structs.replace(point, link=None) for point in block.points))
        case Grid():
            return structs.replace(block, links=())
    return block
