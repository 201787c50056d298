import os

import naive
import numpy as np
import pytest

import wordmap
from wordmap.core.analyses.index import preview
from wordmap.core.analyses.index.building import build_index
from wordmap.core.analyses.query import Query
from wordmap.core.errors import Cancelled
from wordmap.core.search.annoy_index import FILE, index_folder, open_index


@pytest.fixture
def indexable():
    pytest.importorskip("annoy", reason='the index needs pip install ".[annoy]"')
    wordmap.convert(naive.hard_space("ties and zeros", 3000, 16), "v.bin")
    return wordmap.load("v.bin")


def test_a_preview_has_exact_scores_and_a_measured_recall(indexable, command, monkeypatch):
    monkeypatch.setattr(preview, "BIG_VOCABULARY", 0)
    built = command("index", "v.bin", "--format", "json")
    assert "of disk" in built.stderr and built.records()[0]["recall"] > 0.85
    index, query = open_index(indexable), Query("w1 - w2 + w3")
    exact = {hit.word: hit.score for hit in Query(query.text, k=3000).run([indexable]).neighbours}
    assert all(hit.score == exact[hit.word] for hit in preview.preview(indexable, index, query).neighbours)
    assert preview.preview(indexable, index, Query(query.text, wordmap.Protocol(method="mul"))) is None
    index.close()
    os.truncate(index_folder(indexable) / FILE, 76 * 1000)
    with pytest.raises(wordmap.WordmapError, match="set aside"):
        open_index(indexable)


def test_a_cancelled_build_leaves_no_index(indexable, home):
    progress = wordmap.Progress(lambda *_: progress.cancel())
    with pytest.raises(Cancelled):
        build_index(indexable, progress)
    assert not [path for path in (home / "indexes").iterdir() if path.is_dir()]


def verdicts(space):
    return [verdict.name for verdict in wordmap.info(space).verdicts]


def test_verdicts_on_models_at_each_stage_of_training(gensim):
    random = np.random.default_rng(0)
    odds = 1 / np.arange(1, 101)
    topics = [[f"w{topic * 100 + i}" for i in range(100)] for topic in range(20)]
    common = [f"c{i}" for i in range(100)]
    text = [
        [str(word) for words in (topics[line % 20], common) for word in random.choice(words, 5, p=odds / odds.sum())]
        for line in range(6000)
    ]
    found = {}
    for epochs in (0, 2, 60):
        model = gensim.models.Word2Vec(vector_size=50, min_count=3, workers=1)
        model.build_vocab(text)
        if epochs:
            model.train(text, total_examples=len(text), epochs=epochs)
        found[epochs] = verdicts(wordmap.load(model))
    assert found[0] == ["untrained"] and "collapsed" in found[2] and found[60] == ["sane"]


def test_zero_and_duplicate_rows_are_reported(sample):
    rows = sample.rows[:3000].copy()
    rows[5], rows[9], rows[11] = 0, rows[7], rows[7]
    result = wordmap.info(wordmap.load(sample.words[:3000], rows))
    assert (result.zero_rows, result.duplicate_rows, len(result.neighbours)) == (1, 2, 5)
    assert [verdict.name for verdict in result.verdicts] == ["zero rows", "duplicate rows"]
    assert verdicts(sample) == ["sane"]


NOISE = {
    "round": lambda draw: draw.normal(size=(2000, 64)),
    "stretched": lambda draw: draw.normal(size=(2000, 64)) * np.exp(draw.normal(size=64)),
    "flat": lambda draw: draw.normal(size=(2000, 4)) @ draw.normal(size=(4, 64)),
    "few dimensions": lambda draw: draw.normal(size=(2000, 6)),
    "positive": lambda draw: draw.random((2000, 64)),
    "heavy tails": lambda draw: draw.standard_cauchy((2000, 64)),
    "clusters": lambda draw: draw.normal(size=(30, 64))[draw.integers(30, size=2000)] + draw.normal(size=(2000, 64)),
}


@pytest.mark.parametrize("shape", NOISE)
def test_noise_is_never_called_sane(sample, shape):
    rows, ids = NOISE[shape](draw := np.random.default_rng(0)), [f"n{row}" for row in draw.permutation(2000)]
    assert "sane" not in verdicts(wordmap.load(ids, rows))
    assert verdicts(wordmap.load(sample.words[:2000], rows))[0] in ("untrained", "no meaning")


def test_words_that_have_slipped_by_a_row_are_noticed(sample):
    assert verdicts(wordmap.load(sample.words[:3000], sample.rows[1:3001])) == ["no meaning"]


def test_another_language_is_judged_by_its_spelling(sample):
    cyrillic = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абвгдежзиклмнопрстуфхцчшщэ")
    assert verdicts(wordmap.load([word.translate(cyrillic) for word in sample.words], sample.rows)) == ["sane"]


def test_vectors_whose_cosines_are_all_high_are_not_told_to_train_longer(sample):
    """As e5's are, at about 0.8."""
    rows = sample.units(np.arange(3000)) + 2 * np.eye(256)[0]
    for words, wanted in (
        (sample.words[:3000], "sane"),
        ([f"sku{row * 7919 % 3001}" for row in range(3000)], "undecided"),
    ):
        result = wordmap.info(wordmap.load(words, rows))
        assert result.mean_random_cosine > 0.75 and [each.name for each in result.verdicts] == [wanted]
        assert "rain" not in result.verdicts[0].text
