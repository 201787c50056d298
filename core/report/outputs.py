"""One result as the text of a data file or a picture."""

from pathlib import Path

from wordmap.core.analyses.registry import Result
from wordmap.core.errors import WordmapError

from .blocks import Grid, Plot
from .data import csv_lines, safe_json

_BY_SUFFIX = {".md": "markdown", ".json": "json", ".jsonl": "json", ".csv": "csv", ".svg": "svg"}


def format_of(path: Path) -> str | None:
    return _BY_SUFFIX.get(path.suffix.lower())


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
    from .svg import to_svg

    picture = next((block for block in result.blocks() if isinstance(block, Plot | Grid)), None)
    if picture is None:
        raise WordmapError("SVG is for plots and heatmaps, and this is neither; choose another format.")
    return to_svg(picture)
