"""Keys take effect in the order in which they came."""

from textual import events
from textual.app import App

from .widgets.base import TakesTyping


class OrderedKeysApp(App[str]):
    """Textual types a letter in the focused widget's queue, and runs a binding only when its key has bubbled back.

    So in a burst, as over a slow link, letters overtake Backspace and Enter. Here both happen at once, in one queue.
    Textual has no public way to run a binding at once, so this calls `_check_bindings`, which a test guards.
    """

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and not event.is_forwarded and self.app_focus:
            if isinstance(self.focused, TakesTyping) and event.is_printable and event.character:
                self.focused.type_character(event.character)
                return
            if await self._check_bindings(event.key, priority=True) or await self._check_bindings(event.key):
                return
        await super().on_event(event)
