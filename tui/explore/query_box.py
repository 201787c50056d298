"""The query, with completion and history, and the crumbs of its steps."""

import asyncio
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.suggester import Suggester

from wordmap.core.analyses.neighbours import Neighbours
from wordmap.core.query.tokens import word_at_end
from wordmap.core.quoting import as_typed
from wordmap.core.session.settings import load_settings
from wordmap.core.space.suggest import complete
from wordmap.core.wording import shortened

from ..blocks.sheet import width_of
from ..state import State
from ..widgets.base import Field, Wired, plain
from ..widgets.chips import Chip, Chips, tab_chip


class _Completer(Suggester):
    def __init__(self, state: State) -> None:
        super().__init__(use_cache=False, case_sensitive=True)
        self._state = state

    async def get_suggestion(self, value: str) -> str | None:
        prefix, space = word_at_end(value), self._state.space
        word = await asyncio.to_thread(complete, space, prefix) if space and prefix else None
        return value + word[len(prefix) :] if word and word.isprintable() and as_typed(word) == word else None


class QueryInput(Wired, Field):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("up", "recall(1)"), Binding("down", "recall(-1)")]

    def on_mount(self) -> None:
        self.suggester = _Completer(self.state)
        self._history: list[str] = []
        self._age = 0
        self.state.watch("text", lambda: self.put(self.state.text))

    def on_input_changed(self) -> None:
        self.commit()

    def commit(self) -> None:
        """The value as it is now: in a burst of keys, only the last is worth answering."""
        self.state.set(text=self.value)

    async def action_submit(self) -> None:
        self.wordmap.act("keep")

    def action_recall(self, by: int) -> None:
        if not self._age or self._history[self._age] != self.value:
            earlier = [*load_settings().history, *self.wordmap.visited]
            self._age, self._history = 0, list(dict.fromkeys([self.value, *reversed(earlier)]))
        self.commit()
        self._age = min(max(self._age + by, 0), len(self._history) - 1)
        self.state.set(text=self._history[self._age])


class QueryBox(Wired, Vertical):
    def compose(self) -> ComposeResult:
        self._input = QueryInput(
            placeholder="king - man + woman      hot ~ cold      go : went :: {run, eat} : ?", id="query"
        )
        self._input.border_title = "Query"
        self._crumbs = Chips(id="crumbs", focusable=False)
        yield from (self._input, self._crumbs)

    def on_mount(self) -> None:
        self.state.watch("answer problem", self._update)

    def on_resize(self) -> None:
        self._update()

    def _update(self) -> None:
        answer = self.state.answer
        if not isinstance(answer, Neighbours):
            if answer or self.state.problem:
                self._label("Query", "", [])
            return
        room, current = self.size.width - 20, answer.step - 1
        labels = list(answer.steps)
        if sum(width_of(label) + 5 for label in labels) > room:
            labels = [
                shortened(step.removeprefix(before).strip(), 16)
                for before, step in zip(["", *labels], labels, strict=False)
            ]
        shown = sorted(
            sorted(range(len(labels)), key=lambda i: abs(i - current))[
                : max(room // (max(map(width_of, labels)) + 5), 3)
            ]
        )
        shown = list(range(len(labels))) if sum(width_of(label) + 5 for label in labels) <= room else shown
        crumbs = [tab_chip(labels[i], i == current, partial(self.wordmap.go_to_step, i + 1)) for i in shown]
        chips = [each for crumb in crumbs for each in (Chip("›", role="note"), crumb)][1:]
        title = f"Query · offset {answer.offset}" if answer.offset else "Query"
        self._label(title, f"step {answer.step} of {len(labels)}", chips)

    def _label(self, title: str, subtitle: str, crumbs: list[Chip]) -> None:
        self._input.border_title, self._input.border_subtitle = plain(title), subtitle
        self._crumbs.show(crumbs)
