"""Text that is safe to show, and a field that is safe to type it in."""

from rich.highlighter import Highlighter
from rich.text import Text
from textual.content import Content
from textual.widgets import Input

from wordmap.core import limits
from wordmap.core.wording import UNSAFE, visible


def plain(text: str) -> Content:
    """Never markup, and never a control character."""
    return Content(visible(text))


class _Inert(Highlighter):
    def highlight(self, text: Text) -> None:
        text.plain = UNSAFE.sub("�", text.plain.replace("\n", "↵"))


class TakesTyping:
    """A widget that can take a letter at once, and so in order with the keys that are bound."""

    def type_character(self, character: str) -> None:
        raise NotImplementedError


class Field(TakesTyping, Input):
    """An input whose value may be any word of any vocabulary."""

    def __init__(self, value: str = "", placeholder: str = "", id: str | None = None) -> None:
        super().__init__(value, placeholder, _Inert(), id=id, select_on_focus=False, compact=True)
        self.cursor_blink = False

    def type_character(self, character: str) -> None:
        self.replace(character, *self.selection)

    def put(self, value: str) -> None:
        if self.value != value:
            with self.prevent(Input.Changed):
                self.value = value
            self.cursor_position = len(value)

    def validate_value(self, value: str) -> str:
        # A huge paste would stall the screen. What is left is still past every limit, and is refused with the reason.
        return value[: 4 * limits.QUERY_CHARACTERS]
