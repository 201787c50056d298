"""A lesson's step that shows nothing, and only asks."""

from collections.abc import Sequence

from wordmap.core.blocks import Block
from wordmap.core.progress import SILENT, Progress
from wordmap.core.result import Request, Result
from wordmap.core.space.space import Space


class Prose(Result, frozen=True):
    @property
    def headline(self) -> str:
        return ""

    def blocks(self) -> list[Block]:
        return []


class Reflection(Request, frozen=True, tag="reflection"):
    step: int

    @property
    def title(self) -> str:
        return "In your own words"

    def run(self, spaces: Sequence[Space], progress: Progress = SILENT) -> Prose:
        return Prose()
