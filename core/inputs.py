"""The files that the running command has read. Whatever opens a user's file notes it here, and saving spares them."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

Inputs = set[Path | int]
"""Paths, and the descriptor of standard input."""

_INPUTS: ContextVar[Inputs] = ContextVar("inputs")


def current_inputs() -> Inputs:
    """Those of the running command. Outside any, a set that is not kept."""
    return _INPUTS.get(set())


@contextmanager
def tracking_inputs(inputs: Inputs | None = None) -> Iterator[None]:
    """Around one command or one call of the API. A thread that works for it passes its `inputs`."""
    token = _INPUTS.set(set() if inputs is None else inputs)
    try:
        yield
    finally:
        _INPUTS.reset(token)


def note_inputs(*files: Path | int) -> None:
    current_inputs().update(files)


def note_standard_input() -> None:
    """It may be a file, as in `< corpus.txt`."""
    with suppress(OSError, ValueError):
        note_inputs(sys.stdin.fileno())


def is_input(path: Path) -> bool:
    """Under any name: through a link, or in another letter case where the disk ignores that."""
    for file in list(current_inputs()):
        with suppress(OSError):
            if os.path.samefile(path, file):
                return True
    return False
