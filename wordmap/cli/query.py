"""wordmap query"""

import io
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress
from typing import cast

import click
from msgspec import structs

from wordmap.core import limits
from wordmap.core.analyses.neighbours import ANSWERS_AT_ONCE
from wordmap.core.analyses.query import Query, ranks_are_cheap, run_queries
from wordmap.core.analyses.relation import Relation, in_parts
from wordmap.core.errors import QueryError, WordmapError
from wordmap.core.inputs import note_standard_input
from wordmap.core.jobs import spans
from wordmap.core.progress import SILENT
from wordmap.core.protocol import Protocol
from wordmap.core.query.question import candidates, read_query
from wordmap.core.query.where import columns_named
from wordmap.core.result import Result
from wordmap.core.space.space import Space

from . import options
from .main import complain
from .output import Output, progress_line, tell

_MANY_ANSWERS = 100


@click.command("query")
@click.argument("words", nargs=-1, metavar="[EXPR]...")
@options.vectors
@options.answers
@click.option("--threshold", type=click.FloatRange(-1, 1), help="Where the line is drawn for x ~ {…}.")
@click.option("--rank-excluded", is_flag=True, help="In JSON, rank every excluded input even in a big batch.")
@click.option("--columns", metavar="NAMES", help="Which of a table's other columns to show, with commas between.")
@options.protocol()
@options.reading
@options.output
def query_command(
    words: tuple[str, ...],
    source: str,
    k: int,
    threshold: float | None,
    rank_excluded: bool,
    columns: str | None,
    protocol: Protocol,
    open_space: options.Opener,
    output: Output,
) -> None:
    """Answer queries, such as "king - man + woman".

    With no EXPR, read one query a line from standard input. A bad query is reported and the others are answered.
    """
    Query("", protocol, k)
    space = open_space(source)
    shown = columns_named(space, columns or "")
    if protocol.where:
        # Once, and not for each query.
        candidates(space, protocol)
    line = 0
    failed = False
    rank_excluded = output.form == "json" and (rank_excluded or bool(words) or ranks_are_cheap(space))
    for texts in [options.expressions(words)] if words else _arriving_lines():
        numbered = [(number, text) for number, text in enumerate(texts, line + 1) if words or text.strip()]
        line += len(texts)
        for span in spans(len(numbered), ANSWERS_AT_ONCE // k):
            queries = [
                Query(text.strip(), protocol, k, threshold=threshold, columns=shown) for _, text in numbered[span]
            ]
            outcomes = _answered(space, queries, output.form, rank_excluded)
            for (number, _), query, outcome in zip(numbered[span], queries, outcomes, strict=True):
                if isinstance(outcome, QueryError):
                    failed = True
                    complain(str(outcome) if words else f"line {number}: {outcome}")
                    continue
                for part in outcome:
                    output.add(part, query, [space])
                    for note in getattr(part, "notes", ()) if output.form == "csv" else ():
                        tell(note)
        sys.stdout.flush()
    output.close()
    if failed:
        raise click.exceptions.Exit(1)


def _is_long_list(space: Space, query: Query) -> bool:
    """Whether it is a list whose answers, all at once, could take gigabytes."""
    if query.k > _MANY_ANSWERS:
        with suppress(QueryError):
            parsed = read_query(space, query.text, query.protocol)
            return parsed.has_list and not parsed.statements[0].versus
    return False


def _answered(
    space: Space, queries: list[Query], form: str, rank_excluded: bool
) -> Iterator[Iterable[Result] | QueryError]:
    """Each query's result, in parts. A long list's table shows only first answers, and its data comes in turn."""
    are_long = [form != "markdown" and _is_long_list(space, query) for query in queries]
    asked = [
        structs.replace(query, k=1) if is_long else query for query, is_long in zip(queries, are_long, strict=True)
    ]
    with progress_line() if space.live else nullcontext(SILENT) as progress:
        outcomes = run_queries(space, asked, progress, rank_excluded)
    for query, is_long, outcome in zip(queries, are_long, outcomes, strict=True):
        if isinstance(outcome, QueryError):
            yield outcome
        elif isinstance(outcome, Relation) and is_long and form != "table":
            yield in_parts(space, outcome, query.k, rank_excluded)
        else:
            yield [outcome]


def _arriving_lines() -> Iterator[list[str]]:
    """All the lines that have come so far: a file is answered in batches, and a person a line at a time."""
    if sys.stdin.isatty():
        end_of_input = "ctrl+z and Enter" if sys.platform == "win32" else "ctrl+d"
        tell(f"Type one query a line, and {end_of_input} to stop.")
    note_standard_input()
    stream = cast(io.BufferedReader, sys.stdin.buffer)
    rest = b""
    while piece := stream.read1(1 << 20):
        *lines, rest = (rest + piece).split(b"\n")
        if len(rest) > limits.LINE_BYTES:
            raise WordmapError(f"A line is past the limit of {limits.LINE_BYTES >> 20} MiB; give one query a line.")
        yield [line.decode("utf-8-sig", "replace") for line in lines]
    yield [rest.decode("utf-8-sig", "replace")]
