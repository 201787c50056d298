from dataclasses import fields
from typing import get_args, get_type_hints

from wordmap.core.analyses.heatmap import Groups
from wordmap.core.search.annoy_index import Index
from wordmap.tui.actions import ACTIONS, ActionName
from wordmap.tui.state import Changes, FieldName, State


def test_the_names_and_types_that_mypy_checks_are_those_of_the_fields():
    imported_for_types = {"Groups": Groups, "Index": Index}
    types = get_type_hints(State, localns=imported_for_types)
    settable = {field.name: types[field.name] for field in fields(State) if field.init}
    assert get_type_hints(Changes, localns=imported_for_types) == settable
    assert set(get_args(FieldName)) == set(settable)


def test_every_action_name_has_its_row():
    assert set(get_args(ActionName)) == set(ACTIONS)


def test_a_watcher_runs_once_and_only_for_a_change():
    state = State()
    seen = []
    state.watch(["text", "side"], lambda: seen.append((state.text, state.side)))
    state.set(text="king", side="Map")
    state.set(text="king", full=True)
    assert seen == [("king", "Map")]
