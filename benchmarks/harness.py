"""What the benchmarks share: timing calls and whole processes, and printing Markdown rows."""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import wordmap

PYTHON = [sys.executable, "-P", "-c"]
WORDMAP = [str(Path(sys.executable).with_name("wordmap"))]


class Run(NamedTuple):
    seconds: float
    mebibytes: float
    """Peak private memory, which leaves out mapped files. 0 where there is no /proc."""
    output: str


def private_memory(pid: int) -> float:
    with suppress(OSError, IndexError):
        return int(Path(f"/proc/{pid}/status").read_text().split("RssAnon:")[1].split()[0]) / 1024
    return 0.0


def run(command: Sequence[str | Path], text: str = "") -> Run:
    with (
        tempfile.TemporaryFile("w+") as given,
        tempfile.TemporaryFile("w+") as out,
        tempfile.TemporaryFile("w+") as err,
    ):
        given.write(text)
        given.seek(0)
        started, peak = time.perf_counter(), 0.0
        with subprocess.Popen(command, stdin=given, stdout=out, stderr=err) as process:
            while process.poll() is None:
                peak = max(peak, private_memory(process.pid))
                time.sleep(min(max((time.perf_counter() - started) / 100, 0.002), 0.02))
        seconds = time.perf_counter() - started
        out.seek(0)
        err.seek(0)
        if process.returncode:
            sys.exit(f"{command} failed:\n{err.read()}")
        return Run(seconds, peak, out.read())


def median_run(command: Sequence[str | Path], text: str = "", times: int = 5) -> Run:
    return sorted(run(command, text) for _ in range(times))[times // 2]


def median_call(call: Callable[[Any], object], arguments: Iterable[Any]) -> float:
    seconds = []
    for argument in arguments:
        started = time.perf_counter()
        call(argument)
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds)


def duration(seconds: float) -> str:
    return (
        f"{seconds * 1000:.0f} ms"
        if 0.01 <= seconds < 1
        else f"{seconds * 1000:.1f} ms"
        if seconds < 1
        else f"{seconds:.1f} s"
    )


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))


def ratio(work: str, theirs: float, ours: float) -> None:
    row(work, duration(theirs), duration(ours), f"{theirs / ours:.1f}×")


def size(space: wordmap.Space) -> str:
    return f"{len(space):,} × {space.dimensions}"


def random_words(space: wordmap.Space, count: int, width: int) -> list[list[str]]:
    """Fresh on every run, so that nothing is tuned to them."""
    words = [word for word in space.words[:30_000] if word.isalpha() and word.isascii() and len(word) > 3]
    return [random.sample(words, width) for _ in range(count)]


@contextmanager
def fresh_home() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WORDMAP_HOME"] = folder
        yield Path(folder)
