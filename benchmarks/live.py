"""A live model against sentence-transformers: python benchmarks/live.py TEXTS

TEXTS is a file of lines or a table, such as a catalogue of 2,000 rows. Needs the embed and models extras.
"""

import random
import re
import statistics
import sys
import time

import numpy as np
from harness import PYTHON, WORDMAP, duration, fresh_home, heading, median_run, ratio, row
from typing_and_launch import BETWEEN_KEYS, Terminal

import wordmap

MODEL = "Xenova/all-MiniLM-L6-v2"
LOAD = (
    "from sentence_transformers import SentenceTransformer as S; "
    "model = S('sentence-transformers/all-MiniLM-L6-v2', local_files_only=True); "
)
PAIR = ["A man is playing the guitar", "Someone makes music"]
SEARCH = "a program to listen to music"


def keystrokes(source: str, texts: list[str]) -> list[float]:
    """Each text is typed at a steady pace, and its last key is timed."""
    terminal = Terminal(source)
    terminal.watch("exact ·", seconds=300)
    delays = []
    for text in texts:
        for keys in (f"\x15{text[:-3]}", *text[-3:-1]):
            terminal.send(keys)
            terminal.watch(seconds=BETWEEN_KEYS)
        pressed = time.perf_counter()
        terminal.send(text[-1])
        (painted,) = terminal.watch(re.escape(f'{text}" (live)') + ".*exact ·")
        delays.append(painted - pressed)
        terminal.watch(seconds=0.2)
    terminal.close()
    return delays


if __name__ == "__main__":
    with fresh_home() as home:
        space = wordmap.embed(sys.argv[1], home / "texts.npz", MODEL)
        np.save(home / "rows.npy", space.rows)
        heading("A new process", "sentence-transformers", "wordmap", "Ratio")
        theirs = median_run([*PYTHON, f"{LOAD} a, b = model.encode({PAIR}); print(a @ b)"])
        ours = median_run([*WORDMAP, "query", " ~ ".join(PAIR), "-v", f"model:{MODEL}"])
        assert f"cosine {float(theirs.output):.3f}" in ours.output
        ratio("To the first cosine of two sentences", theirs.seconds, ours.seconds)
        search = f"import numpy; print((numpy.load({str(home / 'rows.npy')!r}) @ model.encode({SEARCH!r})).max())"
        theirs = median_run([*PYTHON, LOAD + search])
        ours = median_run([*WORDMAP, "query", SEARCH, "-v", home / "texts.npz"])
        assert f"{float(theirs.output):.3f}" in ours.output
        ratio(f"To the first search of {len(space):,} texts", theirs.seconds, ours.seconds)
        words = [word for word in wordmap.load().words[:5000] if word.islower() and 3 < len(word) < 8]
        heading("Keystroke to paint, for new text", "Median", "95th percentile")
        for name, source in (("The model", f"model:{MODEL}"), ("The embedded texts", str(home / "texts.npz"))):
            delays = keystrokes(source, [" ".join(random.sample(words, 4)) for _ in range(60)])
            row(name, duration(statistics.median(delays)), duration(statistics.quantiles(delays, n=20)[-1]))
