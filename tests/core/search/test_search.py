from functools import partial

import naive
import numpy as np
import pytest

import wordmap
from wordmap import Protocol
from wordmap.core.search import candidate_filter, search
from wordmap.core.space import codes


def assert_as_defined(space, words, protocol, result):
    order = naive.ranking(space, list(zip((1, -1, 1), words, strict=False)), protocol)
    allowed = [(word, score) for word, score, barred in order if not barred]
    assert [hit.word for hit in result.neighbours] == [word for word, _ in allowed[:10]]
    assert [hit.score for hit in result.neighbours] == pytest.approx([s for _, s in allowed[:10]], rel=1e-5, abs=1e-4)
    excluded = [(rank, word) for rank, (word, _, barred) in enumerate(order, 1) if barred]
    ranked = [(rank, word) for rank, word in excluded if word not in result.excluded_unranked]
    assert [(hit.rank, hit.word) for hit in result.excluded] == ranked
    assert space.codes or not result.excluded_unranked
    if result.expected:
        assert result.expected.rank == next((i for i, (w, _) in enumerate(allowed, 1) if w == words[3]), None)


def draw(space, random):
    """Four words with different vectors."""
    while True:
        rows = random.choice(60, 4, replace=False)
        if len({space.rows[row].tobytes() for row in rows}) == 4:
            return [space.words[row] for row in rows]


@pytest.mark.parametrize("shape", naive.SHAPES)
def test_every_protocol_matches_its_definition(shape):
    space, random = naive.hard_space(shape), np.random.default_rng(1)
    for protocol in naive.protocols(len(space)):
        words = draw(space, random)
        assert_as_defined(space, words, protocol, wordmap.query(space, "{} - {} + {} = {}".format(*words), protocol))


@pytest.mark.parametrize("shape", naive.SHAPES)
def test_int8_codes_change_no_answer(shape, monkeypatch):
    pytest.importorskip("numkong", reason="NumKong has no release for this Python")
    monkeypatch.setattr(codes, "SMALLEST", 0)
    monkeypatch.setattr(search, "BLOCK_ROWS", 256)
    wordmap.convert(naive.hard_space(shape, 2000, 70), "hard.bin")
    space, random = wordmap.load("hard.bin"), np.random.default_rng(2)
    assert space.codes is not None
    for rule in naive.RULES:
        for size, ending in ((1, " = {}"), (3, ""), (12, "")):
            protocol, batch = (
                Protocol(**rule, limit=1500 if size == 3 else None),
                [draw(space, random) for _ in range(size)],
            )
            results = wordmap.query_many(space, [("{} - {} + {}" + ending).format(*words) for words in batch], protocol)
            for words, result in list(zip(batch, results, strict=True))[-2:]:
                assert_as_defined(space, words, protocol, result)


@pytest.mark.parametrize("shape", naive.SHAPES)
@pytest.mark.parametrize("kind", ["Int8Estimator", "FineInt8Estimator"])
def test_int8_codes_alone_find_deep_ranks(shape, kind, monkeypatch):
    pytest.importorskip("numkong", reason="NumKong has no release for this Python")
    from wordmap.core.search import int8_estimator

    monkeypatch.setattr(codes, "SMALLEST", 0)
    monkeypatch.setattr(search, "BLOCK_ROWS", 256)
    monkeypatch.setattr(candidate_filter, "_FEW_ROWS", 0)
    monkeypatch.setattr(candidate_filter, "MOST_RESCORED_SHARE", np.inf)
    monkeypatch.setattr(getattr(int8_estimator, kind), "most_undecided", np.inf)
    monkeypatch.setattr(
        search, "_estimators", lambda space, *_: [partial(getattr(int8_estimator, kind), space.codes, None)]
    )
    wordmap.convert(naive.hard_space(shape, 1000, 70), "hard.bin")
    space, random = wordmap.load("hard.bin"), np.random.default_rng(4)
    for rule in naive.RULES:
        words, protocol = draw(space, random), Protocol(**rule)
        assert_as_defined(space, words, protocol, wordmap.query(space, "{} - {} + {} = {}".format(*words), protocol))


@pytest.mark.parametrize("shape", naive.SHAPES)
@pytest.mark.parametrize("kind", ["Int8Estimator", "FineInt8Estimator"])
@pytest.mark.parametrize("count", [1, 3, 10])
def test_the_int8_intervals_hold_the_true_cosines(shape, kind, count):
    pytest.importorskip("numkong", reason="NumKong has no release for this Python")
    from wordmap.core.search import int8_estimator

    space = naive.hard_space(shape, 500, 100)
    query_vectors, span = space.units(range(count)), slice(100, 500)
    estimator = getattr(int8_estimator, kind)(
        codes.encode(space.rows, space.lengths, codes.centre_of(space.rows)), None, query_vectors
    )
    cosines, (high, width) = query_vectors @ space.units(range(500)).T, estimator.estimate(span)
    assert ((high - width <= cosines[:, span]) & (cosines[:, span] <= high)).all()
    for thresholds in np.sort(cosines[:, span]).T[[20, -20], :, None]:
        pairs, reached = estimator.pairs_reaching(span, thresholds), np.zeros(cosines.shape, bool)
        reached[pairs.queries, pairs.rows] = True
        assert (reached >= (cosines >= thresholds))[:, span].all()
        assert (pairs.highest >= cosines[pairs.queries, pairs.rows]).all()
    everything = estimator.pairs_reaching(span, np.full((count, 1), -np.inf))
    low, true = everything.highest - estimator.width(everything.rows), cosines[everything.queries, everything.rows]
    assert len(true) == count * 400 and ((low <= true) & (true <= everything.highest)).all()


def test_answers_and_scores_equal_gensims(sample, keyed):
    vectors, random = keyed(sample), np.random.default_rng(3)
    for _ in range(10):
        b, a, a_star = (sample.words[row] for row in random.choice(8000, 3, replace=False))
        pairs = [
            (Protocol(), vectors.most_similar([b, a_star], [a])),
            (Protocol(limit=5000), vectors.most_similar([b, a_star], [a], restrict_vocab=5000)),
            (Protocol(method="mul"), vectors.most_similar_cosmul([b, a_star], [a])),
            (
                Protocol(normalize=False, exclude_inputs=False),
                vectors.similar_by_vector(vectors[b] - vectors[a] + vectors[a_star]),
            ),
        ]
        for protocol, theirs in pairs:
            ours = wordmap.query(sample, f"{b} - {a} + {a_star}", protocol).neighbours
            assert [hit.word for hit in ours] == [word for word, _ in theirs]
            assert [hit.score for hit in ours] == pytest.approx([score for _, score in theirs], abs=1e-5)


def test_the_sample_gives_its_known_values(sample):
    result = wordmap.query(sample, "king - man + woman")
    assert sample.rows.shape == (21_060, 256)
    assert [(hit.word, round(hit.score, 3)) for hit in (result.excluded[0], result.neighbours[0])] == [
        ("king", 0.646),
        ("queen", 0.641),
    ]
    assert result.verdict == "queen is first only because king is excluded."
    assert wordmap.query(sample, "Paris - France + Japan").neighbours[0].word == "Tokyo"
    assert [word in sample for word in ("Doctor", "US", "May", "Bill", "Ann")] == [False, True, True, True, True]


def test_a_cosine_equals_the_one_worked_by_hand(toy):
    result = wordmap.query(toy, "puppy ~ dog")
    assert result.cosine == pytest.approx((-2 + 16 + 6) / (29 * 21) ** 0.5)
    assert [each.left * each.right for each in result.worked] == [0, 0, -2, 0, 16, 0, 6]


def test_expected_words_that_are_barred_deep_or_in_another_case(sample):
    barred = wordmap.query(sample, "king - man + woman = king").expected
    assert (barred.rank, barred.standing) == (None, "excluded; would rank 1 (King: 4)")
    assert wordmap.query(sample, "king - man + woman = boy").expected.rank > 1000
    variant = wordmap.query(sample, "King - man + woman = queen").expected
    assert (variant.variant, variant.hit, variant.rank > 1) == ("Queen", True, True)


@pytest.mark.parametrize(
    ("text", "fields", "cause"),
    [
        ("king - king", {}, "zero vector"),
        ("0.5*king + man", {"method": "mul"}, "weights of 1"),
        ("-king", {"method": "mul"}, "positive term"),
        ("king + man", {"method": "pair-direction"}, "an analogy"),
        ("king - man + man", {"method": "pair-direction"}, "offset .* is zero"),
        ("king", {"among": ["zebra"]}, "None of the candidates"),
    ],
)
def test_what_cannot_be_scored_is_refused(toy, text, fields, cause):
    with pytest.raises(wordmap.WordmapError, match=cause):
        wordmap.query(toy, text, Protocol(**fields))


def test_a_relation_counts_what_it_could_not_ask(sample):
    result = wordmap.query(sample, "go : went :: {run, eat, swim, dog} : {ran, ate, swum2, cat}")
    assert result.success_rate == pytest.approx(2 / 3)
    assert "swum2" in result.skipped[0].reason


def test_loading_from_memory_copies_and_cleans(keyed, toy):
    rows = np.array([[1, 0], [np.nan, 0], [0, 1], [5, 5]], np.float32)
    space = wordmap.load(["a", "b", 3, "a"], rows)
    assert (list(space.words), len(space.notes)) == (["a", "3"], 2)
    assert wordmap.load(keyed(toy)).ref.fingerprint == toy.ref.fingerprint


@pytest.mark.parametrize("has_codes", [False, True])
def test_a_table_sorted_by_topic_gathers_few_rows(has_codes, monkeypatch):
    if has_codes:
        pytest.importorskip("numkong", reason="NumKong has no release for this Python")
        monkeypatch.setattr(codes, "SMALLEST", 0)
    monkeypatch.setattr(search, "BLOCK_ROWS", 256)
    gathered, rescore, random = [], candidate_filter.CandidateFilter.rescore, np.random.default_rng(5)

    def counting(self, is_coarse):
        gathered.append(sum(len(rows) for rows, _ in self.candidates))
        return rescore(self, is_coarse)

    monkeypatch.setattr(candidate_filter.CandidateFilter, "rescore", counting)
    rows = random.standard_normal((6000, 64))
    rows[1000:] += random.standard_normal(64)
    rows[1100:1200] = 0
    wordmap.convert(wordmap.load([f"w{row}" for row in range(6000)], rows), "sorted.bin")
    space = wordmap.load("sorted.bin")
    for rule in naive.RULES:
        batch, protocol = (
            [[f"w{row}" for row in 2000 + random.choice(999, 4, False)] for _ in range(3)],
            Protocol(**rule),
        )
        gathered.clear()
        for text in ("{} - {} + {}", "{} - {} + {} = {}"):
            results = wordmap.query_many(space, [text.format(*words) for words in batch], protocol)
            assert_as_defined(space, batch[0], protocol, results[0])
        assert max(gathered) < 1500


@pytest.mark.parametrize("shape", [*naive.SHAPES, "all opposite"])
@pytest.mark.parametrize("has_codes", [False, True])
def test_thresholds_that_rise_during_a_batch_lose_no_answer(shape, has_codes, monkeypatch):
    if has_codes:
        pytest.importorskip("numkong", reason="NumKong has no release for this Python")
        monkeypatch.setattr(codes, "SMALLEST", 0)
    monkeypatch.setattr(search, "BLOCK_ROWS", 256)
    rows, random = naive.hard_rows(shape, 4000, 70), np.random.default_rng(7)
    if shape == "all opposite":
        rows += np.where(np.arange(4000) < 6, 3, -3)[:, None]
        rows[300::7] = 0
    wordmap.convert(wordmap.load(naive.names(4000), rows), "hard.bin")
    space = wordmap.load("hard.bin")
    batch = [draw(space, random) for _ in range(70)]
    results = wordmap.query_many(space, ["{} - {} + {}".format(*words) for words in batch])
    for words, result in list(zip(batch, results, strict=True))[::5]:
        assert_as_defined(space, words, Protocol(), result)


def test_a_table_full_of_ties_is_searched_a_few_queries_at_a_time(monkeypatch):
    monkeypatch.setattr(search, "BLOCK_ROWS", 256)
    monkeypatch.setattr(search, "_MOST_KEPT_ROWS", 2000)
    widths, take = [], search._take_for_one_pass
    monkeypatch.setattr(
        search, "_take_for_one_pass", lambda space, waiting, most: widths.append(most) or take(space, waiting, most)
    )
    space = wordmap.load([f"w{row}" for row in range(1000)], np.ones((1000, 4)))
    results = wordmap.query_many(space, [f"w{row}" for row in range(500, 520)], k=2)
    assert [[hit.word for hit in each.neighbours] for each in results] == [["w0", "w1"]] * 20
    assert widths[-1] == 2


@pytest.mark.parametrize("shape", naive.SHAPES)
def test_a_long_list_of_candidates_is_searched_in_blocks(shape, monkeypatch):
    monkeypatch.setattr(search, "BLOCK_ROWS", 64)
    space, random = naive.hard_space(shape, 1000), np.random.default_rng(6)
    for rule in naive.RULES:
        protocol, batch = Protocol(**rule, among=space.words[::2], limit=900), [draw(space, random) for _ in range(2)]
        for text in ("{} - {} + {}", "{} - {} + {} = {}"):
            results = wordmap.query_many(space, [text.format(*words) for words in batch], protocol)
            assert_as_defined(space, batch[0], protocol, results[0])


@pytest.mark.parametrize("count", [9, 18, 19])
def test_the_matrix_kernel_gets_only_whole_tiles(count, monkeypatch):
    """With a part of a tile, it writes past its result on Apple's M4."""
    numkong = pytest.importorskip("numkong")
    monkeypatch.setattr(codes, "SMALLEST", 0)
    monkeypatch.setattr(search, "BLOCK_ROWS", 256)
    in_memory, packed, pack = naive.hard_space("plain", 1001, 64), [], numkong.dots_pack
    monkeypatch.setattr(numkong, "dots_pack", lambda rows, dtype: packed.append(len(rows)) or pack(rows, dtype=dtype))
    wordmap.convert(in_memory, "v.bin")
    queries = in_memory.words[:count]
    assert wordmap.query_many(wordmap.load("v.bin"), queries) == wordmap.query_many(in_memory, queries)
    assert packed and all(rows % 64 == 0 for rows in packed)
