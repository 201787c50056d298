"""word2vec, GloVe and fastText text: a word, then numbers, with blanks between."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, compress, islice

import numpy as np
from msgspec import Struct

from wordmap.core.arrays import Floats, Ints
from wordmap.core.jobs import in_parallel
from wordmap.core.space.reading import Chunk, as_float32

from . import dropped
from .decoding import Decoder
from .item import incomplete
from .layout import Layout
from .rows import is_number, to_number

# Importing pyarrow takes about as long as reading this much without it.
_WORTH_ARROW = 3 << 19
_ENDS_IN_A_VALUE = re.compile(rb"[ \t]-?\d*\.\d{3,}(e-?\d+)?$")


class _Parsed(Struct):
    words: list[bytes]
    rows: Floats
    lines: int
    faults: list[tuple[str, int]]
    """Each with its line, counted within the block."""
    is_terminated: bool = True


def read_text(
    blocks: Iterable[bytes], layout: Layout, name: str, decoder: Decoder, notes: list[str]
) -> Iterator[Chunk]:
    blocks = _without_lines(iter(blocks), layout.skip)
    first = list(islice(blocks, 1))
    use_arrow = bool(first) and len(first[0]) > _WORTH_ARROW and layout.word_column == 0

    def parse(block: bytes) -> _Parsed:
        return (use_arrow and _at_once(block, layout.dimensions)) or _line_by_line(block, layout)

    skipped, line, count = dropped.Dropped(), layout.skip, 0
    for parsed in in_parallel(parse, chain(first, blocks)):
        for reason, place in parsed.faults:
            skipped.add(reason, line + place + 1)
        line, count = line + parsed.lines, count + len(parsed.words)
        is_short = any(reason != dropped.NOT_FINITE for reason, _ in parsed.faults)
        # A last line without its end is a block of its own. If rows are missing too, its last number may be cut.
        if not parsed.is_terminated and (is_short or count + len(skipped) < (layout.promised or 0)):
            raise incomplete(name, f"it stops inside line {line}")
        yield Chunk(decoder.words(parsed.words), parsed.rows)
    notes += [*skipped.notes(), *dropped.count_note(layout.promised, count + len(skipped)), *decoder.notes()]


def _without_lines(blocks: Iterator[bytes], count: int) -> Iterator[bytes]:
    for block in blocks:
        if count:
            *heads, block = block.split(b"\n", count)
            count -= len(heads)
        if block and not count:
            yield block


def _at_once(block: bytes, dimensions: int) -> _Parsed | None:
    """The regular case, in which every line has the same blanks. None if any line is irregular."""
    text = np.frombuffer(block, np.uint8)
    places = np.flatnonzero(text <= ord(" "))
    blanks = text.take(places).tobytes()
    pattern = blanks[: blanks.find(b"\n") + 1]
    if not (block.endswith(b"\n") and re.fullmatch(rb"[ \t]{%d,}\r?\n" % dimensions, pattern)):
        return None
    if blanks != pattern * (len(blanks) // len(pattern)):
        return None
    ends = places.reshape(-1, len(pattern)).astype(np.int32)
    has_more_fields = (ends[:, -1] - ends[:, dimensions] != len(pattern) - 1 - dimensions).any()
    rows = None if has_more_fields else _numbers_between(block, ends[:, : dimensions + 1])
    if rows is None or not np.isfinite(rows).all():
        return None
    bounds = zip([0, *(ends[:-1, -1] + 1).tolist()], ends[:, 0].tolist(), strict=True)
    return _Parsed([block[start:end] for start, end in bounds], rows, len(rows), [])


def _numbers_between(block: bytes, blanks: Ints) -> Floats | None:
    """By pyarrow, whose cast is quicker than its CSV reader. It sees the block as strings, of which every
    other one is a number; the rest, the blanks and words, are marked as missing."""
    import pyarrow

    edges = np.full(2 * blanks[:, 1:].size + 1, len(block), np.int32)
    pairs = edges[:-1].reshape(len(blanks), -1, 2)
    np.add(blanks[:, :-1], 1, out=pairs[..., 0])
    pairs[..., 1] = blanks[:, 1:]
    every_other = bytes([0b01010101]) * (len(edges) // 8 + 1)
    buffers = [pyarrow.py_buffer(part) for part in (every_other, edges, block)]
    try:
        numbers = pyarrow.Array.from_buffers(pyarrow.binary(), len(edges) - 1, buffers).cast(pyarrow.float32())
    except pyarrow.ArrowInvalid:
        return None
    return np.frombuffer(numbers.buffers()[1], np.float32, len(numbers))[::2].reshape(len(blanks), -1).copy()


def _line_by_line(block: bytes, layout: Layout) -> _Parsed:
    lines = block.removesuffix(b"\n").split(b"\n")
    words, rows, places, faults = [], [], [], []
    for place, line in enumerate(lines):
        if not line.strip():
            continue
        outcome = _row(line, layout)
        if isinstance(outcome, str):
            faults.append((outcome, place))
        else:
            words.append(outcome[0])
            rows.append(outcome[1])
            places.append(place)
    table = as_float32(rows).reshape(-1, layout.dimensions)
    finite = np.asarray(np.isfinite(table).all(axis=1))
    faults += [(dropped.NOT_FINITE, place) for place in compress(places, ~finite)]
    is_terminated = block.endswith(b"\n") or not block.strip()
    return _Parsed(list(compress(words, finite)), table[finite], len(lines), faults, is_terminated)


def _row(line: bytes, layout: Layout) -> tuple[bytes, list[float]] | str:
    """The last fields are the vector, and all before them is the word, blanks and all."""
    fields = line.rsplit(None, layout.dimensions)
    if len(fields) > layout.dimensions:
        word, numbers = fields[0].lstrip(b" \t"), fields[1:]
        if layout.word_column is None or _holds_a_field(word, line) or _ENDS_IN_A_VALUE.search(word[-60:]):
            return dropped.TOO_MANY
    elif len(fields) == layout.dimensions and (layout.word_column is None or line[:1].isspace()):
        # The word is itself a blank.
        word, numbers = line[: len(line) - len(line.lstrip())][:-1], fields
    else:
        return dropped.TOO_FEW
    try:
        return word, list(map(float, numbers))
    except ValueError:
        texts = [number.decode(errors="replace") for number in numbers]
        return (word, list(map(to_number, texts))) if all(map(is_number, texts)) else dropped.NOT_NUMBERS


def _holds_a_field(word: bytes, line: bytes) -> bool:
    """A tab is part of a word only on a line that is otherwise parted by spaces, and not before a number."""
    _, tab, tail = word.rpartition(b"\t")
    return bool(tab) and (line.count(b"\t") > word.count(b"\t") or is_number(tail.decode(errors="replace")))
