"""Getting results out: a report, one view as data, or Markdown on the terminal itself."""

import itertools
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from textual.app import SuspendNotSupported

from wordmap.core.errors import WordmapError
from wordmap.core.files import output_path
from wordmap.core.progress import Progress
from wordmap.core.report import document
from wordmap.core.report.outputs import as_text, output_format
from wordmap.core.saving import WouldOverwrite, write_document
from wordmap.core.session.entry import Entry
from wordmap.core.wording import counted, listed

from ..base_app import BaseApp
from ..keeping import view_in_sight
from ..widgets.forms import Form, choice

Write = Callable[[Path, bool, Progress], list[Path]]


def _gatherer(app: BaseApp) -> Callable[[Progress], list[Entry]]:
    """The session or, with nothing kept, the query in view. Run in turn, it includes what is still being kept."""
    state = app.state
    space = state.space
    query = state.query.to_keep()
    has_query = state.text.strip() and not state.problem and not state.awaiting_guess
    if space is None or not (len(state.session) or has_query):
        raise WordmapError("There is nothing to export; type a query first.")
    return lambda progress: state.session.entries() or [Entry.of(query, [space], query.run([space], progress))]


def _free_name(stem: str, suffix: str) -> str:
    names = (f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in itertools.count(1))
    return next(name for name in names if not Path(name).exists())


def _ask_where(app: BaseApp, title: str, name: str, hint: str, write: Write) -> None:
    """Ask for a file's name and write it. After a failure ask again, and never replace a file unasked."""

    def start(typed: str, overwrite: bool = False) -> None:
        if not typed.strip():
            raise WordmapError("The name is empty; type one.")
        app.runner.submit_in_turn(partial(write, output_path(typed.strip()), overwrite), done, partial(failed, typed))

    def done(paths: list[Path]) -> None:
        app.notify_plain(f"Wrote {listed([paths[0], *(path.name for path in paths[1:])], 4)}")

    def failed(typed: str, error: WordmapError) -> None:
        again = partial(_ask_where, app, title, typed)
        if isinstance(error, WouldOverwrite):
            options = {"Choose another name": partial(again, hint, write), "Replace it": partial(start, typed, True)}
            app.push_screen(choice(title, f"{error.path} already exists.", options))
        else:
            again(str(error), write)

    app.push_screen(Form(title, {"File": name}, start, hint))


def export(app: BaseApp) -> None:
    gather = _gatherer(app)
    count = len(app.state.session)
    if count:
        hint = f"{counted(count, 'entry', 'entries')}, as Markdown that wordmap replay can re-run."
    else:
        hint = "Nothing is kept, so this exports the query in view."

    def write(path: Path, overwrite: bool, progress: Progress) -> list[Path]:
        return document.export(gather(progress), path, overwrite)

    _ask_where(app, "Export", _free_name("wordmap-report", ".md"), hint, write)


def print_report(app: BaseApp) -> None:
    def show(entries: list[Entry]) -> None:
        try:
            with app.suspend(), suppress(KeyboardInterrupt, EOFError):
                print(f"\n{document.render(entries)}", file=sys.__stdout__)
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
        if not (form := output_format(path)):
            raise WordmapError("That suffix names no format; use .csv, .json, .svg or .md.")
        write_document(path, as_text(result, form), overwrite)
        return [path]

    _ask_where(
        app, "Save this view", _free_name("wordmap-view", ".csv"), "As .csv, .json or .md; a picture as .svg.", write
    )
