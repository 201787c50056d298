"""The one table of tabs. Rows name their widget and do not import it, since the launch needs only the first."""

from pkgutil import resolve_name
from typing import NamedTuple

from textual.widget import Widget

from .actions import ActionName
from .names import Tab


class TabRow(NamedTuple):
    widget: str
    """As module:Class within this package."""
    action: ActionName
    """That shows it."""
    first_focus: str
    """A selector."""
    hints: tuple[ActionName, ...]
    """The most useful first, since a narrow screen drops the last."""
    invitation: str
    """What the line above the keys says while no term is selected."""


_USUAL_HINTS: tuple[ActionName, ...] = ("export", "palette", "help", "open", "quit")

TAB_ROWS: dict[Tab, TabRow] = {
    "Explore": TabRow(
        "explore.explore:Explore",
        "explore",
        "#query",
        (
            "next_step",
            "toggle_exclusion",
            "keep",
            "export",
            "palette",
            "help",
            "next_side",
            "full_screen",
            "atlas",
            "open",
            "quit",
        ),
        "Try: Paris - France + Japan · hot ~ cold · go is to went as eat is to ?",
    ),
    "Atlas": TabRow(
        "atlas.tab:AtlasTab",
        "atlas",
        "#find",
        ("keep_view", *_USUAL_HINTS),
        "Arrows or a drag move the map. PgUp, PgDn or the wheel zoom. Click any dot.",
    ),
    "Bias": TabRow(
        "tabs.bias:BiasTab",
        "bias",
        "#Bias .pane",
        ("back", "keep_view", *_USUAL_HINTS),
        "Choose a test at the top, or edit its words. F2 adds it to the report.",
    ),
    "Benchmark": TabRow(
        "tabs.benchmark:BenchmarkTab",
        "benchmark",
        "#Benchmark .pane",
        ("back", "keep_view", *_USUAL_HINTS),
        "Enter on a section shows its questions. F2 adds the view to the report.",
    ),
    "Session": TabRow(
        "tabs.session:SessionTab",
        "session",
        "#entries",
        ("note", "remove", "undo", "read_report", "ask_again", *_USUAL_HINTS),
        "This is what your report will hold. Enter shows an entry live again.",
    ),
}


def make_tab(tab: Tab) -> Widget:
    return resolve_name(f"{__package__}.{TAB_ROWS[tab].widget}")(id=tab)


def tab_shown_by(action: ActionName) -> Tab:
    return next(tab for tab, row in TAB_ROWS.items() if row.action == action)
