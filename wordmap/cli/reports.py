"""wordmap export, and wordmap replay"""

import click

from wordmap.core.errors import WordmapError
from wordmap.core.files import user_path
from wordmap.core.session.log import find_session, latest_session, read_session

from . import options
from .output import Output, progress_line, tell


@click.command("export")
@click.argument("session", type=options.SOURCE, required=False)
@click.option("-o", "--output", "target", type=options.SOURCE, metavar="FILE", help="With SVG files beside it.")
@options.force
def export_command(session: str | None, target: str | None, force: bool) -> None:
    """Write a session as Markdown; by default the latest, to standard output."""
    saved = read_session(find_session(session)) if session else latest_session()
    for note in saved.notes:
        tell(note)
    if not saved.entries:
        raise WordmapError("That session holds nothing; in the app, press Enter on a result to keep it.")
    Output("markdown", target, force).report(saved.entries)


@click.command("replay")
@click.argument("report", type=options.SOURCE)
@click.option(
    "-v", "--vectors", "sources", type=options.SOURCE, multiple=True, metavar="SOURCE", help="May be repeated."
)
@click.option("--rewrite", type=options.SOURCE, metavar="FILE", help="Write the report afresh from its recipe.")
@options.reading
@options.output
def replay_command(
    report: str, sources: tuple[str, ...], rewrite: str | None, open_space: options.Opener, output: Output
) -> None:
    """Re-run a report. Exit 0 if its figures are reproduced and its text is unedited, else 1 with the differences.

    Built-in spaces and those in the cache are found by themselves. With -v, the report's questions are asked of
    those vectors.
    """
    from wordmap.core.report.reader import read_report
    from wordmap.core.report.reopen import computed_afresh
    from wordmap.core.report.replay import replay

    parsed = read_report(user_path(report))
    given = [open_space(source) for source in sources]
    fresh = None if rewrite is None else Output("markdown", rewrite, output.force)
    with progress_line() as progress:
        result = replay(parsed, given, progress)
    output.show(result)
    if fresh:
        with progress_line() as progress:
            entries = computed_afresh(parsed, given, progress)
        fresh.report(entries)
    raise click.exceptions.Exit(0 if result.reproduced else 1)
