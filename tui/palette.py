"""The actions, in the command palette."""

from functools import partial
from typing import TYPE_CHECKING, cast

from textual.command import DiscoveryHit, Hit, Hits, Provider

from .actions import ACTIONS

if TYPE_CHECKING:
    from .app import WordmapApp


class Commands(Provider):
    async def discover(self) -> Hits:
        for name, title in _titles().items():
            yield DiscoveryHit(title, partial(cast("WordmapApp", self.app).act, name))

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for name, title in _titles().items():
            if score := matcher.match(title):
                yield Hit(score, matcher.highlight(title), partial(cast("WordmapApp", self.app).act, name))


def _titles() -> dict[str, str]:
    return {name: f"{each.title}  {each.all_keys}".strip() for name, each in ACTIONS.items() if name != "palette"}
