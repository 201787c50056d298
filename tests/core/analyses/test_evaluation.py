import itertools
from pathlib import Path

import naive
import numpy as np
import pytest

import wordmap
from wordmap import BENCHMARK, Protocol
from wordmap.core.analyses.evaluation import statistics
from wordmap.core.analyses.evaluation.lookup import prepare_set
from wordmap.core.analyses.explain.baselines import BASELINES
from wordmap.core.formats import benchmark_sets
from wordmap.core.formats.benchmark_sets import load_set, read_set
from wordmap.core.formats.datasets import Dataset, Section
from wordmap.core.progress import SILENT
from wordmap.core.search.analogies import predict
from wordmap.core.search.analogies.batch import ANALOGY, TOO_DEEP, Task
from wordmap.core.search.analogies.grid import split_into_grids
from wordmap.core.search.analogies.one_by_one import predict_one_by_one

DATA = Path(benchmark_sets.__file__).parent / "data" / "benchmarks"


def test_known_counts_of_the_raw_sample():
    result = wordmap.evaluate("sample-raw", protocol=Protocol(case="exact"))
    assert (result.total, result.attempted, result.correct) == (19_544, 10_885, 9_727)
    assert result.overall.counts["allowing"] == 3_131


@pytest.mark.parametrize("unknown", ["skip", "wrong"])
def test_analogies_count_as_gensim_does(sample, keyed, unknown):
    score, theirs = keyed(sample).evaluate_word_analogies(
        str(DATA / "google.txt"), 4000, dummy4unknown=unknown == "wrong"
    )
    ours = wordmap.evaluate(sample, protocol=BENCHMARK.replace(limit=4000), unknown=unknown)
    counts = [(len(each["correct"]), len(each["correct"]) + len(each["incorrect"])) for each in theirs[:-1]]
    assert [(each.correct, each.attempted) for each in ours.sections] == counts
    assert ours.accuracy == pytest.approx(score)


@pytest.mark.parametrize(("name", "file"), [("wordsim353", "wordsim353.tsv"), ("simlex999", "simlex999.txt")])
@pytest.mark.parametrize("unknown", ["skip", "wrong"])
def test_word_pairs_correlate_as_in_gensim(sample, keyed, name, file, unknown):
    from gensim.test.utils import datapath

    pearson, spearman, _ = keyed(sample).evaluate_word_pairs(datapath(file), dummy4unknown=unknown == "wrong")
    ours = wordmap.evaluate(sample, name, unknown=unknown)
    assert (ours.pearson, ours.spearman) == pytest.approx((pearson[0], spearman[0]), abs=1e-5)
    assert ours.interval[0] < ours.spearman < ours.interval[1]


@pytest.mark.parametrize("shape", naive.SHAPES)
def test_pruning_changes_no_answer_or_rank(shape, monkeypatch):
    monkeypatch.setattr(predict, "BLOCK_ROWS", 300)
    space, random = naive.hard_space(shape, 900, 5), np.random.default_rng(0)
    words = [space.words[row] for row in random.choice(400, 20, replace=False)]
    pairs = [*zip(words[:8], words[8:16], strict=True), (words[16], f"{words[17]}/{words[18]}"), (words[19], words[0])]
    # Two cities of one name: the same question, with another answer.
    pairs.append((words[1], words[18]))
    dataset = Dataset("random", (Section("one", pairs=tuple(pairs)),))
    settings = [(rule, ANALOGY) for rule in naive.RULES] + [({}, weights) for weights in BASELINES.values()]
    for turn, ((rule, weights), depth) in enumerate(itertools.product(settings, (None, 5))):
        protocol = Protocol(
            **rule, exclude_inputs=turn % 3 > 0, exclude_variants=turn % 5 > 1, limit=turn % 4 // 3 * 500
        )
        batch = prepare_set(space, dataset, protocol).batch
        (pruned,) = predict.predict(space, [Task(batch, protocol, weights, depth)], SILENT)
        plain = predict_one_by_one(space, Task(batch, protocol, weights, None), SILENT)
        ranks = plain.ranks if depth is None else np.where((plain.ranks > 5) | (plain.ranks < 1), TOO_DEEP, plain.ranks)
        assert sum(map(len, split_into_grids(batch))) == len(batch) > 50
        assert (pruned.excluding.tolist(), pruned.allowing.tolist()) == (
            plain.excluding.tolist(),
            plain.allowing.tolist(),
        )
        assert pruned.ranks.tolist() == ranks.tolist()
        (unranked,) = predict.predict(space, [Task(batch, protocol, weights, 0)], SILENT)
        assert unranked.excluding.tolist() == plain.excluding.tolist()


def test_3cosmul_orders_candidates_that_lie_opposite_to_an_input():
    random = np.random.default_rng(1)
    rows = random.standard_normal((600, 8))
    rows[100:] = -rows[random.integers(8, size=500)] + 0.003 * random.standard_normal((500, 8))
    space, protocol = wordmap.load([f"w{row}" for row in range(600)], rows), Protocol(method="mul")
    pairs = tuple((f"w{row}", f"w{row + 8}") for row in range(8))
    batch = prepare_set(space, Dataset("opposites", (Section("one", pairs=pairs),)), protocol).batch
    (predictions,) = predict.predict(space, [Task(batch, protocol)], SILENT)
    for inputs, answer in zip(batch.inputs.tolist(), predictions.excluding.tolist(), strict=True):
        order = naive.ranking(space, [(w, f"w{row}") for w, row in zip(ANALOGY, inputs, strict=True)], protocol)
        assert f"w{answer}" == next(word for word, _, barred in order if not barred)


def test_a_question_keeps_its_verdict_in_the_explorer(sample):
    lines = wordmap.evaluate(sample, "starter", questions=True).lines
    results = wordmap.query_many(sample, [line.query for line in lines], BENCHMARK)
    assert [(line.answer, line.rank) for line in lines] == [
        (r.neighbours[0].word, r.expected.best_rank) for r in results
    ]
    assert [line.offset_consistency for line in lines] == pytest.approx(
        [r.expected.offset_consistency for r in results]
    )
    whole = wordmap.evaluate(sample, "starter").overall
    assert whole.mrr == pytest.approx(np.mean([1 / line.rank for line in lines]))
    assert whole.top5 == pytest.approx(np.mean([line.rank <= 5 for line in lines]))


def test_regularity_of_a_perfect_relation_and_of_none():
    random = np.random.default_rng(0)
    starts = random.standard_normal((20, 50))
    space = wordmap.load(
        [f"{side}{i}" for side in "abc" for i in range(20)],
        np.vstack([starts, starts + 1, random.standard_normal((20, 50))]),
    )
    Path("set.txt").write_text("".join(f": {end}\n" + "".join(f"a{i}\t{end}{i}\n" for i in range(20)) for end in "bc"))
    perfect, none = wordmap.evaluate(space, "set.txt", detail="all").sections
    assert (perfect.ocs, perfect.pcs, perfect.interval) == (pytest.approx(1), 1, (1, 1))
    assert (none.ocs, none.pcs) == pytest.approx((0, 0.5), abs=0.08)
    assert statistics._mismatched(np.array([1, 1, 1, 2]), random) is None


ANALOGIES = [
    ("man", "woman", "king", "queen"),
    ("boy", "girl", "prince", "princess"),
    ("bull", "cow", "lion", "lioness"),
]


@pytest.mark.parametrize(
    ("head", "form"),
    [
        (": family\n", "{} {} {} {}\n"),
        ("", "{}  {}\t{} {}\r\n\r\n"),
        ("My four word title\n: family\n", "{} {} {} {}\n"),
        ("", "NN_NN {} {} {} {}\n"),
        ("", "{} : {} :: {} : {}\n"),
        ("\ufeffa,a*,b,b*\n,,,\n", "{},{},{},{}\n"),
        ("Results;;;\nWord 1;Word 2;Word 3;Word 4\n", '"{}";{}; {};{}\n'),
        ("word1\tword2\tword3\tanswer\tCategory\n", "{}\t{}\t{}\t{}\tfamily\n"),
        (",a,b,c,d\n", "0,{},{},{},{}\n"),
        ("b*,a,Remark,a*,b\n", "{3},{0},hard,{1},{2}\n"),
        (": family\n", "{}\u00a0{} {} {}\n"),
    ],
)
def test_analogies_as_people_save_them(head, form):
    Path("set.csv").write_bytes((head + "".join(form.format(*each) for each in ANALOGIES)).encode())
    assert [section.questions for section in read_set(Path("set.csv"), "").sections] == [tuple(ANALOGIES)]


@pytest.mark.parametrize(
    ("head", "form", "point"),
    [
        ("# scores\n", "{}\t{}\t{}\n", "."),
        ("", "{} {} {}\n", "."),
        ("Word 1,Word 2,Human (mean)\n", "{},{},{}\n", "."),
        ("Ratings\n\nWort1;Wort2;Wert\n", "{};{};{}\r\n", ","),
        ("word1\tword2\tPOS\tSimLex999\tconc\n", "{}\t{}\tN\t{}\t4.1\n", "."),
        ("Score,Word 2,Word 1,SD\n", "{2},{1},{0},0.5\n", "."),
        (",w1,w2,score\n", '0,{},{},"{}"\n', ","),
    ],
)
def test_scored_pairs_as_people_save_them(head, form, point):
    pairs = (("dog", "puppy", 8.5), ("dog", "chair", 0.25), ("king", "queen", 7.0))
    Path("set.txt").write_text(
        head + "".join(form.format(a, b, str(score).replace(".", point)) for a, b, score in pairs)
    )
    assert read_set(Path("set.txt"), "").scored == pairs


def test_a_bats_folder_and_its_several_answers(toy):
    Path("bats/1_people").mkdir(parents=True)
    Path("bats/1_people/E10 [male - female].txt").write_text("man\twoman\nking\tempress/queen\nboy\tgirl\n")
    result = wordmap.evaluate(toy, "bats")
    assert (result.sections[0].name, result.total, result.attempted, result.correct) == ("E10 [male - female]", 6, 4, 4)


def test_nothing_is_dropped_in_silence(toy):
    Path("set.txt").write_text(": s\nMaße Masse a b\nonly three words\na b a b\n", encoding="utf-8")
    space = wordmap.load(["Masse", "Maße", "a", "b"], np.eye(4))
    notes = " ".join(wordmap.evaluate(space, "set.txt").notes)
    assert "could not be used: line 3" in notes and "Maße as Masse" in notes
    with pytest.raises(wordmap.WordmapError, match="No question"):
        wordmap.evaluate(toy, "set.txt")
    for heading in ("", "word1,word2,score\n"):
        Path("set.txt").write_text(heading + "a,b,7,5\nc,d,3,25\n")
        with pytest.raises(wordmap.WordmapError, match="7 or 7,5"):
            wordmap.evaluate(toy, "set.txt")
    assert load_set("google").notes == load_set("wordsim353").notes == ()


def test_a_rotation_changes_nothing_and_a_moved_word_is_found(sample):
    words = [word for word in sample.words[:9000] if word.islower()]
    rows = np.array([sample.vector(word) for word in words])
    turned = np.hstack(
        [rows @ np.linalg.qr(np.random.default_rng(0).standard_normal((256, 256)))[0], np.zeros((len(rows), 4))]
    )
    turned[words.index("water")] *= -1
    first, second = wordmap.load(words, rows), wordmap.load([word.upper() for word in reversed(words)], turned[::-1])
    result = wordmap.compare(first, second, set="starter", noise=first)
    assert result.benchmark[-1].interval == (0, 0) and result.benchmark[-1].first > 0.5
    assert all(band.overlap > 0.99 and band.noise_floor == 1 for band in result.overlap.bands)
    assert (result.overlap.changed[0].word, result.overlap.changed[0].overlap) == ("water", 0)
    assert list(wordmap.compare(first, second, "king - man + woman").ranks_in_second.values()) == list(range(1, 11))


@pytest.mark.parametrize(("words", "few", "many"), [(6, 5, 5), (80, 10, 20), (300, 10, 50)])
def test_a_comparison_says_how_many_neighbours_it_used(sample, words, few, many):
    space = wordmap.load(sample.words[:words], sample.rows[:words])
    shown = wordmap.compare(space, space, set="starter")._repr_html_()
    assert f"Share of the {few} nearest" in shown
    assert f"by their {many} nearest" in shown


def ranks_by_benchmark_and_by_query(space, protocol):
    words = space.words[:28]
    Path("set.txt").write_text("".join(f"{a}\t{b}\n" for a, b in zip(words[:14], words[14:], strict=True)))
    lines = wordmap.evaluate(space, "set.txt", protocol, questions=True).lines
    answers = wordmap.query_many(space, [line.query for line in lines], protocol)
    return [(line.answer, line.rank) for line in lines], [(e.neighbours[0].word, e.expected.best_rank) for e in answers]


@pytest.mark.parametrize("rule", naive.RULES, ids=str)
@pytest.mark.parametrize("first", [0, 10, 40])
def test_a_benchmark_among_some_words_gives_the_ranks_of_its_queries(rule, first):
    space = naive.hard_space("unequal lengths", 900)
    benchmarked, queried = ranks_by_benchmark_and_by_query(space, Protocol(**rule, among=space.words[first::2]))
    assert benchmarked == queried


def test_pair_direction_ranks_exactly_beside_an_outlier_dimension():
    rows = np.random.default_rng(0).normal(size=(40_000, 300))
    rows[:, 0] = 10 * rows[:, 0] + 100
    space = wordmap.load(naive.names(40_000), rows)
    benchmarked, queried = ranks_by_benchmark_and_by_query(space, Protocol(method="pair-direction"))
    assert benchmarked == queried


@pytest.mark.parametrize("rule", naive.RULES, ids=str)
def test_rows_whose_squares_underflow_are_ranked_as_any_others(rule):
    rows, protocol = naive.hard_rows("plain", 2000, 100), Protocol(**rule)
    tiny, usual = (wordmap.load(naive.names(2000), each) for each in (rows * np.float32(2**-73), rows))
    assert ranks_by_benchmark_and_by_query(tiny, protocol) == ranks_by_benchmark_and_by_query(usual, protocol)


def test_a_set_of_word_pairs_has_no_section_to_ask_for(sample):
    with pytest.raises(wordmap.WordmapError, match="has no sections"):
        wordmap.evaluate(sample, "wordsim353", questions=True, section="nouns")


def test_the_questions_can_be_asked_for_with_any_settings():
    assert len(wordmap.evaluate("sample", "starter", detail="all", questions=True).lines) == 120
