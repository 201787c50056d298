"""The actions, in the command palette."""

from functools import partial

from textual.command import DiscoveryHit, Hit, Hits, Provider

from .actions import ACTIONS, ActionName
from .base_app import BaseApp


class Commands(Provider):
    def _request(self, name: ActionName) -> None:
        assert isinstance(self.app, BaseApp)
        self.app.state.action_requested.emit(name)

    async def discover(self) -> Hits:
        for name, title in _titles().items():
            yield DiscoveryHit(title, partial(self._request, name))

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for name, title in _titles().items():
            if score := matcher.match(title):
                yield Hit(score, matcher.highlight(title), partial(self._request, name))


def _titles() -> dict[ActionName, str]:
    return {name: f"{each.title}  {each.all_keys}".strip() for name, each in ACTIONS.items() if name != "palette"}
