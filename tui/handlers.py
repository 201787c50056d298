"""What each action does. Dialogs and their features are slow to import, so each waits until it is first wanted."""

from typing import assert_never

from wordmap.core.session.settings import change_settings

from . import keeping, navigation, spaces
from .actions import ActionName, EntryAction, ExportAction, LessonAction, SettingsAction, SpaceAction, TableAction
from .base_app import BaseApp
from .focus import focus_in_explore
from .names import SIDES
from .tab_table import tab_shown_by
from .themes import DARK, LIGHT
from .widgets.protocol_bar import cycle_setting


def run_action(app: BaseApp, name: ActionName) -> None:
    state = app.state
    match name:
        case "help":
            from .dialogs.help import show_help

            show_help(app)
        case "palette":
            app.action_command_palette()
        case "resume":
            spaces.resume(app)
        case "query":
            focus_in_explore(app, "#query")
        case "keep":
            keeping.keep_query(app)
        case "keep_view":
            keeping.keep_view(app)
        case "undo":
            keeping.undo(app)
        case "ask_again":
            from .dialogs.asking_again import ask_again

            ask_again(app)
        case "previous_step":
            state.step_by(-1)
        case "next_step":
            state.step_by(1)
        case "cycle_step":
            state.step_by(1, wrap=True)
        case "toggle_exclusion":
            cycle_setting(state, state.protocol_field, "exclude_inputs")
        case "normalize" | "metric" | "method":
            cycle_setting(state, state.protocol_field, name)
        case "next_side":
            place = SIDES.index(state.side) + 1
            state.set(tab="Explore", side=SIDES[place % len(SIDES)])
        case "before_side":
            state.set(tab="Explore", side="Previous step")
        case "full_screen":
            state.set(tab="Atlas" if state.tab == "Atlas" else "Explore", full=not state.full)
        case "explore" | "atlas" | "bias" | "benchmark" | "session":
            state.set(tab=tab_shown_by(name))
        case "back":
            navigation.go_back(app)
        case "cancel":
            app.runner.cancel_long_work()
        case "theme":
            _switch_theme(app)
        case "quit":
            _quit(app)
        case "note" | "remove":
            _run_entry_action(app, name)
        case "export" | "read_report" | "print" | "save_view":
            _run_export_action(app, name)
        case "protocol" | "axes" | "heatmap" | "add_probe" | "probe_pair":
            _run_settings_action(app, name)
        case "open" | "open_other" | "open_noise" | "info" | "centre" | "all_but_the_top" | "debias" | "index":
            _run_space_action(app, name)
        case "where" | "columns":
            _run_table_action(app, name)
        case "lessons" | "next_lesson_step" | "previous_lesson_step" | "long_answer" | "lessons_afresh":
            _run_lesson_action(app, name)
        case _:
            assert_never(name)


def _switch_theme(app: BaseApp) -> None:
    app.theme = LIGHT.name if app.current_theme.dark else DARK.name
    change_settings(theme=app.theme)


def _quit(app: BaseApp) -> None:
    """What has just been kept is saved first, if that takes under a second."""
    app.runner.submit_in_turn(lambda _: None, lambda _: app.exit())
    app.set_timer(1, app.exit)


def _run_entry_action(app: BaseApp, name: EntryAction) -> None:
    """From another tab, this only shows the entries."""
    from .tabs.session import EntryList

    if app.state.tab != "Session":
        app.state.set(tab="Session")
        return
    for entries in app.main_screen.query(EntryList):
        if name == "note":
            entries.take_note()
        else:
            entries.remove_entry()


def _run_export_action(app: BaseApp, name: ExportAction) -> None:
    from .dialogs import exporting

    match name:
        case "export":
            exporting.export(app)
        case "read_report":
            exporting.read_report(app)
        case "print":
            exporting.print_report(app)
        case "save_view":
            exporting.save_view(app)
        case _:
            assert_never(name)


def _run_settings_action(app: BaseApp, name: SettingsAction) -> None:
    from .dialogs import settings

    match name:
        case "protocol":
            settings.ask_for_protocol(app)
        case "axes":
            settings.ask_for_axes(app)
        case "heatmap":
            settings.ask_for_heatmap(app)
        case "add_probe":
            settings.ask_for_probe(app)
        case "probe_pair":
            settings.ask_for_pair(app)
        case _:
            assert_never(name)


def _run_table_action(app: BaseApp, name: TableAction) -> None:
    from .dialogs import columns

    if name == "where":
        columns.ask_for_where(app)
    else:
        columns.ask_for_columns(app)


def _run_space_action(app: BaseApp, name: SpaceAction) -> None:
    from .dialogs import opening

    match name:
        case "open":
            opening.open_dialog(app, "space")
        case "open_other":
            opening.open_dialog(app, "other")
        case "open_noise":
            opening.open_dialog(app, "noise")
        case "info":
            opening.show_info(app)
        case "centre" | "debias":
            opening.derive(app, name)
        case "all_but_the_top":
            opening.derive(app, "all-but-the-top")
        case "index":
            opening.offer_index(app)
        case _:
            assert_never(name)


def _run_lesson_action(app: BaseApp, name: LessonAction) -> None:
    from .dialogs import lessons

    match name:
        case "lessons":
            lessons.choose(app)
        case "next_lesson_step":
            lessons.turn(app, 1)
        case "previous_lesson_step":
            lessons.turn(app, -1)
        case "long_answer":
            lessons.write_at_length(app)
        case "lessons_afresh":
            lessons.start_afresh(app)
        case _:
            assert_never(name)
