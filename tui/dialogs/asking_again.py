"""All that was kept, asked again of other vectors."""

from functools import partial

from wordmap.core.analyses.features import Pane, pane_of
from wordmap.core.analyses.side_by_side import KeptRequest, SideBySide
from wordmap.core.errors import WordmapError
from wordmap.core.progress import Progress
from wordmap.core.session.entry import Entry
from wordmap.core.sources.source import Source

from ..base_app import BaseApp
from ..spaces import find_again, open_space
from .opening import choose_vectors


def _askable(app: BaseApp) -> list[Entry]:
    """A lesson may show one result in several steps, which count once."""
    entries: list[Entry] = []
    for entry in app.state.session.entries():
        has_a_result = len(entry.spaces) == 1 and pane_of(entry.kind) is not Pane.NONE
        if has_a_result and not any(entry.repeats(earlier) for earlier in entries):
            entries.append(entry)
    return entries


def ask_again(app: BaseApp) -> None:
    if not _askable(app):
        raise WordmapError("Nothing is kept that could be asked again; press Enter on a query first.")
    choose_vectors(app, "Ask the same questions of which vectors?", partial(_open_and_run, app))


def _open_and_run(app: BaseApp, source: Source) -> None:
    open_space(app, source, "other", then=partial(_run, app))


def _run(app: BaseApp) -> None:
    entries = _askable(app)
    at_hand = app.state.spaces
    other = app.state.other
    assert other

    def work(progress: Progress) -> Entry:
        refs = {entry.spaces[0].fingerprint: entry.spaces[0] for entry in entries}
        spaces = [*(find_again(ref, at_hand, progress) for ref in refs.values()), other]
        place = list(refs).index
        request = SideBySide(tuple(KeptRequest(each.request, place(each.spaces[0].fingerprint)) for each in entries))
        return Entry.of(request, spaces, request.run(spaces, progress))

    app.runner.submit("ask again", work, partial(_keep, app))


def _keep(app: BaseApp, entry: Entry) -> None:
    """It replaces an earlier comparison with the same vectors, and takes over its note."""
    with app.changing_session() as session:
        for number, earlier in session.items():
            if earlier.kind == entry.kind and earlier.spaces[-1] == entry.spaces[-1]:
                session.replace(number, entry.remarked(note=earlier.remarks.note))
                break
        else:
            session.add(entry)
    app.state.set(tab="Session")
    app.state.entry_chosen.emit(app.state.session.number_of(entry) or 0)
