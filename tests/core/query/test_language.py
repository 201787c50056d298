import random

import numpy as np
import pytest

import wordmap
from wordmap.core.query.expression import written
from wordmap.core.query.parse import parse
from wordmap.core.quoting import as_typed
from wordmap.core.space.suggest import complete, suggestions

KING = [(1, "king"), (-1, "man"), (1, "woman")]


def terms(text, stored=()):
    return list(parse(text, lambda word: word in stored).statements[0].expression)


def space_of(*words):
    return wordmap.load(words, np.random.default_rng(0).standard_normal((len(words), 4)))


@pytest.mark.parametrize(
    "text",
    [
        "king - man + woman",
        "king-man+woman",
        "king − man + woman ≈ ?",
        "king – man + woman = ?",
        "“king” — ‘man’ + 'woman'?",
        "king - (man - woman)",
        "man : woman :: king : ?",
        "man:woman::king:queen",
        "king + -1*man + mean(woman)",
    ],
)
def test_spellings_of_the_famous_analogy(text):
    assert terms(text) == KING


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("0.5*paris - 2 * (a + 1e-1*b)", [(0.5, "paris"), (-2, "a"), (-0.2, "b")]),
        ("mean(cat, dog - 2*cow)", [(0.5, "cat"), (0.5, "dog"), (-1, "cow")]),
        ("1984 - 2", [(1, "1984"), (-1, "2")]),
        ("don't + 国王 + mean", [(1, "don't"), (1, "国王"), (1, "mean")]),
        ('"c++" - "-" + "say ""x"""', [(1, "c++"), (-1, "-"), (1, 'say "x"')]),
        ("well-known-man + ill-known", [(1, "well-known"), (-1, "man"), (1, "ill"), (-1, "known")]),
        ("United  States + x", [(1, "United States"), (1, "x")]),
    ],
)
def test_an_expression_parses_to_its_terms(text, wanted):
    assert terms(text, ["well-known"]) == wanted


def test_lists_advance_together():
    parsed = parse("go : went :: {run, eat,} : {ran, ate}")
    assert [(written(each.expression), each.expected) for each in parsed.statements] == [
        ("run − go + went", "ran"),
        ("eat − go + went", "ate"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("king -", "stops after"),
        ("(king", "stops after"),
        ("king)", "Found"),
        ('"king', "not closed"),
        ("king * 2", "number just before"),
        ("a : b :: c", "the form is"),
        ("a + b : c :: d : ?", "single words"),
        ("{a, b} = {c, d, e}", "same number"),
        ("{a, {b}}", "not closed"),
        ("1e999*a", "out of range"),
        ("a" * 4001, "4,000 characters"),
        ("+".join("a" * 257), "256 terms"),
        ("(" * 33 + "a" + ")" * 33, "32 levels"),
    ],
)
def test_bad_queries_name_their_cause(text, cause):
    with pytest.raises(wordmap.WordmapError, match=cause):
        parse(text)


def test_any_word_can_be_typed_back():
    draw = random.Random(1)
    for _ in range(2000):
        word = "".join(draw.choices("ab1.e \"'‘’“”-−+*·(){},:=~?\\\n国", k=draw.randint(0, 5)))
        assert terms(f"x - {as_typed(word)} + y")[1] == (-1, word)


def test_random_queries_give_an_answer_or_a_message(toy):
    pieces = [*"+-*(){},:=~?\"' ", "::", "king", "man", "dog", "0", "0.5*", "1e9*", "mean(", "\0", "\ud800", "−"]
    draw, answered = random.Random(2), 0
    for _ in range(4000):
        protocol = wordmap.Protocol(method=draw.choice(["add", "mul", "pair-direction"]))
        try:
            answered += bool(wordmap.query(toy, "".join(draw.choices(pieces, k=draw.randint(1, 7))), protocol).blocks())
        except wordmap.WordmapError as error:
            assert str(error)
    assert answered > 20


@pytest.mark.parametrize(
    ("stored", "typed", "case", "found"),
    [
        (["King", "king"], "king", "prefer-exact", "king"),
        (["King", "king"], "KING", "prefer-exact", "King"),
        (["King", "king"], "king", "fold", "King"),
        (["CAFÉ", "caf\u00e9"], "cafe\u0301", "prefer-exact", "caf\u00e9"),
        (["don't"], "don’t", "exact", "don't"),
        (["New_York"], "new york", "prefer-exact", "New_York"),
        (["/c/de/cat", "/c/en/cat", "/c/en/dog"], "cat", "exact", "/c/en/cat"),
        (["run_VERB", "run_NOUN", "dog_NOUN"], "run", "prefer-exact", "run_VERB"),
    ],
)
def test_a_word_that_is_read_as_another_is_named(stored, typed, case, found):
    result = wordmap.query(space_of(*stored, "other"), typed, wordmap.Protocol(case=case))
    assert result.inputs[0].word == found
    assert any("is read as" in note for note in result.notes) == (typed != found)


def test_exact_case_finds_nothing_else(sample):
    with pytest.raises(wordmap.WordmapError, match=r"did you mean.*wordmap fetch"):
        wordmap.query(sample, "KING", wordmap.Protocol(case="exact"))


def test_a_capitalised_input_is_offered_in_lower_case(sample):
    assert "Also stored in lower case: “king”." in wordmap.query(sample, "King - man + woman").notes


def test_words_are_suggested_and_completed(sample):
    assert [suggestions(sample, typed)[0] for typed in ("kng", "wmoan", "phisycs")] == ["king", "woman", "physics"]
    assert suggestions(sample, "United States") == ["mean(United, States)"]
    assert suggestions(space_of("королева", "король"), "каролева") == ["королева"]
    assert [complete(sample, typed) for typed in ("physic", "king", "zzzz")] == ["physical", None, None]


@pytest.mark.parametrize(
    "text",
    [
        "mother-in-law",
        "aunt ~ mother-in-law",
        "{mother-in-law}",
        "mean(aunt, mother-in-law)",
        "mother-in-law - in + law",
    ],
)
def test_an_unknown_hyphenated_word_is_called_unknown_and_the_subtraction_is_offered(text):
    with pytest.raises(wordmap.WordmapError, match=r"“mother-in-law” is not in .* type mother - in - law"):
        wordmap.query(space_of("mother", "in", "law", "aunt"), text)


@pytest.mark.parametrize("text", ["king-man+woman", "king-man + woman", "(king-man)+woman", "king−man", "-man-king"])
def test_a_hyphen_beside_other_arithmetic_subtracts(text):
    assert (-1, "man") in terms(text)


def test_a_batch_is_a_list_in_which_a_missing_text_spoils_no_other():
    answer, missing = wordmap.query_many("toy", ["king", None])
    assert answer.neighbours and isinstance(missing, wordmap.WordmapError)
    with pytest.raises(wordmap.WordmapError, match="list of queries"):
        wordmap.query_many("toy", "king")
