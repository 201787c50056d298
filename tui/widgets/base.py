"""What every widget of the app can reach, and text that is safe to show."""

from typing import TYPE_CHECKING, cast

from rich.highlighter import Highlighter
from rich.text import Text
from textual.content import Content
from textual.dom import DOMNode
from textual.widgets import Input

from wordmap.core import limits
from wordmap.core.wording import UNSAFE, visible

from ..runner import Runner
from ..state import State

if TYPE_CHECKING:
    from ..app import WordmapApp


class Wired:
    """A mixin for widgets."""

    @property
    def wordmap(self) -> "WordmapApp":
        return cast("WordmapApp", cast(DOMNode, self).app)

    @property
    def state(self) -> State:
        return self.wordmap.state

    @property
    def runner(self) -> Runner:
        return self.wordmap.runner


def plain(text: str) -> Content:
    """Never markup, and never a control character."""
    return Content(visible(text))


class _Inert(Highlighter):
    def highlight(self, text: Text) -> None:
        text.plain = UNSAFE.sub("�", text.plain)


class Field(Input):
    """An input whose value may be any word of any vocabulary."""

    def __init__(self, value: str = "", placeholder: str = "", id: str | None = None) -> None:
        super().__init__(value, placeholder, _Inert(), id=id, select_on_focus=False, compact=True)
        self.cursor_blink = False

    def put(self, value: str) -> None:
        if self.value != value:
            with self.prevent(Input.Changed):
                self.value = value
            self.cursor_position = len(value)

    def validate_value(self, value: str) -> str:
        # A huge paste would stall the screen. What is left is still past every limit, and is refused with the reason.
        return value[: 4 * limits.QUERY_CHARACTERS]
