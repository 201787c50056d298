"""wordmap info, convert, index, fetch and cache"""

import click

from wordmap.core.files import output_path

from . import options
from .output import Output, progress_line, tell

_source = click.argument("source", type=options.SOURCE)


@click.command("info")
@click.argument("source", type=options.SOURCE, default="sample")
@options.reading
@options.output
def info_command(source: str, open_space: options.Opener, output: Output) -> None:
    """Describe a space, and say whether it looks sane."""
    from wordmap.core.analyses.info import Inspect

    output.run([Inspect()], [open_space(source)])


@click.command("convert")
@_source
@click.argument("out", type=options.SOURCE)
@options.reading
@options.force
def convert_command(source: str, out: str, force: bool, open_space: options.Opener) -> None:
    """Save a space as .txt, .vec, .bin, .npz, .parquet or Projector .tsv."""
    from wordmap.core.formats.write import check_target, save

    check_target(output_path(out), force)
    space = open_space(source)
    with progress_line() as progress:
        notes = save(space, output_path(out), force, progress)
    for line in (*notes, f"Wrote {len(space):,} words × {space.dimensions} dimensions to {out}"):
        tell(line)


@click.command("index")
@_source
@click.option("--trees", type=click.IntRange(1, 1024), default=32, show_default=True)
@options.reading
@options.output
def index_command(source: str, trees: int, open_space: options.Opener, output: Output) -> None:
    """Build an Annoy index, for previews while typing."""
    from wordmap.core.analyses.index.building import build_index, cost

    space = open_space(source)
    tell(f"{cost(space, trees)} ctrl+c stops it.")
    with progress_line() as progress:
        result = build_index(space, progress, trees)
    output.show(result)


@click.command("fetch")
@click.argument("name", required=False, metavar="[NAME|URL]")
@click.option("--checksum", metavar="HEX", help="The MD5 or SHA-256 that the file must have.")
@options.output
def fetch_command(name: str | None, checksum: str | None, output: Output) -> None:
    """Download vectors, or model:OWNER/MODEL. With no NAME, list the catalogue."""
    from wordmap.core.sources.fetch import fetch, listing

    if name is None:
        return output.show(listing())
    output.refuse_file("A download goes into the cache, from where wordmap convert can save it")
    with progress_line() as progress:
        fetched = fetch(name, checksum, progress)
    click.echo(fetched)
    return tell(f"Open it with: wordmap {fetched}")


@click.command("cache")
@click.argument("action", type=click.Choice(["list", "clear"]), default="list")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@options.output
def cache_command(action: str, names: tuple[str, ...], output: Output) -> None:
    """List or clear stores, indexes and downloads.

    NAME is an item, or one of stores, indexes, downloads and embeddings. With none, clear removes all but the
    embeddings, which were paid for.
    """
    from wordmap.core.sources import cache
    from wordmap.core.wording import byte_size, counted

    if action == "list":
        return output.show(cache.contents())
    output.refuse_file("Clearing the cache writes no file")
    removed = cache.clear(names).items
    return tell(f"Removed {counted(len(removed), 'item')}, {byte_size(sum(item.size for item in removed))}.")
