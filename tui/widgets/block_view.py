"""Shows any blocks, and lets keys and the mouse choose what they link to."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import ClassVar, TypeVar

from rich.style import Style
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from wordmap.core.blocks import Block, Link, Table

from ..blocks.draw import as_plain_text, draw
from ..blocks.sheet import Explained, Sheet, Target, line_width
from ..themes import palette_for
from ..wiring import Wired

_ROWS_DRAWN_AT_ONCE = 400
_WITHHELD = ("Hidden until you guess.", "Type your guess below.")

Place = TypeVar("Place", Target, Explained)


def _marked(strip: Strip, place: Target | Explained, style: Style) -> Strip:
    end = min(place.end, strip.cell_length)
    return Strip.join([strip.crop(0, place.start), strip.crop(place.start, end).apply_style(style), strip.crop(end)])


class BlockView(Wired, ScrollView, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)"),
        Binding("down,j", "move(1)"),
        Binding("home,g", "jump(0)"),
        Binding("end,G", "jump(-1)"),
        Binding("left", "sideways(-1)"),
        Binding("right", "sideways(1)"),
        Binding("e", "next_term(1)"),
        Binding("enter", "choose"),
        Binding("y", "copy"),
    ]
    COMPONENT_CLASSES: ClassVar[set[str]] = {"cursor"}
    ALLOW_SELECT = False

    def __init__(self, blocks: Sequence[Block] = (), id: str | None = None, classes: str = "") -> None:
        super().__init__(id=id, classes=classes)
        self.blocks = list(blocks)
        self.sheet = Sheet(0, 0)
        self.cursor = 0
        self._drawn_at = Size(0, 0)
        self._is_stale = False
        self._term: Explained | None = None

    def on_mount(self) -> None:
        if self.has_class("result"):
            self.state.watch(["awaiting_guess"], self._withhold)
            self._withhold()

    def _withhold(self) -> None:
        self.set_class(self.is_withheld, "withheld")
        self.refresh()

    @property
    def is_withheld(self) -> bool:
        """A lesson hides every result until the learner has guessed."""
        return self.state.awaiting_guess and self.has_class("result")

    def allow_focus(self) -> bool:
        return not self.is_withheld

    def show(self, blocks: Sequence[Block], from_top: bool = False) -> None:
        self.blocks = list(blocks)
        self._is_stale = False
        if from_top:
            self.cursor = 0
            self.scroll_to(0, 0, animate=False, immediate=True)
        self._draw()

    def dim(self) -> None:
        """What is shown no longer answers the question."""
        if not self._is_stale:
            self._is_stale = True
            self.refresh()

    def on_resize(self) -> None:
        if self.size != self._drawn_at:
            self._draw()

    def _draw(self) -> None:
        """Long tables are drawn off the screen's thread."""
        blocks = self.blocks
        size = self.size
        self._drawn_at = size
        self.runner.cancel((self, "draw"))
        if not size.width:
            return

        def drawn(_: object = None) -> tuple[Sheet, int]:
            sheet = draw(blocks, size.width - 1, size.height)
            sheet.targets.sort(key=lambda target: (target.line, target.start))
            return sheet, max(map(line_width, sheet.lines), default=0)

        if sum(len(block.rows) for block in blocks if isinstance(block, Table)) > _ROWS_DRAWN_AT_ONCE:
            self.runner.submit((self, "draw"), drawn, self._take)
        else:
            self._take(drawn())

    def _take(self, drawn: tuple[Sheet, int]) -> None:
        self.sheet, width = drawn
        self.cursor = min(self.cursor, max(len(self.sheet.targets) - 1, 0))
        self.virtual_size = Size(max(width, self.size.width - 1), len(self.sheet.lines))
        self.refresh()
        self._explain_what_is_in_sight()
        self.moved()

    @property
    def target(self) -> Target | None:
        return self.sheet.targets[self.cursor] if self.sheet.targets else None

    def render_line(self, y: int) -> Strip:
        left, top = self.scroll_offset
        width = self.size.width
        if self.is_withheld:
            message = _WITHHELD if self.has_class("pane") else ()
            segments = palette_for(self.app.theme_variables).segments([("".join(message[y : y + 1]), "note")])
            return Strip(segments).adjust_cell_length(width, Style()).apply_style(self.rich_style)
        if top + y >= len(self.sheet.lines):
            return Strip.blank(width, self.rich_style)
        line = self.sheet.lines[top + y]
        if self._is_stale:
            line = [(text, "note") for text, _ in line]
        strip = Strip(palette_for(self.app.theme_variables).segments(line))
        strip = strip.adjust_cell_length(max(strip.cell_length, left + width), Style())
        if (target := self.target) and target.line == top + y and self.has_focus:
            # Without colour, only reverse video can show a cursor.
            mark = Style(reverse=True) if self.app.no_color else self.get_component_rich_style("cursor", partial=True)
            strip = _marked(strip, target, mark)
        if self._term and self._term.line == top + y:
            strip = _marked(strip, self._term, Style(underline=True, bold=True))
        return strip.crop(left, left + width).apply_style(self.rich_style)

    def _select_term(self, term: Explained | None) -> None:
        if term or self._term:
            self._term = term
            self.state.set(explanation=term.explanation if term else "")
            self.refresh()

    def _explain_what_is_in_sight(self) -> None:
        """A mark on the cursor's row or, failing that, the term that was selected or else the first in sight."""
        terms = [term for term in self.sheet.terms if self._is_in_sight(term)] if self.has_focus else []
        on_the_row = [term for term in terms if self.target and term.line == self.target.line]
        self._select_term(next(iter(on_the_row or [term for term in terms if term == self._term] or terms), None))

    def on_focus(self) -> None:
        self.call_next(self._explain_what_is_in_sight)

    def on_blur(self) -> None:
        self._select_term(None)

    def action_next_term(self, by: int) -> None:
        if terms := [term for term in self.sheet.terms if self._is_in_sight(term)]:
            place = terms.index(self._term) + by if self._term in terms else 0
            self._select_term(terms[place % len(terms)])

    def action_sideways(self, by: int) -> None:
        if self.max_scroll_x:
            self.scroll_relative(x=4 * by, animate=False)
        else:
            self.action_next_term(by)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if not self.is_withheld and (term := self._under(event, self.sheet.terms)):
            self._select_term(term)

    def on_leave(self) -> None:
        self._explain_what_is_in_sight()

    def _under(self, event: events.MouseEvent, places: Sequence[Place], reach: int = 0) -> Place | None:
        """The first of `places` at the pointer, or within `reach` cells beside it."""
        if (at := event.get_content_offset(self)) is None:
            return None
        x, y = at + self.scroll_offset
        return next((each for each in places if each.line == y and each.start - reach <= x < each.end + reach), None)

    def _is_in_sight(self, target: Target | Explained, margin: int = 0) -> bool:
        top = self.scroll_offset.y
        return top - margin <= target.line < top + self.scrollable_content_region.height + margin

    def action_move(self, by: int) -> None:
        """To the next link if it is near; between links that lie far apart, the page scrolls a line at a time."""
        targets = self.sheet.targets
        place = self.cursor + by
        if self.target and not self._is_in_sight(self.target):
            place = self._place_after_scrolling(by)
        if 0 <= place < len(targets) and self._is_in_sight(targets[place], margin=2):
            self.point_at(place)
        else:
            self.scroll_to(y=self.scroll_offset.y + by, animate=False, immediate=True)
            self._explain_what_is_in_sight()

    def _place_after_scrolling(self, by: int) -> int:
        """The cursor has been scrolled out of sight. It goes on from the top of the view, but never against `by`."""
        targets = self.sheet.targets
        place = bisect_left(targets, self.scroll_offset.y, key=lambda target: target.line)
        is_in_sight = place < len(targets) and self._is_in_sight(targets[place])
        if by < 0 and not is_in_sight:
            place -= 1
        return place if (place - self.cursor) * by >= 0 else self.cursor + by

    def point_at(self, place: int) -> None:
        # A view that is hidden may not have been drawn anew yet.
        self.cursor = min(place, max(len(self.sheet.targets) - 1, 0))
        if self.target:
            self.scroll_to_region(Region(self.scroll_offset.x, self.target.line, 1, 1), animate=False, immediate=True)
        self.refresh()
        self._explain_what_is_in_sight()
        self.moved()

    def action_jump(self, end: int) -> None:
        self.point_at(end % max(len(self.sheet.targets), 1))
        self.scroll_to(y=self.max_scroll_y if end else 0, animate=False, immediate=True)

    def action_choose(self) -> None:
        if self.target and self._is_in_sight(self.target) and not self.is_withheld:
            self.choose(self.target.link)

    def action_copy(self) -> None:
        if self.is_withheld:
            return
        self.app.copy_to_clipboard(as_plain_text(self.blocks))
        self.notify_plain(
            "Offered to the terminal's clipboard. Some terminals ignore that; the palette can print instead."
        )

    def on_click(self, event: events.Click) -> None:
        if self.is_withheld:
            return
        if target := self._under(event, self.sheet.targets):
            self.point_at(self.sheet.targets.index(target))
            self.clicked(event)
        elif dot := self._under(event, self.sheet.dots) or self._under(event, self.sheet.dots, reach=1):
            self.choose(dot.link)

    def clicked(self, event: events.Click) -> None:
        self.action_choose()

    def choose(self, link: Link) -> None:
        self.state.link_chosen.emit(link)

    def moved(self) -> None:
        """The cursor has moved, or what is under it has changed."""
