import os

import naive
import numpy as np
import pytest

import wordmap
from wordmap.core.analyses.query import Query
from wordmap.core.errors import Cancelled
from wordmap.core.search import preview
from wordmap.core.search.annoy_index import FILE, index_folder, open_index
from wordmap.core.search.indexing import build_index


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


def test_zero_and_duplicate_rows(sample):
    rows = sample.rows[:3000].copy()
    rows[5], rows[9], rows[11] = 0, rows[7], rows[7]
    result = wordmap.info(wordmap.load(sample.words[:3000], rows))
    assert (result.zero_rows, result.duplicate_rows, len(result.neighbours)) == (1, 2, 5)
    assert [verdict.name for verdict in result.verdicts] == ["zero rows", "duplicate rows"]
    assert verdicts(sample) == ["sane"]
