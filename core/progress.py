"""How long work says where it stands, and learns that it should stop."""

from collections.abc import Callable

from .errors import Cancelled

Listener = Callable[[str, float | None], None]


class Progress:
    """Passed down into long work. The listener gets a label and the share done, or None where that is unknown."""

    def __init__(self, listener: Listener | None = None) -> None:
        self.listener = listener
        self.cancelled = False

    def cancel(self) -> None:
        """Ask the work to stop. Any thread may call this."""
        self.cancelled = True

    def check(self) -> None:
        """Raise Cancelled if the work should stop."""
        if self.cancelled:
            raise Cancelled

    def update(self, label: str, done: float = 0, total: float = 0) -> None:
        """Report a position; this is also a point at which work can stop."""
        self.check()
        if self.listener:
            self.listener(label, min(done / total, 1.0) if total else None)


SILENT = Progress()
