"""Putting results into the session."""

from typing import TYPE_CHECKING

from msgspec import structs

from wordmap.core.errors import WordmapError
from wordmap.core.progress import Progress
from wordmap.core.result import Request
from wordmap.core.session.entry import Entry
from wordmap.core.session.settings import remember
from wordmap.core.wording import shortened

from .widgets.result_view import Shown

if TYPE_CHECKING:
    from .app import WordmapApp


def keep(app: "WordmapApp", asked: Request | Shown) -> None:
    """A request is run first. Each has a slot of its own, so that none is lost to the next."""
    spaces = app.state.spaces
    if not spaces or app.state.veiled:
        raise WordmapError("There is no result to keep yet.")

    def work(progress: Progress) -> Entry:
        if isinstance(asked, Shown):
            return Entry.of(*asked)
        own = spaces[: asked.spaces_needed]
        try:
            return Entry.of(asked, own, asked.run(own, progress))
        except WordmapError as error:
            raise WordmapError(str(error)) from None

    def done(entry: Entry) -> None:
        with app.changing_session() as session:
            is_new = session.number_of(entry) is None
            if is_new:
                session.add(entry)
            app.say(f"{'Kept' if is_new else 'Already kept'}: {shortened(entry.title)}", seconds=1.5)

    app.runner.submit_in_turn(work, done)


def keep_query(app: "WordmapApp") -> None:
    """The whole query's exact result, whichever step is in view."""
    keep(app, structs.replace(app.state.query.to_keep(), step=None))
    if app.state.text.strip():
        remember("history", app.state.text)


def keep_view(app: "WordmapApp") -> None:
    state = app.state
    if shown := app.view_in_sight():
        keep(app, shown)
    elif state.tab == "Explore" and state.side == "Other" and state.other:
        from wordmap.core.analyses.movement import Contrast

        keep(app, Contrast(state.text, state.protocol))
    elif state.tab == "Explore" and state.side == "Before":
        keep(app, state.query.to_keep())
    else:
        raise WordmapError("No finished result is in view; wait for one, or choose one.")


def undo(app: "WordmapApp") -> None:
    with app.changing_session() as session:
        entry = session.undo()
        app.say(f"Brought back: {shortened(entry.title)}" if entry else "Nothing has been removed.", seconds=1.5)
