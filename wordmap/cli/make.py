"""wordmap train, embed and debias"""

import sys
from collections.abc import Callable
from typing import Any, Literal

import click

from wordmap.core.files import output_path
from wordmap.core.make.settings import Training

from . import options
from .output import FORMATS, Output, progress_line, tell

_DEFAULTS = Training()
_form = click.option("--format", "form", type=click.Choice(FORMATS[:4]), default="table", help="Of what is reported.")


def _setting(flag: str, kind: Any, text: str) -> Callable[[options.Command], options.Command]:
    default = getattr(_DEFAULTS, flag.split("/")[0].removeprefix("--").replace("-", "_"))
    return click.option(flag, type=kind, default=default, is_flag=kind is bool, show_default=True, help=text)


@click.command("train")
@click.argument("corpus", type=options.SOURCE)
@options.out
@_setting("--model", click.Choice(["skipgram", "cbow", "counts"]), "")
@_setting("--dimensions", int, "100; for counts with --no-svd, the number of context words, 2,000.")
@_setting("--window", int, "Words on each side.")
@_setting("--min-count", int, "Rarer words are left out.")
@_setting("--negative", int, "Negative samples.")
@_setting("--subsample", float, "Words more frequent than this share are thinned; 0 for none.")
@_setting("--epochs", int, "")
@_setting("--seed", int, "")
@_setting("--workers", int, "All cores by default; only 1 is repeatable.")
@_setting("--lowercase/--no-lowercase", bool, "")
@_setting("--keep-punctuation", bool, "Split on blanks alone, for text that is already tokenised.")
@_setting("--wrapped/--no-wrapped", bool, "Join lines into paragraphs, or not. By default each file is judged.")
@_setting("--phrases", bool, "Join frequent pairs, as in new_york.")
@_setting("--shuffle", bool, "Destroy word order and keep frequencies, as a control.")
@_setting("--weighting", click.Choice(["ppmi", "raw"]), "Of counts.")
@_setting("--svd/--no-svd", bool, "Reduce counts. Unreduced, each dimension is a context word.")
@_setting("--encoding", str, "Of a corpus that is not UTF-8.")
@_setting("--column", str, "Which column of a table holds the text.")
@options.force
@_form
def train_command(corpus: str, out: str, force: bool, form: str, **settings: Any) -> None:
    """Train vectors on a text file, a table, a folder, or - for standard input."""
    from wordmap.core.make.train import train, training

    with progress_line() as progress:
        made = train(corpus, output_path(out), training(**settings), force, progress)
    Output(form, None, False).show(made)


@click.command("embed")
@click.argument("words", type=options.SOURCE)
@options.out
@click.option("--model", required=True, help="A model on the hub or in a folder, or a model of the endpoint.")
@click.option("--endpoint", metavar="URL", help="An OpenAI-compatible server; text-embedding-* implies OpenAI's.")
@click.option("--marked", is_flag=True, help="Embed the [marked] word of each line, in its context.")
@click.option("--read-as", type=click.Choice(["lines", "vectors"]), help="For a file that could be either.")
@click.option("--column", metavar="NAME", help="Which column of a table holds the texts.")
@click.option("--yes", is_flag=True, help="Send without asking.")
@options.force
@_form
def embed_command(
    words: str,
    out: str,
    read_as: Literal["lines", "vectors"] | None,
    column: str | None,
    yes: bool,
    force: bool,
    form: str,
    **settings: Any,
) -> None:
    """Embed a list, one text a line; a column of a table; or the vocabulary of a SOURCE."""
    from wordmap.core.make.embed import Embedding, embed
    from wordmap.core.sources.texts import texts_to_embed

    def announce(message: str) -> None:
        tell(message)
        if not yes and sys.stdin.isatty() and not click.confirm("Go on?", default=True, err=True):
            raise click.exceptions.Exit(1)

    with progress_line() as progress:
        texts = texts_to_embed(words, read_as, column, progress)
        made = embed(texts, output_path(out), Embedding(**settings), force, progress, announce)
    Output(form, None, False).show(made)


@click.command("debias")
@click.argument("source", type=options.SOURCE)
@options.out
@click.option("--probe", type=options.SOURCE, metavar="FILE", help="Your own pairs and lists, in place of gender.")
@options.reading
@options.force
@_form
def debias_command(
    source: str, out: str, probe: str | None, force: bool, form: str, open_space: options.Opener
) -> None:
    """Save a hard-debiased space, and show what survives and what it cost."""
    from wordmap.core.analyses.bias.debias_report import debias_request
    from wordmap.core.formats.probe_files import probe_named
    from wordmap.core.formats.write import check_target, save
    from wordmap.core.sources.debias import debiased

    check_target(output_path(out), force)
    lists = probe_named(probe or "debias")
    space = open_space(source)
    with progress_line() as progress:
        notes = save(debiased(space, lists, progress), output_path(out), force, progress)
    for line in (*notes, f"Wrote {out}"):
        tell(line)
    Output(form, None, False).run([debias_request(lists)], [space])
