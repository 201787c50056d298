"""The names of the tabs, of the side pane's views, and of the parts that a space can play."""

from typing import Literal, get_args

Tab = Literal["Explore", "Atlas", "Bias", "Benchmark", "Session"]
Side = Literal["Previous step", "Why", "Map", "Numbers", "Heatmap", "Layers", "Compare"]
Role = Literal["space", "other", "noise"]
"""The space in use, the one that it is compared with, and the one that shows how much differs by chance."""

TABS: tuple[Tab, ...] = get_args(Tab)
SIDES: tuple[Side, ...] = get_args(Side)
ROLES: tuple[Role, ...] = get_args(Role)
RANKING_SIDES: tuple[Side, ...] = ("Previous step", "Compare")
"""These set a second ranking beside the answers."""
TALL = 36
"""From this many lines, a picture has room beside the answers and above the checklist."""
