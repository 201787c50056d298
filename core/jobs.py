"""Threads for work that releases the interpreter lock."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
# These jobs are bound by memory bandwidth, and each one in flight holds a block.
WORKERS = min(CORES, 8)
# With fewer items in hand, the other workers stand idle whenever the caller is busy.
_SPARE = 4


def in_parallel(work: Callable[[Item], Outcome], items: Iterable[Item]) -> Iterator[Outcome]:
    """Map in order. Unlike Executor.map this reads only a few items ahead, so a stream stays a stream."""
    # Imported late, since it brings in logging, and a query on a small space needs neither.
    from concurrent.futures import Future, ThreadPoolExecutor

    pending: deque[Future[Outcome]] = deque()
    with ThreadPoolExecutor(WORKERS) as pool:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > WORKERS + _SPARE:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def for_each(work: Callable[[Item], object], items: Iterable[Item]) -> None:
    """For many short jobs, in any order. Each thread, this one too, takes the next item itself, with no queue."""
    from concurrent.futures import ThreadPoolExecutor

    remaining = iter(list(items))

    def drain() -> None:
        try:
            for item in remaining:
                work(item)
        finally:
            # After an error, leave nothing for the other threads.
            deque(remaining, maxlen=0)

    with ThreadPoolExecutor(WORKERS) as pool:
        helpers = [pool.submit(drain) for _ in range(WORKERS - 1)]
        drain()
    for helper in helpers:
        helper.result()


@contextmanager
def holding(lock: threading.Lock, waiting: Callable[[], None]) -> Iterator[None]:
    """Calls `waiting` until the lock is free. That may raise, to give up."""
    while not lock.acquire(timeout=0.05):
        waiting()
    try:
        yield
    finally:
        lock.release()


def spans(count: int, size: int) -> list[slice]:
    """Cut range(count) into slices of at most `size`."""
    size = max(size, 1)
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
