"""What a widget can reach beyond itself: the State, the Runner, and a way to tell the user."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple, cast

from textual.dom import DOMNode
from textual.notifications import SeverityLevel

from wordmap.core.errors import WordmapError
from wordmap.core.session.log import Session
from wordmap.core.wording import visible

from .actions import ActionName
from .runner import Runner
from .state import State


class Wiring(NamedTuple):
    state: State
    runner: Runner


class Wired:
    """A mixin for widgets, and for the app at their root, which holds the Wiring."""

    @property
    def wiring(self) -> Wiring:
        root = cast(DOMNode, self).app
        assert isinstance(root, Wired)
        return root.wiring

    @property
    def state(self) -> State:
        return self.wiring.state

    @property
    def runner(self) -> Runner:
        return self.wiring.runner

    def requester(self, action: ActionName) -> Callable[[], None]:
        """A function that asks for the action, as a chip needs."""
        return partial(self.state.action_requested.emit, action)

    def notify_plain(self, message: str, severity: SeverityLevel = "information", seconds: float = 6) -> None:
        """A message may hold any word, so it is never read as markup."""
        cast(DOMNode, self).app.notify(visible(message), severity=severity, timeout=seconds, markup=False)

    def show_error(self, error: WordmapError) -> None:
        self.notify_plain(str(error), "error")

    @contextmanager
    def showing_errors(self) -> Iterator[None]:
        try:
            yield
        except WordmapError as error:
            self.show_error(error)

    @contextmanager
    def changing_session(self) -> Iterator[Session]:
        """The watchers hear of the change even if it could not be saved."""
        with self.showing_errors():
            yield self.state.session
        self.state.announce("session")
