"""Opening spaces, sessions and reports, without losing what has been kept."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Literal

import msgspec

from wordmap.core.analyses.features import read_request
from wordmap.core.analyses.opening import opening_query
from wordmap.core.analyses.probes import Probe
from wordmap.core.errors import ChoiceNeeded, WordmapError
from wordmap.core.files import user_path
from wordmap.core.progress import Progress
from wordmap.core.search.annoy_index import open_index
from wordmap.core.session.entry import Entry
from wordmap.core.session.log import Saved, latest_session
from wordmap.core.session.settings import remember
from wordmap.core.sources.source import Source, open_source
from wordmap.core.space.space import Space, SpaceRef
from wordmap.core.wording import counted

from .runner import CancelledByUser

if TYPE_CHECKING:
    from .app import WordmapApp

Role = Literal["space", "other", "noise"]


def open_space(
    app: "WordmapApp", source: Source, role: Role = "space", then: Callable[[], object] | None = None
) -> None:
    def work(progress: Progress) -> Space:
        space = source.open(progress)
        if space.store:
            remember("spaces", space.ref.source)
        return space

    def done(space: Space) -> None:
        adopt(app, space, role)
        if then:
            then()

    def failed(error: WordmapError) -> None:
        if isinstance(error, ChoiceNeeded):
            from .widgets.forms import choice

            members = {
                name: partial(open_space, app, source.with_options(member=name), role, then) for name in error.members
            }
            app.push_screen(
                choice("Choose a table", "This source holds several.", dict(members), partial(_ensure_space, app))
            )
        elif app.state.space is None and not isinstance(error, CancelledByUser):
            app.exit(str(error))
        else:
            app.complain(error)
            _ensure_space(app)

    app.runner.submit(("open", role), work, done, failed)


def _ensure_space(app: "WordmapApp") -> None:
    if app.state.space is None:
        open_space(app, Source("sample"))


def adopt(app: "WordmapApp", space: Space, role: Role = "space") -> None:
    state = app.state
    if role != "space":
        state.set(**{role: space}, side="Other")
    elif space is not state.space:
        state.set(space=space, index=None, text=opening_query(space, state.text))
        app.runner.submit("index", lambda _: open_index(space), lambda index: state.set(index=index))
    else:
        return
    if space.notes:
        app.say(f"{space.name}: {' '.join(space.notes[:3])}", "warning")


def _find(ref: SpaceRef, at_hand: list[Space], progress: Progress) -> Space:
    from wordmap.core.report.find_spaces import find_space

    space = find_space(ref, at_hand, progress) if not ref.source else None
    space = space or next((each for each in at_hand if each.ref.fingerprint == ref.fingerprint), None)
    if space is None and not ref.source:
        raise WordmapError(f"This was made with {ref.name}, which is not here; open it with ctrl+o, and try again.")
    return space or open_source(ref.source, progress)


def reopen(app: "WordmapApp", entry: Entry, failed: Callable[[WordmapError], object] | None = None) -> None:
    """Show an entry live again, on its own vectors."""
    at_hand = app.state.spaces

    def done(spaces: list[Space]) -> None:
        roles: tuple[Role, ...] = ("space", "other", "noise")
        for role, space, ref in zip(roles, spaces, entry.spaces, strict=False):
            adopt(app, space, role)
            if space.ref.fingerprint != ref.fingerprint:
                app.say(f"{ref.name} has changed since this was kept, so the result may differ.", "warning")
        with app.explaining():
            app.follow(read_request(entry.request))
            _tick_kept_probes(app, spaces[0])

    app.runner.submit(
        ("open", "space"), lambda progress: [_find(ref, at_hand, progress) for ref in entry.spaces], done, failed
    )


def _tick_kept_probes(app: "WordmapApp", space: Space) -> None:
    """Those that the checklist would give again just as they are."""
    state = app.state
    kept = [
        e for e in state.session.entries() if e.kind == "probe" and e.spaces[0].fingerprint == space.ref.fingerprint
    ]
    probes = [probe for entry in kept if isinstance(probe := read_request(entry.request), Probe)]
    state.set(ticked=state.ticked | {p.word for p in probes if (p.pair, p.protocol) == (state.pair, state.protocol)})


def take_over(app: "WordmapApp", saved: Saved, reopen_last: bool) -> None:
    """Copy another session's entries into this one. Its own file is left as it is."""
    with app.changing_session() as session:
        held = set(map(msgspec.json.encode, session.entries()))
        session.add(*(entry for entry in saved.entries if not held or msgspec.json.encode(entry) not in held))
    app.say(" ".join([f"Took over {counted(len(saved.entries), 'entry', 'entries')}.", *saved.notes]))

    def failed(error: WordmapError) -> None:
        app.complain(error)
        _ensure_space(app)

    queries = [entry for entry in saved.entries if entry.kind == "query"]
    if reopen_last and saved.entries:
        reopen(app, (queries or saved.entries)[-1], failed)
    elif reopen_last:
        _ensure_space(app)


def resume(app: "WordmapApp") -> None:
    own = app.state.session.path
    app.runner.submit("resume", lambda _: latest_session(own), lambda saved: take_over(app, saved, reopen_last=True))


def open_report(app: "WordmapApp", name: str) -> None:
    at_hand = app.state.spaces

    def work(progress: Progress) -> tuple[list[Entry], list[Space]]:
        from wordmap.core.report.reader import read_report
        from wordmap.core.report.reopen import as_session

        return as_session(read_report(user_path(name)), at_hand, progress)

    def done(outcome: tuple[list[Entry], list[Space]]) -> None:
        take_over(app, Saved(outcome[0], []), reopen_last=False)
        if outcome[1]:
            adopt(app, outcome[1][0])
        app.state.set(tab="Session")

    app.runner.submit("report", work, done)
