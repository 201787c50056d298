"""wordmap [SOURCE], and wordmap lesson"""

import sys
from typing import Any

import click

from wordmap.core.errors import WordmapError
from wordmap.core.sources.source import Source
from wordmap.tui.start import Start

from . import options
from .options import source_of
from .output import Output


def _launch(start: Start) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise WordmapError('The app needs a terminal; in a script or a pipe, use wordmap query "king - man + woman".')
    from wordmap.tui.launch import launch

    if failure := launch(start):
        raise WordmapError(failure)


@click.command("app")
@click.argument("source", type=options.SOURCE, required=False)
@click.option("--resume", is_flag=True, help="Go on with the last session.")
@options.protocol()
@options.reading_options
def app_command(source: str | None, resume: bool, protocol: Any, options: dict[str, str | None]) -> None:
    """Open the app; this is the default. SOURCE may also be a report or a saved session."""
    from wordmap.core.session.log import find_session, latest_session, read_session

    saved = latest_session() if resume else None
    report = None
    if source and source.endswith(".jsonl"):
        saved = read_session(find_session(source))
        source = None
    elif source and source.lower().endswith((".md", ".markdown")):
        report = source
        source = None
    chosen = source_of(source or "sample", options) if source or not saved else None
    _launch(Start(chosen, protocol, saved, report))


@click.command("lesson")
@click.argument("name", type=options.SOURCE, required=False, metavar="[NAME|FILE]")
@click.option("-v", "--vectors", "source", type=options.SOURCE, metavar="SOURCE", help="In place of the lesson's own.")
@click.option("--check", is_flag=True, help="Only say what a learner would trip over.")
@options.reading_options
@options.output
def lesson_command(
    name: str | None, source: str | None, check: bool, options: dict[str, str | None], output: Output
) -> None:
    """Take a lesson. With no NAME, list them."""
    from wordmap.core.session import lesson_check, lessons

    from .output import progress_line

    if name is None:
        return output.show(lessons.catalogue())
    lesson = lessons.load_lesson(name)
    chosen = Source.parse(source, **options) if source else None
    if not check:
        return _launch(Start(chosen or Source("sample"), lesson=lesson, lesson_source=chosen))
    with progress_line() as progress:
        result = lesson_check.check(lesson, chosen, progress)
    output.show(result)
    raise click.exceptions.Exit(0 if result.runs else 1)
