"""wordmap eval, compare and bias"""

from typing import Any

import click
from click.core import ParameterSource

from wordmap.core.protocol import BENCHMARK, Protocol
from wordmap.core.result import Request
from wordmap.core.space.names import distinct_names

from . import options
from .output import Output, tell

_seed = click.option("--seed", type=click.IntRange(0), default=0, show_default=True, help="Of all resampling.")


@click.command("eval")
@click.argument("names", nargs=-1, type=options.SOURCE, metavar="[SET]...")
@options.vectors
@click.option("--unknown", type=click.Choice(["skip", "wrong"]), default="skip", help="Questions with an unknown word.")
@click.option(
    "--detail",
    type=click.Choice(["auto", "score", "headline", "all"]),
    default="auto",
    help="headline adds MRR and only-b, and all adds every baseline, OCS and PCS. auto is headline up to 50,000 words.",
)
@click.option("--questions", is_flag=True, help="Give each question's result.")
@click.option("--section", metavar="NAME", help="Give each question of this section.")
@_seed
@options.protocol(BENCHMARK)
@options.reading
@options.output
def eval_command(
    names: tuple[str, ...],
    source: str,
    questions: bool,
    section: str | None,
    protocol: Protocol,
    open_space: options.Opener,
    output: Output,
    **settings: Any,
) -> None:
    """Benchmark a space, by default as gensim does.

    SET is google (the default), starter, wordsim353, simlex999, a file or a folder.
    """
    from wordmap.core.analyses.evaluation.evaluate import Evaluate
    from wordmap.core.analyses.evaluation.questions import Questions
    from wordmap.core.formats.benchmark_sets import set_named

    requests: list[Request] = [
        Questions(each, protocol, section) if questions or section else Evaluate(each, protocol, **settings)
        for each in map(set_named, names or ["google"])
    ]
    output.run(requests, [open_space(source)])


@click.command("compare")
@click.argument("sources", nargs=2, type=options.SOURCE, metavar="SOURCE SOURCE")
@click.argument("words", nargs=-1, metavar="[EXPR]...")
@click.option("--noise", type=options.SOURCE, metavar="SOURCE", help="The first space trained again, as a noise floor.")
@click.option("--set", "name", type=options.SOURCE, default="google", show_default=True, metavar="SET")
@click.option(
    "--floor", type=click.IntRange(1), default=2000, show_default=True, help="Name changes among so many words."
)
@options.answers
@_seed
@options.protocol()
@options.reading
@options.output
def compare_command(
    sources: tuple[str, str],
    words: tuple[str, ...],
    noise: str | None,
    name: str,
    floor: int,
    k: int,
    seed: int,
    protocol: Protocol,
    open_space: options.Opener,
    output: Output,
) -> None:
    """Compare two spaces.

    They are compared on each EXPR, or with none, on a benchmark and their neighbours.

    The benchmark takes the defaults of eval for whatever of the protocol is not given.
    """
    from wordmap.core.analyses.evaluation.compare import Compare
    from wordmap.core.analyses.movement import Contrast
    from wordmap.core.formats.benchmark_sets import set_named

    spaces = [open_space(source) for source in (*sources, noise) if source is not None]
    for space, shown in zip(spaces, distinct_names([space.ref for space in spaces]), strict=True):
        if shown != space.name:
            tell(f"{shown} is {space.ref.source}")
    if words:
        return output.run([Contrast(text, protocol, k) for text in options.expressions(words)], spaces[:2])
    given = click.get_current_context().get_parameter_source
    unset = [field for field in ("exclude_variants", "case", "limit") if given(field) is ParameterSource.DEFAULT]
    protocol = protocol.replace(**{field: getattr(BENCHMARK, field) for field in unset})
    return output.run([Compare(set_named(name), protocol, floor, seed)], spaces)


@click.command("bias")
@click.argument("names", nargs=-1, type=options.SOURCE, metavar="[PROBE]...")
@options.vectors
@click.option("--pairs", metavar="A/B,…", help="Your own pairs, such as femme/homme,elle/il.")
@click.option("--permutations", type=click.IntRange(1, 1_000_000), default=10_000, show_default=True)
@_seed
@options.protocol()
@options.reading
@options.output
def bias_command(
    names: tuple[str, ...],
    source: str,
    pairs: str | None,
    permutations: int,
    seed: int,
    protocol: Protocol,
    open_space: options.Opener,
    output: Output,
) -> None:
    """Measure associations, with controls.

    PROBE is a word such as doctor, occupations, weat-1 to weat-10, word-weat, debias, or a TOML file. With none, the
    checklist is run.
    """
    from msgspec import structs

    from wordmap.core.analyses.bias.requests import requests_for
    from wordmap.core.formats.probe_files import probe_named, split_pairs

    probes = [probe_named(name) for name in names or ["checklist"]]
    probes = [structs.replace(probe, pairs=split_pairs(pairs)) for probe in probes] if pairs else probes
    requests = [request for probe in probes for request in requests_for(probe, protocol, seed, permutations)]
    output.run(requests, [open_space(source)])
