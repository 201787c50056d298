"""The two dialogs that all others are made of: a form, and a page to read or choose from."""

from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.screen import ModalScreen
from textual.widgets import Label, Static

from wordmap.core.blocks import Block, Column, Link, Row, Table, Text
from wordmap.core.errors import WordmapError

from ..links import Choice
from ..wiring import Wired
from .base import Field, plain
from .block_view import BlockView
from .chips import Chip, Chips


class Dialog(Wired, ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "close")]
    FOOT = "esc closes"

    def __init__(self, title: str, closed: Callable[[], object] | None = None) -> None:
        """`closed` is called if the user leaves without choosing."""
        super().__init__()
        self._heading = title
        self._when_closed = closed

    def content(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with Vertical(id="dialog") as frame:
            frame.border_title = plain(self._heading)
            frame.border_subtitle = self.FOOT
            yield from self.content()

    def leave(self) -> bool:
        """False if it has been left already, as when keys come faster than the screen changes."""
        is_open = self.app.screen is self
        if is_open:
            self.dismiss()
        return is_open

    def action_close(self) -> None:
        if self.leave() and self._when_closed:
            self._when_closed()

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.action_close()


class Form(Dialog):
    # Before the field sees it, so that the form is acted on before any key that follows.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "submit", priority=True),
        Binding("ctrl+r", "aside", priority=True),
    ]
    FOOT = ""

    def __init__(
        self,
        title: str,
        fields: dict[str, str],
        submit: Callable[..., object],
        hint: str = "",
        aside: tuple[str, Callable[..., object]] | None = None,
        first_field: int = 0,
    ) -> None:
        """`submit` gets the values in order. If it raises a WordmapError, the form comes back with the message.

        `aside` is a label and a function, which gets the values while the form stays open.
        """
        super().__init__(title)
        self._values = fields
        self._submit = submit
        self._hint = hint
        self._aside = aside
        self._first_field = first_field
        self._problem = ""

    def content(self) -> ComposeResult:
        self._fields = [Field(value) for value in self._values.values()]
        if self._hint:
            yield Static(plain(self._hint), classes="hint")
        width = max(map(len, self._values)) + 2
        for name, field in zip(self._values, self._fields, strict=True):
            yield Horizontal(Label(name.ljust(width)), field)
        if self._problem:
            yield Static(plain(self._problem), classes="problem")
        keys = [Chip("OK", self.action_submit, key="enter"), Chip("cancel", self.action_close, key="esc")]
        if self._aside:
            keys.insert(1, Chip(self._aside[0], self.action_aside, key="^r"))
        yield Chips(keys, focusable=False)

    def on_mount(self) -> None:
        for field in self._fields:
            field.cursor_position = len(field.value)
        self._fields[self._first_field].focus()

    def action_aside(self) -> None:
        if self._aside:
            self._aside[1](*(field.value for field in self._fields))

    def action_submit(self) -> None:
        values = [field.value for field in self._fields]
        app = self.app
        try:
            if self.leave():
                self._submit(*values)
        except WordmapError as error:
            fields = dict(zip(self._values, values, strict=True))
            again = Form(self._heading, fields, self._submit, self._hint, self._aside)
            again._problem = str(error)
            app.push_screen(again)


class _Page(BlockView):
    def choose(self, link: Link) -> None:
        state = self.state
        if isinstance(self.screen, Dialog) and self.screen.leave():
            state.link_chosen.emit(link)


class Page(Dialog):
    """Blocks to read. A row whose link is a Choice can be taken."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("q,f1,question_mark", "close")]

    def __init__(
        self, title: str, blocks: Sequence[Block], closed: Callable[[], object] | None = None, cursor: int = 0
    ) -> None:
        super().__init__(title, closed)
        self._cursor = cursor
        self._blocks = blocks

    def content(self) -> ComposeResult:
        page = _Page(self._blocks)
        page.cursor = self._cursor
        yield page


def choice(
    title: str, text: str, options: Mapping[str, Callable[[], object]], closed: Callable[[], object] | None = None
) -> Page:
    """The first option is the one that Enter takes, so it is the safe one."""
    rows = tuple(Row(("›", label), link=Choice(choose)) for label, choose in options.items())
    return Page(title, [Text(text), Table("", (Column(""), Column("")), rows, headed=False)], closed)
