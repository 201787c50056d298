"""The real app in a pseudo-terminal: python benchmarks/typing_and_launch.py [--index] SOURCE...

With --index, an Annoy index is built first, and the preview is timed too.
"""

import atexit
import fcntl
import json
import os
import pty
import re
import select
import statistics
import struct
import subprocess
import sys
import termios
import time

from harness import (
    PYTHON,
    WORDMAP,
    duration,
    fresh_home,
    heading,
    median_run,
    private_memory,
    random_words,
    ratio,
    row,
    run,
    size,
)

import wordmap

BETWEEN_KEYS = 0.12
GENSIM = "from gensim.models import KeyedVectors as K; K.load_word2vec_format({!r}, binary=True).most_similar('king')"


class Terminal:
    def __init__(self, source: str) -> None:
        self.fd, child = pty.openpty()
        fcntl.ioctl(child, termios.TIOCSWINSZ, struct.pack("HHHH", 40, 140, 0, 0))
        self.started, self.peak = time.perf_counter(), 0.0
        environment = os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
        self.process = subprocess.Popen([*WORDMAP, source], stdin=child, stdout=child, stderr=child, env=environment)
        os.close(child)
        atexit.register(self.process.kill)

    def watch(self, *patterns: str, seconds: float = 60) -> list[float]:
        """When each pattern was first painted. With none, only let the time pass."""
        deadline, seen, times = time.perf_counter() + seconds, b"", {}
        while (left := deadline - time.perf_counter()) > 0 and (not patterns or len(times) < len(patterns)):
            if select.select([self.fd], [], [], left)[0]:
                seen += os.read(self.fd, 1 << 20)
                now = time.perf_counter()
                times |= {p: now for p in patterns if p not in times and re.search(p.encode(), seen, re.DOTALL)}
        self.peak = max(self.peak, private_memory(self.process.pid))
        return [times[pattern] for pattern in patterns]

    def send(self, text: str) -> None:
        os.write(self.fd, text.encode())

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self.fd)


def launch_time(source: str) -> float:
    terminal = Terminal(source)
    (painted,) = terminal.watch("exact ·")
    terminal.close()
    return painted - terminal.started


def keystrokes(source: str, has_index: bool) -> tuple[list[list[float]], float]:
    """The last word is typed at a steady pace, and its last letter is timed."""
    terminal, delays = Terminal(source), []
    terminal.watch("exact ·")
    for b, a, last in random_words(wordmap.load(source), 60, 3):
        for keys in (f"\x15{b} - {a} + {last[:-3]}", *last[-3:-1]):
            terminal.send(keys)
            terminal.watch(seconds=BETWEEN_KEYS)
        pressed, title = time.perf_counter(), re.escape(f"− {a} + {last}")
        terminal.send(last[-1])
        delays.append([each - pressed for each in terminal.watch(f"{title}.*exact ·", *[title] * has_index)])
        terminal.watch(seconds=0.3)
    terminal.close()
    return delays, terminal.peak


def main(sources: list[str], with_index: bool) -> None:
    with fresh_home() as home:
        heading("Work", "gensim", "wordmap", "Ratio")
        wordmap.convert("sample", home / "sample.bin")
        theirs = median_run([*PYTHON, GENSIM.format(str(home / "sample.bin"))], times=7).seconds
        ratio("Launch to the first painted answer", theirs, statistics.median(launch_time("sample") for _ in range(7)))
        heading("Keystroke to paint", "Median", "95th percentile", "Private memory")
        for source in sources:
            name = size(wordmap.load(source))
            names = [f"Exact, {name}"]
            if with_index:
                built = run([*WORDMAP, "index", source, "--format", "json"])
                recall = json.loads(built.output)["recall"]
                names.append(f"Preview, {name}; recall {recall:.2f}, built in {duration(built.seconds)}")
            delays, peak = keystrokes(source, with_index)
            for label, times in zip(names, zip(*delays, strict=True), strict=True):
                row(
                    label,
                    duration(statistics.median(times)),
                    duration(statistics.quantiles(times, n=20)[-1]),
                    f"{peak:.0f} MiB",
                )


if __name__ == "__main__":
    main([each for each in sys.argv[1:] if each != "--index"], "--index" in sys.argv)
