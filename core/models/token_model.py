"""A local model, through ONNX Runtime."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np

from wordmap.core.arrays import Floats, Ints, unit
from wordmap.core.errors import WordmapError, needs
from wordmap.core.jobs import CORES, WORKERS, in_parallel, spans
from wordmap.core.progress import Progress
from wordmap.core.space.provenance import Provenance
from wordmap.core.space.reading import Chunk, Reading
from wordmap.core.tokenizer import Tokenizer
from wordmap.core.wording import counted, listed, quoted

from .configuration import ModelFiles
from .marks import Mark, mark_in

_TEXTS_A_CHUNK = 8192
_TOKENS_A_BATCH = 512
_MOST_NAMED = 20
_SENTENCE_OUTPUT = "sentence_embedding"
_TOKEN_OUTPUTS = ("last_hidden_state", "token_embeddings")
_TYPES = {"tensor(int64)": np.int64, "tensor(int32)": np.int32, "tensor(float16)": np.float16, "tensor(bool)": bool}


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
            import tokenizers  # noqa: F401

        files = ModelFiles(model, progress)
        graph = files.require("onnx/model.onnx", "model.onnx")
        vocabulary = files.require("tokenizer.json")
        files.get("onnx/model.onnx_data", "model.onnx_data")
        self._name = files.name
        self._pooling = files.pooling()
        options = onnxruntime.SessionOptions()
        # Small batches side by side use the cores better than one batch across them.
        options.intra_op_num_threads = max(CORES // WORKERS, 1)
        options.log_severity_level = 4
        try:
            self._tokenizer = Tokenizer(vocabulary, self._pooling.longest)
            self._session = onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])
        except Exception as error:  # Neither library has a base class for its errors.
            raise WordmapError(f"Cannot load {files.name} ({str(error)[:200]}); download the model again.") from None
        outputs = [each.name for each in self._session.get_outputs()]
        self._pools_itself = _SENTENCE_OUTPUT in outputs
        self._token_output = next((name for name in _TOKEN_OUTPUTS if name in outputs), outputs[0])
        if self._pooling.other_layer and not self._pools_itself:
            layer = self._pooling.other_layer
            raise WordmapError(f"{self._name} has a {layer} layer outside its ONNX file; choose another model.")
        self._cut = 0
        self._unreadable: list[str] = []
        self._partly_read: list[str] = []

    def read(self, texts: Sequence[str], origin: str, progress: Progress, marked: bool) -> Reading:
        notes: list[str] = []

        def chunks() -> Iterator[Chunk]:
            for span in spans(len(texts), _TEXTS_A_CHUNK):
                report = partial(_report, progress, span.start, len(texts))
                yield Chunk(texts[span], self._embed(texts[span], marked, report))
            if len(self._unreadable) == len(texts):
                raise WordmapError(f"{self._name} cannot read {_named(texts)}; choose a model for their language.")
            notes.extend(self._notes())

        recipe = [f"Embedded {origin} {self._method()}."]
        if self._pooling.prompt:
            recipe.append(f"Each text follows the model's default prompt, {quoted(self._pooling.prompt)}.")
        if marked:
            recipe.append("A line with a [marked] word has the mean of that word's tokens, in their context.")
        provenance = Provenance(
            origin=f"the model {self._name}", table="last layer", order="arbitrary", recipe=tuple(recipe)
        )
        return Reading(chunks=chunks(), provenance=provenance, notes=notes)

    def _method(self) -> str:
        pooling = self._pooling
        if self._pools_itself:
            return f"by the model's own {_SENTENCE_OUTPUT} output"
        stated = f"as {pooling.stated_by} says" if pooling.stated_by else "since the model states no pooling"
        return f"by {' and '.join(pooling.modes)} pooling{', normalised' * pooling.normalize}, {stated}"

    def _notes(self) -> Iterator[str]:
        if not (self._pooling.stated_by or self._pools_itself):
            yield "No pooling configuration was found, so the tokens are averaged and not normalised."
        if self._cut:
            yield f"{counted(self._cut, 'text')} reached the model's {self._pooling.longest} tokens; any more were cut."
        if self._unreadable:
            yield f"The model cannot read {_named(self._unreadable)}. Each is kept as zeros, and never ranked."
        if self._partly_read:
            yield f"The model can read only a part of {_named(self._partly_read)}."

    def _ids(self, texts: Sequence[str], special: bool = True, prompted: bool = True) -> list[list[int]]:
        whole = [self._pooling.prompt + text for text in texts] if prompted else list(texts)
        return self._tokenizer.ids([text.lower() for text in whole] if self._pooling.lowercase else whole, special)

    def _marked_tokens(self, mark: Mark, ids: list[int]) -> slice:
        """The tokenizer gives no offsets, so the word's tokens are those that it adds to the text before it."""
        before, through = self._ids([mark.before.rstrip(), mark.before + mark.word.rstrip()], special=False)
        start = next((start for start in range(3) if ids[start : start + len(through)] == through), None)
        if start is None or through[: len(before)] != before or len(through) == len(before):
            raise WordmapError(
                f"The mark on {quoted(mark.word)} in {quoted(''.join(mark))} does not cover whole tokens within the "
                f"model's first {self._pooling.longest}; mark a whole word, or shorten the line."
            )
        return slice(start + len(before), start + len(through))

    def _prompt_tokens(self) -> int:
        """How many tokens at the start are left out of the pooling: the prompt's, and any frame before them."""
        if self._pooling.includes_prompt or not self._pooling.prompt:
            return 0
        (framed,) = self._ids([""])
        (bare,) = self._ids([""], special=False)
        return len(framed) - (framed[-1:] != bare[-1:])

    def _find_unreadable(self, texts: Sequence[str], marks: list[Mark | None], ids: list[list[int]]) -> list[int]:
        """To the model, all such texts are one and the same. Gives their places."""
        shortest = len(self._ids([""])[0])
        suspects = [i for i, each in enumerate(ids) if len(each) <= shortest or self._tokenizer.has_unknown(each)]
        wanted = [mark.word if (mark := marks[place]) else texts[place] for place in suspects]
        places = []
        for place, own in zip(suspects, self._ids(wanted, special=False, prompted=False), strict=True):
            if self._tokenizer.is_unreadable(own):
                places.append(place)
                self._unreadable.append(texts[place])
            elif self._tokenizer.has_unknown(ids[place]):
                self._partly_read.append(texts[place])
        return places

    def _embed(self, texts: Sequence[str], marked: bool, report: Callable[[int], None]) -> Floats:
        marks = [mark_in(text) if marked else None for text in texts]
        ids = self._ids(["".join(mark) if mark else text for text, mark in zip(texts, marks, strict=True)])
        unreadable = self._find_unreadable(texts, marks, ids)
        words = {place: self._marked_tokens(mark, ids[place]) for place, mark in enumerate(marks) if mark}
        self._cut += sum(len(each) >= self._pooling.longest for each in ids)
        # A model takes no text of no tokens.
        ids = [each or [0] for each in ids]
        skipped = self._prompt_tokens()
        batches = []
        for size, group in groupby(sorted(range(len(ids)), key=lambda i: len(ids[i])), key=lambda i: len(ids[i])):
            places = list(group)
            batches += [places[span] for span in spans(len(places), _TOKENS_A_BATCH // size)]

        def run(places: list[int]) -> Floats:
            states, rows = self._run(np.array([ids[place] for place in places]))
            if rows is None:
                pooling = states[:, min(skipped, states.shape[1] - 1) :]
                rows = np.hstack([pooled(pooling, mode) for mode in self._pooling.modes])
            for index, place in enumerate(places):
                if place in words:
                    rows[index] = self._word_vector(states[index], words[place], rows.shape[1])
            return unit(rows) if self._pooling.normalize else rows

        parts: list[Floats] = []
        for rows in in_parallel(run, batches):
            parts.append(rows)
            report(sum(map(len, parts)))
        table = np.vstack(parts)[np.argsort(np.concatenate(batches))]
        table[unreadable] = 0
        return table

    def _word_vector(self, states: Floats, tokens: slice, dimensions: int) -> Floats:
        if states.ndim != 2 or dimensions % states.shape[1]:
            raise WordmapError(f"{self._name} gives no fitting vector for each token; leave out --marked.")
        return np.tile(states[tokens].mean(axis=0), dimensions // states.shape[1])

    def _run(self, ids: Ints) -> tuple[Floats, Floats | None]:
        """From (texts, tokens): each token's state, and each text's vector if the model gives one."""
        wanted = [self._token_output, *[_SENTENCE_OUTPUT] * self._pools_itself]
        try:
            outputs = self._session.run(wanted, {each.name: _input(each, ids) for each in self._session.get_inputs()})
        except Exception as error:  # As above.
            cause = str(error)[:200]
            raise WordmapError(f"{self._name} cannot encode this text ({cause}); choose a text encoder.") from None
        if not self._pools_itself and (outputs[0].ndim != 3 or self._token_output == "logits"):
            raise WordmapError(f"{self._name} gives no vector for each token; choose a text encoder.")
        return np.asarray(outputs[0], np.float32), np.array(outputs[1], np.float32) if self._pools_itself else None


def _input(wanted: Any, ids: Ints) -> Any:
    """The value for one of the model's inputs."""
    values: Any
    if wanted.name.startswith("past_key_values"):
        # A decoder's cache of earlier tokens, (texts, heads, tokens, width), is empty.
        values = np.zeros((len(ids), wanted.shape[1], 0, wanted.shape[3]))
    else:
        values = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.broadcast_to(np.arange(ids.shape[1]), ids.shape),
            "use_cache_branch": [False],
        }[wanted.name]
    return np.ascontiguousarray(values, _TYPES.get(wanted.type, np.float32))


def _named(texts: Sequence[str]) -> str:
    return f"{counted(len(texts), 'text')}: {listed(map(quoted, texts), _MOST_NAMED)}"
