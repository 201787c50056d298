"""The public API. Results are frozen and typed, and show as tables in Jupyter.

Whatever is long takes `progress=wordmap.Progress(listener)`. Features are imported when they are first used.
"""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal, overload

from wordmap.core.analyses.query import Answer, Query, ranks_are_cheap, run_queries
from wordmap.core.errors import WordmapError
from wordmap.core.files import output_path, user_path
from wordmap.core.formats.options import Options
from wordmap.core.inputs import tracking_inputs
from wordmap.core.limits import ATLAS_USUAL
from wordmap.core.progress import SILENT, Progress
from wordmap.core.protocol import BENCHMARK, Protocol
from wordmap.core.query.where import columns_named
from wordmap.core.result import Result, checked, run_all
from wordmap.core.sources.frames import from_frame, is_frame
from wordmap.core.sources.source import open_source
from wordmap.core.space.memory import from_arrays
from wordmap.core.space.space import Space

if TYPE_CHECKING:
    from .results import (
        Analogies,
        Answered,
        Association,
        AtlasResult,
        Comparison,
        Contrasted,
        Correlation,
        Cosines,
        DebiasReport,
        Explanation,
        Inspection,
        Layered,
        Mapped,
        Marks,
        Numbers,
        Projected,
        Replayed,
        Stable,
        WordEffects,
    )

__all__ = [
    "BENCHMARK",
    "Progress",
    "Protocol",
    "Result",
    "Space",
    "WordmapError",
    "atlas",
    "bias",
    "compare",
    "convert",
    "debias",
    "embed",
    "evaluate",
    "explain",
    "fetch",
    "heatmap",
    "info",
    "layers",
    "load",
    "map_query",
    "mark",
    "query",
    "query_many",
    "replay",
    "save",
    "train",
    "vector",
]

Path = str | os.PathLike[str]
Source = Space | Path
"""Wherever a space is wanted, whatever `load` takes will do."""
Weats = Literal["weat-1", "weat-2", "weat-3", "weat-4", "weat-5", "weat-6", "weat-7", "weat-8", "weat-9", "weat-10"]
_DEFAULT = Protocol()
_LOG = logging.getLogger("wordmap")


def load(
    source: Any = "sample", vectors: Any = None, *, progress: Progress = SILENT, **options: Path | int | None
) -> Space:
    """Open any SOURCE, a data frame or Arrow table, a gensim KeyedVectors or model, or `load(words, array)`.

    The options are member, table, labels, key_prefix, encoding, model, endpoint and layer. For a table, `words` and
    `vectors` name its columns.

    >>> len(load("toy")), load(["a", "b"], [[1, 0], [0, 1]]).vector("b").tolist()
    (31, [0.0, 1.0])
    """
    given = {name: str(value) for name, value in options.items() if value or value == 0}
    if "words" in given:
        given["words_column"] = given.pop("words")
    if isinstance(vectors, str):
        given["vectors_column"] = vectors
        vectors = None
    if isinstance(source, str | os.PathLike) and vectors is None:
        return open_source(source, progress, **given)
    model = given.pop("model", None)
    endpoint = given.pop("endpoint", None)
    space = _of_objects(source, vectors, given)
    if not (model or endpoint):
        return space
    from wordmap.core.sources.live_model import with_named_model

    return with_named_model(space, model, endpoint, True, progress)


def _of_objects(source: Any, vectors: Any, options: dict[str, str]) -> Space:
    if is_frame(source):
        return from_frame(source, vectors, Options(**options))
    if vectors is not None:
        return from_arrays(source, vectors)
    if isinstance(source, Space):
        return source
    keyed = getattr(source, "wv", source)
    if not hasattr(keyed, "index_to_key"):
        raise WordmapError(
            f"Cannot load a {type(source).__name__}; give a source, a table, a KeyedVectors, or words and an array."
        )
    words = [key for key in keyed.index_to_key if key is not None]
    return from_arrays(words, keyed.vectors[: len(words)], "KeyedVectors")


def query(
    space: Source,
    text: str,
    protocol: Protocol | None = None,
    k: int = 10,
    *,
    rank_excluded: bool = False,
    columns: Sequence[str] = (),
) -> Answer:
    """Answer one query. An expression gives Neighbours, a list a Relation, and ~ a Similarity or Similarities.

    On a big space, an excluded input that lies below the answers gets its rank only with `rank_excluded`.
    Each answer has all of a table's other columns, and `columns` says which of them are shown.

    >>> query(load(), "king - man + woman", Protocol(exclude_inputs=False)).neighbours[0].word
    'king'
    """
    (outcome,) = query_many(space, [text], protocol, k, rank_excluded=rank_excluded, columns=columns)
    if isinstance(outcome, WordmapError):
        raise outcome
    return outcome


def query_many(
    space: Source,
    texts: Iterable[str],
    protocol: Protocol | None = None,
    k: int = 10,
    *,
    rank_excluded: bool = False,
    columns: Sequence[str] = (),
) -> list[Answer | WordmapError]:
    """As `query`, in shared passes over the rows. A bad query's place holds its WordmapError."""
    if isinstance(texts, str):
        raise WordmapError("query_many takes a list of queries; for one, call query.")
    opened = load(space)
    shown = columns_named(opened, columns) if isinstance(columns, str) else tuple(columns)
    queries = [Query(text, protocol or _DEFAULT, k, columns=shown) for text in texts]
    return list(run_queries(opened, queries, rank_excluded=rank_excluded or ranks_are_cheap(opened)))


def explain(space: Source, text: str, protocol: Protocol | None = None, t: float = 1.0) -> Explanation:
    """Why an answer came out: the sweep, the breakdown, the baselines, the offsets, the slider at `t`, and the code."""
    from wordmap.core.analyses.explain.explanation import Explain

    return Explain(text, protocol or _DEFAULT, t).run([load(space)])


def map_query(
    space: Source, text: str, protocol: Protocol | None = None, k: int = 8, axes: tuple[str, str] | None = None
) -> Mapped:
    """A query and its answers in two dimensions: by PCA, or on two expressions or dimension names."""
    from wordmap.core.analyses.map import Map

    return checked(Map(text, protocol or _DEFAULT, k, axes)).run([load(space)])


def heatmap(space: Source, *groups: Iterable[str]) -> Cosines:
    """The cosines among the words of these groups."""
    from wordmap.core.analyses.heatmap import Heatmap, read_groups

    lists = [each for group in groups for each in (read_groups(group) if isinstance(group, str) else [tuple(group)])]
    return Heatmap(tuple(lists)).run([load(space)])


def vector(space: Source, text: str, protocol: Protocol | None = None) -> Numbers:
    """The numbers of a word or a sum, as `.values`. `.vectors` also has each term and the first answer.

    >>> vector("toy", "king").values
    (4.0, -3.0, 2.0, 3.0, 0.0, 0.0, 0.0)
    """
    from wordmap.core.analyses.vector import Vector

    return Vector(text, protocol or _DEFAULT).run([load(space)])


def layers(space: Source, text: str, protocol: Protocol | None = None, *, progress: Progress = SILENT) -> Layered:
    """A cosine, or an expected answer's rank, at each of a model's `.layers`, beside that of random words."""
    from wordmap.core.analyses.layers import Layers

    return Layers(text, protocol or _DEFAULT).run([load(space, progress=progress)], progress)


def atlas(
    space: Source, top: int = ATLAS_USUAL, colour: str | None = None, *, progress: Progress = SILENT
) -> AtlasResult:
    """A map of the `top` most frequent words, with `.clusters`, `.hubs`, `.outliers` and `.near_duplicates`.

    With a table's column as `colour`, `.colour.disagreeing` has the rows whose value may be wrong.

    >>> len(atlas("toy").points)
    31
    """
    from wordmap.core.analyses.atlas.request import Atlas

    return checked(Atlas(top, colour)).run([load(space, progress=progress)], progress)


def save(result: Result, out: Path, *, overwrite: bool = False) -> None:
    """Write a result as the suffix says: .csv, .json or .md, or its picture as .svg, .png or .pdf."""
    from wordmap.core.report.outputs import save_result

    save_result(result, output_path(out), overwrite)


def info(space: Source) -> Inspection:
    """What is known of a space, and whether it looks sane."""
    from wordmap.core.analyses.info import Inspect

    return Inspect().run([load(space)])


@overload
def evaluate(
    space: Source, set: Path = "google", protocol: Protocol | None = None, *, questions: Literal[True], **settings: Any
) -> Answered: ...
@overload
def evaluate(
    space: Source,
    set: Literal["google", "starter"] = "google",
    protocol: Protocol | None = None,
    *,
    questions: Literal[False] = False,
    **settings: Any,
) -> Analogies: ...
@overload
def evaluate(
    space: Source,
    set: Literal["wordsim353", "simlex999"],
    protocol: Protocol | None = None,
    *,
    questions: Literal[False] = False,
    **settings: Any,
) -> Correlation: ...
@overload
def evaluate(
    space: Source, set: Path, protocol: Protocol | None = None, *, questions: Literal[False] = False, **settings: Any
) -> Analogies | Correlation: ...
def evaluate(
    space: Source,
    set: Path = "google",
    protocol: Protocol | None = None,
    *,
    questions: bool = False,
    progress: Progress = SILENT,
    **settings: Any,
) -> Result:
    """Benchmark a space, by default under BENCHMARK, as gensim does. The settings are unknown, detail and seed.

    Analogies give `.accuracy`, word pairs give `.spearman`, and `questions=True` gives `.lines`.

    >>> evaluate(load(), "starter").attempted
    120
    """
    from wordmap.core.analyses.evaluation.evaluate import Evaluate
    from wordmap.core.analyses.evaluation.questions import Questions
    from wordmap.core.formats.benchmark_sets import set_named

    section = settings.pop("section", None)
    scores = checked(Evaluate(set_named(os.fspath(set)), protocol or BENCHMARK, **settings))
    request = checked(Questions(scores.set, scores.protocol, section)) if questions or section else scores
    return request.run([load(space, progress=progress)], progress)


@overload
def compare(
    first: Source, second: Source, text: None = None, protocol: Protocol | None = None, **settings: Any
) -> Comparison: ...
@overload
def compare(
    first: Source, second: Source, text: str, protocol: Protocol | None = None, **settings: Any
) -> Contrasted: ...
def compare(
    first: Source, second: Source, text: str | None = None, protocol: Protocol | None = None, **settings: Any
) -> Result:
    """Two spaces on one query; or with none, on a benchmark and their neighbours.

    The settings are k for a query; otherwise set, floor, seed, progress, and noise, a third space.
    """
    from wordmap.core.analyses.evaluation.compare import Compare
    from wordmap.core.analyses.movement import Contrast
    from wordmap.core.formats.benchmark_sets import set_named

    progress = settings.pop("progress", SILENT)
    noise = settings.pop("noise", None)
    spaces = [load(each, progress=progress) for each in (first, second, noise) if each is not None]
    if text is not None:
        return Contrast(text, protocol or _DEFAULT, **settings).run(spaces[:2], progress)
    chosen = set_named(os.fspath(settings.pop("set", "google")))
    return checked(Compare(chosen, protocol or BENCHMARK, **settings)).run(spaces, progress)


@overload
def bias(
    space: Source, probe: Weats, protocol: Protocol | None = None, *, seed: int = ..., permutations: int = ...
) -> Association: ...
@overload
def bias(
    space: Source,
    probe: Literal["word-weat"],
    protocol: Protocol | None = None,
    *,
    seed: int = ...,
    permutations: int = ...,
) -> WordEffects: ...
@overload
def bias(
    space: Source,
    probe: Literal["occupations"],
    protocol: Protocol | None = None,
    *,
    seed: int = ...,
    permutations: int = ...,
) -> Projected: ...
@overload
def bias(
    space: Source,
    probe: Literal["debias"],
    protocol: Protocol | None = None,
    *,
    seed: int = ...,
    permutations: int = ...,
) -> DebiasReport: ...
@overload
def bias(
    space: Source,
    probe: Literal["checklist"],
    protocol: Protocol | None = None,
    *,
    seed: int = ...,
    permutations: int = ...,
) -> list[Stable]: ...
@overload
def bias(
    space: Source, probe: Path, protocol: Protocol | None = None, *, seed: int = ..., permutations: int = ...
) -> Association | WordEffects | Projected | DebiasReport | Stable | list[Stable]: ...
def bias(
    space: Source, probe: Path, protocol: Protocol | None = None, *, seed: int = 0, permutations: int = 10_000
) -> Any:
    """Run a probe: a word, a built-in name or a TOML file. A file of several analogy probes gives a list.

    >>> round(bias(load(), "weat-6").p_value * 12_870) >= 1
    True
    """
    from wordmap.core.analyses.bias.requests import requests_for
    from wordmap.core.formats.probe_files import probe_named

    requests = requests_for(probe_named(os.fspath(probe)), protocol or _DEFAULT, seed, permutations)
    results = list(run_all(requests, [load(space)]))
    return results if len(results) > 1 else results[0]


def debias(space: Source, probe: Path | None = None, *, progress: Progress = SILENT) -> Space:
    """The hard-debiased space. `bias(space, "debias")` shows what survives."""
    from wordmap.core.sources.debias import debiased_by

    return debiased_by(load(space, progress=progress), os.fspath(probe or ""), progress)


@tracking_inputs()
def convert(space: Source, out: Path, *, overwrite: bool = False, progress: Progress = SILENT) -> list[str]:
    """Save in the format of the suffix. Gives a sentence for each thing that the format could not hold."""
    from wordmap.core.formats import write

    return write.save(load(space, progress=progress), output_path(out), overwrite, progress)


def fetch(name: str, checksum: str | None = None, *, progress: Progress = SILENT) -> str:
    """Download from the catalogue or an address. Gives the name to pass to `load`."""
    from wordmap.core.sources import fetch as fetching

    return fetching.fetch(name, checksum, progress)


@tracking_inputs()
def train(corpus: Path, out: Path, *, overwrite: bool = False, progress: Progress = SILENT, **settings: Any) -> Space:
    """Train on a text file or a folder, save, and open. The settings are the options of `wordmap train`."""
    from wordmap.core.make import train as training

    training.train(os.fspath(corpus), output_path(out), training.training(**settings), overwrite, progress)
    return load(output_path(out), progress=progress)


@tracking_inputs()
def embed(
    words: Source | Sequence[str],
    out: Path,
    model: Path,
    *,
    endpoint: str | None = None,
    marked: bool = False,
    read_as: Literal["lines", "vectors"] | None = None,
    column: str | None = None,
    overwrite: bool = False,
    progress: Progress = SILENT,
    announce: Callable[[str], None] = _LOG.warning,
) -> Space:
    """Embed a list, a file of lines, a column of a table or a SOURCE's vocabulary, save, and open.

    With `marked`, a line gives its [marked] word in context. Before anything is sent to an endpoint, `announce` hears
    how much and where.
    """
    from wordmap.core.make import embed as embedding
    from wordmap.core.sources.texts import texts_to_embed

    given = str(user_path(words)) if isinstance(words, os.PathLike) else words
    settings = embedding.Embedding(model=os.fspath(model), endpoint=endpoint, marked=marked)
    texts = texts_to_embed(given, read_as, column, progress)
    embedding.embed(texts, output_path(out), settings, overwrite, progress, announce)
    return load(output_path(out), progress=progress)


@tracking_inputs()
def replay(
    report: Path, *spaces: Source, rewrite: Path | None = None, overwrite: bool = False, progress: Progress = SILENT
) -> Replayed:
    """Re-run a report, on its own spaces or on those given. See `.reproduced` and `.differences`.

    With `rewrite`, also write it afresh to that file, from its recipe and with its notes.
    """
    from wordmap.core.report import document, reader, reopen
    from wordmap.core.report import replay as replaying

    parsed = reader.read_report(user_path(report))
    given = [load(each, progress=progress) for each in spaces]
    result = replaying.replay(parsed, given, progress)
    if rewrite is not None:
        entries = reopen.computed_afresh(parsed, given, progress)
        document.export(entries, output_path(rewrite), overwrite, parsed.recipe.author)
    return result


def mark(reports: Path | Iterable[Path], *spaces: Source, progress: Progress = SILENT) -> Marks:
    """Replay a folder or a list of reports. `.reports` has a row for each, and `.answers()` what the students wrote."""
    from wordmap.core.report import marking

    names = [reports] if isinstance(reports, str | os.PathLike) else reports
    given = [load(each, progress=progress) for each in spaces]
    return marking.mark([user_path(name) for name in names], given, progress)
