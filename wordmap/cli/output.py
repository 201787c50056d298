"""Results go to standard output or to a file; everything else goes to standard error."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

import click

from wordmap.core.analyses.long_texts import with_short_texts
from wordmap.core.blocks import Block
from wordmap.core.errors import WordmapError
from wordmap.core.files import output_path
from wordmap.core.progress import Progress
from wordmap.core.report.outputs import PICTURE_FORMATS, as_bytes, as_text, output_format
from wordmap.core.result import Request, Result, run_all
from wordmap.core.saving import check_replaceable, replacing
from wordmap.core.space.space import Space
from wordmap.core.wording import visible

if TYPE_CHECKING:
    from wordmap.core.session.entry import Entry

FORMATS = ("table", "json", "csv", "markdown", "svg", "png", "pdf")
_QUIET_SECONDS = 0.4
_LOG_SECONDS = 5


def tell(message: str) -> None:
    click.echo(visible(message), err=True)


@contextmanager
def progress_line() -> Iterator[Progress]:
    """A bar on a terminal, and a line now and then in a log. Quick work shows nothing."""
    with ExitStack() as stack:
        due = time.monotonic() + (_QUIET_SECONDS if sys.stderr.isatty() else _LOG_SECONDS)
        bar = None

        def show(label: str, share: float | None) -> None:
            nonlocal due, bar
            if time.monotonic() < due:
                return
            if not sys.stderr.isatty():
                due = time.monotonic() + _LOG_SECONDS
                tell(label if share is None else f"{label}: {share:.0%}")
                return
            if bar is None:
                from rich import console, progress

                columns = (progress.TextColumn("{task.description}", markup=False), progress.BarColumn())
                shown = progress.Progress(
                    *columns, progress.TaskProgressColumn(), console=console.Console(stderr=True), transient=True
                )
                bar = stack.enter_context(shown), shown.add_task("")
            bar[0].update(bar[1], description=visible(label), total=1, completed=share or 0)

        yield Progress(show)


class Output:
    """Results are added as they come, and `close` writes what must be written whole."""

    def __init__(self, form: str | None, target: str | None, force: bool) -> None:
        self._path = None if target is None or target == "-" else output_path(target)
        self.force = force
        self.form = (output_format(self._path, form) if self._path else form) or "table"
        self._pieces: list[bytes] = []
        self._entries: list[Entry] = []
        self._heading = ""
        self._count = 0
        self._check_path()
        if self.form in ("png", "pdf") and self._path is None:
            raise WordmapError(f"A {self.form.upper()} is written only to a file; add -o FILE.{self.form}.")

    def _check_path(self) -> None:
        if self._path:
            check_replaceable([self._path], self.force)

    def refuse_file(self, reason: str) -> None:
        if self._path:
            raise WordmapError(f"{reason}; leave out -o.")

    def run(self, requests: Sequence[Request], spaces: Sequence[Space]) -> None:
        # The inputs are known by now, and the work may be long.
        self._check_path()
        progress = Progress()
        results = run_all(requests, spaces, progress)
        for request in requests:
            # The bar is gone before each result is printed.
            with progress_line() as shown:
                progress.listener = shown.listener
                result = next(results)
            self.add(result, request, spaces)
        self.close()

    def show(self, result: Result) -> None:
        self.add(result)
        self.close()

    def add(self, result: Result, request: Request | None = None, spaces: Sequence[Space] = ()) -> None:
        self._count += 1
        if self.form == "table":
            self._print(with_short_texts(result.blocks(), result, spaces))
        elif self.form == "markdown" and request:
            from wordmap.core.session.entry import Entry

            self._entries.append(Entry.of(request, spaces, result))
        elif self.form == "csv":
            # Results with the same columns make one table.
            heading, rows = as_text(result, "csv").split("\n", 1)
            self._write(rows if heading == self._heading else f"{self._heading and chr(10)}{heading}\n{rows}")
            self._heading = heading
        elif self.form in PICTURE_FORMATS and self._count > 1:
            raise WordmapError("A file holds one picture; give one query.")
        elif self.form in PICTURE_FORMATS and self._path:
            self._pieces.append(as_bytes(result, self.form))
        else:
            self._write(as_text(result, self.form))

    def close(self) -> None:
        if self._entries:
            self.report(self._entries)
        elif self._path and self._count:
            with replacing(self._path, self.force) as draft:
                draft.write_bytes(b"".join(self._pieces))
            tell(f"Wrote {self._path}")

    def report(self, entries: "Sequence[Entry]", author: str = "") -> None:
        from wordmap.core.report.document import export, render

        if self._path is None:
            sys.stdout.write(render(entries, author))
        for path in export(entries, self._path, self.force, author) if self._path else ():
            tell(f"Wrote {path}")

    def _write(self, text: str) -> None:
        if self._path:
            self._pieces.append(text.encode(errors="backslashreplace"))
        else:
            sys.stdout.write(text)

    def _print(self, blocks: list[Block]) -> None:
        from wordmap.tui.blocks.draw import as_plain_text, draw

        gap = "\n" if self._count > 1 else ""
        if self._path or not sys.stdout.isatty():
            self._write(gap + as_plain_text(blocks))
            return
        self._write(gap)
        from rich.console import Console
        from rich.segment import SegmentLines

        from wordmap.tui.blocks.palette import Palette

        console = Console()
        lines = map(Palette().segments, draw(blocks, console.width, min(console.height - 4, 30)).lines)
        console.print(SegmentLines(lines, new_lines=True), crop=False)
