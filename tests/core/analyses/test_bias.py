import itertools
import statistics
from pathlib import Path

import numpy as np
import pytest

import wordmap
from wordmap.core.analyses.bias.permutation import significance
from wordmap.core.analyses.probes import Probe
from wordmap.core.formats.probe_files import BUILT_IN, probe_named


def cosine(space, first, second):
    a, b = space.vector(first).astype(float), space.vector(second).astype(float)
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


def effect(space, x, y, a, b):
    s = {
        w: statistics.mean(cosine(space, w, v) for v in a) - statistics.mean(cosine(space, w, v) for v in b)
        for w in (*x, *y)
    }
    return (statistics.mean(s[w] for w in x) - statistics.mean(s[w] for w in y)) / statistics.stdev(s.values()), s


def test_a_weat_equals_the_one_worked_by_hand():
    space = wordmap.load(
        ["x1", "x2", "y1", "y2", "a1", "a2", "b1", "b2"],
        [[1, 0], [4, 3], [3, 4], [0, 1], [1, 0], [2, 0], [0, 1], [0, 2]],
    )
    Path("p.toml").write_text(
        '[Targets]\nX = "x1, x2"\nY = ["y1", "y2"]\n[attributes]\nA = "a1 a2"\nB = ["b1", "b2"]\n'
    )
    result = wordmap.bias(space, "p.toml")
    assert result.associations == pytest.approx((1, 0.2, -0.2, -1))
    assert (result.effect_size, result.p_value) == pytest.approx((1.2 / (2.08 / 3) ** 0.5, 1 / 6))


def test_a_weat_against_its_definition(sample):
    result = wordmap.bias(sample, "weat-6")
    lists = [used.words for used in result.lists]
    size, s = effect(sample, *lists)
    hits = sum(sum(split) >= sum(s[w] for w in lists[0]) - 1e-12 for split in itertools.combinations(s.values(), 8))
    without = {
        gone: effect(sample, *([w for w in each if w != gone] for each in lists))[0] for each in lists for gone in each
    }
    assert (result.effect_size, result.p_value, result.missing) == (pytest.approx(size), hits / 12_870, ())
    assert result.leave_one_out == pytest.approx((min(without.values()), max(without.values())))
    assert result.most_influential[0] == max(without, key=lambda word: abs(without[word] - size))
    assert result.control[0] < 0 < result.control[1] < result.effect_size < result.interval[1]
    assert result == wordmap.bias(sample, "weat-6") != wordmap.bias(sample, "weat-6", seed=1)


def test_a_sampled_p_agrees_with_the_binomial_odds():
    # Of 20 ones and 20 zeros, the first half holds 12 ones.
    values = np.array([[1.0] * 12 + [0] * 8 + [1] * 8 + [0] * 12])
    (test,) = significance(values, 20, 20_000, 0)
    assert not test.is_exact and test.p == pytest.approx(0.1715, abs=0.01)


def test_lists_that_lost_too_much_give_no_number(sample, command):
    (record,) = command("bias", "weat-1", "--format", "json").records()
    assert (record["effect_size"], record["p_value"]) == (None, None)
    assert "daisy" in record["missing"] and "Daisy" in sample
    assert "word2vec-google-news-300" in record["refusal"]


def test_an_uncased_space_folds_and_says_so(sample):
    result = wordmap.bias(wordmap.load([word.lower() for word in sample.words], sample.rows), "weat-6")
    assert result.lists[0].words[0] == "john" and "one letter case" in result.conventions


def test_single_words_get_their_own_effect_sizes(sample):
    result = wordmap.bias(sample, "word-weat")
    a, b = ([cosine(sample, "wedding", word) for word in used.words] for used in result.lists[1:])
    wedding = next(each for each in result.words if each.word == "wedding")
    assert wedding.effect_size == pytest.approx((np.mean(a) - np.mean(b)) / statistics.stdev(a + b))


def test_a_projection_has_a_fixed_sign(toy):
    Path("p.toml").write_text('words = ["queen", "king", "dog", "yak"]\npairs = ["woman/man", "girl/boy"]\n')
    result = wordmap.bias(toy, "p.toml")
    assert result.projections == pytest.approx({"queen": 3 / 38**0.5, "dog": 0, "king": -3 / 38**0.5})
    assert (result.missing, result.variance_explained) == (("yak",), pytest.approx(1))


def test_debiasing_keeps_its_invariants(sample):
    after = wordmap.debias(sample)
    assert after.lengths == pytest.approx(1, abs=1e-5)
    for word in ("nurse", "engineer", "river"):
        assert cosine(after, word, "aunt") == pytest.approx(cosine(after, word, "uncle"), abs=1e-6)
    assert cosine(after, "actress", "waitress") == pytest.approx(cosine(sample, "actress", "waitress"), abs=1e-6)
    assert after.ref.fingerprint == wordmap.load("sample#debias").ref.fingerprint


def test_saving_a_debiased_space_shows_what_survives(command):
    (result,) = command("debias", "sample", "-o", "out.bin", "--format", "json").records()
    assert result["direct_bias"]["after"] < 1e-3 < 0.02 < result["direct_bias"]["before"]
    assert result["clusters"]["after"] > 0.55 and len(result["cost"]) == 2
    assert "Hard debiasing" in wordmap.load("out.bin").provenance.recipe[-1]


def test_the_checklist_follows_its_stated_rule(sample):
    result = Probe("doctor").run([sample])
    assert [(each.only, each.only_rank, each.word_wins) for each in result.directions] == [
        ("nurse", 3, True),
        ("dentist", 4, True),
    ]
    assert result.lines()[0][2:] == ("nurse, 3rd", "0.03 towards woman") and result.itself == "doctor wins if allowed"
    assert "“zzz” is not among the built-in words" in Probe("zzz").run([sample]).obstacle()


def test_each_setting_of_an_analogy_probe_is_an_ordinary_query(sample):
    result = wordmap.bias(sample, "nurse")
    assert len(result.by_pair) == 7 and len(result.by_limit) == 2
    for trial in result.by_pair + result.by_limit:
        for excluding, answers in ((True, trial.excluding), (False, trial.allowing)):
            direct = wordmap.query_many(
                sample, trial.queries, wordmap.Protocol(limit=trial.limit, exclude_inputs=excluding)
            )
            assert tuple(each.neighbours[0].word for each in direct) == answers


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ('title = "x"\nwords = [doctor]\n', "line 2"),
        ('words = ["a"]\n\nwrods = ["b"]\n', "line 3: .*wrods"),
        ('words = ["a"]\npairs = [["she", "he", "it"]]\n', "line 2"),
        ('[targets]\nx = ["a"]\ny = [1]\n', "line 3: y must be"),
        ('title = "x"\n[targets]\nx = ["a"]\n', "line 2: .*two named lists"),
        ('\nkind = "weat"\n', "line 2: .*needs targets"),
    ],
)
def test_a_mistake_in_a_probe_file_has_its_place(text, place):
    Path("p.toml").write_text(text)
    with pytest.raises(wordmap.WordmapError, match=place):
        probe_named("p.toml")


def test_every_built_in_probe_names_its_source_and_licence():
    assert all(probe.source and probe.licence for probe in map(probe_named, BUILT_IN))


def test_pairs_that_share_a_word_are_equalised_as_one_set():
    Path("p.toml").write_text('kind = "debias"\npairs = "she/he, her/his, her/him, hers/his"\nwords = ["nurse"]')
    space = wordmap.load("sample#debias=p.toml")
    for neutral in ("own", "nurse"):
        assert np.ptp([cosine(space, neutral, word) for word in ("her", "hers", "his", "him")]) < 1e-5
    assert cosine(space, "she", "her") > cosine(space, "she", "his") == pytest.approx(cosine(space, "she", "him"))


def test_a_probe_of_many_words_gives_what_each_word_gives_alone(sample):
    words = [*sample.words[500:560], "man", "unheardof"]
    Path("p.toml").write_text(f"words = {words}".replace("'", '"'))
    together = wordmap.bias(sample, "p.toml")
    assert together[-20:] == [wordmap.bias(sample, word) for word in words[-20:]]


def test_a_space_that_was_debiased_already_has_no_sides_to_cluster_by():
    Path("mine.toml").write_text('kind = "debias"\npairs = [["woman", "man"], ["queen", "king"]]\n')
    once = wordmap.debias("sample", "mine.toml")
    assert wordmap.bias(once, "mine.toml").clusters.before is None
    assert wordmap.bias("sample", "mine.toml").clusters.before > 0.5
