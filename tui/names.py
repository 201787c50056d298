"""The names of the tabs, of the side pane's views, and of the parts that a space can play."""

from typing import Literal, get_args

Tab = Literal["Explore", "Bias", "Benchmark", "Session"]
Side = Literal["Before", "Why", "Map", "Heatmap", "Other"]
Role = Literal["space", "other", "noise"]
"""The space in use, the one that it is compared with, and the one that shows how much differs by chance."""

TABS: tuple[Tab, ...] = get_args(Tab)
SIDES: tuple[Side, ...] = get_args(Side)
ROLES: tuple[Role, ...] = get_args(Role)
RANKING_SIDES: tuple[Side, ...] = ("Before", "Other")
"""These set a second ranking beside the answers."""
