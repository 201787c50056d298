"""Roles as Rich styles."""

from rich.segment import Segment
from rich.style import Style

from wordmap.core.drawing.placement import group_colour, heat_colour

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
        text_lightness: float = 0.55,
    ) -> None:
        self._text_lightness = text_lightness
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
            self._styles[role] = self._numbered_style(*role.split())
        return self._styles[role]

    def _numbered_style(self, kind: str, number: str) -> Style:
        """For "heat 0.4", and for a cloud's "dots 3", "word 3" and "name 3"."""
        if kind == "heat":
            paper, ink = heat_colour(float(number))
            return Style(color=ink, bgcolor=paper)
        # Dots stand back from the labels.
        lightness = (0.5 + self._text_lightness) / 2 - 0.04 if kind == "dots" else self._text_lightness
        return Style(color=group_colour(int(number), lightness), bold=kind == "name")

    def segments(self, line: list[Span]) -> list[Segment]:
        return [Segment(text, self.style(role)) for text, role in line]
