"""Tables. When room is short the bars shrink first, then headings and text wrap; numbers are never cut."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest
from operator import le
from typing import NamedTuple

from wordmap.core.blocks import Column, Row, Table
from wordmap.core.wording import visible

from .sheet import Sheet, Span, Target, bar, padded, width_of, wrapped

_LONGEST_BAR = 20
_SHORTEST_BAR = 3
_NARROWEST_TEXT = 8
_LONG_TEXT = 16


class _Slot(NamedTuple):
    """How one column is drawn."""

    place: int
    gap: str
    width: int
    to_right: bool
    is_aside: bool
    full_bar: float


class _Layout:
    def __init__(
        self, columns: tuple[Column, ...], headed: bool, numeric: tuple[bool, ...], content: tuple[int, ...], room: int
    ) -> None:
        self.columns = columns
        self.headed = headed
        self.numeric = numeric
        self.names = [visible(column.name) if headed else "" for column in columns]
        self.widths = [max(size, width_of(name)) for size, name in zip(content, self.names, strict=True)]
        bars = sum(bool(column.bar) for column in columns)
        self.gap = 2
        if self._excess(room) + bars * (_SHORTEST_BAR + 4) > 0:
            self.gap = 1
        if self._excess(room) + bars * (_SHORTEST_BAR + 1) > 0:
            words = [max(map(width_of, name.split()), default=0) for name in self.names]
            self.widths = [max(size, min(word, 14)) for size, word in zip(content, words, strict=True)]
        # One very long word should not cost every row its bar.
        self._squeeze_text(room - (bars == 1) * (_SHORTEST_BAR + 1), _LONG_TEXT)
        self._squeeze_text(room, _NARROWEST_TEXT)
        self.bar = min(-self._excess(room) // bars - 1, _LONGEST_BAR) if bars else 0
        self.bar = self.bar if self.bar >= _SHORTEST_BAR else 0
        self._bars = [" " + bar(halves / 2).ljust(self.bar) for halves in range(2 * self.bar + 1)]
        self._all_fit = all(map(le, content, self.widths))
        shown = [index for index, width in enumerate(self.widths) if width]
        self._slots = [self._slot(index, is_first=index == shown[0]) for index in shown]
        self.heading = self.lines(self.names, "label", None) if any(self.names) else []

    def _slot(self, index: int, is_first: bool) -> _Slot:
        column = self.columns[index]
        # The names of facts, and an unnamed column of marks, stand back.
        is_aside = bool(index and not column.name) if self.headed else not index
        gap = "" if is_first else " " * self.gap
        full = column.bar if self.bar else 0
        return _Slot(index, gap, self.widths[index], self.numeric[index], is_aside, full)

    def _excess(self, room: int) -> int:
        return sum(width + self.gap for width in self.widths if width) - self.gap - room

    def _squeeze_text(self, room: int, least: int) -> None:
        texts = [index for index, is_number in enumerate(self.numeric) if not is_number]
        while texts and (excess := self._excess(room)) > 0:
            widest = max(texts, key=self.widths.__getitem__)
            if self.widths[widest] <= least:
                break
            self.widths[widest] -= max(min(excess, self.widths[widest] // 8), 1)

    def lines(self, cells: list[str], role: str, row: Row | None) -> list[list[Span]]:
        if (row and self._all_fit) or all(map(le, map(width_of, cells), self.widths)):
            return [self._line(cells, role, row)]
        pieces = [wrapped(cell, width) for cell, width in zip(cells, self.widths, strict=False)]
        if row is None:
            pieces = [[""] * (max(map(len, pieces)) - len(piece)) + piece for piece in pieces]
        return [self._line(line, role, None if i else row) for i, line in enumerate(zip_longest(*pieces, fillvalue=""))]

    def _line(self, cells: Sequence[str], role: str, row: Row | None) -> list[Span]:
        spans: list[Span] = []
        for place, gap, width, to_right, is_aside, full_bar in self._slots:
            if place >= len(cells):
                break
            spans.append((gap + padded(cells[place], width, to_right), "note" if is_aside else role))
            if full_bar:
                value = row.cells[place] if row else None
                share = value / full_bar if isinstance(value, float) else 0
                halves = -1 if share > 1 else round(share * self.bar * 2) if share > 0 else 0
                spans.append((self._bars[halves], "faint bar" if role == "note" else "bar"))
        return spans

    def extent(self, wanted: int) -> tuple[int, int]:
        sizes = [
            width + self.gap + (self.bar + 1 if column.bar and self.bar else 0) if width else 0
            for width, column in zip(self.widths, self.columns, strict=True)
        ]
        return sum(sizes[:wanted]), sum(sizes[:wanted]) + self.widths[wanted]


# The tables of a batch have few shapes.
_layout = lru_cache(64)(_Layout)


def _widest(texts: Sequence[str]) -> int:
    return max(map(len if "".join(texts).isascii() else width_of, texts), default=0)


def draw_table(sheet: Sheet, table: Table) -> None:
    texts = table.texts()
    content = tuple(map(_widest, table.by_column(texts)))
    layout = _layout(table.columns, table.headed, tuple(table.numeric()), content, sheet.width)
    sheet.paragraph(table.title, "heading")
    sheet.lines += map(list, layout.heading)
    for row, cells in zip(table.rows, texts, strict=True):
        for index, link in enumerate(row.cell_links):
            if link is not None:
                sheet.targets.append(Target(len(sheet.lines), *layout.extent(index), link))
        for place, line in enumerate(layout.lines(cells, row.tone, row)):
            sheet.add(line, None if place else row.link)
    sheet.paragraph(table.caption, "note")
