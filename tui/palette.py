"""The command palette: the actions, and then a row for each feature."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from textual.command import DiscoveryHit, Hit, Hits, Provider

from . import navigation
from .actions import ACTIONS
from .base_app import BaseApp

_HELP_SCORE = 0.01
"""A match in the help text ranks below those in titles."""


class Command(NamedTuple):
    title: str
    run: Callable[[], object]
    help: str | None = None


def commands(app: BaseApp) -> list[Command]:
    """Where an action leads to the same place as a feature, the feature's row stands for both, and shows the keys."""
    feature_rows = []
    left_out = {"palette"}
    for feature in navigation.features_with_a_pane():
        keys = ""
        if action := navigation.action_of(feature):
            left_out.add(action)
            keys = ACTIONS[action].all_keys
        run = partial(navigation.open_feature, app, feature)
        feature_rows.append(Command(_with_keys(feature.title, keys), run, feature.help))
    action_rows = [
        Command(_with_keys(action.title, action.all_keys), app.requester(name))
        for name, action in ACTIONS.items()
        if name not in left_out
    ]
    return action_rows + feature_rows


def _with_keys(title: str, keys: str) -> str:
    return f"{title}  {keys}".strip()


class Commands(Provider):
    def _commands(self) -> list[Command]:
        assert isinstance(self.app, BaseApp)
        return commands(self.app)

    async def discover(self) -> Hits:
        for command in self._commands():
            yield DiscoveryHit(command.title, command.run, help=command.help)

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for command in self._commands():
            if score := matcher.match(command.title):
                yield Hit(score, matcher.highlight(command.title), command.run, help=command.help)
            elif command.help and query.casefold() in command.help.casefold():
                yield Hit(_HELP_SCORE, command.title, command.run, help=command.help)
