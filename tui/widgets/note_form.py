"""A note of several lines."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.document._document import EditResult
from textual.document._edit import Edit
from textual.widgets import Static, TextArea

from wordmap.core.wording import visible

from .base import TakesTyping, plain
from .chips import Chip, Chips
from .forms import Dialog


def _inert(text: str) -> str:
    """A pasted control character would act on the terminal."""
    return "\n".join(visible(line.expandtabs(4)) for line in text.replace("\r\n", "\n").replace("\r", "\n").split("\n"))


class _Lines(TakesTyping, TextArea):
    def type_character(self, character: str) -> None:
        self.replace(character, *self.selection, maintain_selection_offset=False)

    def edit(self, edit: Edit) -> EditResult:
        edit.text = _inert(edit.text)
        return super().edit(edit)


class NoteForm(Dialog):
    # Terminals send shift+enter as enter, but all of them send ctrl+j.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "submit", priority=True),
        Binding("ctrl+j,shift+enter,alt+enter", "new_line", priority=True),
    ]
    FOOT = ""

    def __init__(self, title: str, question: str, note: str, save: Callable[[str], object]) -> None:
        super().__init__(title)
        self._question = question
        self._lines = _Lines(_inert(note), id="note", compact=True)
        self._save = save

    def content(self) -> ComposeResult:
        yield Static(plain(self._question or "Your note goes into the report."), classes="hint")
        yield self._lines
        keys = [Chip("done", self.action_submit, key="enter"), Chip("new line", self.action_new_line, key="^j")]
        yield Chips(keys, focusable=False)

    def on_mount(self) -> None:
        self._lines.move_cursor(self._lines.document.end)

    def action_new_line(self) -> None:
        self._lines.type_character("\n")

    def action_close(self) -> None:
        """Nothing that was written is lost by leaving."""
        self.action_submit()

    def action_submit(self) -> None:
        if self.leave():
            self._save(self._lines.text.strip())
