"""Signed bars on either side of a zero line."""

from wordmap.core.blocks import Bars, Column
from wordmap.core.wording import visible

from .sheet import Sheet, Span, bar, clipped, padded, width_of

_LONGEST = 48
_NUMBER = Column("")


def draw_bars(sheet: Sheet, chart: Bars) -> None:
    labels = [_NUMBER.text(item.label) for item in chart.bars]
    numbers = [_NUMBER.text(item.value) for item in chart.bars]
    label_width = min(max(map(width_of, labels), default=0), max(sheet.width // 3, 8), 40)
    number_width = max(map(len, numbers), default=0)
    room = sheet.width - label_width - number_width - 3
    note_width = min(max((width_of(visible(item.note)) for item in chart.bars), default=0), max(room - 10, 0))
    room = max(min(room - note_width - bool(note_width), _LONGEST), 4)
    values = [0.0, chart.threshold or 0.0, *(item.value for item in chart.bars)]
    scale = (room - 1) / (max(values) - min(values) or 1)
    left = int(-min(values) * scale + 0.999)
    mark = None if chart.threshold is None else min(round(left + chart.threshold * scale), room)
    sheet.paragraph(chart.title, "heading")
    if chart.ends:
        negative, positive = (visible(end) for end in chart.ends)
        zero = label_width + number_width + 2 + left
        sheet.add([(clipped(padded(f"◂ {negative} ", zero, to_right=True) + f"│ {positive} ▸", sheet.width), "label")])
    for item, label, number in zip(chart.bars, labels, numbers, strict=True):
        head = f"{padded(clipped(label, label_width), label_width)} {number:>{number_width}} "
        role = "faint bar" if item.tone == "note" else "bar" if item.value >= 0 else "negative bar"
        note = " " + clipped(visible(item.note), note_width) if note_width else ""
        sheet.add([(head, item.tone), *_track(item.value * scale, left, room, role, mark), (note, "note")], item.link)
    if mark is not None:
        indent = label_width + number_width + 2 + mark
        text = f"threshold {chart.threshold:.2f}"
        fits = indent + len(text) + 2 <= sheet.width
        sheet.add([(" " * indent + "╹ " + text if fits else f"{text} ╹".rjust(indent + 1), "strong")])
    sheet.paragraph(chart.caption, "note")


def _track(cells: float, left: int, room: int, role: str, mark: int | None) -> list[Span]:
    text = (bar(min(cells, 0)).rjust(left) + "│" + bar(max(cells, 0))).ljust(room + 1)
    roles = ["note" if place == left else role for place in range(len(text))]
    spans = list(zip(text, roles, strict=True))
    if mark is not None:
        spans[mark] = ("┃", "strong")
    return spans
