"""Vectors as strips. A cell's height shows its number and its colour the sign, so none rests on colour alone."""

from wordmap.core.blocks import Strips
from wordmap.core.wording import visible

from .sheet import Sheet, Span, clipped, padded, widest

_HEIGHTS = "▁▂▃▄▅▆▇█"


def _cell(share: float) -> Span:
    """`share` runs from −1 to 1."""
    height = min(int((share + 1) / 2 * len(_HEIGHTS)), len(_HEIGHTS) - 1)
    return _HEIGHTS[height], "negative bar" if share < 0 else "bar"


def draw_strips(sheet: Sheet, strips: Strips) -> None:
    """Strips that are wider than the sheet go on in further bands."""
    labels = [visible(label) for label in strips.labels]
    label_width = min(widest(labels), sheet.width // 2)
    band = sheet.width - label_width - 1
    count = max(map(len, strips.values), default=0)
    largest = strips.largest
    sheet.paragraph(strips.title, "heading")
    sheet.paragraph(f"{_HEIGHTS[0]} is {-largest:.2g}, and {_HEIGHTS[-1]} is {largest:.2g}.", "note")
    for start in range(0, count, band):
        sheet.paragraph(f"numbers {start + 1} to {min(start + band, count)}", "label")
        for label, values in zip(labels, strips.values, strict=False):
            cells = [_cell(value / largest) for value in values[start : start + band]]
            sheet.add([(padded(clipped(label, label_width), label_width) + " ", "plain"), *cells])
    sheet.paragraph(strips.caption, "note")
