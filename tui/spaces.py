"""Opening spaces, sessions and reports, without losing what has been kept."""

from collections.abc import Callable
from functools import partial

import msgspec

from wordmap.core.analyses.features import read_request
from wordmap.core.analyses.opening import opening_query
from wordmap.core.errors import ChoiceNeeded, DownloadNeeded, WordmapError
from wordmap.core.files import user_path
from wordmap.core.progress import Progress
from wordmap.core.protocol import Protocol
from wordmap.core.query.where import has_column
from wordmap.core.search.annoy_index import open_index
from wordmap.core.session.entry import Entry
from wordmap.core.session.log import Saved, latest_session
from wordmap.core.session.settings import remember
from wordmap.core.sources.source import Source
from wordmap.core.space.space import Space, SpaceRef
from wordmap.core.wording import counted

from . import navigation
from .base_app import BaseApp
from .names import ROLES, Role
from .runner import CancelledByUser
from .state import State
from .wiring import Wired


def open_space(app: BaseApp, source: Source, role: Role = "space", then: Callable[[], object] | None = None) -> None:
    """Open it in the background. If the very first space cannot be opened, the app ends with the reason."""

    def work(progress: Progress) -> Space:
        space = source.open(progress)
        if space.store or space.is_model:
            remember("spaces", space.ref.source)
        return space

    def done(space: Space) -> None:
        adopt(app, space, role)
        if then:
            then()

    def failed(error: WordmapError) -> None:
        if isinstance(error, ChoiceNeeded):
            # Few sources need a dialog, so the launch does without it.
            from .widgets.forms import choice

            sources = {name: source.with_choice(error.option, name) for name in error.choices}
            ways = {name: partial(open_space, app, chosen, role, then) for name, chosen in sources.items()}
            title = "Choose a table" if error.option == "member" else f"Choose the {error.option}"
            about = f"This source holds several {error.subject}."
            app.push_screen(choice(title, about, ways, partial(_ensure_space, app)))
        elif app.state.space is None and not isinstance(error, CancelledByUser):
            app.exit(str(error))
        else:
            app.show_error(error)
            _ensure_space(app)

    app.runner.submit(("open", role), work, done, failed)


def _ensure_space(app: BaseApp) -> None:
    if app.state.space is None:
        open_space(app, Source("sample"))


def adopt(wired: Wired, space: Space, role: Role = "space", quietly: bool = False) -> None:
    """Put an open space to use, and show its notes unless `quietly`."""
    state = wired.state
    if role == "other":
        state.set(other=space, side="Compare")
    elif role == "noise":
        state.set(noise=space, side="Compare")
    elif space is not state.space:
        _forget_absent_columns(state, space)
        state.set(space=space, index=None, text=opening_query(space, state.text), ticked=kept_probes(state, space))
        wired.runner.submit("index", lambda _: open_index(space), lambda index: state.set(index=index))
    else:
        return
    if space.notes and not quietly:
        wired.notify_plain(f"{space.name}: {' '.join(space.notes[:3])}", "warning")


def _forget_absent_columns(state: State, space: Space) -> None:
    def fitting(protocol: Protocol) -> Protocol:
        fits = all(has_column(space, condition.partition("=")[0]) for condition in protocol.where)
        return protocol if fits else protocol.replace(where=())

    columns = tuple(name for name in state.columns if has_column(space, name))
    state.set(columns=columns, protocol=fitting(state.protocol), benchmark_protocol=fitting(state.benchmark_protocol))


def find_again(ref: SpaceRef, at_hand: list[Space], progress: Progress) -> Space:
    """The space that an entry was made with: one that is open already, or else its source opened anew."""
    from wordmap.core.report.find_spaces import find_space

    if not ref.source and (found := find_space(ref, at_hand, progress)):
        return found
    for space in at_hand:
        if space.ref.fingerprint == ref.fingerprint:
            return space
    if not ref.source:
        raise WordmapError(f"This was made with {ref.name}, which is not here; open it with ctrl+o, and try again.")
    return Source.named_by_a_file(ref.source).open(progress)


def reopen(wired: Wired, entry: Entry, failed: Callable[[WordmapError], object] | None = None) -> None:
    """Show an entry live again, on its own vectors."""
    # With `failed`, it is an earlier session that is being resumed.
    at_hand = [space.for_a_file if failed else space for space in wired.state.spaces]

    def done(spaces: list[Space]) -> None:
        for role, space, ref in zip(ROLES, spaces, entry.spaces, strict=False):
            adopt(wired, space, role)
            if space.ref.fingerprint != ref.fingerprint:
                wired.notify_plain(f"{ref.name} has changed since this was kept, so the result may differ.", "warning")
        with wired.showing_errors():
            navigation.follow(wired, read_request(entry.request))
            wired.state.set(ticked=wired.state.ticked | kept_probes(wired.state, spaces[0]))

    def not_found(error: WordmapError) -> None:
        (failed or wired.show_error)(error)
        if isinstance(error, DownloadNeeded):
            from .widgets.downloading import offer_download

            offer_download(wired, error, then=partial(reopen, wired, entry))

    wired.runner.submit(
        ("open", "space"),
        lambda progress: [find_again(ref, at_hand, progress) for ref in entry.spaces],
        done,
        not_found,
    )


def kept_probes(state: State, space: Space) -> frozenset[str]:
    """The words of those that the checklist would give again just as they are. A tick belongs to its space."""
    chosen = [entry for entry in state.session.entries() if not entry.remarks.lesson]
    own = [entry for entry in chosen if entry.spaces[0].fingerprint == space.ref.fingerprint]
    probes = navigation.probes_among(own)
    return frozenset(p.word for p in probes if (p.pair, p.protocol) == (state.pair, state.protocol))


def take_over(app: BaseApp, saved: Saved, reopen_last: bool) -> None:
    """Copy another session's entries into this one. Its own file is left as it is."""
    with app.changing_session() as session:
        held = set(map(msgspec.json.encode, session.entries()))
        session.add(*(entry for entry in saved.entries if not held or msgspec.json.encode(entry) not in held))
        session.sign(session.author or saved.author)
    app.notify_plain(" ".join([f"Took over {counted(len(saved.entries), 'entry', 'entries')}.", *saved.notes]))

    def failed(error: WordmapError) -> None:
        app.show_error(error)
        _ensure_space(app)

    if reopen_last and saved.entries:
        reopen(app, navigation.entry_to_resume(saved.entries), failed)
    elif reopen_last:
        _ensure_space(app)


def resume(app: BaseApp) -> None:
    own = app.state.session.path
    app.runner.submit("resume", lambda _: latest_session(own), lambda saved: take_over(app, saved, reopen_last=True))


def open_report(app: BaseApp, name: str) -> None:
    at_hand = [space.for_a_file for space in app.state.spaces]

    def work(progress: Progress) -> tuple[Saved, list[Space]]:
        from wordmap.core.report.reader import read_report
        from wordmap.core.report.reopen import as_session

        report = read_report(user_path(name))
        entries, spaces = as_session(report, at_hand, progress)
        return Saved(entries, [], report.recipe.author), spaces

    def done(outcome: tuple[Saved, list[Space]]) -> None:
        saved, spaces = outcome
        take_over(app, saved, reopen_last=False)
        if spaces:
            adopt(app, spaces[0])
        app.state.set(tab="Session")

    app.runner.submit("report", work, done)
