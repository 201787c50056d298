"""A space's numbers. A model's are computed only when something needs them all."""

from typing import Protocol

from msgspec import Struct

from wordmap.core.arrays import Floats, Ints
from wordmap.core.progress import Progress

from .codes import Codes


class Rows(Struct, frozen=True, eq=False):
    values: Floats
    lengths: Floats
    codes: Codes | None = None
    scattered: Floats | None = None
    """The values again, mapped for reading a few here and there."""


class AwaitedRows(Protocol):
    ready: Rows | None

    def wait(self, progress: Progress) -> Rows:
        """Compute them all. Work that is cancelled is not lost to the next call."""

    def some(self, rows: Ints) -> Floats:
        """Compute only these."""
