"""A model with its prompts. It is loaded when it is first needed, and remembers the texts that were typed."""

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, get_args

from wordmap.core.arrays import Floats
from wordmap.core.errors import DownloadNeeded, WordmapError
from wordmap.core.jobs import holding, spans
from wordmap.core.progress import Progress
from wordmap.core.space.provenance import ModelRecord
from wordmap.core.wording import counted, listed, quoted

from .backend import Backend, Flaw, Passage, Vectors
from .files import ModelFiles, files_of
from .local import local_backend
from .marks import Mark, mark_in
from .token_model import TokenModel

_MOST_REMEMBERED = 8192
_MOST_NAMED = 20

OpenBackend = Callable[[ModelRecord, bool, Progress], Backend]
"""Is told whether every layer is wanted."""


class Embedded(NamedTuple):
    layers: Floats
    flaw: Flaw | None


class Embedder:
    def __init__(self, record: ModelRecord, open_backend: OpenBackend) -> None:
        self.record = record
        self._open_backend = open_backend
        self._backends: dict[bool, Backend] = {}
        self._remembered: dict[tuple[Passage, str, bool], Embedded] = {}
        self._loading = threading.Lock()

    @classmethod
    def local(cls, record: ModelRecord, files: ModelFiles | None = None) -> "Embedder":
        """Without `files`, they are looked for when they are needed."""

        def open_backend(record: ModelRecord, every_layer: bool, progress: Progress) -> Backend:
            try:
                return local_backend(files or files_of(record), record, every_layer, progress)
            except DownloadNeeded as needed:
                # The layers may need other files than the output does.
                raise DownloadNeeded(needed.source + "#layer=0" * every_layer) from None

        return cls(record, open_backend)

    @classmethod
    def remote(cls, record: ModelRecord, backend: Backend) -> "Embedder":
        def open_backend(_record: ModelRecord, every_layer: bool, _progress: Progress) -> Backend:
            if every_layer:
                raise WordmapError("An endpoint shows no layers; open a local model.")
            return backend

        return cls(record, open_backend)

    def with_record(self, record: ModelRecord) -> "Embedder":
        """The same model, pooled or prompted in another way."""
        return Embedder(record, self._open_backend)

    def flaws(self, texts: Sequence[str], progress: Progress) -> dict[str, Flaw]:
        """Of texts that are to become rows, as far as their tokens show. Nothing is embedded."""
        backend = self.backend(self.record.layer is not None, progress)
        if not isinstance(backend, TokenModel):
            return {}
        prompted = [self.prompted(text, self.record.row_prompt) for text in texts]
        return {texts[place]: flaw for place, flaw in backend.flaws(prompted, self.record.row_prompt).items()}

    def backend(self, every_layer: bool, progress: Progress) -> Backend:
        with holding(self._loading, partial(progress.update, f"Loading {self.record.name}")):
            if every_layer not in self._backends:
                self._backends[every_layer] = self._open_backend(self.record, every_layer, progress)
        return self._backends[every_layer]

    def as_row(self, text: str) -> Passage:
        return (mark_in(text) if self.record.marked else None) or text

    def prompted(self, passage: Passage, prompt: str) -> Passage:
        """A text that has one of the model's prompts already keeps it."""
        own_prompts = tuple(filter(None, (self.record.query_prompt, self.record.row_prompt)))
        if "".join(passage).startswith(own_prompts):
            return passage
        return passage._replace(before=prompt + passage.before) if isinstance(passage, Mark) else prompt + passage

    def in_chunks(
        self, texts: Sequence[str], size: int, every_layer: bool, label: str, progress: Progress, start: int = 0
    ) -> Iterator[tuple[slice, Vectors]]:
        """As a space's rows, from `start` on."""
        self.backend(every_layer, progress)
        for span in spans(len(texts), size)[math.ceil(start / size) :]:

            def report(_: str, share: float | None, span: slice = span) -> None:
                progress.update(label, span.start + (share or 0) * (span.stop - span.start), len(texts))

            yield (
                span,
                self._embed(list(map(self.as_row, texts[span])), self.record.row_prompt, every_layer, Progress(report)),
            )

    def embed_few(
        self, passages: Sequence[Passage], prompt: str, every_layer: bool, progress: Progress
    ) -> list[Embedded]:
        """For the texts of a query or a test, which are remembered."""
        found = {passage: self._remembered.get((passage, prompt, every_layer)) for passage in passages}
        if new := [passage for passage, known in found.items() if known is None]:
            rows, flaws = self._embed(new, prompt, every_layer, progress)
            if len(self._remembered) > _MOST_REMEMBERED:
                self._remembered.clear()
            for place, passage in enumerate(new):
                found[passage] = self._remembered[passage, prompt, every_layer] = Embedded(
                    rows[place], flaws.get(place)
                )
        return [known for passage in passages if (known := found[passage])]

    def _embed(self, passages: Sequence[Passage], prompt: str, every_layer: bool, progress: Progress) -> Vectors:
        backend = self.backend(every_layer, progress)
        progress.check()
        return backend.embed([self.prompted(passage, prompt) for passage in passages], prompt, progress)


def flaw_notes(flawed: dict[str, Flaw], record: ModelRecord) -> list[str]:
    """For the texts of a space."""
    notes = []
    for flaw in get_args(Flaw):
        if texts := [text for text, own in flawed.items() if own == flaw]:
            outcome = " Each is kept as zeros, and never ranked." if flaw in ("unreadable", "refused") else ""
            notes.append(flaw_sentence(flaw, named(texts), record) + outcome)
    return notes


def flaw_sentence(flaw: Flaw, texts: str, record: ModelRecord) -> str:
    return {
        "cut": f"The model reads only the first {record.longest} tokens of {texts}.",
        "unreadable": f"The model cannot read {texts}.",
        "partly read": f"The model can read only a part of {texts}.",
        "refused": f"The endpoint refused {texts}.",
    }[flaw]


def named(texts: Sequence[str]) -> str:
    return f"{counted(len(texts), 'text')}: {listed(map(quoted, texts), _MOST_NAMED)}"
