"""A dark and a light theme, and the palette that blocks get from any theme."""

from functools import lru_cache

from textual.color import Color
from textual.theme import Theme

from .blocks.palette import Palette

DARK = Theme(
    name="wordmap-dark",
    primary="#7aa7e8",
    secondary="#8fc7b8",
    accent="#f2b661",
    warning="#f2b661",
    error="#f08a8a",
    success="#8fc7b8",
    foreground="#dde2ea",
    background="#14171f",
    surface="#1b2030",
    panel="#262d40",
)
LIGHT = Theme(
    name="wordmap-light",
    primary="#2a5db0",
    secondary="#1f7a66",
    accent="#a85400",
    warning="#a85400",
    error="#b3261e",
    success="#1f7a66",
    foreground="#1f2430",
    background="#fbfaf7",
    surface="#f1efe9",
    panel="#e2e0d8",
    dark=False,
)


def palette_for(variables: dict[str, str]) -> Palette:
    return _palette(*(variables.get(name, "") for name in ("primary", "accent", "error", "foreground", "background")))


@lru_cache(maxsize=4)
def _palette(*names: str) -> Palette:
    if not all(name.startswith("#") for name in names):
        return Palette()
    primary, accent, error, foreground, background = map(Color.parse, names)
    muted = foreground.blend(background, 0.4)
    faint = primary.blend(background, 0.55)
    return Palette(
        primary.hex6, accent.hex6, error.hex6, muted.hex6, faint.hex6, 0.78 if background.brightness < 0.5 else 0.28
    )
