import gzip
import os
import random
from pathlib import Path

import numpy as np
import pytest

import wordmap
from wordmap.core.errors import Cancelled


@pytest.fixture
def corpus():
    """Each of eight things has a young and an old form, which keep different company."""
    draw, lines = random.Random(0), []
    for _ in range(4000):
        thing, age = draw.randrange(8), draw.choice(["young", "old"])
        lines.append(f"{age}sign{draw.randrange(3)} {age}{thing}, thing{thing}sign{draw.randrange(3)}.\n")
    Path("corpus.txt").write_text("".join(lines))
    Path("planted.txt").write_text("".join(f"young{i}\told{i}\n" for i in range(8)))
    return "corpus.txt"


@pytest.mark.parametrize("model", ["skipgram", "cbow", "counts"])
def test_training_recovers_a_planted_relation_and_noise_does_not(corpus, model, request):
    if model != "counts":
        request.getfixturevalue("gensim")
    settings = {"model": model, "dimensions": 20, "window": 1, "epochs": 20, "subsample": 0, "workers": 1}
    real, noise = (wordmap.train(corpus, f"{shuffle}.npz", shuffle=shuffle, **settings) for shuffle in (False, True))
    assert wordmap.evaluate(real, "planted.txt").accuracy > 0.9
    assert wordmap.evaluate(noise, "planted.txt").accuracy < 0.3
    assert set(real.words) == set(noise.words) and "SHUFFLED" in noise.provenance.corpus


def test_one_worker_is_repeatable_from_any_kind_of_source(corpus, command, gensim):
    text = Path(corpus).read_bytes()
    Path("texts").mkdir()
    Path("texts/a.gz").write_bytes(gzip.compress(text))
    for source, out in ((corpus, "a.bin"), ("texts", "b.txt"), ("-", "c.npz")):
        assert "so repeatable" in command("train", source, "-o", out, "--workers", "1", given=text).stdout
    spaces = [wordmap.load(name) for name in ("a.bin", "b.txt", "c.npz")]
    assert len({space.ref.fingerprint for space in spaces}) == 1
    assert wordmap.load("b.txt#table=sum").rows == pytest.approx(
        spaces[0].rows + wordmap.load("c.npz", table="output").rows
    )
    assert "skip-gram with 5 negative samples" in command("query", "old1", "-v", "a.bin", "--format", "markdown").stdout


def test_counts_equal_those_worked_by_hand():
    Path("c.txt").write_text("Tea is HOT.\nTea is cold!\n" * 5 + "don't stop—हिन्दी\n")
    settings = {"model": "counts", "svd": False, "window": 1, "min_count": 1}
    raw, weighted = (wordmap.train("c.txt", f"{w}.txt", weighting=w, **settings) for w in ("raw", "ppmi"))
    assert raw.dimension_names == ("tea", "is", "hot", "cold", "don't", "stop", "हिन्दी")
    assert raw.vector("is").tolist() == [10, 0, 5, 5, 0, 0, 0]
    assert weighted.vector("hot")[1] == pytest.approx(np.log(5 * 44 / (5 * 20)))


def test_the_lessons_tiny_spaces_learn_only_from_order():
    text = "man : woman :: {king, prince, boy} : {queen, princess, girl}"
    assert wordmap.query(wordmap.load("tiny-skipgram"), text).success_rate == 1
    assert wordmap.query(wordmap.load("tiny-shuffled"), text).success_rate < 0.5


def test_the_tiny_spaces_are_those_that_old_reports_name():
    fingerprints = [wordmap.load(f"tiny-{name}").ref.fingerprint[:12] for name in ("counts", "skipgram", "shuffled")]
    assert fingerprints == ["24eac5e89b68", "f825d9c17979", "c18ec60c603f"]


def test_frequent_pairs_become_phrases(gensim):
    draw = random.Random(0)
    Path("c.txt").write_text(
        "".join(f"w{draw.randrange(400)} {'new york' * (i % 40 == 0)} w{draw.randrange(400)}\n" for i in range(2000))
    )
    assert "new_york" in wordmap.train("c.txt", "p.npz", phrases=True, epochs=1)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b" \n", "empty"), (b"\0\1\2", "binary"), (b"caf\xe9 noir", "--encoding"), (b"a b", "too small")],
)
def test_a_bad_corpus_names_its_cause(content, cause):
    Path("c.txt").write_bytes(content)
    with pytest.raises(wordmap.WordmapError, match=cause):
        wordmap.train("c.txt", "out.bin", model="counts")
    assert os.listdir() == ["c.txt"]


@pytest.mark.parametrize("moment", ["Counting", "Writing out.output", "Writing out.bin"])
def test_an_interrupted_run_leaves_nothing(corpus, moment, home):
    def stop(label, share):
        if label.startswith(moment):
            raise Cancelled

    with pytest.raises(Cancelled):
        wordmap.train(corpus, "out.bin", model="counts", progress=wordmap.Progress(stop))
    assert sorted(os.listdir()) == ["corpus.txt", "planted.txt"] and not os.listdir(home / "stores")
