"""numpy's .npy files, mapped and never unpickled by numpy."""

import io
import math
import tokenize
import warnings
from typing import Any

import numpy as np
from numpy.lib import format as npy

from .item import Item, incomplete
from .unpickle import plain, unpickle


def array_header(item: Item) -> tuple[tuple[int, ...], bool, np.dtype[Any], int]:
    """Shape, whether it is column-major, type, and where the values begin."""
    head = io.BytesIO(item.head)
    try:
        with warnings.catch_warnings(action="ignore"):
            read = npy.read_array_header_1_0 if npy.read_magic(head) == (1, 0) else npy.read_array_header_2_0
            return *read(head), head.tell()
    except (ValueError, SyntaxError, TypeError, tokenize.TokenError):
        raise incomplete(item.name, "its array header cannot be read") from None


def load_array(item: Item) -> Any:
    """The array; or for an array of objects, what its pickle records."""
    shape, by_column, dtype, start = array_header(item)
    try:
        if not dtype.hasobject:
            values = np.frombuffer(item.mapped(), dtype, math.prod(shape), start)
            return values.reshape(shape, order="F" if by_column else "C")
        with item.open() as stream:
            stream.read(start)
            return plain(unpickle(stream, item.name))
    except (ValueError, TypeError, OverflowError, AttributeError, IndexError):
        raise incomplete(item.name, f"it ends before its array of shape {shape} does") from None
