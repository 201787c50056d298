"""Getting results out: a report, one view as data, or Markdown on the terminal itself."""

import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from textual.app import SuspendNotSupported

from wordmap.core.errors import WordmapError
from wordmap.core.progress import Progress
from wordmap.core.report import document
from wordmap.core.report.outputs import save_result
from wordmap.core.session.entry import Entry
from wordmap.core.wording import counted

from ..base_app import BaseApp
from ..keeping import view_in_sight
from ..widgets.forms import Form, Page
from ..widgets.saving import ask_and_write, free_name, write_file


def _gatherer(app: BaseApp) -> Callable[[Progress], list[Entry]]:
    """The session or, with nothing kept, the query in view. Run in turn, it includes what is still being kept."""
    state = app.state
    space = state.space
    query = state.query.to_keep()
    has_query = state.text.strip() and not state.problem and not state.awaiting_guess
    if space is None or not (len(state.session) or has_query):
        raise WordmapError("There is nothing to export; type a query first.")
    return lambda progress: state.session.entries() or [Entry.of(query, [space], query.run([space], progress))]


def export(app: BaseApp) -> None:
    gather = _gatherer(app)
    session = app.state.session
    usual_hint = "Nothing is kept, so this exports the query in view."
    if len(session):
        usual_hint = f"{counted(len(session), 'entry', 'entries')}, as Markdown. Tab goes to your name."
    is_unsigned_hand_in = not session.author and any(entry.remarks.lesson for entry in session.entries())

    def ask(file: str, hint: str) -> None:
        fields = {"File": file, "Your name": session.author}
        aside = ("read it first", lambda _, author: read_report(app, author.strip()))
        starts_at_name = is_unsigned_hand_in and not hint
        usual = "Type your name for the hand-in." if starts_at_name else usual_hint
        app.push_screen(Form("Export", fields, submit, hint or usual, aside, first_field=int(starts_at_name)))

    def submit(file: str, author: str) -> None:
        with app.changing_session():
            session.sign(author.strip())
        write_file(app, file, write, ask)

    def write(path: Path, overwrite: bool, progress: Progress) -> list[Path]:
        return document.export(gather(progress), path, overwrite, session.author)

    ask(free_name("wordmap-report", ".md"), "")


def read_report(app: BaseApp, author: str | None = None) -> None:
    gather = _gatherer(app)
    name = app.state.session.author if author is None else author
    app.runner.submit_in_turn(
        lambda progress: document.preview(gather(progress), name),
        lambda blocks: app.push_screen(Page("The report", blocks)),
    )


def print_report(app: BaseApp) -> None:
    def show(entries: list[Entry]) -> None:
        try:
            with app.suspend(), suppress(KeyboardInterrupt, EOFError):
                print(f"\n{document.render(entries, app.state.session.author)}", file=sys.__stdout__)
                print("Select and copy the text above, then press Enter to go back.", file=sys.__stdout__, flush=True)
                sys.stdin.readline()
        except SuspendNotSupported:
            app.show_error(WordmapError("This terminal cannot be left for a moment; run wordmap export in another."))

    app.runner.submit_in_turn(_gatherer(app), show)


def save_view(app: BaseApp) -> None:
    shown = view_in_sight(app)
    answer = app.state.answer if app.state.tab == "Explore" else None
    result = shown.result if shown else answer
    if result is None or app.state.awaiting_guess:
        raise WordmapError("No finished result is in view; wait for one, or choose one.")

    def write(path: Path, overwrite: bool, _: Progress) -> list[Path]:
        save_result(result, path, overwrite)
        return [path]

    hint = "As .csv, .json or .md; a picture as .svg, .png or .pdf."
    ask_and_write(app, "Save this view", free_name("wordmap-view", ".csv"), hint, write)
