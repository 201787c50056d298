"""ctrl+o: recent spaces, the catalogue and a file picker. And what else is done to a whole space."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from wordmap.core.analyses.info import Inspect
from wordmap.core.analyses.long_texts import with_short_texts
from wordmap.core.blocks import Block, Column, Row, Table
from wordmap.core.errors import WordmapError
from wordmap.core.progress import Progress
from wordmap.core.session.settings import load_settings
from wordmap.core.sources import steps
from wordmap.core.sources.catalogue import CATALOGUE, entry_named
from wordmap.core.sources.downloads import downloaded
from wordmap.core.sources.source import Source
from wordmap.core.space.space import Space
from wordmap.core.wording import byte_size, shortened

from ..base_app import BaseApp
from ..links import Choice
from ..names import Role
from ..spaces import adopt, open_report, open_space
from ..widgets.forms import Form, Page, choice

_TITLES: dict[Role, str] = {
    "space": "Open vectors",
    "other": "Open a second space",
    "noise": "Open a third space, as the noise floor",
}
_RECENT = 6
_BUILT_IN = {
    "sample": "common English words, from GPT-2",
    "sample#debias": "the same, less a gender direction",
    "toy": "31 invented words, to check by hand",
    "model:Xenova/all-MiniLM-L6-v2": "embeds any text; downloads 91 MB",
}

Take = Callable[[Source], object]


def open_dialog(app: BaseApp, role: Role) -> None:
    choose_vectors(app, _TITLES[role], lambda source: open_space(app, source, role))


def choose_vectors(app: BaseApp, title: str, take: Take) -> None:
    def section(title: str, rows: list[Row]) -> Table:
        return Table(title, (Column(""), Column(""), Column("")), tuple(rows), headed=False)

    def row(source: str, name: str, about: str) -> Row:
        return Row(("›", shortened(name, 40), about), link=Choice(partial(take_named, app, take, source)))

    hint = (
        "A file, a folder, a report, model:OWNER/MODEL, hf:OWNER/MODEL, fasttext-cc-fr or a web address. "
        "Options follow #, as in x.txt#encoding=gbk."
    )
    form = partial(Form, title, {"Source": ""}, partial(take_named, app, take), hint)
    ways = [
        Row(("›", "Browse for a file…", ""), link=Choice(partial(_browse, app, title, take))),
        Row(("›", "Type a path or a name…", ""), link=Choice(lambda: app.push_screen(form()))),
    ]
    recent = [source for source in reversed(load_settings().spaces) if source not in _BUILT_IN][:_RECENT]
    known = [
        row(source, Path(source).name, str(Path(source).parent) if Path(source).is_absolute() else "")
        for source in recent
    ]
    known += [row(name, name, about) for name, about in _BUILT_IN.items()]
    offers = [
        row(
            e.name,
            e.name,
            "downloaded" if downloaded(e.name) else f"{byte_size(e.stated_size or 0)}, {e.provenance.licence}",
        )
        for e in CATALOGUE
    ]
    app.push_screen(
        Page(title, [section("", ways), section("Recent and built in", known), section("Download", offers)])
    )


def _browse(app: BaseApp, title: str, take: Take) -> None:
    from textual_fspicker import FileOpen

    app.push_screen(FileOpen(title=title), lambda path: take_named(app, take, str(path)) if path else None)


def take_named(app: BaseApp, take: Take, name: str) -> None:
    name = name.strip()
    entry = entry_named(name)
    if name.lower().endswith((".md", ".markdown")):
        open_report(app, name)
    elif (entry and not downloaded(name)) or name.startswith(("http://", "https://")):
        size = f" It is {byte_size(entry.stated_size)}." if entry and entry.stated_size else ""
        licence = f" Licence: {entry.provenance.licence}." if entry else ""
        options: dict[str, Callable[[], object]] = {
            "Not now": lambda: None,
            "Download and open": partial(_download, app, take, name),
        }
        app.push_screen(choice("Download", f"Download {name}?{size}{licence}", options))
    else:
        take(Source.parse(name))


def _download(app: BaseApp, take: Take, name: str) -> None:
    from wordmap.core.sources.fetch import fetch

    app.runner.submit(("fetch", name), partial(fetch, name, None), lambda fetched: take(Source(fetched)))


def _current(app: BaseApp) -> Space:
    if app.state.space is None:
        raise WordmapError("No space is open yet; wait for it, or press ctrl+o.")
    return app.state.space


def derive(app: BaseApp, step: str) -> None:
    """The original becomes the second space, so that the two can be seen side by side."""
    space = _current(app)

    def done(derived: Space) -> None:
        adopt(app, derived)
        app.state.set(other=space, side="Compare", tab="Explore")

    app.runner.submit(("open", "space"), partial(steps.derive, space, step), done)


def show_info(app: BaseApp) -> None:
    space = _current(app)

    def work(progress: Progress) -> list[Block]:
        result = Inspect().run([space], progress)
        return with_short_texts(result.blocks(), result, [space])

    app.runner.submit("info", work, lambda blocks: app.push_screen(Page("About the vectors", blocks)))


def offer_index(app: BaseApp) -> None:
    from wordmap.core.analyses.index.building import Indexed, build_index, cost
    from wordmap.core.search.annoy_index import open_index

    def done(result: Indexed) -> None:
        app.notify_plain(f"Indexed: previews find {result.recall:.0%} of the true top ten.")
        if app.state.space is space:
            app.runner.submit("index", lambda _: open_index(space), lambda found: app.state.set(index=found))

    space = _current(app)
    options: dict[str, Callable[[], object]] = {
        "Not now": lambda: None,
        "Build it": partial(app.runner.submit, "indexing", partial(build_index, space), done),
    }
    app.push_screen(choice("Browsing index", f"{cost(space)} You can go on working meanwhile.", options))
