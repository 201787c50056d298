"""A model's candidates. They are embedded when something first needs them all, and then kept as a store."""

import threading
from collections.abc import Sequence
from functools import partial
from tempfile import TemporaryFile

import numpy as np

from wordmap.core.arrays import Floats, Ints
from wordmap.core.files import cache_folder, make_private_folder
from wordmap.core.jobs import holding
from wordmap.core.models.embedder import Embedder
from wordmap.core.progress import SILENT, Progress
from wordmap.core.space.reading import Reading, chunked
from wordmap.core.space.rows import Rows
from wordmap.core.space.space import SpaceRef
from wordmap.core.space.stored import current_store, stored
from wordmap.core.space.vocabulary import Vocabulary

_TEXTS_A_CHUNK = 1024


class OnePass:
    """Embeds the texts once for all the layers that are wanted. After a cancel, it goes on where it stopped."""

    def __init__(self, embedder: Embedder, texts: Sequence[str], every_layer: bool) -> None:
        self.lock = threading.Lock()
        self.status: tuple[str, float, float] = ("Embedding the candidates", 0, 0)
        self._embedder = embedder
        self._texts = texts
        self._every_layer = every_layer
        self._wanted: list[int] = []
        self._tables: dict[int, Floats] = {}
        self._done = 0

    def want(self, layer: int) -> None:
        """Before the first call of `table`."""
        self._wanted.append(layer)

    def some(self, layer: int, rows: Ints) -> list[Floats]:
        texts = [self._embedder.as_row(self._texts[row]) for row in rows.tolist()]
        found = self._embedder.embed_few(texts, self._embedder.record.row_prompt, self._every_layer, SILENT)
        return [each.layers[layer] for each in found]

    def table(self, layer: int, progress: Progress) -> Floats:
        def report(label: str, share: float | None) -> None:
            self.status = (label, share or 0, 1)
            progress.update(*self.status)

        label = f"Embedding {len(self._texts):,} candidates, once"
        chunks = self._embedder.in_chunks(
            self._texts, _TEXTS_A_CHUNK, self._every_layer, label, Progress(report), self._done
        )
        for span, (rows, _) in chunks:
            for each in self._wanted:
                if each not in self._tables:
                    self._tables[each] = _on_disk(len(self._texts), rows.shape[2])
                self._tables[each][span] = np.nan_to_num(rows[:, each])
            self._done = span.stop
        return self._tables[layer]

    def release(self, layer: int) -> None:
        self._wanted.remove(layer)
        self._tables.pop(layer, None)


def _on_disk(rows: int, dimensions: int) -> Floats:
    """All of BERT's layers would take 700 MB of memory."""
    make_private_folder(cache_folder("stores"))
    with TemporaryFile(dir=cache_folder("stores")) as file:
        return np.memmap(file, np.float32, "w+", shape=(rows, dimensions))


class ModelRows:
    """The AwaitedRows of one layer."""

    def __init__(self, ref: SpaceRef, words: Vocabulary, one_pass: OnePass, layer: int) -> None:
        self._ref = ref
        self._words = words
        self._pass = one_pass
        self._layer = layer
        store = current_store(ref.source, ref.fingerprint)
        self.ready: Rows | None = store.wait() if store else None
        if store is None:
            one_pass.want(layer)

    def some(self, rows: Ints) -> Floats:
        return np.array(self._pass.some(self._layer, rows), np.float32)

    def wait(self, progress: Progress) -> Rows:
        if self.ready:
            return self.ready
        with holding(self._pass.lock, lambda: progress.update(*self._pass.status)):
            if self.ready is None:
                ref = self._ref
                self.ready = stored(
                    ref.source, ref.name, partial(self._read, progress), progress, ref.fingerprint
                ).wait()
                self._pass.release(self._layer)
        return self.ready

    def _read(self, progress: Progress) -> Reading:
        chunks = chunked(self._words, self._pass.table(self._layer, progress), progress=progress, label="Saving")
        return Reading(chunks=chunks, provenance=self._ref.provenance, fingerprint=self._ref.fingerprint)
