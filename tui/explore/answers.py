"""The ranked table. This pane answers the query, and publishes the answer for the others."""

import time
from functools import partial
from typing import ClassVar

from msgspec import structs
from textual.binding import Binding, BindingType

from wordmap.core import limits
from wordmap.core.analyses.long_texts import with_short_texts
from wordmap.core.analyses.neighbours import Neighbours
from wordmap.core.blocks import Block, Text
from wordmap.core.errors import DownloadNeeded, WordmapError
from wordmap.core.progress import Progress
from wordmap.core.result import Result
from wordmap.core.wording import shortened

from ..runner import typing_pause
from ..widgets.base import plain
from ..widgets.block_view import BlockView

FIRST_ROWS = 40
_PAUSE = 0.45


class Answers(BlockView):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("left", "threshold(-0.01)"), Binding("right", "threshold(0.01)")]

    def on_mount(self) -> None:
        self._k = FIRST_ROWS
        self.state.watch(["space", "protocol", "text", "step", "threshold", "columns"], self._restart)
        self.state.watch(["changes"], self._redraw)

    def _restart(self) -> None:
        self._k = FIRST_ROWS
        self.state.set(answer=None, selected=None, problem="", changes={}, moved_since="")
        self._ask(from_top=True)

    def _ask(self, from_top: bool) -> None:
        """With an index, a quick preview is shown first, and the exact answer replaces it."""
        space = self.state.space
        index = self.state.index
        query = self.state.query
        if space is None:
            return
        # Only a single expression has a table that scrolls on.
        if "~" not in query.text and "{" not in query.text:
            query = structs.replace(query, k=self._k)

        def exact(progress: Progress) -> tuple[Result, float]:
            started = time.perf_counter()
            return query.run([space], progress), time.perf_counter() - started

        delay = typing_pause(space)
        ask_exact = partial(self.runner.submit, self, exact, partial(self._answered, from_top), self._failed, delay)
        if index and from_top and not delay:
            from wordmap.core.analyses.index.preview import preview

            def previewed(result: Neighbours | None) -> None:
                if result:
                    self._paint(result, f"preview · finds {index.recall:.0%} of the top ten", from_top)
                ask_exact()

            self.runner.submit(self, lambda _: preview(space, index, query), previewed, self._failed)
        else:
            ask_exact()

    def _answered(self, from_top: bool, outcome: tuple[Result, float]) -> None:
        result, seconds = outcome
        self._paint(result, f"exact · {max(seconds * 1000, 1):.0f} ms", from_top)
        self.state.set(answer=result, step_count=len(getattr(result, "steps", ())))
        self.moved()

    def on_focus(self) -> None:
        self._select()

    def on_blur(self) -> None:
        # The row stays only while its text is being scrolled.
        if getattr(self.screen.focused, "id", None) != "remarks":
            self.state.set(selected=None)

    def moved(self) -> None:
        if self.has_focus:
            self._select()

    def _select(self) -> None:
        answer = self.state.answer
        if isinstance(answer, Neighbours) and self.cursor < len(answer.listing):
            hit, _ = answer.listing[self.cursor]
            self.state.set(selected=hit)

    def _paint(self, result: Result, status: str, from_top: bool) -> None:
        title = result.label if isinstance(result, Neighbours) else self.state.text
        self.border_title = plain(shortened(title, 200))
        self.border_subtitle = status
        self._status = status
        self.show(self._blocks(result), from_top)

    def _blocks(self, result: Result) -> list[Block]:
        if isinstance(result, Neighbours):
            return [result.table(self.state.changes)]
        # The pane's title and the switches above it already say these.
        # A ~ keeps to the cosine, and so may have another protocol than the switches show.
        is_as_shown = getattr(result, "protocol", None) == self.state.protocol
        said = ("query", "protocol") if is_as_shown else ("query",)
        blocks = [block for block in result.blocks() if not (isinstance(block, Text) and block.anchor in said)]
        return with_short_texts(blocks, result, self.state.spaces)

    def _redraw(self) -> None:
        if self.state.answer:
            since = self.state.moved_since and f"↑↓ since {shortened(self.state.moved_since, 20)} · "
            self.border_subtitle = plain(since + self._status)
            self.show(self._blocks(self.state.answer))

    def _failed(self, error: WordmapError) -> None:
        """Most errors are only half-typed queries, so the last table stays, and the message waits for a pause."""
        self.dim()
        self.border_subtitle = "an earlier answer" if self.blocks else ""
        if isinstance(error, DownloadNeeded):
            self.state.set(
                problem=f"This needs the model {error.name}, which is not here. Enter offers to download it."
            )
            return
        self.runner.submit(self, lambda _: str(error), lambda message: self.state.set(problem=message), delay=_PAUSE)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._ask_for_more()

    def on_resize(self) -> None:
        self._ask_for_more()

    def _ask_for_more(self) -> None:
        answer = self.state.answer
        is_near_end = self.scroll_y + self.size.height + 3 > len(self.sheet.lines)
        if isinstance(answer, Neighbours) and is_near_end and len(answer.neighbours) == self._k < limits.NEIGHBOURS:
            self._k = min(self._k * 3, limits.NEIGHBOURS)
            self._ask(from_top=False)

    def action_threshold(self, by: float) -> None:
        """Where there is no threshold to move, the arrows do what they do in any pane."""
        now = getattr(self.state.answer, "threshold", self.state.threshold)
        if now is None:
            self.action_sideways(1 if by > 0 else -1)
        else:
            self.state.set(threshold=min(max(round(now + by, 2), -1), 1))
