"""Runs any request, and shows its result."""

from collections.abc import Sequence
from typing import NamedTuple

from wordmap.core.analyses.long_texts import with_short_texts
from wordmap.core.blocks import Block, Text, Tone
from wordmap.core.progress import Progress
from wordmap.core.result import Request, Result
from wordmap.core.space.space import Space

from ..runner import formatting_errors
from .block_view import BlockView


class Shown(NamedTuple):
    request: Request
    spaces: Sequence[Space]
    result: Result


class ResultView(BlockView):
    shown: Shown | None = None
    """None unless the screen holds the finished result of the last request."""
    _asked: tuple[Request, Sequence[Space]] | None = None

    def ask(self, request: Request, delay: float = 0, from_top: bool = True) -> None:
        """Run the request and show its result, unless it is the one that was last asked of these spaces."""
        spaces = self.state.spaces[: 1 if request.spaces_needed == 1 else None]
        if len(spaces) < request.spaces_needed:
            self.tell("This needs a second space. Open one with “vectors…”, or from the palette.", "note")
            return
        if self._asked == (request, spaces):
            return
        self.forget()
        self._asked = (request, spaces)

        def work(progress: Progress) -> tuple[Result, list[Block]]:
            with formatting_errors():
                result = request.run(spaces, progress)
            return result, with_short_texts(result.blocks(), result, spaces)

        def done(outcome: tuple[Result, list[Block]]) -> None:
            result, blocks = outcome
            self.shown = Shown(request, spaces, result)
            self.show(blocks, from_top)
            self.finished(self.shown)

        self.runner.submit(self, work, done, lambda error: self.tell(str(error), "warning"), delay)

    def forget(self) -> None:
        self.runner.cancel(self)
        self.shown = self._asked = None
        self.dim()

    def tell(self, message: str, tone: Tone = "note") -> None:
        self.forget()
        self.show([Text(message, tone)], from_top=True)

    def finished(self, shown: Shown) -> None:
        """A result has just been shown."""
