"""The Google analogies, beside gensim: python benchmarks/evaluation.py REAL_VECTORS WIDE_VECTORS

WIDE_VECTORS may be synthetic. The set's words are then given to random frequent rows, which is the worst case, since
no question is easy. gensim reads its own memory-mapped format, and wordmap its store.
"""

import json
import random
import sys
from pathlib import Path

from gensim.test.utils import datapath
from harness import PYTHON, WORDMAP, fresh_home, heading, median_run, ratio, row, run
from search import IMPORT, keyed

import wordmap

GOOGLE = datapath("questions-words.txt")
LIMIT = 300_000


def prepared(source: str, home: Path) -> tuple[Path, Path, list[str]]:
    space = wordmap.load(source)
    words = space.words[:LIMIT]
    if "king" not in space:
        needed = {
            word for line in Path(GOOGLE).read_text().lower().splitlines() if line[0] != ":" for word in line.split()
        }
        needed -= set(words)
        for word, place in zip(needed, random.sample(range(30_000), len(needed)), strict=True):
            words[place] = word
    cut = wordmap.load(words, space.rows[:LIMIT])
    ours, theirs = home / f"{space.dimensions}.bin", home / f"{space.dimensions}.kv"
    wordmap.convert(cut, ours, overwrite=True)
    wordmap.load(ours)
    keyed(cut).save(str(theirs))
    return ours, theirs, words


def compare(name: str, ours: Path, theirs: Path, questions: str | Path, *details: str) -> float:
    code = (
        f"print(len(K.load({str(theirs)!r}, mmap='r').evaluate_word_analogies({str(questions)!r})[1][-1]['correct']))"
    )
    reference, peak = run([*PYTHON, IMPORT + code]), 0.0
    for detail in details:
        result = median_run([*WORDMAP, "eval", questions, "-v", ours, "--detail", detail, "--format", "json"], times=3)
        if json.loads(result.output)["correct"] != int(reference.output):
            sys.exit(f"The scores differ: {reference.output} and {result.output}")
        label = f"{name}: the same score" if detail == "score" else f"{name}: the headline view"
        ratio(label, reference.seconds, result.seconds)
        peak = max(peak, result.mebibytes)
    return peak


def main(real: str, wide: str) -> None:
    heading("Work", "gensim", "wordmap", "Ratio")
    with fresh_home() as home:
        peaks = []
        for source in (real, wide):
            ours, theirs, words = prepared(source, home)
            peaks.append(
                compare(f"Google analogies, {LIMIT:,} × {ours.stem}", ours, theirs, GOOGLE, "score", "headline")
            )
        fresh = iter(random.sample([word for word in words if word.isalpha()], 40_000))
        (home / "unique.txt").write_text(
            ": unique\n" + "".join(" ".join(four) + "\n" for four in zip(*[fresh] * 4, strict=True))
        )
        peaks.append(compare("10,000 questions whose words never repeat", ours, theirs, home / "unique.txt", "score"))
        row("Most private memory in any of these", "", f"{max(peaks):.0f} MiB", "")


if __name__ == "__main__":
    main(*sys.argv[1:])
