"""What the Bias and Benchmark tabs share: things to choose, and a result that can be gone into and come back from."""

from functools import partial

from textual.app import ComposeResult
from textual.containers import Vertical

from wordmap.core.result import Request

from ..widgets.base import Wired, plain
from ..widgets.chips import Chip, Chips
from ..widgets.result_view import ResultView, Shown


class _View(ResultView):
    keeps: Request | None = None

    def finished(self, shown: Shown) -> None:
        if shown.request == self.keeps:
            self.keeps = None
            self.wordmap.keep(shown)


class Workbench(Wired, Vertical):
    """The tab's name in lower case is its field in the State."""

    TAB = ""

    def controls(self) -> ComposeResult:
        return ()

    def menu(self) -> list[Chip]:
        raise NotImplementedError

    def first_request(self) -> Request:
        raise NotImplementedError

    @property
    def request(self) -> Request:
        request: Request | None = getattr(self.state, self.TAB.lower())
        return request or self.first_request()

    def compose(self) -> ComposeResult:
        self._menu, self.view = Chips(classes="menu"), _View(classes="pane result")
        yield self._menu
        yield from self.controls()
        tools = {"keep": "keep_view", "save as…": "save_view"}
        with Vertical(classes="framed"):
            yield self.view
            chips = [Chip(label, partial(self.wordmap.act, action), "code") for label, action in tools.items()]
            yield Chips(chips, classes="on-bottom", focusable=False)

    def on_mount(self) -> None:
        self.state.watch(f"tab space other noise {self.TAB.lower()}", self.update)
        self.update()

    def start(self, request: Request) -> None:
        """What the user chooses to run goes into the session."""
        self.view.keeps = request
        if self.view.shown and self.view.shown.request == request:
            self.view.finished(self.view.shown)
        self.put(request)
        self.update()

    def put(self, request: Request) -> None:
        self.state.set(**{self.TAB.lower(): request})

    def update(self) -> None:
        if self.state.tab == self.TAB and self.state.space:
            self._menu.show(self.menu())
            self.view.border_title = plain(self.request.title)
            self.view.ask(self.request)
