"""The top line, with the space and the tabs; a line that explains; and the bottom line, with keys or progress."""

from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.widget import Widget

from wordmap.core.space.names import distinct_names
from wordmap.core.wording import shortened

from ..actions import ACTIONS, ActionName
from ..blocks.sheet import bar, width_of
from ..names import TABS, Tab
from ..tab_table import TAB_ROWS
from ..wiring import Wired
from .base import plain
from .chips import Chip, Chips, tab_chip


class TopBar(Wired, Horizontal):
    def compose(self) -> ComposeResult:
        self._title = Chips(id="title", focusable=False)
        self._tabs = Chips(id="tabs", focusable=False)
        self._update()
        yield self._title
        yield self._tabs

    def on_mount(self) -> None:
        self.state.watch(["space", "other", "noise", "tab", "session"], self._update)

    def on_resize(self) -> None:
        self._update()

    def _update(self) -> None:
        state = self.state
        space = self.state.space
        size = f" {len(space):,} × {space.dimensions}" if space else ""
        if space and self.app.size.width >= 100:
            size = f": {len(space):,} words × {space.dimensions} numbers"
        name = distinct_names([each.ref for each in state.spaces])[0] if space else "opening…"
        if space and space.is_model:
            name = name.rpartition("/")[2].removeprefix("model:")
        name = shortened(name, max(self.app.size.width - 62 - len(size), 8))
        notes = [Chip("ⓘ", self.requester("info"), "warning")] if space and space.notes else []
        self._title.show([Chip("wordmap", role="heading"), Chip(name + size, self.requester("open")), *notes])
        labels: dict[Tab, str] = {tab: tab for tab in TABS}
        if len(state.session):
            labels["Session"] = f"Session {len(state.session)}"
        self._tabs.show([tab_chip(labels[tab], tab == state.tab, partial(state.set, tab=tab)) for tab in TABS])


class ExplanationLine(Wired, Widget):
    """What the selected column or term means or, with none selected, something to try."""

    def on_mount(self) -> None:
        self.state.watch(["explanation", "tab"], self.refresh)

    def render(self) -> Content:
        text = self.state.explanation or TAB_ROWS[self.state.tab].invitation
        with_keys = f"{text}  (e: next term)"
        fits = (
            self.state.explanation and width_of(with_keys) < self.size.width and not isinstance(self.app.focused, Chips)
        )
        return plain(with_keys if fits else text)


class BottomBar(Chips):
    def __init__(self) -> None:
        super().__init__(focusable=False)
        self._status: tuple[str, float | None] | None = None

    def on_mount(self) -> None:
        self.state.watch(["tab"], self._update)
        self.set_interval(0.1, self._poll)

    def on_resize(self) -> None:
        self._update()

    def _poll(self) -> None:
        if self.runner.status != self._status:
            self._status = self.runner.status
            self._update()

    def _update(self) -> None:
        if self._status is None:
            self.show([self._hint(name) for name in TAB_ROWS[self.state.tab].hints])
            return
        label, share = self._status
        label = shortened(label, max(self.size.width - 38, 10))
        meter = "" if share is None else f"{bar(share * 16):·<16} {share:.0%}"
        self.show([Chip(label), Chip(meter, role="bar"), self._hint("cancel")])

    def _hint(self, name: ActionName) -> Chip:
        action = ACTIONS[name]
        return Chip(action.hint, self.requester(name), "note", action.key_name)
