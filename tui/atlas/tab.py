"""The Atlas tab: it has the atlas computed, and shows it while it settles."""

import time
from collections.abc import Callable
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.widgets import Static

from wordmap.core.analyses.atlas.caching import layout_of
from wordmap.core.analyses.atlas.request import Atlas
from wordmap.core.analyses.links import QueryText
from wordmap.core.arrays import Floats, Ints
from wordmap.core.errors import WordmapError
from wordmap.core.progress import Progress
from wordmap.core.space.space import Space
from wordmap.core.wording import shortened

from ..blocks.cloud import Dots
from ..runner import CancelledByUser
from ..widgets.base import Field, plain
from ..widgets.chips import Chip, Chips
from ..widgets.result_view import Shown
from ..wiring import Wired
from .choosing import Chooser, ShownAtlas
from .map_view import ZOOM, MapView
from .panel import Panel
from .scene import Scene
from .settings import ask_for_colour, ask_for_size, atlas_wanted

_SECONDS_A_DRAFT = 0.15
_TYPING_PAUSE = 0.15


class _FindField(Field):
    """While it is empty, left and right move the map."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("left", "sideways(-1)"), Binding("right", "sideways(1)")]

    def action_sideways(self, by: int) -> None:
        if self.value:
            self.cursor_position += by
        else:
            self.screen.query_one(MapView).action_pan(by, 0)


class AtlasTab(Wired, Vertical):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "pan(-1)"),
        Binding("down", "pan(1)"),
        Binding("pageup", f"zoom({ZOOM})"),
        Binding("pagedown", f"zoom({1 / ZOOM})"),
        Binding("enter", "explore"),
        Binding("slash", "find"),
        Binding("escape", "let_go"),
        Binding("c", "colour"),
        Binding("w", "size"),
        Binding("n", "next_list"),
    ]

    class Drafted(Message):
        def __init__(self, asked: object, dots: Dots) -> None:
            super().__init__()
            self.asked = asked
            self.dots = dots

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self._field = _FindField(placeholder="Type a word to fly there, or an analogy to see its arrows", id="find")
        self._map = MapView(id="atlas-map", classes="pane")
        self._panel = Panel()
        self._legend = Chips(id="legend", focusable=False)
        self._trust = Static(id="trust")
        self._chooser = Chooser(self, self._field, self._map, self._panel)
        self._asked: tuple[Atlas, Space] | None = None
        self._finished: tuple[Atlas, Space] | None = None

    def compose(self) -> ComposeResult:
        tools: dict[str, Callable[[], object]] = {
            "+": partial(self.action_zoom, ZOOM),
            "−": partial(self.action_zoom, 1 / ZOOM),
            "all": self._map.action_show_all,
            "box": self._map.action_start_box,
            "colour…": self.action_colour,
            "words…": self.action_size,
            "full": self.requester("full_screen"),
        }
        chips = [Chip(label, choose, "code") for label, choose in tools.items()]
        yield self._field
        with Horizontal(classes="framed"):
            yield Vertical(self._map, Chips(chips, classes="on-bottom", focusable=False), id="atlas-left")
            yield self._panel
        yield self._legend
        yield self._trust

    def on_mount(self) -> None:
        self.state.watch(["tab", "space", "tab_request"], self._update)
        self.state.watch(["protocol"], self._find_again)
        self.state.watch(["full"], self._make_room)
        self._make_room()
        self._update()

    def _make_room(self) -> None:
        self._panel.display = not self.state.full

    def _update(self) -> None:
        space = self.state.space
        if self.state.tab != self.id or space is None:
            return
        request = atlas_wanted(self.state)
        if self._asked != (request, space):
            self._compute(request, space)

    def _compute(self, request: Atlas, space: Space) -> None:
        earlier = self._chooser.atlas
        asked = self._asked = (request, space)
        self._show(None)
        self._map.show(None, "Finding every word's neighbours…", keep_view=True)
        due = 0.0

        def draft(positions: Floats, clusters: Ints) -> None:
            nonlocal due
            if time.monotonic() > due:
                due = time.monotonic() + _SECONDS_A_DRAFT
                self.post_message(self.Drafted(asked, Dots(positions[:, 0], positions[:, 1], clusters)))

        def work(progress: Progress) -> ShownAtlas:
            layout = layout_of(space, request.top, progress, draft)
            result = request.run([space], progress)
            return ShownAtlas(space, layout, result, Scene.of(result))

        def done(atlas: ShownAtlas) -> None:
            self._finished = asked
            # A change of colours leaves the view where it is.
            is_same_map = earlier is not None and earlier.layout is atlas.layout
            self._map.show(atlas.scene, keep_view=is_same_map)
            self._show(atlas)
            self._chooser.find(flies=not is_same_map)

        self.runner.submit(self, work, done, self._failed)

    def on_atlas_tab_drafted(self, message: Drafted) -> None:
        if message.asked is self._asked and self.runner.is_running(self):
            self._map.show(Scene(message.dots))

    def _failed(self, error: WordmapError) -> None:
        """The last finished map of this space comes back, if there is one."""
        failed = self._asked
        self._asked = None
        if self._finished and self._finished != failed and self._finished[1] is self.state.space:
            self.show_error(error)
            self.state.set(tab_request=self._finished[0])
            return
        is_cancelled = isinstance(error, CancelledByUser)
        self._map.show(None, "Stopped. Press Enter to start again." if is_cancelled else str(error))

    def _show(self, atlas: ShownAtlas | None) -> None:
        """All that is around the map: its title, the panel, the legend, and how far to trust it."""
        result = atlas.result if atlas else None
        self.runner.cancel(self._chooser)
        self._chooser.atlas = atlas
        self._panel.take(Shown(self._asked[0], [atlas.space], atlas.result) if atlas and self._asked else None)
        self._map.border_title = plain(result.coverage if result else "Atlas")
        self._trust.update(plain(result.trust if result else ""))
        legend = [
            Chip(f"■ {shortened(value, 18)}", partial(self._chooser.choose_value, value), f"dots {group}")
            for group, value in enumerate(result.legend if result else (), 1)
        ]
        self._legend.display = bool(legend)
        self._legend.show(legend)

    def _find_again(self) -> None:
        if self._field.value:
            self._chooser.find(flies=False)

    def on_input_changed(self) -> None:
        self._chooser.find(flies=True, delay=_TYPING_PAUSE)

    def on_input_submitted(self) -> None:
        self.action_explore()

    def action_explore(self) -> None:
        if self._asked is None:
            self._update()
        elif self._field.value.strip():
            self.state.link_chosen.emit(QueryText(self._field.value, self.state.protocol))
        else:
            self._map.action_choose_middle()

    def action_let_go(self) -> None:
        """Of the field, so that letters are keys; then of what is chosen; and then of the zoom."""
        if self._field.has_focus:
            self._map.focus()
        elif self._chooser.has_chosen:
            self._chooser.let_go()
        else:
            self._map.action_show_all()

    def action_pan(self, down: int) -> None:
        self._map.action_pan(0, down)

    def action_zoom(self, factor: float) -> None:
        self._map.action_zoom(factor)

    def action_colour(self) -> None:
        ask_for_colour(self.app, self.state)

    def action_size(self) -> None:
        ask_for_size(self.app, self.state)

    def action_next_list(self) -> None:
        self._panel.show_next_list()

    def action_find(self) -> None:
        self._field.focus()
