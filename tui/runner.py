"""Runs work off the screen's thread. In each slot the latest request wins, and an earlier one's result is dropped."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from wordmap.core.errors import Cancelled, DownloadNeeded, WordmapError, wrap_os_errors
from wordmap.core.inputs import current_inputs, tracking_inputs
from wordmap.core.progress import Progress
from wordmap.core.space.space import Space

Value = TypeVar("Value")

_QUIET_SECONDS = 0.25


class CancelledByUser(WordmapError):
    """What a job's `failed` gets when the user stops it."""

    def __init__(self) -> None:
        super().__init__("Cancelled.")


@contextmanager
def formatting_errors() -> Iterator[None]:
    """ "Did you mean" is found when an error's message is read, and that must not fall to the screen's thread."""
    try:
        yield
    except DownloadNeeded:
        raise
    except WordmapError as error:
        raise WordmapError(str(error)) from None


def typing_pause(space: Space) -> float:
    """In seconds. An endpoint should not be sent, and paid for, every half-typed text."""
    return 0.45 if space.sends_text else 0


class Job:
    """One piece of work on its own thread."""

    def __init__(self, failed: Callable[[WordmapError], object]) -> None:
        self.progress = Progress(self._report)
        self.failed = failed
        self.status: tuple[str, float | None] | None = None
        self.started = time.monotonic()
        self.ended = threading.Event()

    def _report(self, label: str, share: float | None) -> None:
        self.status = (label, share)


class Runner:
    """`call` must be safe from any thread, and run its argument on the screen's."""

    def __init__(
        self, call: Callable[[Callable[[], None]], object], show_error: Callable[[WordmapError], object]
    ) -> None:
        self._call = call
        self._show_error = show_error
        self._jobs: dict[object, Job] = {}
        self._last_in_turn = object()
        self._inputs = current_inputs()

    @property
    def is_idle(self) -> bool:
        return not self._jobs

    def is_running(self, slot: object) -> bool:
        return slot in self._jobs

    @property
    def status(self) -> tuple[str, float | None] | None:
        """Of the newest job that has run long enough to be worth showing."""
        now = time.monotonic()
        return next(
            (job.status for job in reversed(self._jobs.values()) if job.status and now - job.started > _QUIET_SECONDS),
            None,
        )

    def submit(
        self,
        slot: object,
        work: Callable[[Progress], Value],
        done: Callable[[Value], object],
        failed: Callable[[WordmapError], object] | None = None,
        delay: float = 0,
    ) -> None:
        """`delay` lets typing go on undisturbed: work that is replaced within it never starts."""
        self.cancel(slot)
        job = self._jobs[slot] = Job(failed or self._show_error)
        threading.Thread(target=self._run, args=(slot, job, work, done, delay), daemon=True).start()

    def submit_in_turn(
        self,
        work: Callable[[Progress], Value],
        done: Callable[[Value], object],
        failed: Callable[[WordmapError], object] | None = None,
    ) -> None:
        """Never replaced, and finished only after what was submitted this way before it."""
        earlier = self._last_in_turn
        slot = object()

        def in_turn(progress: Progress) -> Value:
            while earlier in self._jobs:
                time.sleep(0.001)
            return work(progress)

        self._last_in_turn = slot
        self.submit(slot, in_turn, done, failed)

    def cancel(self, slot: object) -> None:
        if job := self._jobs.pop(slot, None):
            job.progress.cancel()

    def cancel_long_work(self) -> None:
        """Work counts as long once it has reported progress."""
        for slot, job in list(self._jobs.items()):
            if job.status:
                self.cancel(slot)
                job.failed(CancelledByUser())

    def close(self) -> None:
        """Cancel all, and leave a moment to remove half-written files."""
        jobs = list(self._jobs.values())
        deadline = time.monotonic() + 0.5
        for slot in list(self._jobs):
            self.cancel(slot)
        for job in jobs:
            job.ended.wait(max(deadline - time.monotonic(), 0) if job.status else 0)

    def _run(
        self, slot: object, job: Job, work: Callable[[Progress], Any], done: Callable[[Any], object], delay: float
    ) -> None:
        """On the job's thread: do the work, then hand its outcome to the screen's, unless it was replaced."""
        outcome: Callable[[], object]
        try:
            time.sleep(delay)
            job.progress.check()
            with tracking_inputs(self._inputs), wrap_os_errors("go on", "check the disk and its permissions"):
                outcome = partial(done, work(job.progress))
        except Cancelled:
            return
        except WordmapError as error:
            outcome = partial(job.failed, error)
        except MemoryError:
            outcome = partial(job.failed, WordmapError("There is not enough memory for this; use a smaller input."))
        except Exception as error:
            outcome = partial(_raise, error)
        finally:
            job.ended.set()

        def deliver() -> None:
            if self._jobs.get(slot) is job:
                del self._jobs[slot]
                outcome()

        if not job.progress.cancelled:
            self._call(deliver)


def _raise(error: Exception) -> None:
    """A fault of wordmap's own must not pass for bad input."""
    raise error
