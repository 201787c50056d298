"""The app, which only wires: one State, one Runner, one list of actions."""

from functools import partial
from typing import ClassVar, cast

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container

from wordmap.core.session.settings import load_settings
from wordmap.core.sources.source import Source

from . import navigation, spaces
from .actions import ACTIONS, ActionName
from .base_app import BaseApp
from .focus import focus_tab
from .handlers import run_action
from .names import TALL
from .palette import Commands
from .start import Start
from .state import State
from .tab_table import make_tab
from .themes import DARK, LIGHT
from .widgets.bars import BottomBar, ExplanationLine, TopBar


def _bindings() -> list[BindingType]:
    bindings: list[BindingType] = []
    for name, action in ACTIONS.items():
        if action.keys:
            bindings.append(Binding(action.keys, f"act('{name}')", show=False, priority=True))
        if action.plain_keys:
            bindings.append(Binding(action.plain_keys, f"act('{name}')", show=False))
    return bindings


class WordmapApp(BaseApp):
    TITLE = "wordmap"
    VERTICAL_BREAKPOINTS = [(0, "short"), (TALL, "tall")]  # noqa: RUF012
    CSS_PATH = "app.tcss"
    COMMANDS: ClassVar = {Commands}
    BINDINGS: ClassVar[list[BindingType]] = _bindings()

    def __init__(self, start: Start) -> None:
        settings = load_settings()
        super().__init__(State(protocol=start.protocol, probe_words=settings.probe_words))
        self._start = start
        self.animation_level = "none"
        for theme in (DARK, LIGHT):
            self.register_theme(theme)
        self.theme = settings.theme if settings.theme in self.available_themes else DARK.name

    def compose(self) -> ComposeResult:
        yield TopBar()
        yield Container(make_tab("Explore"), id="tabs-body")
        yield ExplanationLine()
        yield BottomBar()

    def on_mount(self) -> None:
        state = self.state
        state.action_requested.connect(self.action_act)
        state.link_chosen.connect(partial(navigation.follow, self))
        state.watch(["tab"], lambda: self.call_next(self._show_tab))
        state.watch(["full"], lambda: focus_tab(self.main_screen, state))
        state.watch(["explanation"], lambda: self.main_screen.set_class(bool(state.explanation), "explaining"))
        start = self._start
        if start.saved:
            spaces.take_over(self, start.saved, reopen_last=start.source is None)
        if start.source or not start.saved:
            spaces.open_space(self, start.source or Source("sample"), then=self._open_report_or_lesson)

    def _open_report_or_lesson(self) -> None:
        if self._start.report:
            spaces.open_report(self, self._start.report)
        if self._start.lesson:
            from .dialogs import lessons

            lessons.start(self, self._start.lesson, self._start.lesson_source)

    def on_unmount(self) -> None:
        self.runner.close()

    async def _show_tab(self) -> None:
        body = self.main_screen.query_one("#tabs-body")
        if all(child.id != self.state.tab for child in body.children):
            await body.mount(make_tab(self.state.tab))
        for child in body.children:
            child.display = child.id == self.state.tab
        focus_tab(self.main_screen, self.state)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Whether a key's action applies now. If not, Textual offers the key to the next binding."""
        if action != "act":
            return True
        name = cast(ActionName, parameters[0])
        if name == "quit":
            return True
        if name == "cancel" and not self.runner.status:
            return False
        is_dialog_open = len(self.screen_stack) > 1
        return not is_dialog_open and ACTIONS[name].tab in (None, self.state.tab)

    def action_act(self, name: ActionName) -> None:
        # What has been typed counts, even if its own message is still on the way.
        self.state.action_starting.emit(name)
        with self.showing_errors():
            run_action(self, name)
