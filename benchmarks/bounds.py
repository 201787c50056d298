"""The bare steps that no arrangement of wordmap's own code avoids: python benchmarks/bounds.py TEXT_FILE BIG_FILE

Each is timed for all cores with nothing around it, on the files that search.py takes.
"""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numkong
import numpy as np
import pyarrow
from harness import PYTHON, duration, fresh_home, heading, median_call, median_run, row, size

import wordmap
from wordmap.core.arrays import lengths, unbuffered
from wordmap.core.jobs import WORKERS, in_any_order, single_threaded_blas, spans
from wordmap.core.space.codes import encode
from wordmap.core.space.vocabulary import Vocabulary

RANDOM = np.random.default_rng()


def by_block(work: Callable[[np.ndarray], object], rows: np.ndarray, block: int) -> float:
    parts = spans(len(rows), block)
    return median_call(lambda _: in_any_order(lambda span: work(rows[span]) is None, parts), range(9))


def products(codes: np.ndarray, probes: int, kind: str, block: int) -> float:
    packed = numkong.dots_pack(codes[RANDOM.choice(len(codes), probes)], dtype=kind)
    return by_block(lambda rows: numkong.dots_packed(rows, packed), codes, block)


def opening(path: str, space: wordmap.Space, home: Path) -> dict[str, float]:
    """The steps of a text file's first open. The first two are timed on a sample, and scaled to the file."""
    with Path(path).open("rb") as file:
        blocks = [file.readlines(2 << 20)[1:] for _ in range(16)]
    texts = [np.frombuffer(b"".join(lines), np.uint8) for lines in blocks]
    numbers = [
        pyarrow.array([field.lstrip(b"-") for line in lines for field in line.split()[-space.dimensions :]])
        for lines in blocks
    ]

    def scaled(work: Callable[[Any], object], parts: list[Any]) -> float:
        seconds = median_call(lambda _: in_any_order(lambda part: work(part) is None, parts * 4), range(5))
        return seconds * len(space) / (4 * sum(map(len, blocks)))

    def read(span: slice) -> None:
        with Path(path).open("rb", buffering=0) as file:
            file.seek(span.start)
            file.read(span.stop - span.start)

    def write(rows: np.ndarray) -> None:
        with tempfile.TemporaryFile(dir=home) as file:
            for span in spans(len(rows), 1024):
                file.write(rows[span].data)

    def index(_: object) -> object:
        words = Vocabulary(space.words.blob)
        return words.hashes, words.repeats(np.arange(len(words)))

    halves = [half for part in (space.rows, space.codes.values) for half in np.array_split(part, WORKERS)]
    return {
        "Starting Python with numpy, click, msgspec, filelock and pyarrow": median_run(
            [*PYTHON, "import numpy, click, msgspec, filelock, pyarrow"], times=11
        ).seconds,
        "Reading the text": median_call(
            lambda _: in_any_order(read, spans(Path(path).stat().st_size, 2 << 20)), range(5)
        ),
        "Finding its blanks and signs": scaled(lambda text: text[1:].take(np.flatnonzero(text <= 32)[:-1]), texts),
        f"Turning {size(space)} numbers, without their signs, into floats": scaled(
            lambda part: part.cast(pyarrow.float64()), numbers
        ),
        "Rounding the rows to int8 codes": by_block(
            lambda rows: encode(rows, lengths(rows), space.codes.centre), space.rows, 2048
        ),
        "Writing the rows and the codes": median_call(lambda _: in_any_order(write, halves), range(5)),
        "Indexing the words, on one core": median_call(index, range(5)),
    }


def word_cosines(rows: np.ndarray) -> float:
    """The Google analogies use 904 words."""
    with single_threaded_blas():
        return by_block(lambda block: rows[:904] @ block.T, rows[:300_000], 2048)


def comparing(pairs: int) -> float:
    """A sum, two comparisons and their bits for each pair, in int16, on data that is already in the cache."""
    lines, edges = (RANDOM.integers(10_000, size=shape, dtype=np.int16) for shape in ((128, 6080), (2, 128, 1)))

    def compare(_: object) -> None:
        with unbuffered():
            for _ in range(100):
                np.packbits(lines + lines[0] > edges, axis=2)

    return median_call(compare, range(9)) * pairs / (100 * lines.size) / WORKERS


def main(text: str, big: str) -> None:
    heading("Bare step", "Time")
    with fresh_home() as home:
        small, large = wordmap.load(text), wordmap.load(big)
        codes = large.codes.values
        half = codes.reshape(2 * len(codes), -1)[: len(codes)].view(np.uint8)
        for step, seconds in {
            **(steps := opening(text, small, home)),
            "All those steps of a first open": sum(steps.values()),
            "Starting Python with numpy, click and msgspec": median_run(
                [*PYTHON, "import numpy, click, msgspec"], times=21
            ).seconds,
            f"The int8 product of 1,000 probes with {size(small)}": products(small.codes.values, 1000, "int8", 1024),
            f"Reading the int8 codes of {size(large)}": by_block(lambda rows: rows.view(np.int64).max(), codes, 65_536),
            "Their product with one probe of two digits": products(codes, 4, "int8", 65_536),
            "The product of as many four-bit codes with one probe": products(half, 2, "uint4", 65_536),
            f"The float32 product of 904 words with 300,000 × {small.dimensions}": word_cosines(small.rows),
            "Comparing 19,544 questions with 300,000 candidates": comparing(19_544 * 300_000),
        }.items():
            row(step, duration(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
