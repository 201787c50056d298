import random
from xml.etree import ElementTree

import naive
import numpy as np
import pytest

import wordmap
from wordmap import Protocol
from wordmap.core.analyses.heatmap import read_groups, write_groups
from wordmap.core.drawing.placement import place_labels

TEXT = "w1 - w2 + w3 = w7"


@pytest.mark.parametrize("shape", naive.SHAPES)
def test_each_cell_of_the_sweep_is_what_its_protocol_gives(shape):
    # Words that are in no order of spelling are taken to be in order of frequency.
    names = naive.names(1500)
    space = wordmap.load([*names[:20], *random.Random(0).sample(names[20:], 1480)], naive.hard_rows(shape, 1500, 12))
    result = wordmap.explain(space, TEXT)
    outcomes = [each for line in result.rules + result.limits for each in (line.excluded, line.allowed)]
    assert len(outcomes) == 16
    for outcome in outcomes:
        direct = wordmap.query(space, TEXT, outcome.protocol)
        assert (outcome.answer, outcome.expected_rank) == (direct.neighbours[0].word, direct.expected.best_rank)


@pytest.mark.parametrize("fields", [{}, {"normalize": False}, {"normalize": False, "metric": "dot"}])
def test_the_parts_sum_to_the_score(sample, fields):
    result = wordmap.explain(sample, "king - man + woman = queen", Protocol(**fields))
    queen, offsets = result.breakdowns[0], result.offsets
    assert sum(share for _, share in queen.terms) == pytest.approx(result.answer.neighbours[0].score)
    assert max(queen.terms, key=lambda term: term[1])[0] == "+ king"
    cosine = wordmap.query(sample, "king - man + woman ~ queen", Protocol(**fields)).cosine
    assert offsets.within_pair + offsets.agreement + offsets.offset_to_start == pytest.approx(cosine)


def test_the_four_cases_are_told_apart():
    rows = {"a": [1, 0, 0, 0], "a2": [1, 1, 0, 0], "b": [0, 0, 4, 0], "near": [0, 0.1, 4, 0.9], "far": [0, 4, 4, 0]}
    noise = np.random.default_rng(0).standard_normal((60, 24)) * ([0] * 4 + [1] * 20)

    def verdict(expected, *left_out):
        kept = {word: row + [0] * 20 for word, row in rows.items() if word not in left_out}
        space = wordmap.load([*kept, *map(str, range(60))], np.vstack([list(kept.values()), noise]))
        return wordmap.explain(space, f"a : a2 :: b : {expected}", Protocol(normalize=False)).offsets.verdict

    assert verdict("near").startswith("The offsets are not parallel: nearness")
    assert verdict("far").startswith("The offsets to the expected word are parallel")
    assert verdict("far", "near").startswith("The offsets are parallel")
    assert verdict('"7"').startswith("The offsets to the expected word are not parallel")


def test_baselines_bar_all_three_inputs(sample):
    found = {each.name: each.answer for each in wordmap.explain(sample, "king - man + woman").baselines}
    assert found["ignore-a"] == wordmap.query(sample, "king + woman + 0*man").neighbours[0].word
    assert found["reversed"] == wordmap.query(sample, "queen - woman + man").neighbours[0].word


@pytest.mark.parametrize("fields", naive.RULES[2:6])
def test_the_sliders_winners_change_where_it_says(fields):
    space, protocol = naive.hard_space("plain", 2000, 4), Protocol(**fields, exclude_inputs=False)
    reigns = wordmap.explain(space, TEXT, protocol).slider.reigns
    assert len(reigns) > 2 and (reigns[0].start, reigns[-1].end) == (-1, 3)
    for reign in reigns:
        for t in (reign.start + 1e-7, reign.end - 1e-7):
            assert naive.ranking(space, [(1, "w1"), (-t, "w2"), (t, "w3")], protocol)[0][0] == reign.word


def test_the_generated_code_gives_the_same_answer(keyed):
    space = wordmap.load(["it's", '"); raise SystemExit #', *naive.names(200)[2:]], naive.hard_rows("plain", 200, 12))
    vectors, used_gensim = keyed(space), 0
    for protocol in naive.protocols(200):
        weight = "0.5*" if protocol.method == "add" and protocol.limit else ""
        result = wordmap.explain(space, f'it\'s - {weight}"""); raise SystemExit #" + w3', protocol)
        exec(result.python, names := {"vectors": vectors})
        assert [word for word, _ in names["result"]] == [hit.word for hit in result.answer.neighbours]
        assert [s for _, s in names["result"]] == pytest.approx(
            [hit.score for hit in result.answer.neighbours], abs=1e-4
        )
        used_gensim += "numpy" not in result.python
    assert used_gensim >= 7


def test_where_a_view_does_not_apply_it_says_so(sample):
    assert "An analogy, x - y + z, would also show" in " ".join(wordmap.explain(sample, "king + woman").notes)
    with pytest.raises(wordmap.WordmapError, match="does not apply"):
        wordmap.explain(sample, "hot ~ cold")


def test_a_cosine_is_set_against_chance(sample):
    result, cold = wordmap.query(sample, "hot ~ cold"), wordmap.query(sample, "hot = cold").expected
    assert (result.cosine, result.right.rank_in_other) == (pytest.approx(cold.score), cold.rank)
    assert result.percentile > 0.99 and result.left.length == pytest.approx(np.linalg.norm(sample.vector("hot")))
    order = wordmap.query(sample, "mean(cat, bites, dog) ~ mean(dog, bites, cat)")
    assert order.cosine == pytest.approx(1) and "order" in order.notes[0]
    assert [pair.right for pair in wordmap.query(sample, "physics ~ {art, science}").pairs] == ["science", "art"]


def test_the_map_is_a_true_projection(sample):
    result = wordmap.map_query(sample, "king - man + woman")
    at = {point.label: np.array([point.x, point.y]) for point in result.points}
    assert at["(king − man + woman)"] == pytest.approx(at["king"] - at["man"] + at["woman"])
    units = {word: (vector := sample.vector(word)) / np.linalg.norm(vector) for word in at if word in sample}
    cloud = np.array([*units.values(), units["king"] - units["man"] + units["woman"]])
    spectrum = np.linalg.eigvalsh(np.cov(cloud.T))
    assert result.variance_shown == pytest.approx(spectrum[-2:].sum() / spectrum.sum(), abs=1e-5)


def test_named_axes_show_the_stored_values(toy):
    points = wordmap.map_query(toy, "{king, girl}", axes=("gender", "Age")).points
    assert [(point.label, point.x, point.y) for point in points] == [("king", -3, 2), ("girl", 3, -2)]


def test_labels_cover_neither_points_nor_each_other():
    draw = random.Random(0)
    for _ in range(100):
        points = [(draw.randrange(15, 25), draw.randrange(10)) for _ in range(15)]
        widths = [draw.randint(1, 14) for _ in points]
        placed = [
            (spot, width) for spot, width in zip(place_labels(points, widths, (40, 10)), widths, strict=True) if spot
        ]
        cells = [(x + step, y) for (x, y), width in placed for step in range(width)]
        assert len(placed) > 8 and len(cells) == len(set(cells) - set(points))
        assert all(0 <= x < 40 and 0 <= y < 10 for x, y in cells)


def test_a_heatmap_and_its_picture(toy, command):
    groups = read_groups('king queen; dog "zebra; striped"')
    assert groups == read_groups(write_groups(groups)) == (("king", "queen"), ("dog", "zebra; striped"))
    result = wordmap.heatmap(toy, *groups)
    assert (result.cosines[0][1], result.group_starts, result.missing) == (
        pytest.approx(20 / 38),
        (2,),
        ("zebra; striped",),
    )
    command("heatmap", "king, queen", "-v", "toy", "-o", "h.svg")
    assert {"queen", "0.53"} <= set(ElementTree.parse("h.svg").getroot().itertext())


def test_an_answer_that_any_word_would_match_is_not_called_parallel(sample):
    """man and woman are alike, so the way from woman to any word is rather like that from man to king."""
    offsets = wordmap.explain(sample, "man : king :: woman : banana").offsets
    assert offsets.consistency > 0.25 and offsets.percentile > 0.95 and not offsets.is_parallel
    assert wordmap.explain(sample, "man : king :: woman : queen").offsets.is_parallel
