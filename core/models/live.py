"""A model as a space uses it for typed text: at the space's layer, and through its steps such as #centre."""

from collections.abc import Callable, Sequence

import numpy as np
from msgspec import Struct

from wordmap.core.arrays import Floats
from wordmap.core.errors import WordmapError
from wordmap.core.progress import Progress
from wordmap.core.quoting import split_context
from wordmap.core.space.live import Live, LiveVector
from wordmap.core.wording import quoted

from .backend import Passage
from .embedder import Embedder, flaw_sentence
from .marks import mark_of


class LiveModel(Struct, frozen=True, eq=False):
    embedder: Embedder
    layer: int | None = None
    dimensions: int | None = None
    """Of the space's rows, if those were made earlier."""

    def embed(self, texts: Sequence[str], as_rows: bool, progress: Progress) -> list[LiveVector]:
        record = self.embedder.record
        prompt = record.row_prompt if as_rows else record.query_prompt
        passages = [self.embedder.as_row(text) if as_rows and record.marked else passage_of(text) for text in texts]
        found = self.embedder.embed_few(passages, prompt, self.layer is not None, progress)
        return [
            LiveVector(self._at_the_layer(layers), flaw_sentence(flaw, quoted(text), record) if flaw else "")
            for text, (layers, flaw) in zip(texts, found, strict=True)
        ]

    def _at_the_layer(self, layers: Floats) -> Floats:
        name = self.embedder.record.name
        if self.layer is not None and self.layer >= len(layers):
            raise WordmapError(f"{name} has no layer {self.layer}; choose one from 0 to {len(layers) - 1}.")
        if self.dimensions not in (None, layers.shape[1]):
            raise WordmapError(
                f"{name} gives {layers.shape[1]} dimensions, and these vectors have {self.dimensions}; "
                "name the model that made them with --model."
            )
        return np.nan_to_num(layers[-1 if self.layer is None else self.layer])


def passage_of(text: str) -> Passage:
    # A lone surrogate has no UTF-8, which every model needs.
    text = text.encode(errors="replace").decode()
    return mark_of(*parts) if (parts := split_context(text)) else text


class ChangedLive(Struct, frozen=True, eq=False):
    original: Live
    change: Callable[[Floats, Progress], Floats]
    """Of a table of vectors."""

    def embed(self, texts: Sequence[str], as_rows: bool, progress: Progress) -> list[LiveVector]:
        found = self.original.embed(texts, as_rows, progress)
        changed = self.change(np.array([each.vector for each in found]), progress)
        return [
            each._replace(vector=new) if each.vector.any() else each for each, new in zip(found, changed, strict=True)
        ]
