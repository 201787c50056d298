"""Reads a pickle without importing or calling anything that it names."""

import math
import pickle
from typing import IO, Any

import numpy as np

from wordmap.core.errors import Cancelled, WordmapError

from .item import incomplete


class Inert:
    """Stands in for every class and function. It only records what it was given."""

    named = ""

    def __new__(cls, *arguments: Any, **_: Any) -> "Inert":
        self = super().__new__(cls)
        self.arguments = arguments
        self.state = None
        self.entries = {}
        return self

    arguments: tuple[Any, ...]
    state: Any
    entries: dict[Any, Any]

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __setitem__(self, key: Any, value: Any) -> None:
        self.entries[key] = value

    def append(self, value: Any) -> None:
        self.entries[len(self.entries)] = value

    add = append


# The pure-Python unpickler: the C one lets a file size its memo table, and so exhaust memory in a few bytes.
class _Unpickler(pickle._Unpickler):
    def find_class(self, module: str, name: str) -> type[Inert]:
        return type("Inert", (Inert,), {"named": name})


def unpickle(stream: IO[bytes], name: str) -> Any:
    try:
        return _Unpickler(stream, encoding="bytes").load()
    except (WordmapError, Cancelled):
        raise
    except Exception as error:  # A damaged pickle can raise anything.
        raise incomplete(name, f"its pickle cannot be read: {type(error).__name__}") from None


def plain(value: Any) -> Any:
    """An array, number, text or dict, where `value` records one; otherwise `value`."""
    if not isinstance(value, Inert):
        return value
    match value.named, value.arguments, value.state:
        case "_reconstruct", _, (_, tuple(shape), _, _, list(items)):
            return items[0] if not shape else _folded(items, shape)
        case "_reconstruct", _, (_, tuple(shape), dtype, by_column, data):
            return _array(data, dtype).reshape(shape, order="F" if by_column else "C")
        case "_frombuffer", (data, dtype, shape, order, *_), _:
            return _array(data, dtype).reshape(shape, order="F" if text(order) == "F" else "C")
        case "scalar", (dtype, data), _:
            return _array(data, dtype).item() if plain(data) else ""
        case "encode", (str(content), _), _:
            return content.encode("latin-1")
        case (("OrderedDict" | "defaultdict"), _, _):
            return value.entries
    return value


def text(value: Any) -> str:
    value = plain(value)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if not isinstance(value, str | int | float):
        raise ValueError("a key is neither text nor a number")
    return str(value)


def attributes(value: Any) -> dict[str, Any]:
    """Of a pickled object."""
    state = value.state if isinstance(value, Inert) else None
    return {text(key): each for key, each in state.items()} if isinstance(state, dict) else {}


def _array(data: Any, dtype: Any) -> Any:
    kind = np.dtype(text(dtype.arguments[0])).newbyteorder(text(dtype.state[1]))  # type: ignore[arg-type]
    if kind.kind not in "fiubUS":
        raise ValueError(f"an array of {kind} is not allowed")
    return np.frombuffer(plain(data), kind)


def _folded(items: list[Any], shape: tuple[int, ...]) -> list[Any]:
    width = math.prod(shape[1:])
    return items if len(shape) == 1 else [items[start : start + width] for start in range(0, len(items), width)]
