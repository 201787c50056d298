"""Tables. When room is short the bars shrink first, then headings and text wrap; numbers are never cut.

A table that would have to break its words is written row by row instead.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest
from operator import le
from typing import NamedTuple

from wordmap.core.blocks import Column, Link, Row, Table
from wordmap.core.wording import visible

from .sheet import Sheet, Span, Target, bar, clipped, padded, widest, width_of, wrapped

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
    """The widths of a table's columns and bars within `room` cells, and its rows as lines."""

    def __init__(
        self,
        columns: tuple[Column, ...],
        headed: bool,
        numeric: tuple[bool, ...],
        content_widths: tuple[int, ...],
        room: int,
    ) -> None:
        self.columns = columns
        self.headed = headed
        self.numeric = numeric
        self.names = [visible(column.name) if headed else "" for column in columns]
        self.widths = [max(size, width_of(name)) for size, name in zip(content_widths, self.names, strict=True)]
        self.gap = 2
        bar_count = sum(bool(column.bar) for column in columns)
        self._shrink(content_widths, bar_count, room)
        self.bar_width = self._fit_bars(bar_count, room)
        self._bar_of_halves = [" " + bar(halves / 2).ljust(self.bar_width) for halves in range(2 * self.bar_width + 1)]
        self._all_fit = all(map(le, content_widths, self.widths))
        shown = [index for index, width in enumerate(self.widths) if width]
        self._slots = [self._slot(index, is_first=index == shown[0]) for index in shown]
        self.asides = [slot.place for slot in self._slots if slot.is_aside]
        self.heading = self.lines(self.names, "label", None) if any(self.names) else []

    def _shrink(self, content_widths: tuple[int, ...], bar_count: int, room: int) -> None:
        """As far as needed: narrow the gaps, then wrap the headings, and then the text."""
        if self._excess(room) + bar_count * (_SHORTEST_BAR + 4) > 0:
            self.gap = 1
        self._wrap_headings(content_widths, room - bar_count * (_SHORTEST_BAR + 1))
        # One very long word should not cost every row its bar.
        kept_for_bar = _SHORTEST_BAR + 1 if bar_count == 1 else 0
        self._squeeze_text(room - kept_for_bar, _LONG_TEXT)
        self._squeeze_text(room, _NARROWEST_TEXT)

    def _wrap_headings(self, content_widths: tuple[int, ...], room: int) -> None:
        """The one with the most to spare gives way first, down to its longest word."""
        least = [
            max(size, min(widest(name.split()), 14)) for size, name in zip(content_widths, self.names, strict=True)
        ]
        spare = [width - floor for width, floor in zip(self.widths, least, strict=True)]
        for _ in range(min(self._excess(room), sum(spare))):
            index = spare.index(max(spare))
            spare[index] -= 1
            self.widths[index] -= 1

    def _fit_bars(self, bar_count: int, room: int) -> int:
        """The width of each bar, or 0 if there is no room for them."""
        if not bar_count:
            return 0
        spare = -self._excess(room)
        width = min(spare // bar_count - 1, _LONGEST_BAR)
        return width if width >= _SHORTEST_BAR else 0

    def _slot(self, index: int, is_first: bool) -> _Slot:
        column = self.columns[index]
        # The names of facts, and an unnamed column of marks, stand back.
        is_aside = (index > 0 and not column.name) if self.headed else index == 0
        gap = "" if is_first else " " * self.gap
        full = column.bar if self.bar_width else 0
        return _Slot(index, gap, self.widths[index], self.numeric[index], is_aside, full)

    def _excess(self, room: int) -> int:
        return sum(width + self.gap for width in self.widths if width) - self.gap - room

    def _squeeze_text(self, room: int, least: int) -> None:
        texts = [index for index, is_number in enumerate(self.numeric) if not is_number]
        # The first column that clips names the row, and keeps more room than the others.
        main = next((index for index, column in enumerate(self.columns) if column.clips), None)
        weights = [3 if index == main else 1 for index in range(len(self.columns))]
        while texts and self._excess(room) > 0:
            too_wide = [index for index in texts if self.widths[index] > least]
            if not too_wide:
                break
            index = max(too_wide, key=lambda index: self.widths[index] / weights[index])
            # In small steps, so that the wide columns share the loss.
            step = min(self._excess(room), self.widths[index] // 8)
            self.widths[index] -= max(step, 1)

    def lines(self, cells: list[str], role: str, row: Row | None) -> list[list[Span]]:
        """One row, wrapped where a cell is too wide. `row` is None for the heading."""
        if (row and self._all_fit) or all(map(le, map(width_of, cells), self.widths)):
            return [self._line(cells, role, row)]
        pieces = [
            [clipped(cell, width)] if column.clips else wrapped(cell, width)
            for cell, width, column in zip(cells, self.widths, self.columns, strict=False)
        ]
        if row is None:
            # Headings stand on the bottom line.
            height = max(map(len, pieces))
            pieces = [[""] * (height - len(piece)) + piece for piece in pieces]
        lines = zip_longest(*pieces, fillvalue="")
        # Only the first line has the row's bars.
        return [self._line(line, role, row if number == 0 else None) for number, line in enumerate(lines)]

    def _line(self, cells: Sequence[str], role: str, row: Row | None) -> list[Span]:
        spans: list[Span] = []
        for place, gap, width, to_right, is_aside, full_bar in self._slots:
            if place >= len(cells):
                break
            spans.append((gap + padded(cells[place], width, to_right), "note" if is_aside else role))
            if full_bar:
                value = row.cells[place] if row else None
                share = value / full_bar if isinstance(value, float) else 0
                spans.append((self._bar_text(share), "faint bar" if role == "note" else "bar"))
        return spans

    def _bar_text(self, share: float) -> str:
        if share > 1:
            return self._bar_of_halves[-1]
        halves = round(share * self.bar_width * 2) if share > 0 else 0
        return self._bar_of_halves[halves]

    def breaks_words(self, texts: list[list[str]], room: int) -> bool:
        """Whether it is wider than the room, or would cut through a word of ordinary length."""
        if self._all_fit and self._excess(room) <= 0:
            return False
        cells = (pair for line in texts for pair in zip(line, self.widths, strict=False))
        return self._excess(room) > 0 or any(
            width < width_of(word) <= _LONG_TEXT for cell, width in cells for word in cell.split(" ")
        )

    def extent(self, index: int) -> tuple[int, int]:
        """The cells at which a column starts and ends."""
        start = 0
        for slot in self._slots:
            if slot.place < index:
                start += slot.width + self.gap
                if slot.full_bar:
                    start += self.bar_width + 1
        return start, start + self.widths[index]


# The tables of a batch have few shapes.
_layout = lru_cache(64)(_Layout)


def draw_table(sheet: Sheet, table: Table) -> None:
    texts = table.texts()
    content_widths = tuple(map(widest, table.by_column(texts)))
    layout = _layout(table.columns, table.headed, tuple(table.numeric()), content_widths, sheet.width)
    sheet.title(table.title)
    if not table.keeps_columns and layout.breaks_words(texts, sheet.width):
        _draw_row_by_row(sheet, table, texts)
    else:
        _draw_in_columns(sheet, table, texts, layout)
    sheet.paragraph(table.caption, "note")


def _draw_in_columns(sheet: Sheet, table: Table, texts: list[list[str]], layout: _Layout) -> None:
    sheet.lines += map(list, layout.heading[:-1])
    for index, name in enumerate(layout.names):
        sheet.explain(name, *layout.extent(index))
    sheet.lines += map(list, layout.heading[-1:])
    for row, cells in zip(table.rows, texts, strict=True):
        for index in layout.asides:
            if index < len(cells) and cells[index]:
                sheet.explain(cells[index], *layout.extent(index))
        for index, link in enumerate(row.cell_links):
            if link is not None:
                sheet.targets.append(Target(len(sheet.lines), *layout.extent(index), link))
        for place, line in enumerate(layout.lines(cells, row.tone, row)):
            sheet.add(line, None if place else row.link)


def _draw_row_by_row(sheet: Sheet, table: Table, texts: list[list[str]]) -> None:
    """Each row's first cell, and under it a line for each other cell, with its column's name."""
    names = [visible(column.name) if table.headed else "" for column in table.columns]
    for row, cells in zip(table.rows, texts, strict=True):
        _add_wrapped(sheet, "", "".join(cells[:1]), "strong" if row.tone == "plain" else row.tone, row.link)
        links = dict(enumerate(row.cell_links))
        for index, (name, cell) in enumerate(zip(names, cells, strict=False)):
            if index and cell:
                sheet.explain(name, 2)
                colon = ":" if name and not name.endswith("?") else ""
                _add_wrapped(sheet, f"  {name}{colon} ", cell, row.tone, links.get(index))


def _add_wrapped(sheet: Sheet, head: str, text: str, role: str, link: Link | None) -> None:
    """A head that takes over half the width gets a line of its own."""
    if 2 * width_of(head) > sheet.width and width_of(head + text) > sheet.width:
        sheet.add([(clipped(head, sheet.width), "label")])
        head = "    "
    for place, line in enumerate(wrapped(text, sheet.width - width_of(head))):
        sheet.add([(" " * width_of(head) if place else head, "label"), (line, role)], None if place else link)
