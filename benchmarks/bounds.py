"""The bare steps that no arrangement of wordmap's own code avoids: python benchmarks/bounds.py TEXT_FILE BIG_FILE

Each is timed for all cores with nothing around it, on the files that search.py takes.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import numkong
import numpy as np
import pyarrow
from harness import PYTHON, duration, fresh_home, heading, median_call, median_run, row, size

import wordmap
from wordmap.core.arrays import unbuffered
from wordmap.core.jobs import WORKERS, in_any_order, one_core_a_product, spans

RANDOM = np.random.default_rng()


def by_block(work: Callable[[np.ndarray], object], rows: np.ndarray, block: int) -> float:
    parts = spans(len(rows), block)
    return median_call(lambda _: in_any_order(lambda span: work(rows[span]) is None, parts), range(9))


def products(codes: np.ndarray, probes: int, kind: str, block: int) -> float:
    packed = numkong.dots_pack(codes[RANDOM.choice(len(codes), probes)], dtype=kind)
    return by_block(lambda rows: numkong.dots_packed(rows, packed), codes, block)


def parsing(path: str, space: wordmap.Space) -> float:
    """Of a sample that is already cut into numbers, scaled to the file."""
    with Path(path).open("rb") as file:
        lines = file.readlines(4 << 20)[1:]
    numbers = pyarrow.array([field for line in lines for field in line.split()[-space.dimensions :]], pyarrow.binary())
    seconds = median_call(lambda _: in_any_order(lambda _: numbers.cast(pyarrow.float32()), range(32)), range(5))
    return seconds * space.rows.size / (32 * len(numbers))


def word_cosines(rows: np.ndarray) -> float:
    """The Google analogies use 904 words."""
    with one_core_a_product():
        return by_block(lambda block: rows[:904] @ block.T, rows[:300_000], 2048)


def comparing(pairs: int) -> float:
    """A sum, two comparisons and their bits for each pair, on data that is already in the cache."""
    lines, edges = RANDOM.random((16, 6080), np.float32), RANDOM.random((2, 16, 1), np.float32)

    def compare(_: object) -> None:
        with unbuffered():
            for _ in range(100):
                np.packbits(lines + lines[0] > edges, axis=2)

    return median_call(compare, range(9)) * pairs / (100 * lines.size) / WORKERS


def main(text: str, big: str) -> None:
    heading("Bare step", "Time")
    with fresh_home():
        small, large = wordmap.load(text), wordmap.load(big)
        codes = large.codes.values
        half = codes.reshape(2 * len(codes), -1)[: len(codes)].view(np.uint8)
        for step, seconds in {
            f"Turning the text of {size(small)} numbers into floats": parsing(text, small),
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
