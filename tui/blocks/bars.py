"""Signed bars on either side of a zero line."""

from typing import NamedTuple

from wordmap.core.blocks import Bar, Bars, Column
from wordmap.core.wording import visible

from .sheet import Sheet, Span, bar, clipped, padded, widest

_LONGEST = 48
_NUMBER = Column("")


class _Track(NamedTuple):
    """The stretch of a line in which its bar is drawn. Places are in cells from its left end."""

    width: int
    cells_a_unit: float
    zero: int
    threshold: int | None

    def spans(self, item: Bar) -> list[Span]:
        cells = item.value * self.cells_a_unit
        left = bar(min(cells, 0)).rjust(self.zero)
        right = bar(max(cells, 0))
        text = f"{left}│{right}".ljust(self.width + 1)
        role = _role(item)
        spans = [(character, "note" if place == self.zero else role) for place, character in enumerate(text)]
        if self.threshold is not None:
            spans[self.threshold] = ("┃", "strong")
        return spans


def _fit_track(chart: Bars, width: int) -> _Track:
    """Scaled to hold zero, the threshold and every value."""
    values = [0.0, chart.threshold or 0.0, *(chart.extent or ()), *(item.value for item in chart.bars)]
    extent = max(values) - min(values) or 1
    cells_a_unit = (width - 1) / extent
    # Rounds up, but not for a mere rounding error.
    zero = int(-min(values) * cells_a_unit + 0.999)
    threshold = None
    if chart.threshold is not None:
        threshold = min(round(zero + chart.threshold * cells_a_unit), width)
    return _Track(width, cells_a_unit, zero, threshold)


def _role(item: Bar) -> str:
    if item.tone == "note":
        return "faint bar"
    return "bar" if item.value >= 0 else "negative bar"


def draw_bars(sheet: Sheet, chart: Bars) -> None:
    """Each line is a label, a number, a bar and a note. The notes give way before the bars do."""
    labels = [_NUMBER.text(item.label) for item in chart.bars]
    numbers = [_NUMBER.text(item.value) for item in chart.bars]
    notes = [visible(item.note) for item in chart.bars]
    label_width = min(widest(labels), max(sheet.width - 22, 8), 40)
    number_width = widest(numbers)
    track_start = label_width + number_width + 2
    room = sheet.width - track_start - 1
    note_width = min(widest(notes), max(room - 10, 0))
    if note_width:
        room -= note_width + 1
    track = _fit_track(chart, max(min(room, _LONGEST), 4))

    sheet.title(chart.title)
    if chart.ends:
        negative, positive = (visible(end) for end in chart.ends)
        left = padded(f"◂ {negative} ", track_start + track.zero, to_right=True)
        sheet.add([(clipped(f"{left}│ {positive} ▸", sheet.width), "label")])
    for item, label, number, note in zip(chart.bars, labels, numbers, notes, strict=True):
        head = f"{padded(clipped(label, label_width), label_width)} {number:>{number_width}} "
        tail = " " + clipped(note, note_width) if note_width else ""
        sheet.add([(head, item.tone), *track.spans(item), (tail, "note")], item.link)
    if track.threshold is not None:
        _label_threshold(sheet, f"threshold {chart.threshold:.2f}", track_start + track.threshold)
    sheet.paragraph(chart.caption, "note")


def _label_threshold(sheet: Sheet, text: str, column: int) -> None:
    """To the right of its mark if there is room, and otherwise to the left."""
    fits_right = column + len(text) + 2 <= sheet.width
    line = " " * column + f"╹ {text}" if fits_right else f"{text} ╹".rjust(column + 1)
    sheet.add([(line, "strong")])
