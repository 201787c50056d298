"""Reads the last columns of all lines in a block at once. A block with anything unusual is left to its reader."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

import numpy as np
from msgspec import Struct
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from wordmap.core.arrays import Flags, Floats, Ints
from wordmap.core.jobs import in_parallel
from wordmap.core.space.reading import as_float32

Parsed = TypeVar("Parsed")

# Importing pyarrow takes about as long as reading this much without it.
_WORTH_ARROW = 3 << 19
_RETURN, _NEWLINE, _SPACE, _MINUS, _PLUS = b"\r\n -+"
_INFINITY = np.float32(np.inf).view(np.uint32)
# Gaps between a line's last number and its end, as in " \r\n".
_MOST_PADDING = 2


class Columns(Struct):
    heads: list[bytes]
    """Of each line that is not empty, all before the gap that precedes its numbers."""
    rows: Floats
    lines: int


class _Fields(Struct):
    """Field i lies between gaps i and i + 1. Each line has `width` fields, and its numbers begin at `first`."""

    gaps: Ints
    width: int
    first: int
    line_starts: Ints


def attempts(
    blocks: Iterable[bytes], at_once: Callable[[bytes], Parsed | None]
) -> Iterator[tuple[bytes, Parsed | None]]:
    """Each block, with what `at_once` makes of it if the file is large enough."""
    blocks = iter(blocks)
    first = list(islice(blocks, 1))
    is_large = bool(first) and len(first[0]) > _WORTH_ARROW
    return in_parallel(lambda block: (block, at_once(block) if is_large else None), chain(first, blocks))


def last_columns(block: bytes, count: int, delimiter: str | None, has_heads: bool) -> Columns | None:
    """None unless each line is empty or ends in so many finite numbers, parted by one delimiter or one blank."""
    if len(block) < 2 or not block.endswith(b"\n"):
        return None
    text = np.frombuffer(block, np.uint8)
    gaps = _gaps(text, delimiter)
    # Nothing wraps, but that mode is the quickest.
    kinds = text.take(gaps[1:], mode="wrap").tobytes()
    between = (delimiter or " \t").encode()
    pattern = kinds[: kinds.find(b"\n") + 1]
    lines = len(kinds) // len(pattern)
    if kinds == pattern * lines and pattern.lstrip(between) in (b"\n", b"\r\n"):
        fields = _alike(gaps, pattern, count)
    else:
        lines = kinds.count(b"\n")
        fields = _unalike(gaps, kinds, between, count) if has_heads else None
    if not fields:
        return None
    starts = fields.line_starts
    ends = fields.gaps[fields.first : -1 : fields.width].copy()
    if ((ends >= starts) != has_heads).any() or (rows := _numbers(block, fields, count, delimiter)) is None:
        return None
    bounds = zip(starts.tolist(), ends.tolist(), strict=True)
    return Columns([block[start:end] for start, end in bounds] if has_heads else [b""] * len(rows), rows, lines)


def _gaps(text: NDArray[np.uint8], delimiter: str | None) -> Ints:
    """The first is at −1, before the block."""
    follows_gap = np.empty(len(text) + 1, bool)
    follows_gap[0] = True
    np.less(text, _SPACE if delimiter else _SPACE + 1, out=follows_gap[1:])
    if delimiter:
        follows_gap[1:] |= text == ord(delimiter)
    gaps = np.flatnonzero(follows_gap)
    gaps -= 1
    return gaps


def _alike(gaps: Ints, pattern: bytes, count: int) -> _Fields | None:
    """For lines that all have the same gaps."""
    width = last = len(pattern)
    for _ in range(_MOST_PADDING):
        last -= int(last > 1 and gaps[last - 1] == gaps[last] - 1)
    is_padded_alike = (gaps[width::width] - gaps[last::width] == width - last).all()
    is_plain = is_padded_alike and count <= last and b"\r" not in pattern[: last - 1]
    return _Fields(gaps, width, last - count, gaps[:-1:width] + 1) if is_plain else None


def _unalike(gaps: Ints, kinds: bytes, between: bytes, count: int) -> _Fields | None:
    """Keeps only the gaps around each line's numbers."""
    if kinds.replace(b"\r\n", b"\n").translate(None, between + b"\n"):
        return None
    before = np.frombuffer(b"\n" + kinds, np.uint8)
    returns = np.flatnonzero(before == _RETURN)
    line_ends = np.flatnonzero(before == _NEWLINE)
    heads = line_ends[:-1]
    lasts = line_ends[1:]
    is_filled = lasts - heads < gaps[lasts] - gaps[heads]
    heads = heads[is_filled]
    lasts = lasts[is_filled]
    for _ in range(_MOST_PADDING):
        lasts -= gaps[lasts - 1] == gaps[lasts] - 1
    if not len(heads) or (lasts - count <= heads).any() or (gaps[returns + 1] != gaps[returns] + 1).any():
        return None
    # From a line's last number to the next line's first is then one field, which is no number.
    around = sliding_window_view(gaps, count + 1)[lasts - count]
    return _Fields(np.append(around, gaps[-1] + 1), count + 1, 0, gaps[heads] + 1)


def _numbers(block: bytes, fields: _Fields, count: int, delimiter: str | None) -> Floats | None:
    """By pyarrow, whose cast is quicker than its CSV reader. It sees the block as strings, of which all but the
    numbers are marked as missing. Numbers are rounded by way of float64, as gensim's are. Spoils `fields`."""
    import pyarrow

    text = np.frombuffer(block, np.uint8)
    width = fields.width
    first = fields.first
    edges, is_negative = _edges(text, fields.gaps, may_be_indented=bool(delimiter) and b" " in block)
    line = bytes(2 * first) + b"\1\0" * count + bytes(2 * (width - first - count))
    is_number = np.packbits(np.frombuffer(line * len(fields.line_starts), bool), bitorder="little")
    with_points = block if delimiter in (None, ",") else block.replace(b",", b".")
    buffers = [pyarrow.py_buffer(part) for part in (is_number, edges, with_points)]
    strings = pyarrow.Table.from_arrays([pyarrow.Array.from_buffers(pyarrow.binary(), len(edges) - 1, buffers)], [""])
    try:
        # An array's own cast would first import pyarrow.compute, which doubles the import's time.
        numbers = strings.to_reader().cast(pyarrow.schema({"": pyarrow.float64()})).read_next_batch()[0]
    except pyarrow.ArrowInvalid:
        return None
    values = np.frombuffer(numbers.buffers()[1], np.float64, len(numbers))[::2]
    rows = as_float32(values.reshape(-1, width)[:, first : first + count])
    bits = rows.view(np.uint32)
    # Only one sign may come first. As bits, NaN and what had a second minus lie beyond infinity.
    if bits.max() >= _INFINITY or (b"+" in block and (text.take(edges[::2][is_negative]) == _PLUS).any()):
        return None
    bits |= is_negative.reshape(-1, width)[:, first : first + count] * np.uint32(1 << 31)
    return rows


def _edges(text: NDArray[np.uint8], gaps: Ints, may_be_indented: bool) -> tuple[Ints, Flags]:
    """The start and end of each field without its minus sign, and which fields had one. Spoils `gaps`."""
    before = gaps[:-1] + (_after(text, gaps[:-1]) == _SPACE) if may_be_indented else gaps[:-1]
    # Signs go with the gaps, since the parser would spend a third of its time on guessing them wrong.
    is_negative = _after(text, before) == _MINUS
    # The upper half of each gap's number is free, and takes the start of the field after it.
    halves = gaps.astype("<i8", copy=False).view("<i4")
    np.add(before if may_be_indented else halves[:-2:2], is_negative.view(np.uint8) + 1, out=halves[1:-1:2])
    return halves[1:-1], is_negative


def _after(text: NDArray[np.uint8], places: Ints) -> NDArray[np.uint8]:
    """The byte that follows each place, of which the first may be −1."""
    found = text[1:].take(places, mode="clip")
    found[0] = text[places[0] + 1]
    return found
