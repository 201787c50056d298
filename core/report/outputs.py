"""One result as the text of a data file or a picture."""

from pathlib import Path

from wordmap.core.blocks import Drawing
from wordmap.core.errors import WordmapError
from wordmap.core.result import Result

from .data import csv_lines, safe_json

_BY_SUFFIX = {
    ".md": "markdown",
    ".markdown": "markdown",
    ".json": "json",
    ".jsonl": "json",
    ".ndjson": "json",
    ".csv": "csv",
    ".svg": "svg",
}
_ANY_TEXT = ("", ".txt", ".text", ".log", ".out", ".dat", ".tmp")


def output_format(path: Path, asked: str | None = None) -> str | None:
    """The format that was asked for, or that the suffix names. A file never gets a suffix that promises another."""
    # The .1 of run.1 is no suffix.
    suffix = path.suffix.lower() if path.suffix[1:2].isalpha() else ""
    if suffix in _ANY_TEXT:
        return asked
    if suffix not in _BY_SUFFIX:
        choices = ".md, .csv, .json, .txt, or .svg for a picture"
        own = next((each for each, form in _BY_SUFFIX.items() if form == asked), ".txt")
        raise WordmapError(f"wordmap cannot write a {suffix} file; end the name in {own if asked else choices}.")
    if asked not in (None, _BY_SUFFIX[suffix]):
        raise WordmapError(f"{path.name} is named as {_BY_SUFFIX[suffix]}, but would hold {asked}; change its suffix.")
    return _BY_SUFFIX[suffix]


def as_text(result: Result, form: str) -> str:
    if form == "json":
        return "".join(safe_json(record) + "\n" for record in result.records())
    if form == "csv":
        table = result.data()
        names = [column.name for column in table.columns]
        return csv_lines([names, *(row.cells[: len(names)] for row in table.rows)])
    if form == "markdown":
        from .markdown import to_markdown

        return to_markdown(result.report())
    from wordmap.core.drawing.svg import to_svg

    picture = next((block for block in result.blocks() if isinstance(block, Drawing)), None)
    if picture is None:
        raise WordmapError("SVG is for plots, heatmaps and strips, and this has none; choose another format.")
    return to_svg(picture)
