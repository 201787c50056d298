"""The one list of actions. It feeds the keys, the palette, the help and the hints; handlers.py runs them."""

import os
from typing import Literal, NamedTuple

from .names import Tab

EntryAction = Literal["note", "remove"]
ExportAction = Literal["export", "read_report", "print", "save_view"]
LessonAction = Literal["lessons", "next_lesson_step", "previous_lesson_step", "long_answer", "lessons_afresh"]
SettingsAction = Literal["protocol", "axes", "heatmap", "add_probe", "probe_pair"]
TableAction = Literal["where", "columns"]
SpaceAction = Literal["open", "open_other", "open_noise", "info", "centre", "all_but_the_top", "debias", "index"]
# fmt: off
ActionName = Literal[
    "help", "palette", "resume", "query", "back", "cancel", "theme", "quit",
    "keep", "keep_view", "undo", "ask_again",
    "previous_step", "next_step", "cycle_step",
    "toggle_exclusion", "normalize", "metric", "method",
    "next_side", "before_side", "full_screen",
    "explore", "atlas", "bias", "benchmark", "session",
    EntryAction, ExportAction, LessonAction, SettingsAction, SpaceAction, TableAction,
]
# fmt: on

_KEY_NAMES = {"ctrl+": "^", "pagedown": "pgdn", "pageup": "pgup", "escape": "esc", "question_mark": "?", "slash": "/"}

# VS Code keeps these keys for itself, so in its terminal the hints name an action's other key.
_KEPT_BY_VS_CODE = ("ctrl+p", "ctrl+q", "f1")


def _name(key: str) -> str:
    for long, short in _KEY_NAMES.items():
        key = key.replace(long, short)
    return key


class Action(NamedTuple):
    title: str
    keys: str = ""
    """These work from anywhere."""
    plain_keys: str = ""
    """These work where the focused widget has no use for them."""
    hint: str = ""
    tab: Tab | None = None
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


ACTIONS: dict[ActionName, Action] = {
    "help": Action("Help, lessons and glossary", keys="f1", plain_keys="question_mark", hint="help"),
    "palette": Action("All commands", keys="ctrl+p,ctrl+r", hint="commands"),
    "lessons": Action("Lessons…"),
    "export": Action("Export the session as Markdown…", keys="ctrl+s", hint="export"),
    "read_report": Action("Read the report before saving it", plain_keys="r", hint="read", tab="Session"),
    "print": Action("Print the Markdown here, to select and copy"),
    "open": Action("Open vectors…", keys="ctrl+o", hint="open"),
    "resume": Action("Resume the last session"),
    "query": Action("Go to the query", keys="ctrl+l", plain_keys="slash"),
    "keep": Action("Add the query to the report", hint="keep"),
    "keep_view": Action("Add this view to the report", keys="f2", plain_keys="s", hint="add to report"),
    "save_view": Action("Save the view as CSV, JSON or a picture…"),
    "previous_step": Action("The step before", keys="pageup", tab="Explore"),
    "next_step": Action("The next step", keys="pagedown", hint="step", tab="Explore"),
    "cycle_step": Action("Cycle through the steps", keys="ctrl+n"),
    "toggle_exclusion": Action("Protocol: exclude inputs, on or off", keys="ctrl+t", hint="exclusion"),
    "normalize": Action("Protocol: normalize, on or off"),
    "metric": Action("Protocol: the next metric"),
    "method": Action("Protocol: the next method"),
    "protocol": Action("Protocol: limit, among, case and variants…"),
    "where": Action("Protocol: only rows where a column has a value…"),
    "columns": Action("Show a table's other columns beside the answers…"),
    "next_side": Action("Side pane: the next view", keys="f3,ctrl+g", hint="view"),
    "before_side": Action("Side pane: the previous step"),
    "full_screen": Action("Side pane: full screen, on or off", keys="f4", plain_keys="f", hint="full"),
    "axes": Action("Map: choose the axes…"),
    "heatmap": Action("Heatmap of a list of words…"),
    "add_probe": Action("Probes: add a word…"),
    "probe_pair": Action("Probes: choose the pair…"),
    "explore": Action("The Explore tab", keys="f5", plain_keys="1"),
    "bias": Action("The Bias tab", keys="f6", plain_keys="2"),
    "benchmark": Action("The Benchmark tab", keys="f7", plain_keys="3"),
    "session": Action("The Session tab", keys="f8", plain_keys="4"),
    "atlas": Action("The Atlas tab", keys="ctrl+y", plain_keys="5", hint="atlas"),
    "back": Action("Back, or out of the query", plain_keys="escape", hint="back"),
    "cancel": Action("Cancel long work", keys="escape", hint="cancel"),
    "note": Action("Session: write a note on the entry…", plain_keys="n", hint="note", tab="Session"),
    "remove": Action("Session: remove the entry", plain_keys="d", hint="remove", tab="Session"),
    "undo": Action("Session: undo the last removal", plain_keys="u,ctrl+z", hint="undo", tab="Session"),
    "ask_again": Action("Session: ask again of other vectors…", plain_keys="o", hint="other vectors", tab="Session"),
    "info": Action("Space: what is it, and does it look sound?"),
    "open_other": Action("Space: open a second one, to compare…"),
    "open_noise": Action("Space: open a retrained copy, to show chance differences (noise floor)…"),
    "centre": Action("Space: remove what all words share (centre)"),
    "all_but_the_top": Action("Space: also remove its strongest directions (all-but-the-top)"),
    "debias": Action("Space: remove the gender direction (debias)"),
    "index": Action("Space: build a browsing index…"),
    "next_lesson_step": Action("Lesson: next, or skip", keys="f9"),
    "previous_lesson_step": Action("Lesson: back"),
    "long_answer": Action("Lesson: write an answer of several lines…", keys="ctrl+j"),
    "lessons_afresh": Action("Lessons: start afresh"),
    "theme": Action("Light or dark theme"),
    "quit": Action("Quit", keys="ctrl+q", plain_keys="ctrl+c,q", hint="quit"),
}
