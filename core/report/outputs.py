"""One result as a data file or a picture."""

from pathlib import Path

from wordmap.core.blocks import Drawing
from wordmap.core.errors import WordmapError
from wordmap.core.result import Result
from wordmap.core.saving import replacing

from .data import csv_lines, safe_json

_BY_SUFFIX = {
    ".md": "markdown",
    ".markdown": "markdown",
    ".json": "json",
    ".jsonl": "json",
    ".ndjson": "json",
    ".csv": "csv",
    ".svg": "svg",
    ".png": "png",
    ".pdf": "pdf",
}
PICTURE_FORMATS = ("svg", "png", "pdf")
_ANY_TEXT = ("", ".txt", ".text", ".log", ".out", ".dat", ".tmp")


def output_format(path: Path, asked: str | None = None) -> str | None:
    """The format that was asked for, or that the suffix names. A file never gets a suffix that promises another."""
    # The .1 of run.1 is no suffix.
    suffix = path.suffix.lower() if path.suffix[1:2].isalpha() else ""
    if suffix in _ANY_TEXT:
        return asked
    if suffix not in _BY_SUFFIX:
        choices = ".md, .csv, .json, .txt, or .svg, .png or .pdf for a picture"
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
        raise WordmapError("This result has no picture to save; choose another format.")
    return to_svg(picture)


def as_bytes(result: Result, form: str) -> bytes:
    if form not in ("png", "pdf"):
        return as_text(result, form).encode(errors="backslashreplace")
    from wordmap.core.drawing.pictures import to_pdf, to_png

    svg = as_text(result, "svg")
    return to_png(svg) if form == "png" else to_pdf(svg)


def save_result(result: Result, path: Path, overwrite: bool = False) -> None:
    """In the format that the suffix names."""
    if not (form := _BY_SUFFIX.get(path.suffix.lower())):
        raise WordmapError("That suffix names no format; use .csv, .json or .md, or .svg, .png or .pdf.")
    content = as_bytes(result, form)
    with replacing(path, overwrite) as draft:
        draft.write_bytes(content)
