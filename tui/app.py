"""The app, which only wires: one State, one Runner, one list of actions."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container

from wordmap.core.analyses.following import follow
from wordmap.core.blocks import Link
from wordmap.core.errors import WordmapError
from wordmap.core.protocol import CHOICES, Protocol
from wordmap.core.result import Request
from wordmap.core.session.log import Saved, Session
from wordmap.core.session.settings import change_settings, load_settings
from wordmap.core.sources.source import Source
from wordmap.core.wording import visible

from . import keeping, navigation, spaces
from .actions import ACTIONS
from .explore.explore import Explore
from .links import Choice
from .ordered_keys import OrderedKeysApp
from .palette import Commands
from .runner import Runner
from .state import State
from .themes import DARK, LIGHT
from .widgets.bars import BottomBar, TopBar
from .widgets.result_view import ResultView, Shown

if TYPE_CHECKING:
    from wordmap.core.session.lessons import Lesson

_FIRST_FOCUS = {"Explore": "#query", "Session": "#entries", "Bias": "#Bias .pane", "Benchmark": "#Benchmark .pane"}


class Start(NamedTuple):
    source: Source | None = None
    protocol: Protocol = Protocol()
    saved: Saved | None = None
    report: str | None = None
    lesson: "Lesson | None" = None
    lesson_source: Source | None = None


class WordmapApp(OrderedKeysApp):
    TITLE = "wordmap"
    CSS_PATH = "app.tcss"
    COMMANDS: ClassVar = {Commands}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(keys, f"act('{name}')", show=False, priority=everywhere)
        for name, action in ACTIONS.items()
        for keys, everywhere in ((action.keys, True), (action.plain_keys, False))
        if keys
    ]

    def __init__(self, start: Start) -> None:
        super().__init__()
        settings = load_settings()
        self.state: State = State(protocol=start.protocol, probe_words=settings.probe_words)
        self.runner: Runner = Runner(self.call_later, self.complain)
        self.visited: list[str] = []
        self._start, self._trail = start, list[tuple[str, Request | None]]()
        self.animation_level = "none"
        for theme in (DARK, LIGHT):
            self.register_theme(theme)
        self.theme = settings.theme if settings.theme in self.available_themes else DARK.name

    def compose(self) -> ComposeResult:
        yield from (TopBar(), Container(Explore(id="Explore"), id="tabs-body"), BottomBar())

    def on_mount(self) -> None:
        start = self._start
        self.state.watch("tab", lambda: self.call_next(self._show_tab))
        self.state.watch("full", self.focus_tab)
        self.state.watch("veiled", lambda: self.screen_stack[0].set_class(self.state.veiled, "veiled"))
        if start.saved:
            spaces.take_over(self, start.saved, reopen_last=start.source is None)
        if start.source or not start.saved:
            spaces.open_space(self, start.source or Source("sample"), then=self._go_on)

    def _go_on(self) -> None:
        if self._start.report:
            spaces.open_report(self, self._start.report)
        if self._start.lesson:
            from . import lesson_strip

            lesson_strip.start(self, self._start.lesson, self._start.lesson_source)

    def on_unmount(self) -> None:
        self.runner.close()

    async def _show_tab(self) -> None:
        tab, body = self.state.tab, self.screen_stack[0].query_one("#tabs-body")
        if all(child.id != tab for child in body.children):
            await body.mount(getattr(import_module(f"{__package__}.tabs.{tab.lower()}"), f"{tab}Tab")(id=tab))
        for child in body.children:
            child.display = child.id == self.state.tab
        self.focus_tab()

    def focus_tab(self) -> None:
        screen, state = self.screen_stack[0], self.state
        if not (screen.has_class("teaching") and screen.focused and screen.focused.id == "lesson-answer"):
            for widget in screen.query(
                "#side-view" if state.full and state.tab == "Explore" else _FIRST_FOCUS[state.tab]
            ):
                widget.focus()

    def focus_query(self) -> None:
        self.state.set(tab="Explore")
        self.call_after_refresh(self.screen_stack[0].query_one("#query").focus)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action != "act" or parameters == ("quit",):
            return True
        name = str(parameters[0])
        if name == "cancel" and not self.runner.status:
            return False
        return len(self.screen_stack) == 1 and ACTIONS[name].tab in (None, self.state.tab)

    def act(self, name: str) -> None:
        # What has been typed counts, even if its own message is still on the way.
        for field in self.screen_stack[0].query("QueryInput, LessonStrip"):
            field.commit()  # type: ignore[attr-defined]
        with self.explaining():
            ACTIONS[name].run(self)

    def action_act(self, name: str) -> None:
        self.act(name)

    def leave(self) -> None:
        """What has just been kept is saved first."""
        self.runner.submit_in_turn(lambda _: None, lambda _: self.exit())
        self.set_timer(1, self.exit)

    def say(
        self, message: str, severity: Literal["information", "warning", "error"] = "information", seconds: float = 6
    ) -> None:
        self.notify(visible(message), severity=severity, timeout=seconds, markup=False)

    def complain(self, error: WordmapError) -> None:
        self.say(str(error), "error")

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except WordmapError as error:
            self.complain(error)

    @contextmanager
    def changing_session(self) -> Iterator[Session]:
        with self.explaining():
            yield self.state.session
        self.state.announce("session")

    def keep(self, asked: Request | Shown) -> None:
        with self.explaining():
            keeping.keep(self, asked)

    def view_in_sight(self) -> Shown | None:
        views = self.screen_stack[0].query(f"#{self.state.tab} ResultView").results(ResultView)
        return next((view.shown for view in views), None)

    def follow(self, link: Link) -> None:
        """Go where a row leads: to a request, or by a dialog's function."""
        if isinstance(link, Choice):
            with self.explaining():
                link.take()
            return
        request = follow(link, self.state.protocol, self.state.benchmark)
        if request is None:
            return
        self.visited.append(self.state.text)
        self._trail.append((self.state.tab, self.state.benchmark))
        navigation.show(self.state, request)
        if request.kind_name == "info":
            self.act("info")

    def go_back(self) -> None:
        state, screen = self.state, self.screen_stack[0]
        if state.tab == "Explore" and state.full:
            state.set(full=False)
        elif state.tab == "Explore" and screen.focused is not screen.query_one("#answers"):
            screen.query_one("#answers").focus()
        elif self._trail:
            tab, benchmark = self._trail.pop()
            state.set(tab=tab, benchmark=benchmark, text=self.visited.pop() if tab == state.tab else state.text)

    def step_by(self, by: int, wrap: bool = False) -> None:
        if count := self.state.step_count:
            step = (self.state.step or count) + by
            self.go_to_step((step - 1) % count + 1 if wrap else step)

    def go_to_step(self, step: int) -> None:
        self.state.set(tab="Explore", step=None if step >= self.state.step_count else max(step, 1))

    @property
    def protocol_field(self) -> str:
        return "benchmark_protocol" if self.state.tab == "Benchmark" else "protocol"

    def cycle(self, name: str, field: str) -> None:
        protocol: Protocol = getattr(self.state, field)
        values: tuple[Any, ...] = CHOICES.get(name, (False, True))
        self.state.set(
            **{field: protocol.replace(**{name: values[(values.index(getattr(protocol, name)) + 1) % len(values)]})}
        )

    def switch_theme(self) -> None:
        self.theme = LIGHT.name if self.current_theme.dark else DARK.name
        change_settings(theme=self.theme)
