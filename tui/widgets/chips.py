"""A row of small things to choose: tabs, switches, crumbs and key hints."""

from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, NamedTuple

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.strip import Strip
from textual.widget import Widget

from wordmap.core.wording import visible

from ..actions import ActionName
from ..blocks.sheet import clipped, width_of
from ..themes import palette_for
from ..wiring import Wired


class Chip(NamedTuple):
    label: str
    choose: Callable[[], object] | None = None
    role: str = "plain"
    key: str = ""
    """Shown before the label."""
    explanation: str = ""

    @property
    def text(self) -> str:
        return f" {self.key}{' ' * bool(self.key)}{visible(self.label)} "


def tab_chip(label: str, is_active: bool, choose: Callable[[], object]) -> Chip:
    return Chip(f"[{label}]" if is_active else label, choose, "strong" if is_active else "note")


def action_chips(wired: Wired, actions: Mapping[str, ActionName]) -> list[Chip]:
    """A chip for each label, which asks for its action."""
    return [Chip(label, wired.requester(action), "code") for label, action in actions.items()]


def fitting_chips(chips: Sequence[Chip], current: int, room: int) -> list[Chip]:
    """As many as fit, around the current one. An arrow leads to the nearest of the others."""
    shown: list[Chip] = []
    for count in range(len(chips), 0, -1):
        first = min(max(current - count // 2, 0), len(chips) - count)
        earlier = [Chip("‹", chips[first - 1].choose, "code")] if first else []
        later = [Chip("more ›", chip.choose, "code") for chip in chips[first + count :][:1]]
        shown = [*earlier, *chips[first : first + count], *later]
        if sum(width_of(chip.text) for chip in shown) <= room:
            break
    return shown


class Chips(Wired, Widget):
    """They wrap where they do not fit; with the class `column`, each has a line."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left,up,k", "move(-1)"),
        Binding("right,down,j", "move(1)"),
        Binding("enter,space", "choose"),
    ]
    ALLOW_SELECT = False

    def __init__(
        self, chips: Sequence[Chip] = (), id: str | None = None, classes: str = "", focusable: bool = True
    ) -> None:
        super().__init__(id=id, classes=classes)
        self.can_focus = focusable
        self.chips = list(chips)
        self._cursor = 0

    def show(self, chips: Sequence[Chip]) -> None:
        """The screen is laid out again only if the size changes, because that is slow."""
        height_before = self._height(self.size.width)
        width_before = self._total_width()
        self.chips = list(chips)
        choosable = [index for index, chip in enumerate(chips) if chip.choose] or [0]
        self._cursor = min(max(self._cursor, choosable[0]), choosable[-1])
        is_sized_by_content = self.styles.width is not None and self.styles.width.is_auto
        has_new_width = is_sized_by_content and self._total_width() != width_before
        has_new_height = self._height(self.size.width) != height_before
        self.refresh(layout=has_new_width or has_new_height)

    def _places(self, width: int) -> list[tuple[int, int]]:
        """The column and line at which each chip starts."""
        places = []
        x = y = 0
        for chip in self.chips:
            if x and (self.has_class("column") or x + width_of(chip.text) > width):
                x = 0
                y += 1
            places.append((x, y))
            x += width_of(chip.text)
        return places

    def _total_width(self) -> int:
        return sum(width_of(chip.text) for chip in self.chips)

    def _height(self, width: int) -> int:
        if not self.chips:
            return 1
        _, last_line = self._places(width)[-1]
        return last_line + 1

    def get_content_width(self, container: Size, viewport: Size) -> int:
        return self._total_width()

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return self._height(width)

    def render_line(self, y: int) -> Strip:
        palette = palette_for(self.app.theme_variables)
        segments = []
        for index, (chip, (_, line)) in enumerate(zip(self.chips, self._places(self.size.width), strict=True)):
            if line == y:
                cursor = Style(reverse=True) if self.has_focus and index == self._cursor else Style()
                text = clipped(chip.text, self.size.width)
                head = len(chip.key) + 1
                segments.append(Segment(text[:head], palette.style("strong" if chip.key else chip.role) + cursor))
                segments.append(Segment(text[head:], palette.style(chip.role) + cursor))
        return Strip(segments).adjust_cell_length(self.size.width, Style()).apply_style(self.rich_style)

    def action_move(self, by: int) -> None:
        """To the next chip that can be chosen, and round at the ends."""
        choosable = [index for index, chip in enumerate(self.chips) if chip.choose] or [0]
        ahead = [index for index in choosable[::by] if (index - self._cursor) * by > 0]
        self._cursor = (ahead or choosable[::by])[0]
        self.refresh()
        self._explain(self._cursor)

    def _explain(self, index: int | None) -> None:
        if any(chip.explanation for chip in self.chips):
            self.state.set(explanation="" if index is None else self.chips[index].explanation)

    def on_focus(self) -> None:
        self.call_next(self._explain, self._cursor)

    def on_blur(self) -> None:
        self._explain(None)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        self._explain(self._under(event))

    def on_leave(self) -> None:
        self._explain(self._cursor if self.has_focus else None)

    def action_choose(self) -> None:
        if self.chips and (choose := self.chips[self._cursor].choose):
            choose()

    def _under(self, event: events.MouseEvent) -> int | None:
        at = event.get_content_offset(self)
        for index, (chip, (x, y)) in enumerate(zip(self.chips, self._places(self.size.width), strict=True)):
            if at and at.y == y and x <= at.x < x + width_of(chip.text):
                return index
        return None

    def on_click(self, event: events.Click) -> None:
        if (index := self._under(event)) is not None:
            self._cursor = index
            self.refresh()
            self.action_choose()
