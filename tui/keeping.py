"""Putting results into the session."""

from msgspec import structs

from wordmap.core.analyses.movement import Contrast
from wordmap.core.errors import DownloadNeeded, WordmapError
from wordmap.core.progress import Progress
from wordmap.core.result import Request
from wordmap.core.session.entry import Entry
from wordmap.core.session.settings import remember
from wordmap.core.wording import shortened

from .base_app import BaseApp
from .runner import formatting_errors
from .state import State
from .widgets.result_view import ResultView, Shown
from .wiring import Wired


def view_in_sight(app: BaseApp) -> Shown | None:
    """The finished result that the tab in view shows, other than the answers."""
    views = app.main_screen.query(f"#{app.state.tab} ResultView").results(ResultView)
    return next((view.shown for view in views), None)


def _can_keep(state: State) -> bool:
    return bool(state.spaces) and not state.awaiting_guess


def keep(wired: Wired, asked: Request | Shown) -> None:
    """A request is run first. Each has a slot of its own, so that none is lost to the next."""
    spaces = wired.state.spaces
    if not _can_keep(wired.state):
        wired.show_error(WordmapError("There is no result to keep yet."))
        return

    def work(progress: Progress) -> Entry:
        if isinstance(asked, Shown):
            return Entry.of(*asked)
        own = spaces[: asked.spaces_needed]
        with formatting_errors():
            return Entry.of(asked, own, asked.run(own, progress))

    def done(entry: Entry) -> None:
        with wired.changing_session() as session:
            is_new = session.number_of(entry) is None
            if is_new:
                session.add(entry)
            wired.notify_plain(
                f"{'Kept for the report' if is_new else 'Already kept'}: {shortened(entry.title)}", seconds=1.5
            )

    def failed(error: WordmapError) -> None:
        if isinstance(error, DownloadNeeded):
            from .widgets.downloading import offer_download

            offer_download(wired, error, then=lambda: wired.state.announce("text"))
        else:
            wired.show_error(error)

    wired.runner.submit_in_turn(work, done, failed)


def keep_query(app: BaseApp) -> None:
    """The whole query's exact result, whichever step is in view."""
    keep(app, structs.replace(app.state.query.to_keep(), step=None))
    if _can_keep(app.state) and app.state.text.strip():
        remember("history", app.state.text)


def keep_view(app: BaseApp) -> None:
    state = app.state
    if shown := view_in_sight(app):
        keep(app, shown)
    elif state.tab == "Explore" and state.side == "Compare" and state.other:
        keep(app, Contrast(state.text, state.protocol))
    elif state.tab == "Explore" and state.side == "Previous step":
        keep(app, state.query.to_keep())
    else:
        raise WordmapError("No finished result is in view; wait for one, or choose one.")


def undo(app: BaseApp) -> None:
    with app.changing_session() as session:
        entry = session.undo()
        app.notify_plain(
            f"Brought back: {shortened(entry.title)}" if entry else "Nothing has been removed.", seconds=1.5
        )
