"""The panel beside the map: the atlas's lists, or else what the user chose."""

from functools import partial

from textual.app import ComposeResult
from textual.containers import Vertical

from wordmap.core.analyses.atlas.result import AtlasResult, ListName
from wordmap.core.blocks import Block, Link, notes

from ..links import Choice
from ..signals import Signal
from ..widgets.chips import Chips, action_chips, fitting_chips, tab_chip
from ..widgets.result_view import ResultView, Shown
from ..wiring import Wired

_MOST_LISTED = 200
_WIDE = 44


class _View(ResultView):
    """Its `shown` is the whole atlas, so that this is what gets kept or saved."""

    def __init__(self, chosen: Signal[Link]) -> None:
        super().__init__(id="atlas-panel", classes="pane")
        self._chosen = chosen

    def choose(self, link: Link) -> None:
        """All but an action leads into the map."""
        (self.state.link_chosen if isinstance(link, Choice) else self._chosen).emit(link)


class Panel(Wired, Vertical):
    def __init__(self) -> None:
        super().__init__()
        self.chosen: Signal[Link] = Signal()
        self._view = _View(self.chosen)
        self._tabs = Chips(classes="on-top", focusable=False)
        self._list_name: ListName = "clusters"
        self._is_on_the_list = True
        self._cursor_in_list = 0

    def compose(self) -> ComposeResult:
        yield self._view
        yield self._tabs
        tools = action_chips(self, {"add to report": "keep_view", "save as…": "save_view"})
        yield Chips(tools, classes="on-bottom", focusable=False)

    @property
    def _result(self) -> AtlasResult | None:
        result = self._view.shown.result if self._view.shown else None
        return result if isinstance(result, AtlasResult) else None

    def take(self, shown: Shown | None) -> None:
        """A finished atlas, or None while there is none."""
        self._view.shown = shown
        self.show_list("values" if self._result and self._result.colour else "clusters")

    def show(self, blocks: list[Block]) -> None:
        """In place of the list."""
        if self._is_on_the_list:
            self._cursor_in_list = self._view.cursor
        self._is_on_the_list = False
        self._view.show(blocks, from_top=True)
        self._show_tabs()

    def show_list(self, name: ListName) -> None:
        result = self._result
        is_narrow = self.size.width < _WIDE
        self.show([*result.listing(name, _MOST_LISTED, is_narrow), *notes(result.notes)] if result else [])
        self._list_name = name
        self._is_on_the_list = True
        self._show_tabs()

    def back_to_the_list(self) -> None:
        """At the row where it was left."""
        cursor = self._view.cursor if self._is_on_the_list else self._cursor_in_list
        self.show_list(self._list_name)
        if cursor:
            self._view.point_at(cursor)

    def show_next_list(self) -> None:
        if self._result:
            names = self._result.list_names
            self.show_list(names[(names.index(self._list_name) + 1) % len(names)])

    def on_resize(self) -> None:
        if self._is_on_the_list:
            self.back_to_the_list()
        self._show_tabs()

    def _show_tabs(self) -> None:
        names = self._result.list_names if self._result else []
        in_sight = self._list_name if self._is_on_the_list else None
        chips = [tab_chip(name, name == in_sight, partial(self.show_list, name)) for name in names]
        current = names.index(self._list_name) if names else 0
        self._tabs.show(fitting_chips(chips, current, self.size.width - 2))
