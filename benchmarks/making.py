"""Training and embedding: python benchmarks/making.py [SENTENCE_TRANSFORMERS_PYTHON]

The corpus and the sentences are drawn from the sample's words by Zipf's law. The argument is the Python of an
environment that has sentence-transformers, whose values are checked as well as timed.
"""

import sys
import time
from pathlib import Path

import numpy as np
from gensim.models import Word2Vec
from harness import WORDMAP, fresh_home, heading, ratio, row, run

import wordmap

MODEL = "all-MiniLM-L6-v2"
THEIRS = f"""
import sys, time, numpy
from sentence_transformers import SentenceTransformer
model, texts = SentenceTransformer("sentence-transformers/{MODEL}"), open(sys.argv[1]).read().splitlines()
started = time.perf_counter()
numpy.save(sys.argv[2], model.encode(texts))
print(time.perf_counter() - started)
"""


class Stopwatch:
    """The time from the first progress report that starts with `label` to the first that does not."""

    def __init__(self, label: str) -> None:
        self.label, self.started, self.seconds = label, 0.0, 0.0

    def __call__(self, label: str, share: float | None) -> None:
        if label.startswith(self.label):
            self.started = self.started or time.perf_counter()
        elif self.started and not self.seconds:
            self.seconds = time.perf_counter() - self.started


def sentences(count: int, longest: int) -> list[str]:
    random, words = np.random.default_rng(), np.array([word for word in wordmap.load().words if word.islower()])
    odds = 1 / np.arange(1, len(words) + 1)
    drawn = random.choice(words, (count, longest), p=odds / odds.sum())
    return [" ".join(line[: random.integers(4, longest + 1)]) for line in drawn]


def training(home: Path) -> None:
    (corpus := home / "corpus.txt").write_text("\n".join(sentences(120_000, 30)) + "\n")
    for name in ("skipgram", "cbow"):
        model = Word2Vec(sg=name == "skipgram", workers=2)
        model.build_vocab(corpus_file=str(corpus))
        started = time.perf_counter()
        model.train(corpus_file=str(corpus), total_words=model.corpus_total_words, epochs=5)
        theirs, watch = time.perf_counter() - started, Stopwatch("Training")
        wordmap.train(corpus, home / f"{name}.bin", model=name, workers=2, progress=wordmap.Progress(watch))
        ratio(f"{name}, 2 million tokens, against gensim's `corpus_file`", theirs, watch.seconds)
    counts = run([*WORDMAP, "train", corpus, "-o", home / "counts.bin", "--model", "counts"])
    row("counts, PPMI and SVD, whole process", "", f"{counts.seconds:.1f} s", "")


def embedding(home: Path, python: str) -> None:
    lists = {"10,000 words": wordmap.load().words[:10_000], "4,000 sentences": list(dict.fromkeys(sentences(4000, 30)))}
    for name, texts in lists.items():
        (path := home / "texts.txt").write_text("\n".join(texts))
        theirs, watch = run([python, "-c", THEIRS, path, home / "theirs.npy"]), Stopwatch("Embedding")
        ours = run([*WORDMAP, "embed", path, "-o", home / "ours.npz", "--model", f"Xenova/{MODEL}", "--force"])
        space = wordmap.embed(
            path, home / "ours.npz", f"Xenova/{MODEL}", overwrite=True, progress=wordmap.Progress(watch)
        )
        ratio(f"Embedding {name}, against sentence-transformers", float(theirs.output.split()[-1]), watch.seconds)
        ratio("The same, whole process", theirs.seconds, ours.seconds)
        row(
            "The largest difference in any value",
            "",
            f"{np.abs(space.rows - np.load(home / 'theirs.npy')).max():.1e}",
            "",
        )


if __name__ == "__main__":
    heading("Work", "Theirs", "wordmap", "Ratio")
    with fresh_home() as folder:
        training(folder)
        for interpreter in sys.argv[1:]:
            embedding(folder, interpreter)
