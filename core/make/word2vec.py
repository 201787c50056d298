"""Skip-gram and CBOW through gensim's `corpus_file`, laid out so that every token is trained once an epoch.

Left to itself, that mode loses text in two ways. It splits the file among its workers by bytes, but stops each after
an equal number of words. And it reads lines until a batch is past 10,000 words, but trains only the first 10,000. So
here every token has the same width, and every batch is filled up to 10,001 with a token that is in no vocabulary.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from wordmap.core.arrays import Flags, Floats, Ints, lengths
from wordmap.core.files import ascii_path
from wordmap.core.jobs import CORES
from wordmap.core.progress import Progress
from wordmap.core.wording import counted, listed, quoted

from .corpus import END_ID, Corpus
from .settings import Training

_MOST_TRAINED = 9_999
_BATCH = 10_001


def train_word2vec(corpus: Corpus, settings: Training, notes: list[str], progress: Progress) -> tuple[Floats, Floats]:
    """The input and the output table, in the order of the corpus's words. A word that was never updated is zero."""
    from gensim.models import Word2Vec
    from gensim.models.callbacks import CallbackAny2Vec

    class Reporter(CallbackAny2Vec):  # type: ignore[misc]
        epoch = 0

        def on_epoch_begin(self, model: Any) -> None:
            progress.update(f"Training, epoch {self.epoch + 1} of {settings.epochs}", self.epoch, settings.epochs)
            self.epoch += 1

    workers = settings.workers or CORES
    digits = len(str(len(corpus.words)))
    keys = [str(number).zfill(digits) for number in range(len(corpus.words))]
    path = corpus.path.with_name("batches")
    size = _write_batches(corpus, keys, path, workers, progress)
    model = Word2Vec(
        vector_size=settings.dimensions or 100,
        window=settings.window,
        min_count=1,
        sg=settings.model == "skipgram",
        negative=settings.negative,
        sample=settings.subsample,
        seed=settings.seed,
        workers=workers,
        sorted_vocab=False,
    )
    model.build_vocab_from_freq(dict(zip(keys, corpus.counts.tolist(), strict=True)))
    assert model.wv.index_to_key == keys
    start = model.wv.vectors.copy()
    # A worker stops once it is past its share of total_words.
    model.train(corpus_file=ascii_path(path), total_words=size - 1, epochs=settings.epochs, callbacks=[Reporter()])
    moved = lengths(model.wv.vectors - start)
    # Subsampling can take every context of a rare word, which would then keep its random start.
    model.wv.vectors[moved == 0] = 0
    if weak := [quoted(corpus.words[row]) for row in np.flatnonzero((moved > 0) & (moved < lengths(start)))]:
        notes.append(
            f"The vectors of {counted(len(weak), 'word')} are still mostly random: {listed(weak, 5)}; "
            "add text, or raise --epochs or --min-count."
        )
    return model.wv.vectors, model.syn1neg


def _write_batches(corpus: Corpus, keys: list[str], path: Path, workers: int, progress: Progress) -> int:
    """The same number of batches for each worker. Gives the number of tokens, with the filling."""
    # A line of bytes for each word: its key, and then a blank or a line end. The filling comes last.
    cells = np.frombuffer(" ".join([*keys, "x" * len(keys[0]), ""]).encode(), np.uint8).reshape(len(keys) + 1, -1)

    def filled(ids: Ints, ends_line: Flags) -> bytes:
        batch = cells[np.pad(ids, (0, _BATCH - len(ids)), constant_values=len(keys))]
        # The last two lines are filling, since gensim would cut one of over 10,000 words in two.
        batch[[*np.flatnonzero(ends_line), -2, -1], -1] = ord("\n")
        return batch.tobytes()

    count = 0
    with path.open("wb") as file:
        for block in corpus.blocks("Preparing the text", progress):
            for batch in _batches(block):
                file.write(filled(*batch))
                count += 1
        missing = -count % workers
        file.write(filled(np.zeros(0, int), np.zeros(0, bool)) * missing)
    return (count + missing) * _BATCH


def _batches(block: Ints) -> Iterator[tuple[Ints, Flags]]:
    """As many whole passages as fit: their ids, and which end a line. Only a passage too long for a batch is cut."""
    is_word = block != END_ID
    ids = block[is_word]
    ends_line = np.roll(~is_word, -1)[is_word]
    start = 0
    while start < len(ids):
        fitting = np.flatnonzero(ends_line[start : start + _MOST_TRAINED])
        stop = start + (int(fitting[-1]) + 1 if len(fitting) else _MOST_TRAINED)
        ends_line[stop - 1] = True
        yield ids[start:stop], ends_line[start:stop]
        start = stop
