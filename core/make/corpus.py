"""Streams text into a file of tokens: a line for each line, and blanks between."""

import io
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import IO, Any, cast

import numpy as np
from msgspec import Struct

from wordmap.core.arrays import Ints
from wordmap.core.errors import WordmapError, needs
from wordmap.core.files import user_path
from wordmap.core.formats.decoding import wrong_encoding
from wordmap.core.formats.item import Item, Visit
from wordmap.core.formats.options import check_encoding
from wordmap.core.inputs import note_standard_input
from wordmap.core.progress import Progress
from wordmap.core.wording import counted

from .settings import Training

# gensim silently drops whatever lies beyond this in a sentence.
_LONGEST_LINE = 10_000
_BLOCK = 1 << 20


class Corpus(Struct):
    path: Path
    counts: Counter[str]

    def lines(self) -> Iterator[list[str]]:
        with self.path.open(encoding="utf-8", newline="\n") as file:
            yield from map(str.split, file)

    def ids(self, index: dict[str, int], gap: int) -> Iterator[Ints]:
        """Blocks of whole lines as word ids, without unknown words, and with `gap` times −1 after each line."""
        lines, ending = self.lines(), [-1] * gap
        while True:
            block: list[int] = []
            for line in lines:
                block += [index[word] for word in line if word in index] + ending
                if len(block) > _BLOCK:
                    break
            if not block:
                return
            yield np.array(block, np.int32)


def texts(source: str, encoding: str | None, progress: Progress) -> Iterator[str]:
    """The text of a file, of each file in a folder or archive, or for "-" of standard input, in blocks."""
    check_encoding(encoding)
    visit, path = Visit(progress), user_path(source)
    if source == "-":
        note_standard_input()
        items = [Item(visit, "standard input", lambda: io.BufferedReader(cast(Any, sys.stdin.buffer)), 0)]
    elif path.is_dir():
        files = [each for each in sorted(path.rglob("*")) if each.is_file()]
        items = [
            Item.at(each, visit) for each in files if not any(p.startswith(".") for p in each.relative_to(path).parts)
        ]
    else:
        items = [Item.at(path, visit)]
    with visit.resources:
        for item in items:
            is_archive = item.plain_name.lower().endswith((".zip", ".tar", ".tgz"))
            for each in item.members(is_zip=item.head.startswith(b"PK")) if is_archive else [item]:
                with each.open() as stream:
                    yield from _decoded(stream, each.name, encoding)
                yield "\n"


def _decoded(stream: IO[bytes], name: str, encoding: str | None) -> Iterator[str]:
    text = io.TextIOWrapper(stream, encoding or "utf-8-sig")
    try:
        while block := text.read(_BLOCK):
            if "\0" in block:
                raise UnicodeError
            yield block
    except UnicodeError:
        raise WordmapError(f"{name} is binary, or {wrong_encoding('it', encoding)!s}") from None


@cache
def _separators() -> re.Pattern[str]:
    """Punctuation and symbols, but for an apostrophe, hyphen or underscore inside a word. Combining marks stay."""
    marks = "".join(c for c in map(chr, range(0x10000)) if unicodedata.category(c)[0] in "PS" and c not in "'’-_")
    return re.compile(rf"[{re.escape(marks)}]+|['’_-](?:(?<!\w.)|(?![^\W_]))")


def _token_lines(blocks: Iterable[str], settings: Training) -> Iterator[list[str]]:
    line, rest = list[str](), ""
    for block in blocks:
        # A block may end inside a word, and a corpus may be one endless line.
        block = rest + block
        end = max(block.rfind(blank) for blank in " \n\t") + 1
        block, rest = block[:end], block[end:]
        if len(rest) > _BLOCK:
            raise WordmapError(
                f"The corpus has over {_BLOCK:,} characters with no blank; put spaces between its words."
            )
        block = block.lower() if settings.lowercase else block
        *whole, last = (block if settings.keep_punctuation else _separators().sub(" ", block)).split("\n")
        for text in whole:
            yield line + text.split()
            line = []
        line += last.split()
        if len(line) >= _LONGEST_LINE:
            yield line
            line = []


def _written(lines: Iterable[list[str]], path: Path) -> Corpus:
    counts: Counter[str] = Counter()
    with path.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
        for line in lines:
            counts.update(line)
            file.writelines(" ".join(line[i : i + _LONGEST_LINE]) + "\n" for i in range(0, len(line), _LONGEST_LINE))
    return Corpus(path, counts)


def prepare(blocks: Iterable[str], name: str, settings: Training, folder: Path, progress: Progress) -> Corpus:
    corpus = _written(_token_lines(blocks, settings), folder / "tokens")
    if not corpus.counts:
        raise WordmapError(f"{name} is empty: it holds no words; give a file of running text.")
    if settings.phrases:
        corpus = _with_phrases(corpus, settings, progress)
    if settings.shuffle:
        corpus = _shuffled(corpus, settings.seed, progress)
    frequent = [count for count in corpus.counts.values() if count >= settings.min_count]
    if len(frequent) < 3 or sum(frequent) < 20:
        raise WordmapError(
            f"{name} is too small: of its {counted(corpus.counts.total(), 'token')}, {counted(len(frequent), 'word')} "
            f"reach the minimum count of {settings.min_count}; add text, or lower --min-count."
        )
    return corpus


def _watched(corpus: Corpus, label: str, progress: Progress) -> Iterator[list[str]]:
    done, total = 0, corpus.counts.total()
    for number, line in enumerate(corpus.lines()):
        done += len(line)
        if not number % 256:
            progress.update(label, done, total)
        yield line


def _with_phrases(corpus: Corpus, settings: Training, progress: Progress) -> Corpus:
    with needs("gensim", "Finding phrases"):
        from gensim.models.phrases import Phrases

    phrases = Phrases(_watched(corpus, "Finding phrases", progress), min_count=settings.min_count).freeze()
    return _written(
        (phrases[line] for line in _watched(corpus, "Joining phrases", progress)), corpus.path.with_name("phrases")
    )


def _shuffled(corpus: Corpus, seed: int, progress: Progress) -> Corpus:
    """One permutation of all tokens, done on disk. The lines keep their lengths."""
    words, path = list(corpus.counts), corpus.path.with_name("ids")
    with path.open("wb") as file:
        file.writelines(block.tobytes() for block in corpus.ids({word: i for i, word in enumerate(words)}, 0))
    progress.update("Shuffling")
    ids = np.asarray(np.memmap(path, np.int32, "r+"))
    np.random.default_rng(seed).shuffle(ids)
    tokens = (words[i] for start in range(0, len(ids), _BLOCK) for i in ids[start : start + _BLOCK].tolist())
    lines = (list(islice(tokens, len(line))) for line in _watched(corpus, "Shuffling", progress))
    return _written(lines, corpus.path.with_name("shuffled"))
