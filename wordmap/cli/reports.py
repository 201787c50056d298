"""wordmap export, and wordmap replay"""

import os
from pathlib import Path

import click

from wordmap.core.errors import WordmapError
from wordmap.core.files import user_path
from wordmap.core.session.log import find_session, latest_session, read_session
from wordmap.core.space.space import Space

from . import options
from .output import Output, progress_line, tell


@click.command("export")
@click.argument("session", type=options.SOURCE, required=False)
@click.option("-o", "--output", "target", type=options.SOURCE, metavar="FILE", help="With SVG files beside it.")
@click.option("--author", metavar="NAME", help="In place of the name that was given in the app.")
@options.force
def export_command(session: str | None, target: str | None, author: str | None, force: bool) -> None:
    """Write a session as Markdown; by default the latest, to standard output."""
    saved = read_session(find_session(session)) if session else latest_session()
    for note in saved.notes:
        tell(note)
    if not saved.entries:
        raise WordmapError("That session holds nothing; in the app, press Enter on a result to keep it.")
    Output("markdown", target, force).report(saved.entries, saved.author if author is None else author.strip())


@click.command("replay")
@click.argument("reports", type=options.SOURCE, nargs=-1, required=True, metavar="REPORT|FOLDER...")
@click.option(
    "-v", "--vectors", "sources", type=options.SOURCE, multiple=True, metavar="SOURCE", help="May be repeated."
)
@click.option("--answers", is_flag=True, help="List every student's answer to each question.")
@click.option("--rewrite", type=options.SOURCE, metavar="FILE", help="Write the report afresh from its recipe.")
@options.reading
@options.output
def replay_command(
    reports: tuple[str, ...],
    sources: tuple[str, ...],
    answers: bool,
    rewrite: str | None,
    open_space: options.Opener,
    output: Output,
) -> None:
    """Re-run reports. Exit 0 if their figures are reproduced and their text is unedited, else 1.

    One report gives its differences. Several, or a folder, give a row each.

    Built-in spaces and those in the cache are found by themselves; give others with -v. The questions of a single
    report are asked of whatever -v names.
    """
    paths = [user_path(report) for report in reports]
    is_one = len(paths) == 1 and not os.path.isdir(paths[0]) and not answers
    if rewrite is not None and not is_one:
        raise click.UsageError("--rewrite takes one report, and no --answers.")
    if is_one:
        reproduced = _replay_one(paths[0], sources, rewrite, open_space, output)
    else:
        reproduced = _mark(paths, [open_space(source) for source in sources], answers, output)
    raise click.exceptions.Exit(0 if reproduced else 1)


def _replay_one(
    path: Path, sources: tuple[str, ...], rewrite: str | None, open_space: options.Opener, output: Output
) -> bool:
    from wordmap.core.report.reader import read_report
    from wordmap.core.report.reopen import computed_afresh
    from wordmap.core.report.replay import replay

    report = read_report(path)
    given = [open_space(source) for source in sources]
    fresh = None if rewrite is None else Output("markdown", rewrite, output.force)
    with progress_line() as progress:
        result = replay(report, given, progress)
    output.show(result)
    if fresh:
        with progress_line() as progress:
            entries = computed_afresh(report, given, progress)
        fresh.report(entries, report.recipe.author)
    return result.reproduced


def _mark(paths: list[Path], given: list[Space], lists_answers: bool, output: Output) -> bool:
    from wordmap.core.report.marking import mark

    with progress_line() as progress:
        marks = mark(paths, given, progress)
    output.show(marks.answers() if lists_answers else marks)
    # What the table of marks would have said.
    for note in marks.notes if lists_answers or output.form in ("csv", "json") else ():
        tell(note)
    for each in marks.reports if lists_answers else ():
        if not each.reproduced:
            tell(f"{each.report}: {each.remark}")
    return marks.reproduced
