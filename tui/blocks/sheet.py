"""Lines of text in roles, with the places that can be chosen. Roles become colours only at the very end."""

import sys
from collections.abc import Sequence

from msgspec import Struct
from rich.cells import cell_len, chop_cells, set_cell_size

from wordmap.core.blocks import Link
from wordmap.core.glossary import explanation
from wordmap.core.wording import visible

Span = tuple[str, str]
"""Text and its role."""


class Target(Struct, frozen=True):
    """The cells of a line that lead to a link."""

    line: int
    start: int
    end: int
    link: Link


class Explained(Struct, frozen=True):
    """The cells of a line that hold a heading or a mark, and what that means."""

    line: int
    start: int
    end: int
    explanation: str


class Sheet:
    def __init__(self, width: int, height: int) -> None:
        self.width = max(width, 8)
        self.height = height
        self.lines: list[list[Span]] = []
        self.targets: list[Target] = []
        self.dots: list[Target] = []
        """These can be clicked, but the keys pass over them."""
        self.terms: list[Explained] = []
        self.anchors: dict[str, int] = {}
        """The line at which each anchored text starts."""

    def add(self, spans: list[Span], link: Link | None = None) -> None:
        if link is not None:
            self.targets.append(Target(len(self.lines), 0, sys.maxsize, link))
        self.lines.append(spans)

    def explain(self, label: str, start: int = 0, end: int | None = None) -> None:
        """Note what the glossary says of a label that stands on the next line to be added."""
        if text := explanation(label):
            self.terms.append(Explained(len(self.lines), start, start + width_of(label) if end is None else end, text))

    def title(self, text: str) -> None:
        self.explain(text)
        self.paragraph(text, "heading")

    def paragraph(self, text: str, role: str) -> None:
        if not text:
            return
        for line in wrapped(visible(text), self.width):
            self.add([(line, role)])

    def add_wrapped(self, spans: list[Span]) -> None:
        """On as many lines as they need. No span is broken."""
        for place, span in enumerate(spans):
            if not place or line_width([*self.lines[-1], span]) > self.width:
                self.add([])
            self.lines[-1].append(span)

    def gap(self) -> None:
        if self.lines and self.lines[-1]:
            self.add([])

    def text(self) -> str:
        lines = ["".join([text for text, _ in spans]) for spans in self.lines]
        return "".join([line.rstrip() + "\n" for line in lines])


def width_of(text: str) -> int:
    return len(text) if text.isascii() else cell_len(text)


def widest(texts: Sequence[str]) -> int:
    measure = len if "".join(texts).isascii() else width_of
    return max(map(measure, texts), default=0)


def line_width(spans: list[Span]) -> int:
    return sum(width_of(text) for text, _ in spans)


def clipped(text: str, width: int) -> str:
    return text if width_of(text) <= width else set_cell_size(text, max(width - 1, 0)).rstrip() + "…"


def padded(text: str, width: int, to_right: bool = False) -> str:
    length = width if text.isascii() else width + len(text) - cell_len(text)
    return text.rjust(length) if to_right else text.ljust(length)


def wrapped(text: str, width: int) -> list[str]:
    """Break between words. A word that would fill more than three lines is cut short."""
    # No character is wider than two cells, and measuring is slow.
    if 2 * len(text) <= width or width_of(text) <= width:
        return [text]
    lines = [""]
    for word in text.split(" "):
        if width_of(f"{lines[-1]} {word}") <= width and lines[-1]:
            lines[-1] += " " + word
            continue
        if not lines[-1]:
            lines.pop()
        pieces = chop_cells(clipped(word, 3 * width), max(width, 2))
        lines += pieces or [""]
    return lines


def bar(cells: float) -> str:
    """A bar to the nearest half cell. Below 0 it grows to the left."""
    whole, half = divmod(round(abs(cells) * 2), 2)
    return "━" * whole + "╸" * half if cells >= 0 else "╺" * half + "━" * whole
