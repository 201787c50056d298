"""What the Bias and Benchmark tabs share: things to choose, and a result that can be gone into and come back from."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Vertical

from wordmap.core.result import Request

from ..names import Tab
from ..state import FieldName
from ..widgets.base import plain
from ..widgets.chips import Chip, Chips, action_chips
from ..widgets.result_view import ResultView
from ..wiring import Wired


class Workbench(Wired, Vertical):
    TAB: ClassVar[Tab]
    FIELD: ClassVar[FieldName]
    """The field of the State that holds this tab's request."""

    def controls(self) -> ComposeResult:
        return ()

    def menu(self) -> list[Chip]:
        raise NotImplementedError

    @property
    def request(self) -> Request:
        """The one in the State or, before any is chosen, the one that the tab opens with."""
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        self._menu = Chips(classes="menu")
        self.view = ResultView(classes="pane result")
        yield self._menu
        yield from self.controls()
        with Vertical(classes="framed"):
            yield self.view
            chips = action_chips(self, {"add to report": "keep_view", "save as…": "save_view"})
            yield Chips(chips, classes="on-bottom", focusable=False)

    def on_mount(self) -> None:
        self.state.watch(["tab", "space", "other", "noise", self.FIELD], self.update)
        self.update()

    def put(self, request: Request) -> None:
        """Write the request into the State."""
        raise NotImplementedError

    def update(self) -> None:
        if self.state.tab == self.TAB and self.state.space:
            self._menu.show(self.menu())
            self.view.border_title = plain(self.request.title)
            self.view.ask(self.request)
