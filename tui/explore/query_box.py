"""The query, with completion and history, and the crumbs of its steps."""

import asyncio
from collections.abc import Sequence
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
from ..widgets.base import Field, plain
from ..widgets.chips import Chip, Chips, tab_chip
from ..wiring import Wired

_CRUMB_MARGIN = 5


class _Completer(Suggester):
    def __init__(self, state: State) -> None:
        super().__init__(use_cache=False, case_sensitive=True)
        self._state = state

    async def get_suggestion(self, value: str) -> str | None:
        prefix = word_at_end(value)
        space = self._state.space
        word = await asyncio.to_thread(complete, space, prefix) if space and prefix else None
        return value + word[len(prefix) :] if word and word.isprintable() and as_typed(word) == word else None


class QueryInput(Wired, Field):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("up", "recall(1)"), Binding("down", "recall(-1)")]

    def on_mount(self) -> None:
        self.suggester = _Completer(self.state)
        self._history: list[str] = []
        self._age = 0
        self.state.watch(["text"], lambda: self.put(self.state.text))
        self.state.action_starting.connect(lambda _: self.commit())

    def on_input_changed(self) -> None:
        self.commit()

    def commit(self) -> None:
        """The value as it is now: in a burst of keys, only the last is worth answering."""
        self.state.set(text=self.value)

    async def action_submit(self) -> None:
        self.state.action_requested.emit("keep")

    def action_recall(self, by: int) -> None:
        """Walk the history. It is read anew once the text has been edited, and starts with that text."""
        if not self._age or self._history[self._age] != self.value:
            earlier = [*load_settings().history, *(visit.text for visit in self.state.visits)]
            self._age = 0
            self._history = list(dict.fromkeys([self.value, *reversed(earlier)]))
        self.commit()
        self._age = min(max(self._age + by, 0), len(self._history) - 1)
        self.state.set(text=self._history[self._age])


def _fit_steps(steps: Sequence[str], current: int, room: int) -> tuple[list[str], list[int]]:
    """A label for each step, and the places of those to show.

    Where whole steps do not fit, each is cut to the term that it adds. If that is not enough, only those nearest the
    current step are shown.
    """

    def fits(labels: list[str]) -> bool:
        return sum(width_of(label) + _CRUMB_MARGIN for label in labels) <= room

    labels = list(steps)
    places = list(range(len(steps)))
    if not fits(labels):
        pairs = zip(["", *steps], steps, strict=False)
        labels = [shortened(step.removeprefix(before).strip(), 16) for before, step in pairs]
    if not fits(labels):
        widest = max(map(width_of, labels)) + _CRUMB_MARGIN
        nearest_first = sorted(places, key=lambda place: abs(place - current))
        places = sorted(nearest_first[: max(room // widest, 3)])
    return labels, places


class QueryBox(Wired, Vertical):
    def compose(self) -> ComposeResult:
        self._input = QueryInput(
            placeholder="king - man + woman      hot ~ cold      go : went :: {run, eat} : ?", id="query"
        )
        self._input.border_title = "Query"
        self._crumbs = Chips(id="crumbs", focusable=False)
        yield self._input
        yield self._crumbs

    def on_mount(self) -> None:
        self.state.watch(["answer", "problem"], self._update)

    def on_resize(self) -> None:
        self._update()

    def _update(self) -> None:
        answer = self.state.answer
        if not isinstance(answer, Neighbours):
            if answer or self.state.problem:
                self._label("Query", "", [])
            return
        current = answer.step - 1
        labels, shown = _fit_steps(answer.steps, current, room=self.size.width - 20)
        crumbs = [tab_chip(labels[i], i == current, partial(self.state.go_to_step, i + 1)) for i in shown]
        chips = [each for crumb in crumbs for each in (Chip("›", role="note"), crumb)][1:]
        title = f"Query · adds the difference (offset) {answer.offset}" if answer.offset else "Query"
        self._label(title, f"step {answer.step} of {len(labels)}", chips)

    def _label(self, title: str, subtitle: str, crumbs: list[Chip]) -> None:
        self._input.border_title = plain(title)
        self._input.border_subtitle = subtitle
        self._crumbs.show(crumbs)
