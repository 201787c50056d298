"""A local model, through ONNX Runtime."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np

from wordmap.core.arrays import Floats, unit
from wordmap.core.errors import WordmapError, needs
from wordmap.core.jobs import CORES, WORKERS, in_parallel, spans
from wordmap.core.progress import Progress
from wordmap.core.space.provenance import Provenance
from wordmap.core.space.reading import Chunk, Reading
from wordmap.core.wording import counted, quoted

from .model_files import ModelFiles

MARKED = re.compile(r"([^\[\]]*)\[([^\[\]]*[^\[\]\s][^\[\]]*)\]([^\[\]]*)")
_TEXTS_A_CHUNK = 8192
_TOKENS_A_BATCH = 512


def pooled(states: Floats, mode: str) -> Floats:
    """From (texts, tokens, dimensions). A batch holds texts of one length, so there is no padding to mask."""
    count = states.shape[1]
    if mode == "max":
        return np.asarray(states.max(axis=1))
    places = np.arange(1, count + 1)
    weights = {
        "cls": places == 1,
        "lasttoken": places == count,
        "mean": np.full(count, 1 / count),
        "mean_sqrt_len_tokens": np.full(count, count**-0.5),
        "weightedmean": places / places.sum(),
    }[mode]
    return weights.astype(np.float32) @ states


def _report(progress: Progress, start: int, total: int, done: int) -> None:
    progress.update("Embedding", start + done, total)


class Encoder:
    def __init__(self, model: str, progress: Progress) -> None:
        with needs("embed", "A local model"):
            import onnxruntime
            import tokenizers

        files = ModelFiles(model, progress)
        graph, vocabulary = files.require("onnx/model.onnx", "model.onnx"), files.require("tokenizer.json")
        files.get("onnx/model.onnx_data", "model.onnx_data")
        self._name, self._pooling = files.name, files.pooling()
        options = onnxruntime.SessionOptions()
        # Small batches side by side use the cores better than one batch across them.
        options.intra_op_num_threads, options.log_severity_level = max(CORES // WORKERS, 1), 4
        try:
            self._tokenizer = tokenizers.Tokenizer.from_file(str(vocabulary)).compile()
            self._session = onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])
        except Exception as error:  # Neither library has a base class for its errors.
            raise WordmapError(f"Cannot load {files.name} ({str(error)[:200]}); download the model again.") from None
        self._truncation = tokenizers.Truncation(self._pooling.longest)
        self._filled = 0

    def read(self, texts: Sequence[str], origin: str, progress: Progress, marks: bool) -> Reading:
        pooling, notes = self._pooling, list[str]()
        stated = f"as {pooling.stated_by} says" if pooling.stated_by else "since the model states no pooling"
        recipe = [
            f"Embedded {origin} by {' and '.join(pooling.modes)} pooling{', normalised' * pooling.normalize}, {stated}."
        ]
        if marks and any(map(MARKED.fullmatch, texts)):
            recipe.append("A line with a [marked] word has the mean of that word's tokens, in their context.")
        if not pooling.stated_by:
            notes.append("No pooling configuration was found, so the tokens are averaged and not normalised.")

        def chunks() -> Iterator[Chunk]:
            for span in spans(len(texts), _TEXTS_A_CHUNK):
                report = partial(_report, progress, span.start, len(texts))
                yield Chunk(texts[span], self._embed(texts[span], marks, report))
            if self._filled:
                notes.append(
                    f"{counted(self._filled, 'text')} reached the model's {pooling.longest} tokens; any more were cut."
                )

        provenance = Provenance(
            origin=f"the model {self._name}", table="last layer", order="arbitrary", recipe=tuple(recipe)
        )
        return Reading(chunks=chunks(), provenance=provenance, notes=notes)

    def _ids(self, texts: list[str], special: bool = True) -> list[list[int]]:
        texts = [text.lower() for text in texts] if self._pooling.lowercase else texts
        settings: dict[str, Any] = {"padding": None, "truncation": self._truncation if special else None}
        return [each.ids for each in self._tokenizer.encode_batch(texts, add_special_tokens=special, **settings)]

    def _marked_tokens(self, mark: re.Match[str], ids: list[int]) -> slice:
        """The tokenizer gives no offsets, so the word's tokens are those that it adds to the text before it."""
        before, through = self._ids([mark[1].rstrip(), mark[1] + mark[2].rstrip()], special=False)
        start = next((start for start in range(3) if ids[start : start + len(through)] == through), None)
        if start is None or through[: len(before)] != before or len(through) == len(before):
            raise WordmapError(
                f"The mark in {quoted(mark[0])} does not cover whole tokens within the model's first "
                f"{self._pooling.longest}; mark a whole word, or shorten the line."
            )
        return slice(start + len(before), start + len(through))

    def _embed(self, texts: Sequence[str], marks: bool, report: Callable[[int], None]) -> Floats:
        found = [MARKED.fullmatch(text) if marks else None for text in texts]
        ids = self._ids(["".join(mark.groups()) if mark else text for text, mark in zip(texts, found, strict=True)])
        marked = {place: self._marked_tokens(mark, ids[place]) for place, mark in enumerate(found) if mark}
        self._filled += sum(len(each) >= self._pooling.longest for each in ids)
        batches = []
        for size, group in groupby(sorted(range(len(ids)), key=lambda i: len(ids[i])), key=lambda i: len(ids[i])):
            places = list(group)
            batches += [places[span] for span in spans(len(places), _TOKENS_A_BATCH // max(size, 1))]

        def run(places: list[int]) -> Floats:
            states = self._states(np.array([ids[place] for place in places], np.int64))
            rows = np.hstack([pooled(states, mode) for mode in self._pooling.modes])
            for index, place in enumerate(places):
                if place in marked:
                    rows[index] = np.tile(states[index, marked[place]].mean(axis=0), len(self._pooling.modes))
            return unit(rows) if self._pooling.normalize else rows

        parts: list[Floats] = []
        for rows in in_parallel(run, batches):
            parts.append(rows)
            report(sum(map(len, parts)))
        return np.vstack(parts)[np.argsort(np.concatenate(batches))]

    def _states(self, ids: Any) -> Floats:
        positions = np.broadcast_to(np.arange(ids.shape[1]), ids.shape).copy()
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": positions,
        }
        try:
            states = self._session.run(None, {each.name: known[each.name] for each in self._session.get_inputs()})[0]
        except Exception as error:  # As above.
            raise WordmapError(
                f"{self._name} cannot encode this text ({str(error)[:200]}); choose a text encoder."
            ) from None
        if states.ndim != 3:
            raise WordmapError(f"{self._name} gives no vector for each token; choose a text encoder.")
        return np.asarray(states, np.float32)
