"""The top line, with the space and the tabs; and the bottom line, with keys or progress."""

from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal

from wordmap.core.space.names import distinct_names
from wordmap.core.wording import shortened

from ..blocks.sheet import bar
from ..state import TABS
from .base import Wired
from .chips import Chip, Chips, tab_chip

_HINTS = {
    "Explore": ("next_step", "toggle_exclusion", "keep", "export", "palette", "help"),
    "Session": ("note", "remove", "undo", "export", "palette", "help"),
}
_OTHER_HINTS = ("back", "keep_view", "export", "palette", "help")
_WIDE_HINTS = ("next_side", "full_screen", "open", "quit")


class TopBar(Wired, Horizontal):
    def compose(self) -> ComposeResult:
        self._title, self._tabs = Chips(id="title", focusable=False), Chips(id="tabs", focusable=False)
        self._update()
        yield from (self._title, self._tabs)

    def on_mount(self) -> None:
        self.state.watch("space other noise tab session", self._update)

    def on_resize(self) -> None:
        self._update()

    def _update(self) -> None:
        state, space = self.state, self.state.space
        size = f" {len(space):,} × {space.dimensions}" if space else ""
        name = distinct_names([each.ref for each in state.spaces])[0] if space else "opening…"
        name = shortened(name, max(self.app.size.width - 55 - len(size), 8))
        notes = [Chip("ⓘ", partial(self.wordmap.act, "info"), "warning")] if space and space.notes else []
        self._title.show(
            [Chip("wordmap", role="heading"), Chip(name + size, partial(self.wordmap.act, "open")), *notes]
        )
        labels = {tab: tab for tab in TABS} | (
            {"Session": f"Session {len(state.session)}"} if len(state.session) else {}
        )
        self._tabs.show([tab_chip(labels[tab], tab == state.tab, partial(state.set, tab=tab)) for tab in TABS])


class BottomBar(Chips):
    def __init__(self) -> None:
        super().__init__(focusable=False)
        self._status: tuple[str, float | None] | None = None

    def on_mount(self) -> None:
        self.state.watch("tab", self._update)
        self.set_interval(0.1, self._poll)

    def on_resize(self) -> None:
        self._update()

    def _poll(self) -> None:
        if self.runner.status != self._status:
            self._status = self.runner.status
            self._update()

    def _update(self) -> None:
        from ..actions import ACTIONS

        names = _HINTS.get(self.state.tab, _OTHER_HINTS) + (_WIDE_HINTS[2 * (self.state.tab != "Explore") :])
        progress = []
        if self._status:
            label, share = self._status
            names, meter = ("cancel",), "" if share is None else f"{bar(share * 16):·<16} {share:.0%}"
            progress = [Chip(shortened(label, max(self.size.width - 38, 10))), Chip(meter, role="bar")]
        hints = [Chip(ACTIONS[n].hint, partial(self.wordmap.act, n), "note", ACTIONS[n].key_name) for n in names]
        self.show(progress + hints)
