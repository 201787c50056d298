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

    @property
    def text(self) -> str:
        return f" {self.key}{' ' * bool(self.key)}{visible(self.label)} "


def tab_chip(label: str, is_active: bool, choose: Callable[[], object]) -> Chip:
    return Chip(f"[{label}]" if is_active else label, choose, "strong" if is_active else "note")


def action_chips(wired: Wired, actions: Mapping[str, ActionName]) -> list[Chip]:
    """A chip for each label, which asks for its action."""
    return [Chip(label, wired.requester(action), "code") for label, action in actions.items()]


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
        self.can_focus, self.chips, self._cursor = focusable, list(chips), 0

    def show(self, chips: Sequence[Chip]) -> None:
        before = self._places(self.size.width), sum(width_of(chip.text) for chip in self.chips)
        self.chips = list(chips)
        self._cursor = min(self._cursor, max(len(chips) - 1, 0))
        after = self._places(self.size.width), sum(width_of(chip.text) for chip in self.chips)
        is_sized_by_content = self.styles.width is not None and self.styles.width.is_auto
        lines = [places[-1][1] if places else 0 for places, _ in (before, after)]
        self.refresh(layout=lines[0] != lines[1] or (is_sized_by_content and before[1] != after[1]))

    def _places(self, width: int) -> list[tuple[int, int]]:
        places, x, y = [], 0, 0
        for chip in self.chips:
            if x and (self.has_class("column") or x + width_of(chip.text) > width):
                x, y = 0, y + 1
            places.append((x, y))
            x += width_of(chip.text)
        return places

    def get_content_width(self, container: Size, viewport: Size) -> int:
        return sum(width_of(chip.text) for chip in self.chips)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return self._places(width)[-1][1] + 1 if self.chips else 1

    def render_line(self, y: int) -> Strip:
        palette, segments = palette_for(self.app.theme_variables), []
        for index, (chip, (_, line)) in enumerate(zip(self.chips, self._places(self.size.width), strict=True)):
            if line == y:
                cursor = Style(reverse=True) if self.has_focus and index == self._cursor else Style()
                text, head = clipped(chip.text, self.size.width), len(chip.key) + 1
                segments.append(Segment(text[:head], palette.style("strong" if chip.key else chip.role) + cursor))
                segments.append(Segment(text[head:], palette.style(chip.role) + cursor))
        return Strip(segments).adjust_cell_length(self.size.width, Style()).apply_style(self.rich_style)

    def action_move(self, by: int) -> None:
        choosable = [index for index, chip in enumerate(self.chips) if chip.choose] or [0]
        ahead = [index for index in choosable[::by] if (index - self._cursor) * by > 0]
        self._cursor = (ahead or choosable[::by])[0]
        self.refresh()

    def action_choose(self) -> None:
        if self.chips and (choose := self.chips[self._cursor].choose):
            choose()

    def on_click(self, event: events.Click) -> None:
        at = event.get_content_offset(self)
        for index, (chip, (x, y)) in enumerate(zip(self.chips, self._places(self.size.width), strict=True)):
            if at and at.y == y and x <= at.x < x + width_of(chip.text):
                self._cursor = index
                self.refresh()
                self.action_choose()
                break
