"""How a widget asks for something that is not its own to do."""

from collections.abc import Callable
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Signal(Generic[Value]):
    """Calls its listeners at once. A Textual message would wait in a queue, where later keys could overtake it."""

    def __init__(self) -> None:
        self._listeners: list[Callable[[Value], object]] = []

    def connect(self, listener: Callable[[Value], object]) -> None:
        self._listeners.append(listener)

    def emit(self, value: Value) -> None:
        for listener in self._listeners:
            listener(value)
