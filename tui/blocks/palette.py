"""Roles as Rich styles."""

from rich.segment import Segment
from rich.style import Style

from wordmap.core.drawing.placement import heat_colour

from .sheet import Span


class Palette:
    """The defaults are the terminal's own colours, which suit any background."""

    def __init__(
        self,
        primary: str = "blue",
        accent: str = "yellow",
        warning: str = "red",
        muted: str = "dim",
        faint: str = "dim blue",
    ) -> None:
        definitions = {
            "note": muted,
            "label": f"{muted} italic",
            "strong": f"bold {accent}",
            "heading": f"bold {primary}",
            "warning": warning,
            "code": primary,
            "bar": primary,
            "negative bar": accent,
            "faint bar": faint,
        }
        self._styles = {role: Style.parse(text) for role, text in definitions.items()} | {"plain": Style()}

    def style(self, role: str) -> Style:
        if role not in self._styles:
            paper, ink = heat_colour(float(role.removeprefix("heat ")))
            self._styles[role] = Style(color=ink, bgcolor=paper)
        return self._styles[role]

    def segments(self, line: list[Span]) -> list[Segment]:
        return [Segment(text, self.style(role)) for text, role in line]
