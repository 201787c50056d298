"""Options that several commands share. Each group arrives as one argument."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from wordmap.core.files import user_path
from wordmap.core.formats.options import TABLES
from wordmap.core.protocol import CHOICES, Protocol
from wordmap.core.sources.source import Source
from wordmap.core.space.space import Space

from .output import FORMATS, Output, progress_line, tell

Command = Callable[..., Any]
Opener = Callable[[str], Space]

# A path type completes file names in the shell; a source need not exist as a file.
SOURCE = click.Path(readable=False)
vectors = click.option("-v", "--vectors", "source", type=SOURCE, default="sample", metavar="SOURCE", help="[sample]")
force = click.option("--force", is_flag=True, help="Replace files that exist.")
out = click.option("-o", "--output", "out", type=SOURCE, required=True, metavar="OUT", help="Its suffix is its format.")
answers = click.option("-k", type=int, default=10, show_default=True, help="How many answers.")


def _group(name: str, build: Callable[..., Any], *options: click.Option) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**arguments: Any) -> Any:
            built = build(**{str(option.name): arguments.pop(str(option.name)) for option in options})
            return command(**arguments, **{name: built})

        run.__click_params__ = [*getattr(command, "__click_params__", []), *reversed(options)]  # type: ignore[attr-defined]
        return run

    return decorate


def _own_candidates() -> str | None:
    """For a model, the file of --among is what to embed as candidates, and no longer a part of the protocol."""
    given = click.get_current_context().params
    source = Source.parse(given.get("source") or "", words_column=given.get("words_column"))
    return given.get("among") if source.is_model and not source.options.words_column else None


def source_of(text: str, options: dict[str, str | None]) -> Source:
    return Source.parse(text, **options | {"words_column": _own_candidates() or options.get("words_column")})


def _opener(**options: str | None) -> Opener:
    def open_space(source: str) -> Space:
        with progress_line() as progress:
            space = source_of(source, options).open(progress)
        for note in space.notes:
            tell(f"{space.name}: {note}")
        return space

    return open_space


_READING = (
    click.Option(["--member"], metavar="NAME", help="Which file of an archive or folder, or which tensor."),
    click.Option(["--table"], type=click.Choice(TABLES), help="Which table of a model."),
    click.Option(["--words-column"], metavar="NAME", help="Which column of a table holds the words."),
    click.Option(["--vectors-column"], metavar="NAME", help="Which holds the vectors; or a run, as in d0..d299."),
    click.Option(["--labels"], type=SOURCE, metavar="FILE", help="Names for numeric ids, or the words of a matrix."),
    click.Option(["--key-prefix"], metavar="TEXT", help="Keep only keys that start so, as in /c/fr/."),
    click.Option(["--encoding"], metavar="NAME", help="Of a file that is not UTF-8."),
    click.Option(["--model"], metavar="NAME", help="The model that made a file's vectors, to embed what it lacks."),
    click.Option(["--endpoint"], metavar="URL", help="The server that runs that model. Typed text is sent to it."),
    click.Option(["--layer"], metavar="N", help="Which hidden state of a model: to read; 0 is the embeddings."),
)
reading = _group("open_space", _opener, *_READING)
reading_options = _group("options", dict, *_READING)


def protocol(defaults: Protocol = Protocol()) -> Callable[[Command], Command]:  # noqa: B008
    def build(keep_inputs: bool, among: str | None, **fields: Any) -> Protocol:
        words = None
        if among and not _own_candidates():
            from wordmap.core.formats.word_lists import read_word_list

            words = tuple(read_word_list(user_path(among)))
        return Protocol(exclude_inputs=not keep_inputs, among=words, **fields)

    def choice(name: str, text: str) -> click.Option:
        choices = click.Choice(CHOICES[name], case_sensitive=False)
        return click.Option([f"--{name}"], type=choices, default=getattr(defaults, name), show_default=True, help=text)

    variants = "--exclude-variants/--no-exclude-variants"
    return _group(
        "protocol",
        build,
        click.Option(["--keep-inputs"], is_flag=True, help="Let the query's own words be answers."),
        click.Option([variants], default=defaults.exclude_variants, help="Also bar other letter cases of the inputs."),
        click.Option(["--normalize/--no-normalize"], default=True, help="Scale every vector to length 1 first."),
        choice("metric", "How candidates are scored."),
        choice("method", "3CosAdd, 3CosMul or PairDirection."),
        choice("case", "How a typed word finds its row."),
        click.Option(
            ["--limit"],
            type=click.IntRange(0),
            default=defaults.limit or 0,
            metavar="N",
            help=f"Only the first N words are candidates; 0 for all.  [default: {defaults.limit or 0}]",
        ),
        click.Option(["--among"], type=SOURCE, metavar="FILE", help="Only the words of this list are candidates."),
        click.Option(
            ["--where"], multiple=True, metavar="COLUMN=VALUE", help="Only rows with this value are candidates."
        ),
    )


output = _group(
    "output",
    Output,
    click.Option(["--format", "form"], type=click.Choice(FORMATS), help="table by default, or as -o's suffix says."),
    click.Option(
        ["-o", "--output", "target"], type=SOURCE, metavar="FILE", help="Write here: .md .csv .json .svg .png .pdf"
    ),
    click.Option(["--force"], is_flag=True, help="Replace files that exist."),
)


def expressions(words: tuple[str, ...]) -> list[str]:
    """Each argument is a query, unless the shell has cut an unquoted one apart at its operators."""
    is_cut = len(words) > 1 and any(word in ("+", "-", "−", ":", "::", "=", "~") for word in words)
    return [" ".join(words)] if is_cut else list(words)
