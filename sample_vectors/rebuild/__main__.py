"""python -m wordmap.sample_vectors.rebuild FOLDER"""

from collections.abc import Iterable
from pathlib import Path

import click
import numpy as np

from .dictionaries import Scowl, WordNet
from .estimates import accuracy, estimate
from .extra_words import extra_words
from .models import describe
from .raw import raw_sample
from .whole_words import whole_words

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def _write_words(path: Path, words: Iterable[str]) -> None:
    path.write_text("".join(word + "\n" for word in words), encoding="ascii", newline="\n")


@click.command()
@click.argument("folder", type=_FOLDER)
@click.option("--scowl", type=_FOLDER, default="/usr/share/dict/scowl", show_default=True)
@click.option("--wordnet", type=_FOLDER, default="/usr/share/wordnet", show_default=True)
def main(folder: Path, scowl: Path, wordnet: Path) -> None:
    """Write the files of sample-raw, sample and its estimated words into FOLDER."""
    raw_words, raw_rows = raw_sample()
    _write_words(folder / "sample-raw.words", raw_words)
    np.save(folder / "sample-raw.npy", raw_rows)

    words = whole_words(raw_words, Scowl(scowl))
    _write_words(folder / "sample.words", words)
    rows = raw_rows[np.isin(raw_words, words)]

    extra = extra_words(words, Scowl(scowl), WordNet(wordnet))
    descriptions = describe(words)
    estimates = estimate(descriptions, rows, describe(extra))
    # Rounding to a byte costs far less than the estimate's own error.
    as_bytes = np.round(127 * estimates / np.abs(estimates).max(axis=1, keepdims=True)).astype(np.int8)
    _write_words(folder / "sample-estimated.words", extra)
    np.save(folder / "sample-estimated.npy", as_bytes)

    click.echo(f"sample-raw has {len(raw_words):,} words, sample {len(words):,}, and {len(extra):,} are estimated.")
    click.echo(accuracy(descriptions, rows))


if __name__ == "__main__":
    main()
