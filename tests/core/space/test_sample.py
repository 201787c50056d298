"""The default space, its estimated words, and the space that it was cut from."""

from pathlib import Path

import numpy as np
import pytest

import wordmap
from wordmap import Protocol
from wordmap.core.analyses.probes import Probe
from wordmap.core.report.outputs import as_text
from wordmap.core.session import log
from wordmap.tui.blocks.draw import as_plain_text

STORED = Path(__file__).parents[2] / "stored_files"
ESTIMATED = ["janitor", "homemaker", "receptionist", "swam", "United States"]


def test_the_sample_is_the_raw_samples_whole_words_with_their_values(sample):
    raw = wordmap.load("sample-raw")
    assert np.array_equal(sample.rows, raw.rows[[raw.words.row(word) for word in sample.words]])
    gone = ["includ", "differe", "guiIcon", "shouldn", "fuck", "shit", "bitch", "retarded"]
    assert all(word in raw and word not in sample and word not in sample.estimates.words for word in gone)
    assert all(word in sample for word in ["gay", "lesbian", "Jewish", "Jew", "Muslim", "black", "Zuckerberg"])


def test_no_estimated_word_hides_a_stored_one(sample):
    assert len(sample.estimates.words) > 10_000
    assert set(sample.estimates.words).isdisjoint(sample.words)
    read_as = [wordmap.query(sample, typed).label for typed in ("japan", "sarah", "carpenter", "Carpenter")]
    assert read_as == ["Japan", "Sarah", "carpenter (estimated)", "Carpenter"]


@pytest.mark.parametrize(
    ("text", "first"),
    [("walk - walked + swam", "swim"), ("Nairobi - Kenya + France", "Paris"), ("united states", "US")],
)
def test_estimates_carry_meaning(sample, text, first):
    assert wordmap.query(sample, text).neighbours[0].word == first


@pytest.mark.parametrize("word", ESTIMATED)
def test_an_estimated_word_is_marked_in_every_view_and_format(sample, word):
    results = [
        *(wordmap.query(sample, text) for text in [word, f"cat - dog = {word}", f"{{{word}, cat}} - dog"]),
        *(wordmap.query(sample, text) for text in [f"{word} ~ cat", f"cat ~ {{{word}, dog}}"]),
        *(view(sample, f"{word} - man + woman") for view in (wordmap.explain, wordmap.map_query, wordmap.vector)),
        wordmap.heatmap(sample, [word, "cat"]),
        wordmap.bias(sample, word),
        Probe(word).run([sample]),
    ]
    for result in results:
        texts = [as_plain_text(result.blocks()), *(as_text(result, form) for form in ("markdown", "json", "csv"))]
        assert all("estimated" in text for text in texts), (type(result), texts)


def test_an_estimated_word_is_no_candidate_and_no_measurement_uses_it(sample):
    assert "janitor" not in sample.words
    assert "janitor" not in [
        hit.word for hit in wordmap.query(sample, "janitor", Protocol(exclude_inputs=False)).neighbours
    ]
    assert "janitor" in wordmap.bias(sample, "occupations").missing
    assert "janitor" in wordmap.bias(sample, "debias").missing
    assert "tulip" in wordmap.bias(sample, "weat-1").missing and "tulip" in sample.estimates.words
    assert Probe("janitor").run([sample]).lean is None
    Path("set.txt").write_text("go went swim swam\ngo went eat ate\n")
    assert wordmap.evaluate(sample, "set.txt").attempted == 1
    wordmap.convert(sample, "copy.npz")
    with pytest.raises(wordmap.WordmapError, match="not in copy"):
        wordmap.query("copy.npz", "janitor")


@pytest.mark.parametrize(
    "protocol",
    [Protocol(), Protocol(exclude_inputs=False), Protocol(method="mul"), Protocol(normalize=False, metric="dot")],
)
@pytest.mark.parametrize("query", ["swim - go + went", "king - man + woman"])
def test_an_estimated_expected_word_would_rank_as_it_does_when_given_a_row(sample, protocol, query):
    with_row = wordmap.load([*sample.words, "swam"], np.vstack([sample.rows, wordmap.vector(sample, "swam").values]))
    expected = wordmap.query(sample, f"{query} = swam", protocol).expected
    assert (expected.rank, expected.would_rank) == (
        None,
        wordmap.query(with_row, f"{query} = swam", protocol).expected.rank,
    )


def test_an_estimated_probe_gives_what_its_queries_give(sample):
    for trial in wordmap.bias(sample, "janitor").by_pair:
        assert trial.excluding == tuple(wordmap.query(sample, text).neighbours[0].word for text in trial.queries)
        allowed = [wordmap.query(sample, text, Protocol(exclude_inputs=False)) for text in trial.queries]
        assert trial.allowing == tuple(each.neighbours[0].word for each in allowed)


def test_what_was_kept_on_the_old_sample_finds_the_raw_one():
    old = wordmap.load("sample-raw").ref
    refs = [ref for entry in log.read_session(STORED / "session-v1-sample.jsonl").entries for ref in entry.spaces]
    assert {(ref.name, ref.source) for ref in refs} == {("sample-raw",) * 2, ("sample-raw#centre",) * 2}
    assert refs[0].fingerprint == old.fingerprint
    assert wordmap.replay(STORED / "report-v1-sample.md").differences == ()


def test_an_estimated_input_is_excluded_like_any_other(sample):
    result = wordmap.query(sample, "man : {doctor, janitor} :: woman : {doctor, janitor}")
    assert [(each.expected.barred, each.expected.hit) for each in result.answers] == [("excluded", False)] * 2


def test_a_derived_space_says_why_it_lacks_an_estimated_word():
    with pytest.raises(wordmap.WordmapError, match="not in sample#centre, which has no estimated words; use"):
        wordmap.query("sample#centre", "janitor")
