"""The app as actions and dialogs know it: Textual's own, with a State and a Runner, and no particular widget."""

from textual.screen import Screen

from .ordered_keys import OrderedKeysApp
from .runner import Runner
from .state import State
from .wiring import Wired, Wiring


class BaseApp(Wired, OrderedKeysApp):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._wiring = Wiring(state, Runner(self.call_later, self.show_error))

    @property
    def wiring(self) -> Wiring:
        return self._wiring

    @property
    def main_screen(self) -> Screen[object]:
        """The one with the tabs, under any dialogs."""
        return self.screen_stack[0]
