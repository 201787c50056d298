"""Reads the last columns of all lines in a block at once. A block with anything unusual is left to its reader."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

import numpy as np
from msgspec import Struct
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from wordmap.core.arrays import Floats, Ints
from wordmap.core.jobs import in_parallel
from wordmap.core.space.reading import as_float32

Parsed = TypeVar("Parsed")

# Importing pyarrow takes about as long as reading this much without it.
_WORTH_ARROW = 3 << 19
_TAB, _RETURN, _NEWLINE, _SPACE, _MINUS, _PLUS = b"\t\r\n -+"
_INFINITY = np.float32(np.inf).view(np.uint32)
# Gaps between a line's last number and its end, as in " \r\n".
_MOST_PADDING = 2


class Columns(Struct):
    heads: list[bytes]
    """Of each line that is not empty, all before its numbers."""
    rows: Floats
    lines: int


def attempts(
    blocks: Iterable[bytes], at_once: Callable[[bytes], Parsed | None]
) -> Iterator[tuple[bytes, Parsed | None]]:
    """Each block, with what `at_once` makes of it if the file is large enough."""
    blocks = iter(blocks)
    first = list(islice(blocks, 1))
    is_large = bool(first) and len(first[0]) > _WORTH_ARROW
    return in_parallel(lambda block: (block, at_once(block) if is_large else None), chain(first, blocks))


def last_columns(block: bytes, count: int, delimiter: str | None = None) -> Columns | None:
    """None unless each line is empty or ends in so many finite numbers, parted by one delimiter or one blank."""
    if not block.endswith(b"\n"):
        return None
    text = np.frombuffer(block, np.uint8)
    starts = _field_starts(text, delimiter)
    if (line_firsts := _line_firsts(text, starts, delimiter)) is None:
        return None
    heads, stops = line_firsts[:-1], line_firsts[1:]
    is_filled = stops - heads < starts[stops] - starts[heads]
    heads, stops = heads[is_filled], stops[is_filled]
    for _ in range(_MOST_PADDING):
        stops -= starts[stops - 1] == starts[stops] - 1
    firsts = stops - count
    if not len(firsts) or (firsts < heads).any():
        return None
    with_points = block.replace(b",", b".") if delimiter not in (None, ",") else block
    turns = np.column_stack([firsts, stops]).ravel()
    if (numbers := _numbers(with_points, starts, turns, may_have_space=bool(delimiter) and b" " in block)) is None:
        return None
    rows = sliding_window_view(numbers, count)[firsts]
    bounds = zip(starts[heads].tolist(), starts[firsts].tolist(), strict=True)
    return Columns([block[start:end] for start, end in bounds], rows, len(line_firsts) - 1)


def _field_starts(text: NDArray[np.uint8], delimiter: str | None) -> Ints:
    """Each field ends a byte before the next starts."""
    follows_gap = np.empty(len(text) + 1, bool)
    follows_gap[0] = True
    np.less(text, _SPACE if delimiter else _SPACE + 1, out=follows_gap[1:])
    if delimiter:
        follows_gap[1:] |= text == ord(delimiter)
    return np.flatnonzero(follows_gap)


def _line_firsts(text: NDArray[np.uint8], starts: Ints, delimiter: str | None) -> Ints | None:
    """The first field of each line. None if a gap is a control character that the readers would not take as one."""
    gaps = text.take(starts - 1)
    controls = np.flatnonzero((gaps < _SPACE) & (gaps != _TAB) if delimiter in (None, "\t") else gaps < _SPACE)
    is_first = gaps[controls] == _NEWLINE
    others = starts[controls[~is_first]]
    return controls[is_first] if ((text[others - 1] == _RETURN) & (text[others] == _NEWLINE)).all() else None


def _numbers(block: bytes, starts: Ints, turns: Ints, may_have_space: bool) -> Floats | None:
    """One a field. `turns` has the fields at which numbers begin and cease, in turn.

    By pyarrow, whose cast is quicker than its CSV reader. It sees the block as strings, of which the gaps and the
    other fields are marked as missing. Numbers are rounded by way of float64, as gensim's are.
    """
    import pyarrow

    text, edges = np.frombuffer(block, np.uint8), np.empty(2 * len(starts) - 2, np.int32)
    np.subtract(starts[1:].astype(np.int32), 1, out=edges[1::2])
    starts = starts[:-1] + (text.take(starts[:-1]) == _SPACE) if may_have_space else starts[:-1]
    # Signs go with the gaps, since the parser would spend a third of its time on guessing them wrong.
    is_negative = text.take(starts) == _MINUS
    np.add(starts.astype(np.int32), is_negative, out=edges[::2])
    runs = np.diff(turns, prepend=0)
    # Two bytes a field: whether it is a number, and that the gap after it is none.
    is_number = np.repeat(np.tile(np.array([0, 1], "<u2"), len(runs) // 2), runs).view(bool)
    buffers = [pyarrow.py_buffer(part) for part in (np.packbits(is_number, bitorder="little"), edges, block)]
    try:
        numbers = pyarrow.Array.from_buffers(pyarrow.binary(), 2 * turns[-1] - 1, buffers).cast(pyarrow.float64())
    except pyarrow.ArrowInvalid:
        return None
    values = as_float32(np.frombuffer(numbers.buffers()[1], np.float64, len(numbers))[::2])
    bits = values.view(np.uint32)
    # Only one sign may come first. As bits, NaN and what had a second minus lie beyond infinity.
    if bits.max() >= _INFINITY or (b"+" in block and (text.take(edges[::2][is_negative]) == _PLUS).any()):
        return None
    bits |= is_negative[: len(bits)] * np.uint32(1 << 31)
    return values
