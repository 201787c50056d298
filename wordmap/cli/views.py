"""wordmap explain, map, heatmap, vector, layers and atlas"""

import click

from wordmap.core.limits import ATLAS_USUAL
from wordmap.core.protocol import Protocol

from . import options
from .output import Output

_expressions = click.argument("words", nargs=-1, required=True, metavar="EXPR")


@click.command("explain")
@_expressions
@options.vectors
@click.option("-t", type=float, default=1.0, show_default=True, help="Where the slider stands.")
@options.protocol()
@options.reading
@options.output
def explain_command(
    words: tuple[str, ...], source: str, t: float, protocol: Protocol, open_space: options.Opener, output: Output
) -> None:
    """Show why an answer came out."""
    from wordmap.core.analyses.explain.explanation import Explain

    output.run([Explain(text, protocol, t) for text in options.expressions(words)], [open_space(source)])


@click.command("map")
@_expressions
@options.vectors
@options.answers
@click.option("--axes", nargs=2, metavar="X Y", help="Two expressions or dimension names, in place of PCA.")
@options.protocol()
@options.reading
@options.output
def map_command(
    words: tuple[str, ...],
    source: str,
    k: int,
    axes: tuple[str, str] | None,
    protocol: Protocol,
    open_space: options.Opener,
    output: Output,
) -> None:
    """Draw a query and its answers. -o FILE.svg saves the picture."""
    from wordmap.core.analyses.map import Map

    output.run([Map(text, protocol, k, axes) for text in options.expressions(words)], [open_space(source)])


@click.command("heatmap")
@click.argument("words", nargs=-1, required=True)
@options.vectors
@options.reading
@options.output
def heatmap_command(words: tuple[str, ...], source: str, open_space: options.Opener, output: Output) -> None:
    """Draw the cosines among words, as in "cat, dog; car, bus"."""
    from wordmap.core.analyses.heatmap import Heatmap, read_groups

    output.run([Heatmap(read_groups(" ".join(words)))], [open_space(source)])


@click.command("vector")
@_expressions
@options.vectors
@options.protocol()
@options.reading
@options.output
def vector_command(
    words: tuple[str, ...], source: str, protocol: Protocol, open_space: options.Opener, output: Output
) -> None:
    """Show the numbers of a word, or of a sum with its terms and its answer."""
    from wordmap.core.analyses.vector import Vector

    output.run([Vector(text, protocol) for text in options.expressions(words)], [open_space(source)])


@click.command("layers")
@click.argument("words", nargs=-1, required=True, metavar="EXPR...")
@options.vectors
@options.protocol()
@options.reading
@options.output
def layers_command(
    words: tuple[str, ...], source: str, protocol: Protocol, open_space: options.Opener, output: Output
) -> None:
    """Show a cosine, or an expected answer's rank, at every layer of a model."""
    from wordmap.core.analyses.layers import Layers

    output.run([Layers(text, protocol) for text in options.expressions(words)], [open_space(source)])


@click.command("atlas")
@options.vectors
@click.option("--top", type=int, default=ATLAS_USUAL, show_default=True, metavar="N", help="How many words to map.")
@click.option("--colour", "--color", metavar="COLUMN", help="Colour by a table's column, and check its values.")
@options.reading
@options.output
def atlas_command(source: str, top: int, colour: str | None, open_space: options.Opener, output: Output) -> None:
    """Map a whole space, and list its clusters, hubs, outliers and near-duplicates."""
    from wordmap.core.analyses.atlas.request import Atlas

    output.run([Atlas(top, colour)], [open_space(source)])
