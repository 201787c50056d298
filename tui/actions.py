"""The one list of actions. It feeds the keys, the palette, the help and the hints."""

import os
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from .state import SIDES, TABS

if TYPE_CHECKING:
    from .app import WordmapApp

Run = Callable[["WordmapApp"], object]
_KEY_NAMES = {"ctrl+": "^", "pagedown": "pgdn", "pageup": "pgup", "escape": "esc", "question_mark": "?", "slash": "/"}

# VS Code keeps these keys for itself, so in its terminal the hints name an action's other key.
_KEPT_BY_VS_CODE = ("ctrl+p", "ctrl+q", "f1")


def _name(key: str) -> str:
    for long, short in _KEY_NAMES.items():
        key = key.replace(long, short)
    return key


class Action(NamedTuple):
    title: str
    run: Run
    keys: str = ""
    """These work from anywhere."""
    plain_keys: str = ""
    """These work where the focused widget has no use for them."""
    hint: str = ""
    tab: str | None = None
    """Its keys work only on this tab."""

    @property
    def key_name(self) -> str:
        kept = _KEPT_BY_VS_CODE if os.environ.get("TERM_PROGRAM") == "vscode" else ()
        usable = [key for key in self._key_list if key not in kept]
        return _name(usable[0]) if usable else "enter"

    @property
    def all_keys(self) -> str:
        return "  ".join(map(_name, self._key_list))

    @property
    def _key_list(self) -> list[str]:
        return [key for key in f"{self.keys},{self.plain_keys}".split(",") if key]


def _lazy(target: str, *arguments: Any) -> Run:
    """Dialogs and their features are imported when they are first wanted."""
    module, name = target.split(":")
    return lambda app: getattr(import_module(f"{__package__}.{module}"), name)(app, *arguments)


def _set(app: "WordmapApp", **changes: Any) -> None:
    app.state.set(**changes)


def _next_side(app: "WordmapApp") -> None:
    app.state.set(tab="Explore", side=SIDES[(SIDES.index(app.state.side) + 1) % len(SIDES)])


def _on_entry(method: str) -> Run:
    def run(app: "WordmapApp") -> None:
        for entries in app.screen_stack[0].query("EntryList") if app.state.tab == "Session" else ():
            getattr(entries, method)()
        app.state.set(tab="Session")

    return run


def _cycle(name: str) -> Run:
    return lambda app: app.cycle(name, app.protocol_field)


ACTIONS = {
    "help": Action("Help", _lazy("dialogs.help:show"), "f1", "question_mark", "help"),
    "palette": Action("All commands", lambda app: app.action_command_palette(), "ctrl+p,ctrl+r", hint="commands"),
    "lessons": Action("Lessons…", _lazy("lesson_strip:choose")),
    "export": Action("Export the session as Markdown…", _lazy("dialogs.exporting:export"), "ctrl+s", hint="export"),
    "print": Action("Print the Markdown here, to select and copy", _lazy("dialogs.exporting:print_report")),
    "open": Action("Open vectors…", _lazy("dialogs.opening:open_dialog"), "ctrl+o", hint="open"),
    "resume": Action("Resume the last session", _lazy("spaces:resume")),
    "query": Action("Go to the query", lambda app: app.focus_query(), "ctrl+l", "slash"),
    "keep": Action("Keep the query's result", _lazy("keeping:keep_query"), hint="keep"),
    "keep_view": Action("Keep the view in sight", _lazy("keeping:keep_view"), "f2", "s", "keep"),
    "save_view": Action("Save the view as CSV, JSON or SVG…", _lazy("dialogs.exporting:save_view")),
    "previous_step": Action("The step before", lambda app: app.step_by(-1), "pageup", tab="Explore"),
    "next_step": Action("The next step", lambda app: app.step_by(1), "pagedown", hint="step", tab="Explore"),
    "cycle_step": Action("Cycle through the steps", lambda app: app.step_by(1, wrap=True), "ctrl+n"),
    "toggle_exclusion": Action(
        "Protocol: exclude inputs, on or off", _cycle("exclude_inputs"), "ctrl+t", hint="exclusion"
    ),
    "normalize": Action("Protocol: normalize, on or off", _cycle("normalize")),
    "metric": Action("Protocol: the next metric", _cycle("metric")),
    "method": Action("Protocol: the next method", _cycle("method")),
    "protocol": Action("Protocol: limit, among, case and variants…", _lazy("dialogs.settings:protocol")),
    "next_side": Action("Side pane: the next view", _next_side, "f3,ctrl+g", hint="view"),
    **{side.lower() + "_side": Action(f"Side pane: {side}", partial(_set, tab="Explore", side=side)) for side in SIDES},
    "full_screen": Action(
        "Side pane: full screen, on or off",
        lambda app: _set(app, tab="Explore", full=not app.state.full),
        "f4",
        "f",
        "full",
    ),
    "axes": Action("Map: choose the axes…", _lazy("dialogs.settings:axes")),
    "heatmap": Action("Heatmap of a list of words…", _lazy("dialogs.settings:heatmap")),
    "add_probe": Action("Probes: add a word…", _lazy("dialogs.settings:add_probe")),
    "probe_pair": Action("Probes: choose the pair…", _lazy("dialogs.settings:probe_pair")),
    **{
        tab.lower(): Action(f"The {tab} tab", partial(_set, tab=tab), f"f{number + 4}", str(number))
        for number, tab in enumerate(TABS, 1)
    },
    "back": Action("Back, or out of the query", lambda app: app.go_back(), plain_keys="escape", hint="back"),
    "cancel": Action("Cancel long work", lambda app: app.runner.cancel_long_work(), "escape", hint="cancel"),
    "note": Action("Session: write a note on the entry…", _on_entry("take_note"), "", "n", "note", "Session"),
    "remove": Action("Session: remove the entry", _on_entry("remove_entry"), "", "d", "remove", "Session"),
    "undo": Action("Session: undo the last removal", _lazy("keeping:undo"), "", "u,ctrl+z", "undo", "Session"),
    "info": Action("Space: is it sane?", _lazy("dialogs.opening:info")),
    "open_other": Action("Space: open a second one, to compare…", _lazy("dialogs.opening:open_dialog", "other")),
    "open_noise": Action("Space: open a third, as the noise floor…", _lazy("dialogs.opening:open_dialog", "noise")),
    "centre": Action("Space: centre it", _lazy("dialogs.opening:derive", "centre")),
    "all_but_the_top": Action("Space: all-but-the-top", _lazy("dialogs.opening:derive", "all-but-the-top")),
    "debias": Action("Space: hard-debias it", _lazy("dialogs.opening:derive", "debias")),
    "index": Action("Space: build a browsing index…", _lazy("dialogs.opening:index")),
    "next_lesson_step": Action("Lesson: next, or skip", _lazy("lesson_strip:turn", 1), "f9"),
    "previous_lesson_step": Action("Lesson: back", _lazy("lesson_strip:turn", -1)),
    "lessons_afresh": Action("Lessons: start afresh", _lazy("lesson_strip:afresh")),
    "theme": Action("Light or dark theme", lambda app: app.switch_theme()),
    "quit": Action("Quit", lambda app: app.leave(), "ctrl+q", "ctrl+c,q", "quit"),
}
