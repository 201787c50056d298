"""Published figures, reproduced: python benchmarks/known_values.py UNIT_VECTORS RAW_VECTORS [WEFE_PYTHON]

UNIT_VECTORS is Bolukbasi's 26,423-word part of GoogleNews, and RAW_VECTORS is WEFE's 13,013-word part, both as
word2vec binary. WEFE_PYTHON is the Python of an environment that has wefe, to be timed beside wordmap.
"""

import json
import sys

from harness import fresh_home, heading, median_call, ratio, row, run

import wordmap

PUBLISHED = (1.54, 1.63, 0.58, 1.24, 0.72, 1.89, 0.97, 1.24, 1.30, -0.08)
RECOMPUTED = (1.5393, 1.6279, 0.5838, 1.2421, 0.7234, 1.8899, 0.9664, 1.2439, 1.2967, -0.1982)
EXACT_HITS = {6: 1, 7: 292, 8: 52, 9: 7, 10: 8371}
COUNTS = {"excluding": 6372, "allowing": 1002, "only-b": 2843, "ignore-a": 4590, "add-opposite": 735, "reverse": 6042}
WEFE_PERMUTATIONS = 100
WEFE = f"""
import json, sys, time
from gensim.models import KeyedVectors
from wefe.metrics import WEAT
from wefe.query import Query
from wefe.word_embedding_model import WordEmbeddingModel
model = WordEmbeddingModel(KeyedVectors.load_word2vec_format(sys.argv[1], binary=True))
started = time.perf_counter()
for lists in json.load(sys.stdin):
    WEAT().run_query(Query(lists[:2], lists[2:]), model, calculate_p_value=True, p_value_iterations={WEFE_PERMUTATIONS})
print(time.perf_counter() - started)
"""
failures = []


def check(name: str, published: object, ours: float, wanted: float, tolerance: float) -> None:
    row(name, published, f"{ours:.4f}".removesuffix(".0000"))
    if abs(ours - wanted) > tolerance:
        failures.append(f"{name} is {ours}, not {wanted}")


def main(unit_path: str, raw_path: str, wefe_python: str = "") -> None:
    unit, raw = wordmap.load(unit_path), wordmap.load(raw_path)
    heading("Measure", "Published", "wordmap")
    tests = [wordmap.bias(raw, f"weat-{number}") for number in range(1, 11)]
    for number, (test, published, wanted) in enumerate(zip(tests, PUBLISHED, RECOMPUTED, strict=True), 1):
        check(f"WEAT {number}, effect size", published, test.effect_size, wanted, 1e-4)
        if number in EXACT_HITS:
            check(
                f"WEAT {number}, splits of {test.significance.splits:,} as large",
                "",
                test.significance.hits,
                EXACT_HITS[number],
                0,
            )
    check("Direct bias", 0.08, wordmap.bias(unit, "occupations").direct_bias, 0.0805, 1e-4)
    after = wordmap.bias(unit, "debias")
    check("Clusters before debiasing", 0.999, after.clusters.before, 0.999, 0.01)
    check("Clusters after debiasing", 0.925, after.clusters.after, 0.919, 0.01)
    check("Professions' neighbours after debiasing", 0.606, after.listed_neighbours.after, 0.606, 0.01)
    counts = wordmap.evaluate(unit, detail="all").overall.counts
    for name, wanted in COUNTS.items():
        check(f"Google analogies of 8,740, {name}", "", counts[name], wanted, 0)
    for method, wanted in (("mul", 6602), ("pair-direction", 2603)):
        check(
            f"Google analogies of 8,740, {method}",
            "",
            wordmap.evaluate(unit, protocol=wordmap.BENCHMARK.replace(method=method)).correct,
            wanted,
            0,
        )
    if wefe_python:
        lists = json.dumps([[used.words for used in test.lists] for test in tests])
        theirs = float(run([wefe_python, "-c", WEFE, raw_path], lists).output.split()[-1]) * 10_000 / WEFE_PERMUTATIONS
        heading("Work", "WEFE, scaled", "wordmap", "Ratio")
        ratio(
            "Ten WEATs", theirs, median_call(lambda _: [wordmap.bias(raw, f"weat-{n}") for n in range(1, 11)], range(5))
        )
    if failures:
        sys.exit("\n".join(failures))


if __name__ == "__main__":
    with fresh_home():
        main(*sys.argv[1:])
