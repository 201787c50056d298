"""A grid of cells to draw on: lines in braille, arrowheads and text."""

import math

from wordmap.core.drawing.placement import Cell

from .sheet import Span, width_of

BRAILLE_BITS = ((0x01, 0x02, 0x04, 0x40), (0x08, 0x10, 0x20, 0x80))
"""By a dot's column and then its line within a cell."""
NO_DOTS = "\u2800"
_ARROWHEADS = "→↘↓↙←↖↑↗"
_STEPS = dict(zip(_ARROWHEADS, [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)], strict=True))

Position = tuple[float, float]
"""x and y on the canvas, in cells and their fractions."""


def arrow_towards(across: float, down: float) -> str:
    # A cell is twice as high as it is wide.
    return _ARROWHEADS[round(math.atan2(2 * down, across) / (math.pi / 4)) % 8]


class Canvas:
    def __init__(self, width: int, height: int) -> None:
        self.width = width
        self.height = height
        self.cells: dict[Cell, Span] = {}
        self.arrowheads: list[Cell] = []

    def stroke(self, start: Position, end: Position, role: str, spacing: int = 1) -> None:
        """A line of braille dots, of which a cell has 2 across and 4 down."""
        across = end[0] - start[0]
        down = end[1] - start[1]
        dots = max(abs(across) * 2, abs(down) * 4)
        steps = max(round(dots), 1)
        for step in range(0, steps + 1, spacing):
            x = start[0] + across * step / steps
            y = start[1] + down * step / steps
            drawn, drawn_role = self.cells.get((int(x), int(y)), (NO_DOTS, ""))
            # A line replaces a cloud's dots, and adds to another line.
            if drawn_role.startswith("dots") or not NO_DOTS <= drawn <= "\u28ff":
                drawn = NO_DOTS
            bit = BRAILLE_BITS[int(x * 2) % 2][int(y * 4) % 4]
            self.cells[int(x), int(y)] = (chr(ord(drawn) | bit), role)

    def arrowhead(self, start: Position, end: Position, role: str = "strong") -> None:
        """In the cell from which it points straight at the end. A very short arrow has none."""
        across = end[0] - start[0]
        down = end[1] - start[1]
        if max(abs(across), abs(down)) > 2:
            head = arrow_towards(across, down)
            right, lower = _STEPS[head]
            cell = (int(end[0]) - right, int(end[1]) - lower)
            self.write(cell, head, role)
            self.arrowheads.append(cell)

    def write(self, place: Cell, text: str, role: str) -> None:
        """The first cell holds the whole text, and the others that it covers hold nothing."""
        x, y = place
        for offset in range(width_of(text)):
            self.cells[x + offset, y] = ("", role)
        self.cells[place] = (text, role)

    def mark(self, place: Cell, symbol: str, role: str) -> None:
        """One cell, unless a label covers it."""
        text, _ = self.cells.get(place, (NO_DOTS, ""))
        if len(text) == 1 and NO_DOTS <= text <= "\u28ff":
            self.cells[place] = (symbol, role)

    def box(self, corner: Cell, opposite: Cell, role: str) -> None:
        (left, right), (top, bottom) = map(sorted, zip(corner, opposite, strict=True))
        for x in range(left, right + 1):
            self.mark((x, top), "─", role)
            self.mark((x, bottom), "─", role)
        for y in range(top, bottom + 1):
            self.mark((left, y), "│", role)
            self.mark((right, y), "│", role)

    def line(self, y: int) -> list[Span]:
        spans: list[Span] = []
        for x in range(self.width):
            text, role = self.cells.get((x, y), (" ", "plain"))
            if spans and (spans[-1][1] == role or text == " "):
                # A blank has no colour, and fewer spans are quicker to draw.
                role = spans[-1][1]
                text = spans.pop()[0] + text
            spans.append((text, role))
        return spans
