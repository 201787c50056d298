"""Which widget gets the keys."""

from textual.screen import Screen

from .base_app import BaseApp
from .state import State
from .tab_table import TAB_ROWS


def focus_tab(screen: Screen[object], state: State) -> None:
    """Focus the main widget of the tab in view, unless the user is answering a lesson."""
    if screen.has_class("teaching") and screen.focused and screen.focused.id == "lesson-answer":
        return
    is_side_pane_alone = state.full and state.tab == "Explore"
    for widget in screen.query("#side-view" if is_side_pane_alone else TAB_ROWS[state.tab].first_focus):
        widget.focus()


def focus_in_explore(app: BaseApp, selector: str) -> None:
    """Show the Explore tab and focus one of its widgets, unless a lesson or the full screen hides it."""

    def focus() -> None:
        widget = app.main_screen.query_one(selector)
        if widget in app.main_screen.focus_chain:
            widget.focus()

    app.state.set(tab="Explore")
    # Showing the tab moves the focus too, and this must come after it.
    app.call_after_refresh(focus)
