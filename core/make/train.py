"""Trains a space on text: skip-gram and CBOW through gensim, or counts."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec import structs

from wordmap.core.errors import WordmapError, needs
from wordmap.core.files import user_path
from wordmap.core.formats.recipe import output_table_path
from wordmap.core.formats.write import check_target
from wordmap.core.jobs import CORES
from wordmap.core.progress import Progress
from wordmap.core.space.provenance import Provenance
from wordmap.core.space.reading import Reading, chunked
from wordmap.core.wording import counted

from .corpus import Corpus, prepare, texts
from .scratch import Made, save_made, scratch_folder
from .settings import Training

_SMALL_CORPUS = 100_000


def training(**fields: Any) -> Training:
    try:
        return msgspec.convert(fields, Training)
    except msgspec.ValidationError as error:
        raise WordmapError(f"A training setting is not valid ({error}); change it.") from None


def train(source: str, out: Path, settings: Training, overwrite: bool, progress: Progress) -> Made:
    has_output = settings.model != "counts" or settings.svd
    output_file = output_table_path(out) if has_output else None
    for target in filter(None, [out, output_file]):
        check_target(target, overwrite)
    name = "standard input" if source == "-" else user_path(source).name
    with scratch_folder() as folder:
        readings = tables(texts(source, settings.encoding, progress), name, settings, folder, progress)
        return save_made(readings, out, overwrite, folder, progress)


def tables(blocks: Iterable[str], name: str, settings: Training, folder: Path, progress: Progress) -> list[Reading]:
    """The input table and, where there is one, the output table."""
    if settings.model != "counts":
        with needs("gensim", f"Training {settings.model}"):
            import gensim  # noqa: F401
    corpus = prepare(blocks, name, settings, folder, progress)
    words = [word for word, count in corpus.counts.most_common() if count >= settings.min_count]
    if settings.model == "counts":
        from .counts import count_tables

        matrices = count_tables(corpus, words, settings, progress)
    else:
        words, matrices = _word2vec(corpus, words, settings, progress)
    counts, provenance = np.array([corpus.counts[word] for word in words]), _provenance(corpus, name, settings)
    small = [f"{counted(corpus.counts.total(), 'token')} is very little text: expect noisy neighbours."]
    return [
        Reading(
            chunks=chunked(words, matrix, counts),
            provenance=structs.replace(provenance, table=table),
            notes=small * (corpus.counts.total() < _SMALL_CORPUS),
            dimension_names=words[: matrix.shape[1]] if len(matrices) == 1 else (),
        )
        for table, matrix in zip(("input", "output"), matrices, strict=False)
    ]


def _word2vec(corpus: Corpus, words: list[str], settings: Training, progress: Progress) -> tuple[list[str], list[Any]]:
    from gensim.models import Word2Vec
    from gensim.models.callbacks import CallbackAny2Vec

    class Reporter(CallbackAny2Vec):  # type: ignore[misc]
        epoch = 0

        def on_epoch_begin(self, model: Any) -> None:
            progress.update(f"Training, epoch {self.epoch + 1} of {settings.epochs}", self.epoch, settings.epochs)
            self.epoch += 1

    model = Word2Vec(
        vector_size=settings.dimensions or 100,
        window=settings.window,
        min_count=settings.min_count,
        sg=settings.model == "skipgram",
        negative=settings.negative,
        sample=settings.subsample,
        seed=settings.seed,
        workers=settings.workers or CORES,
    )
    model.build_vocab_from_freq({word: corpus.counts[word] for word in words})
    total = corpus.counts.total()
    model.train(corpus_file=str(corpus.path), total_words=total, epochs=settings.epochs, callbacks=[Reporter()])
    return model.wv.index_to_key, [model.wv.vectors, model.syn1neg]


def _provenance(corpus: Corpus, name: str, settings: Training) -> Provenance:
    steps = {
        "lower-cased": settings.lowercase,
        "punctuation removed": not settings.keep_punctuation,
        "frequent pairs joined as phrases": settings.phrases,
        "SHUFFLED, so that word order is noise": settings.shuffle,
    }
    workers = settings.workers or CORES
    if settings.model == "counts":
        weighting = "PPMI" if settings.weighting == "ppmi" else "raw counts"
        objective = f"{weighting} of co-occurrence, {'reduced by SVD (U√S)' if settings.svd else 'unreduced'}"
        run = "repeatable"
    else:
        objective = (
            f"{'skip-gram' if settings.model == 'skipgram' else 'CBOW'} "
            f"with {counted(settings.negative, 'negative sample')}"
            f", subsampling {settings.subsample:g}, {counted(settings.epochs, 'epoch')}"
        )
        run = "one worker, so repeatable" if workers == 1 else f"{workers} workers, so not repeatable; --workers 1 is"
    return Provenance(
        origin="trained by wordmap",
        corpus=", ".join([name, counted(corpus.counts.total(), "token"), *(step for step in steps if steps[step])]),
        objective=objective,
        window=str(settings.window),
        threshold=f"at least {counted(settings.min_count, 'occurrence')}",
        recipe=(f"Trained with seed {settings.seed}: {run}.",),
    )
