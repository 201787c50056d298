"""The model behind a space, which embeds a text that the space has no row for."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from wordmap.core.arrays import Floats
from wordmap.core.progress import Progress


class LiveVector(NamedTuple):
    vector: Floats
    warning: str = ""
    """A sentence, if the model did not read all of the text."""


class Live(Protocol):
    def embed(self, texts: Sequence[str], as_rows: bool, progress: Progress) -> list[LiveVector]:
        """A text may be a word in its context. With `as_rows`, they get the rows' prompt, and not a query's."""
