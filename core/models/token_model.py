"""From texts to tokens, through a network, and to one vector a text: the pooling, or the mean of a marked word."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from wordmap.core.arrays import Floats, unit
from wordmap.core.errors import QueryError, WordmapError
from wordmap.core.jobs import in_parallel, spans
from wordmap.core.progress import Progress
from wordmap.core.space.provenance import ModelRecord, Pooling
from wordmap.core.tokenizer import Tokenizer
from wordmap.core.wording import quoted

from .backend import Flaw, Network, Passage, States, Vectors
from .marks import Mark

_TOKENS_A_BATCH = 512
_LONGEST_FRAME = 3
"""How many tokens, such as [CLS], may stand before a text."""


def pooled(states: Floats, mode: Pooling) -> Floats:
    """From (texts, tokens, width). A batch holds texts of one length, so there is no padding to mask."""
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


class TokenModel:
    def __init__(self, network: Network, tokenizer: Tokenizer, record: ModelRecord) -> None:
        self._network = network
        self._tokenizer = tokenizer
        self._record = record

    def embed(self, passages: Sequence[Passage], prompt: str, progress: Progress) -> Vectors:
        ids = self._ids(["".join(passage) for passage in passages])
        flaws = self._flaws(passages, prompt, ids)
        marks = {place: each for place, each in enumerate(passages) if isinstance(each, Mark)}
        marked_tokens = {place: self._tokens_of(mark, ids[place]) for place, mark in marks.items()}
        skipped = self._tokens_left_out(prompt)
        # A model takes no text of no tokens.
        ids = [each or [0] for each in ids]

        def run(places: list[int]) -> Floats:
            states = self._network.run(np.array([ids[place] for place in places]))
            rows = self._pooled(states, skipped)
            for index, place in enumerate(places):
                if place in marked_tokens:
                    rows[index] = self._word_vectors(states, index, marked_tokens[place], rows.shape[2])
            return unit(rows) if self._record.normalize else rows

        batches = _batches_by_length(ids)
        each_in_turn = self._network.uses_all_cores or len(batches) == 1
        parts: list[Floats] = []
        for rows in map(run, batches) if each_in_turn else in_parallel(run, batches):
            parts.append(rows)
            progress.update("Embedding", sum(map(len, parts)), len(passages))
        table = np.concatenate(parts)[np.argsort(np.concatenate(batches))]
        table[[place for place, flaw in flaws.items() if flaw == "unreadable"]] = 0
        return Vectors(table, flaws)

    def flaws(self, passages: Sequence[Passage], prompt: str) -> dict[int, Flaw]:
        return self._flaws(passages, prompt, self._ids(["".join(passage) for passage in passages]))

    def _ids(self, texts: Sequence[str], special: bool = True) -> list[list[int]]:
        return self._tokenizer.ids([text.lower() if self._record.lowercase else text for text in texts], special)

    def _pooled(self, states: States, skipped: int) -> Floats:
        """(texts, layers, dimensions)"""
        if states.sentences is not None:
            return np.array(states.sentences[:, None], np.float32)
        by_layer = []
        for tokens in states.tokens:
            kept = tokens[:, min(skipped, tokens.shape[1] - 1) :]
            by_layer.append(np.hstack([pooled(kept, mode) for mode in self._record.pooling]))
        return np.stack(by_layer, axis=1)

    def _word_vectors(self, states: States, text: int, span: slice, dimensions: int) -> Floats:
        """(layers, dimensions). Where several poolings are joined, the mean stands for each."""
        width = states.tokens[0].shape[-1]
        if states.tokens[0].ndim != 3 or dimensions % width:
            raise WordmapError(f"{self._record.name} gives no fitting vector for each token; use whole texts.")
        return np.tile([tokens[text, span].mean(axis=0) for tokens in states.tokens], dimensions // width)

    def _tokens_of(self, mark: Mark, ids: list[int]) -> slice:
        """A word's tokens are those that it adds to the text before it. Offsets would go wrong after an accent."""
        # GPT-2's tokens take in the one blank before them; other tokenizers drop all blanks.
        starts = [mark.before.removesuffix(" "), mark.before.rstrip()]
        through, *befores = self._ids([mark.before + mark.word.rstrip(), *starts], special=False)
        before = next((each for each in befores if each == through[: len(each)] and each != through), None)
        frame = next((size for size in range(_LONGEST_FRAME) if ids[size : size + len(through)] == through), None)
        if before is None or frame is None:
            raise QueryError(
                f"{quoted(mark.word)} does not cover whole tokens among the first {self._record.longest} of "
                f"{quoted(''.join(mark))}; choose a whole word, or shorten the text."
            )
        return slice(frame + len(before), frame + len(through))

    def _tokens_left_out(self, prompt: str) -> int:
        """Of the pooling, at the start: the prompt's, and any frame before them."""
        if self._record.pools_prompt or not prompt:
            return 0
        (framed,) = self._ids([prompt])
        (bare,) = self._ids([prompt], special=False)
        return len(framed) - (framed[-1:] != bare[-1:])

    def _flaws(self, passages: Sequence[Passage], prompt: str, ids: list[list[int]]) -> dict[int, Flaw]:
        flaws: dict[int, Flaw] = {place: "cut" for place, each in enumerate(ids) if len(each) >= self._record.longest}
        shortest = len(self._ids([prompt])[0])
        suspects = [i for i, each in enumerate(ids) if len(each) <= shortest or self._tokenizer.has_unknown(each)]
        own_texts = [_own_text(passages[place], prompt) for place in suspects]
        for place, own in zip(suspects, self._ids(own_texts, special=False), strict=True):
            if self._tokenizer.is_unreadable(own):
                # To the model, all such texts are one and the same.
                flaws[place] = "unreadable"
            elif self._tokenizer.has_unknown(ids[place]):
                flaws.setdefault(place, "partly read")
        return flaws


def _own_text(passage: Passage, prompt: str) -> str:
    return passage.word if isinstance(passage, Mark) else passage.removeprefix(prompt)


def _batches_by_length(ids: list[list[int]]) -> list[list[int]]:
    """The places of texts that have the same number of tokens."""
    batches = []
    for size, group in groupby(sorted(range(len(ids)), key=lambda i: len(ids[i])), key=lambda i: len(ids[i])):
        places = list(group)
        batches += [places[span] for span in spans(len(places), _TOKENS_A_BATCH // size)]
    return batches
