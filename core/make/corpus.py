"""A corpus as a file of word ids, and the steps that prepare it for training."""

import os
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, compress
from pathlib import Path

import numpy as np
from msgspec import Struct, structs

from wordmap.core.arrays import Ints
from wordmap.core.errors import WordmapError, needs
from wordmap.core.progress import Progress
from wordmap.core.wording import counted, listed, quoted

from .settings import Training
from .words import PAUSE, is_clause, lower_case, token_in, words_in

END_ID = -1
"""Follows each passage: a line or, in wrapped text, a paragraph. No window crosses it."""
_PAUSE_ID = -2
_END = "\0"
"""Stands for a line end among the words. No text holds it."""
_BLOCK = 1 << 20
_MOST_CHUNKS = 1 << 20


class Corpus(Struct, frozen=True, eq=False):
    path: Path
    words: list[str]
    counts: Ints
    """Of each word in the text."""

    def blocks(self, label: str, progress: Progress) -> Iterator[Ints]:
        """Arrays of whole passages."""
        rest = np.zeros(0, np.int32)
        size = self.path.stat().st_size
        with self.path.open("rb") as file:
            while piece := file.read(4 * _BLOCK):
                progress.update(label, file.tell() - len(piece), size)
                block = np.append(rest, np.frombuffer(piece, np.int32))
                end = int(np.flatnonzero(block == END_ID).max(initial=-1)) + 1
                rest = block[end:]
                if end:
                    yield block[:end]


def _written(blocks: Iterable[Ints], words: list[str], folder: Path, replaced: Corpus | None = None) -> Corpus:
    """`words` may grow while the blocks are made."""
    path = folder / os.urandom(4).hex()
    counts = np.zeros(len(words), np.int64)
    with path.open("wb") as file:
        for block in blocks:
            file.write(block.astype(np.int32).data)
            if len(counts) < len(words):
                counts = np.pad(counts, (0, len(words)))
            np.add.at(counts, block[block >= 0], 1)
    if replaced:
        replaced.path.unlink()
    return Corpus(path, words, counts[: len(words)])


class _Numbering(dict[str, int]):
    """Gives each new word the next id."""

    def __init__(self) -> None:
        super().__init__({PAUSE: _PAUSE_ID, _END: END_ID})
        self.words: list[str] = []

    def __missing__(self, word: str) -> int:
        self[word] = len(self.words)
        self.words.append(word)
        return self[word]


class _ChunkIds(dict[str, bytes]):
    """The packed ids of what stands between two blanks. Most chunks come many times, and are cut only once."""

    def __init__(self, cut: Callable[[str], list[str]], numbering: _Numbering) -> None:
        self._cut = cut
        self._numbering = numbering

    def __missing__(self, chunk: str) -> bytes:
        if len(self) > _MOST_CHUNKS:
            self.clear()
        words = [chunk] if chunk == _END else self._cut(chunk)
        packed = self[chunk] = array("i", map(self._numbering.__getitem__, words)).tobytes()
        return packed


def _tokenised(texts: Iterable[str], keep_punctuation: bool, folder: Path) -> Corpus:
    numbering = _Numbering()
    chunk_ids = _ChunkIds(token_in if keep_punctuation else words_in, numbering)

    def ids(text: str) -> Ints:
        # A corpus may be one endless line, and is then cut after each block.
        chunks = (text if "\n" in text else text + "\n").replace("\n", f" {_END} ").split()
        return np.frombuffer(b"".join(map(chunk_ids.__getitem__, chunks)), np.int32)

    return _written(map(ids, texts), numbering.words, folder)


def _renumbered(corpus: Corpus, new_ids: Sequence[int] | Ints, progress: Progress) -> Iterator[Ints]:
    # Negative ids count from the end of the table, where they stand for themselves.
    table = np.append(new_ids, [_PAUSE_ID, END_ID]).astype(np.int32)
    return (table[block] for block in corpus.blocks("Preparing the text", progress))


def _in_lower_case(corpus: Corpus, progress: Progress) -> Corpus:
    numbering = _Numbering()
    new_ids = [numbering[word] for word in lower_case(corpus.words, corpus.counts.tolist())]
    return _written(_renumbered(corpus, new_ids, progress), numbering.words, corpus.path.parent, corpus)


def _with_phrases(corpus: Corpus, min_count: int, progress: Progress) -> Corpus:
    with needs("gensim", "Finding phrases"):
        from gensim.models.phrases import Phrases

    def clauses(block: Ints) -> Iterator[tuple[list[str], int]]:
        """The words between two marks, with the id of the mark that ends them."""
        ids = block.tolist()
        start = 0
        for end in np.flatnonzero(block < 0).tolist():
            yield [corpus.words[each] for each in ids[start:end]], ids[end]
            start = end + 1

    every_clause = chain.from_iterable(map(clauses, corpus.blocks("Finding phrases", progress)))
    phrases = Phrases((words for words, _ in every_clause if words), min_count=min_count).freeze()
    numbering = _Numbering()

    def joined(block: Ints) -> Ints:
        ids: list[int] = []
        for words, mark in clauses(block):
            ids += map(numbering.__getitem__, phrases[words] if len(words) > 1 else words)
            ids.append(mark)
        return np.array(ids)

    blocks = map(joined, corpus.blocks("Joining phrases", progress))
    return _written(blocks, numbering.words, corpus.path.parent, corpus)


def _shuffled(corpus: Corpus, seed: int, progress: Progress) -> Corpus:
    """One permutation of all tokens, done on disk. The passages keep their lengths."""
    folder = corpus.path.parent
    tokens = _written((block[block >= 0] for block in corpus.blocks("Shuffling", progress)), corpus.words, folder)
    shuffled = np.asarray(np.memmap(tokens.path, np.int32, "r+"))
    np.random.default_rng(seed).shuffle(shuffled)

    def refilled() -> Iterator[Ints]:
        used = 0
        for block in corpus.blocks("Shuffling", progress):
            places = np.flatnonzero(block >= 0)
            block[places] = shuffled[used : used + len(places)]
            used += len(places)
            yield block

    return _written(refilled(), corpus.words, folder, corpus)


def _without_lone_words(block: Ints) -> Ints:
    """Drops the pauses, and then each passage that has no two words."""
    block = block[block != _PAUSE_ID]
    sizes = np.diff(np.flatnonzero(block == END_ID), prepend=-1)
    return block[np.repeat(sizes > 2, sizes)]


def _only(corpus: Corpus, kept: Ints, progress: Progress) -> Corpus:
    """With these words alone, in this order. Its counts are of what is left."""
    new_ids = np.full(len(corpus.words), _PAUSE_ID)
    new_ids[kept] = np.arange(len(kept))
    blocks = map(_without_lone_words, _renumbered(corpus, new_ids, progress))
    return _written(blocks, [corpus.words[each] for each in kept.tolist()], corpus.path.parent, corpus)


def prepare(
    texts: Iterable[str], name: str, settings: Training, folder: Path, notes: list[str], progress: Progress
) -> tuple[Corpus, int]:
    """The words to train, most frequent first, each with some context; and how many tokens the text has."""
    corpus = _tokenised(texts, settings.keep_punctuation, folder)
    if not corpus.words:
        raise WordmapError(f"{name} is empty: it holds no words; give a file of running text.")
    if settings.lowercase:
        corpus = _in_lower_case(corpus, progress)
    if settings.phrases:
        corpus = _with_phrases(corpus, settings.min_count, progress)
    if settings.shuffle:
        corpus = _shuffled(corpus, settings.seed, progress)
    tokens = int(corpus.counts.sum())
    frequent = np.argsort(-corpus.counts, kind="stable")[: np.count_nonzero(corpus.counts >= settings.min_count)]
    counts = corpus.counts[frequent]
    if len(frequent) < 3 or counts.sum() < 20:
        raise WordmapError(
            f"{name} is too small: of its {counted(tokens, 'token')}, {counted(len(frequent), 'word')} "
            f"reach the minimum count of {settings.min_count}; add text, or lower --min-count."
        )
    corpus = _only(corpus, frequent, progress)
    has_context = corpus.counts > 0
    if not has_context.any():
        raise WordmapError(f"No two words of {name} share a line, so none has a context; give running text.")
    if not has_context.all():
        lone = list(compress(corpus.words, ~has_context))
        notes.append(f"Left out {counted(len(lone), 'word')} that never had a context: {listed(map(quoted, lone), 5)}.")
        corpus = _only(corpus, np.flatnonzero(has_context), progress)
    if clauses := [quoted(word) for word in corpus.words if is_clause(word)]:
        notes.append(f"With no blanks in them, clauses such as {listed(clauses[:2])} were taken for single words.")
    return structs.replace(corpus, counts=counts[has_context]), tokens
