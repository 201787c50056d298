import random

import numpy as np
import pytest

import wordmap
from wordmap.core.query.expression import terms_of, written
from wordmap.core.query.parse import parse
from wordmap.core.quoting import as_typed
from wordmap.core.space.suggest import complete, suggestions

KING = [(1, "king"), (-1, "man"), (1, "woman")]


def terms(text, stored=()):
    return list(terms_of(parse(text, lambda word: word in stored).statements[0].expression))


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
        "king*2/2 + man * -1 + (woman×4)/4",
        "man is to woman as king is to ?",
        "man is to woman, as king is to what?",
        "man is to woman as king is to queen.",
        "a man is to a woman what the king is to a queen",
        "What is king minus man plus woman?",
        "man IS TO woman AS king IS TO",
        "man is to woman like king is to ___",
        "man is to woman as king is to queen",
    ],
)
def test_spellings_of_the_famous_analogy(text):
    assert terms(text) == KING


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("0.5*paris - 2 * (a + 1e-1*b)", [(0.5, "paris"), (-2, "a"), (-0.2, "b")]),
        ("mean(cat, dog - 2*cow)", [(0.5, "cat"), (0.5, "dog"), (-1, "cow")]),
        ("king*2 - man/4", [(2, "king"), (-0.25, "man")]),
        ("(a+b)/2", [(0.5, "a"), (0.5, "b")]),
        ("(a - b) / 4", [(0.25, "a"), (-0.25, "b")]),
        ("km/h + 24/7 + 2*3", [(1, "km/h"), (1, "24/7"), (2, "3")]),
        ("like is to as as New York is to ?", [(1, "New York"), (-1, "like"), (1, "as")]),
        ("a is to b as c is to ?", [(1, "c"), (-1, "a"), (1, "b")]),
        ("plus - minus", [(1, "plus"), (-1, "minus")]),
        ("to be or not to be", [(1, "to be or not to be")]),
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
        ("king * queen", "only by a number"),
        ("king/0", "divides by zero"),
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
        "mean(mother-in-law)",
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


def test_a_stored_word_is_not_divided_and_a_stored_sentence_is_no_analogy():
    assert terms("os/2", ["os/2"]) == [(1, "os/2")]
    sentence = "a is to b as c is to d"
    assert terms(sentence, [sentence]) == [(1, sentence)]


@pytest.mark.parametrize("text", ["c++", "c++ - java", "java - :)"])
def test_a_stored_word_with_operators_gets_a_hint_to_quote_it(text):
    with pytest.raises(wordmap.WordmapError, match=r'quote it: "(c\+\+|:\))"'):
        wordmap.query(space_of("c++", "c", "java", ":)"), text)


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        ("mean(king, queen, prince) - man", ["mean(king, queen, prince)", "mean(king, queen, prince) − man"]),
        ("dog + (cat + cow)/2", ["dog", "dog + mean(cat, cow)"]),
        ("boy - 2*mean(king - man, queen - woman)", ["boy", "boy − 2*mean(king − man, queen − woman)"]),
    ],
)
def test_a_mean_is_one_step_under_its_own_name(toy, text, steps):
    result = wordmap.query(toy, text)
    assert list(result.steps) == steps
    assert wordmap.query(toy, result.parsed).neighbours == result.neighbours
    assert wordmap.map_query(toy, "king", axes=(text, "dog")).axes[0] == steps[-1]


def test_a_mean_does_without_its_unknown_words_and_names_them_all(toy):
    result = wordmap.query(toy, "mean(king, xx, queen, yy - man) + dog")
    assert result.neighbours == wordmap.query(toy, "0.5*king + 0.5*queen + dog").neighbours
    assert result.left_out == ("xx", "yy") and "“xx” and “yy” are not in toy" in result.notes[0]
    assert wordmap.map_query(toy, "king", axes=("mean(man, xx)", "dog")).missing == ("xx",)
    assert "without the unknown yy" in result.report_row().cells[0]


@pytest.mark.parametrize("text", ["{king, xx, yy} - man", "king ~ {xx, dog, yy}", "{king, xx, dog, yy}"])
def test_a_list_answers_for_the_words_that_it_knows_in_every_view(toy, text):
    for view in (wordmap.query, wordmap.map_query, wordmap.vector):
        result = view(toy, text)
        assert result.missing == ("xx", "yy") and "Left out: “xx” and “yy” are not in toy." in result.notes


@pytest.mark.parametrize("text", ["xx - man + yy", "{xx, yy} - man", "xx ~ yy", "mean(xx, yy)", "xx - man = yy"])
def test_an_error_names_every_unknown_word(toy, text):
    with pytest.raises(wordmap.WordmapError, match="“xx” and “yy” are not in toy"):
        wordmap.query(toy, text)


def test_one_sentence_tells_of_all_the_words_that_were_read_in_another_case(sample):
    (note,) = wordmap.query(sample, "france : paris :: {italy, egypt} : {rome, cairo}").notes
    assert note.count("is read as") == 1 and "“cairo” as “Cairo”" in note
