"""The map itself: it pans and zooms, and says which word, cluster or box the user chose."""

from typing import ClassVar

import numpy as np
from textual import events
from textual.binding import Binding, BindingType
from textual.strip import Strip
from textual.timer import Timer
from textual.widget import Widget

from wordmap.core.arrays import Floats, Ints
from wordmap.core.drawing.cloud import Viewport
from wordmap.core.drawing.placement import Cell

from ..blocks.canvas import Canvas
from ..blocks.sheet import wrapped
from ..signals import Signal
from ..themes import palette_for
from .scene import Labelled, Scene

ZOOM = 1.5
_MOST_ZOOM = 400
_READABLE_WORDS_A_CELL = 0.12
_FLIGHT_FRAMES = 8


class MapView(Widget, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left,h", "pan(-1, 0)"),
        Binding("right,l", "pan(1, 0)"),
        Binding("up,k", "pan(0, -1)"),
        Binding("down,j", "pan(0, 1)"),
        Binding("plus,equals_sign,pageup", f"zoom({ZOOM})"),
        Binding("minus,pagedown", f"zoom({1 / ZOOM})"),
        Binding("0,home", "show_all"),
        Binding("space", "choose_middle"),
        Binding("b", "start_box"),
        Binding("v", "choose_view"),
    ]
    ALLOW_SELECT = False

    def __init__(self, id: str, classes: str) -> None:
        super().__init__(id=id, classes=classes)
        self.word_chosen: Signal[str] = Signal()
        self.cluster_chosen: Signal[int] = Signal()
        self.box_chosen: Signal[Ints] = Signal()
        self.scene: Scene | None = None
        self.message = ""
        self._view: Viewport | None = None
        """None shows the whole map, however that and the pane change."""
        self._lines: list[Strip] | None = None
        self._labelled: list[Labelled] = []
        self._pressed: Cell | None = None
        self._dragged_to: Cell | None = None
        self._is_boxing = False
        self._flight: Timer | None = None

    @property
    def _cells(self) -> Cell:
        return max(self.size.width, 1), max(self.size.height, 1)

    @property
    def _whole(self) -> Viewport:
        assert self.scene
        return Viewport.around(self.scene.dots.xs, self.scene.dots.ys, self._cells)

    @property
    def view(self) -> Viewport:
        return self._view or self._whole

    def show(self, scene: Scene | None, message: str = "", keep_view: bool = False) -> None:
        self.scene = scene
        self.message = message
        if not keep_view:
            self._look(None)
        self.redraw()

    def redraw(self) -> None:
        self._lines = None
        self.refresh()

    def _look(self, view: Viewport | None, is_in_flight: bool = False) -> None:
        if self._flight and not is_in_flight:
            self._flight.stop()
        self._view = view
        self.redraw()

    def fly_to(self, xs: Floats, ys: Floats) -> None:
        """So that these points are in sight."""
        around = Viewport.around(xs, ys, self._cells, margin=1.5)
        self._fly(around._replace(scale=min(max(around.scale, self._reading_scale / 2), 1.2 * self._whole.scale)))

    def fly_close_to(self, x: float, y: float, radius: float) -> None:
        """So that what lies within the radius is spread out, and yet some of its surroundings are in sight."""
        scale = 1.5 * radius / self._cells[1]
        self._fly(Viewport(x, y, min(max(scale, self._reading_scale / 4), self._reading_scale)))

    @property
    def _reading_scale(self) -> float:
        """At which there is room to label a fair share of the words."""
        assert self.scene
        words_a_cell = len(self.scene.dots.xs) / (self._cells[0] * self._cells[1] / 2)
        return self._whole.scale * min((_READABLE_WORDS_A_CELL / words_a_cell) ** 0.5, 1)

    def _fly(self, goal: Viewport) -> None:
        start = self.view
        shares = iter(np.linspace(0, 1, _FLIGHT_FRAMES + 1)[1:].tolist())

        def next_frame() -> None:
            share = next(shares, 1.0)
            x = start.x + share * (goal.x - start.x)
            y = start.y + share * (goal.y - start.y)
            self._look(Viewport(x, y, start.scale * (goal.scale / start.scale) ** share), is_in_flight=True)

        self._look(start)
        self._flight = self.set_interval(0.025, next_frame, repeat=_FLIGHT_FRAMES)

    def on_resize(self) -> None:
        self.redraw()

    def on_focus(self) -> None:
        self.redraw()

    def on_blur(self) -> None:
        self.redraw()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._lines = None

    def render_line(self, y: int) -> Strip:
        if self._lines is None or len(self._lines) != self._cells[1]:
            canvas = self._drawn()
            palette = palette_for(self.app.theme_variables)
            lines = (Strip(palette.segments(canvas.line(line)), canvas.width) for line in range(canvas.height))
            background = self.rich_style
            self._lines = [line.apply_style(background) for line in lines]
        return self._lines[y]

    def _drawn(self) -> Canvas:
        canvas = Canvas(*self._cells)
        if self.scene is None:
            for line, text in enumerate(wrapped(self.message, max(canvas.width, 2))[: canvas.height]):
                canvas.write((0, line), text, "note")
            return canvas
        self._labelled = self.scene.draw(canvas, self.view)
        middle = (canvas.width // 2, canvas.height // 2)
        if self.has_focus:
            canvas.mark(middle, "┼", "heading")
        if self._is_boxing and self._pressed and self._dragged_to:
            canvas.box(self._pressed, self._dragged_to, "strong")
        return canvas

    def action_pan(self, across: int, down: int) -> None:
        if self.scene:
            self._move(across * max(self._cells[0] // 12, 1), down * max(self._cells[1] // 10, 1))

    def _move(self, columns: float, lines: float) -> None:
        """Never so far that the map is lost from sight."""
        assert self.scene
        view = self.view.moved(columns, lines)
        dots = self.scene.dots
        x = min(max(view.x, float(dots.xs.min())), float(dots.xs.max()))
        y = min(max(view.y, float(dots.ys.min())), float(dots.ys.max()))
        self._look(Viewport(x, y, view.scale))

    def action_zoom(self, factor: float, at: Cell | None = None) -> None:
        if self.scene is None:
            return
        view = self.view
        widest = self._whole.scale
        scale = max(view.scale / factor, widest / _MOST_ZOOM)
        fixed = view.to_map(*at, self._cells) if at else (view.x, view.y)
        self._look(None if scale >= 0.99 * widest and factor < 1 else view.zoomed(scale, *fixed))

    def action_show_all(self) -> None:
        self._look(None)

    def action_start_box(self) -> None:
        self._is_boxing = True
        self.notify("Drag a box around the words. Or press v, for all that is in view.", timeout=3)

    def action_choose_middle(self) -> None:
        self._choose_at((self._cells[0] // 2, self._cells[1] // 2))

    def action_choose_view(self) -> None:
        self._choose_box((0, 0), (self._cells[0] - 1, self._cells[1] - 1))

    def _choose_at(self, cell: Cell) -> None:
        """A label or, failing that, the nearest dot."""
        if self.scene is None or self.scene.result is None:
            return
        x, y = cell
        target = next((each.target for each in self._labelled if each.line == y and each.start <= x < each.end), None)
        if isinstance(target, int):
            self.cluster_chosen.emit(target)
            return
        place = self.scene.nearest(*self.view.to_map(x + 0.5, y + 0.5, self._cells))
        self.word_chosen.emit(self.scene.result.points[place].word if target is None else target)

    def _choose_box(self, corner: Cell, opposite: Cell) -> None:
        if self.scene is None or self.scene.result is None:
            return
        (left, right), (top, bottom) = map(sorted, zip(corner, opposite, strict=True))
        columns, lines = self.view.to_cells(self.scene.dots.xs, self.scene.dots.ys, self._cells)
        self.box_chosen.emit(
            np.flatnonzero((columns >= left) & (columns < right + 1) & (lines >= top) & (lines < bottom + 1))
        )

    def _cell_under(self, event: events.MouseEvent) -> Cell:
        x, y = event.get_content_offset_capture(self)
        return min(max(x, 0), self._cells[0] - 1), min(max(y, 0), self._cells[1] - 1)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._pressed = self._cell_under(event)
        self._dragged_to = None
        self._is_boxing = self._is_boxing or event.button == 3 or event.ctrl or event.shift
        self.capture_mouse()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        cell = self._cell_under(event)
        last = self._dragged_to or self._pressed
        if last is None or cell == last or self.scene is None:
            return
        self._dragged_to = cell
        if self._is_boxing:
            self.redraw()
        else:
            self._move(last[0] - cell[0], last[1] - cell[1])

    def on_mouse_up(self) -> None:
        self.release_mouse()
        pressed = self._pressed
        dragged_to = self._dragged_to
        was_boxing = self._is_boxing
        self._pressed = self._dragged_to = None
        self._is_boxing = False
        if pressed and dragged_to is None:
            self._choose_at(pressed)
        elif pressed and dragged_to and was_boxing:
            self._choose_box(pressed, dragged_to)
        self.redraw()

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.action_zoom(ZOOM**0.5, self._cell_under(event))

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.action_zoom(ZOOM**-0.5, self._cell_under(event))
