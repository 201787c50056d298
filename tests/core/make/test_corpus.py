"""Training reads all of the text, as its writer meant it."""

import random
import string
import textwrap
import unicodedata
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import wordmap
from wordmap.core.make import words

FILLER = "one two three\n" * 10
PROSE = (
    "It was a well-known fact that the river rose in spring. Nobody, least of all the miller, had ever seen it fall "
    "before the first of June; and so the half-finished bridge stood idle, and the carts went round by the ford. "
)


def counted(text, name="corpus.txt", **settings):
    """Raw counts, with a dimension for each word."""
    if text is not None:
        Path(name).write_text(text, encoding="utf-8", newline="")
    defaults = {"model": "counts", "svd": False, "weighting": "raw", "min_count": 1, "overwrite": True}
    return wordmap.train(name, "out.npz", **defaults | settings)


def vocabulary(text, **settings):
    return set(counted(f"{FILLER}{text} one\n", **settings).words) - {"one", "two", "three"}


@pytest.mark.parametrize("workers", [1, 2, 7])
@pytest.mark.parametrize("lengths", [[2, 3, 40], [6000, 25_000, 9999, 10_000]])
def test_every_token_is_trained_once_in_every_epoch(gensim, monkeypatch, workers, lengths):
    draw, trained, train = random.Random(0), [], gensim.models.Word2Vec.train
    monkeypatch.setattr(gensim.models.Word2Vec, "train", lambda *a, **k: trained.append(train(*a, **k)[0]))
    lines = []
    while sum(map(len, lines)) < 70_000:
        # Later words take nine times the bytes.
        stem = "a" if sum(map(len, lines)) < 35_000 else "कखगघङच"
        lines.append([f"{stem}{draw.randrange(99)}" for _ in range(draw.choice(lengths))])
    Path("corpus.txt").write_text("\n".join(map(" ".join, lines)), encoding="utf-8")
    settings = {"dimensions": 4, "window": 1, "negative": 1, "epochs": 2, "subsample": 0, "workers": workers}
    space = wordmap.train("corpus.txt", "out.npz", **settings)
    assert trained == [2 * sum(map(len, lines))] and len(space) == 198


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("café cafe\u0301 CAFÉ", "café"),
        (f"한국어 {unicodedata.normalize('NFD', '한국어')}", "한국어"),
        ("İstanbul istanbul İSTANBUL I\u0307stanbul", "istanbul"),
        ("ışık Işık IŞIK", "ışık"),
        ("Iğdır IĞDIR Işıl It", "ığdır ışıl it"),
        ("Isparta " + "kız " * 9, "ısparta kız"),
        ("كتاب كتـــاب ﻛﺘﺎﺏ ﻻ لا", "كتاب لا"),
        ("ラジオ ﾗｼﾞｵ", "ラジオ"),
        ("Straße STRASSE", "straße"),
        ("ΟΔΟΣ οδος Οδος", "οδος"),
        ("don't don’t Donʼt ‘don’t’", "don't"),
        ("bundes\u00adtag \ufeffBundestag\u200e _Bundestag_", "bundestag"),
        ("good😀 😀good good❤️ ❤", "good 😀 ❤"),
        ("ﬁne ｆｉｎｅ fine™", "fine"),
        ("माता-पिता well‐known--too हिन्दी।", "माता-पिता well-known too हिन्दी"),
        ("می\u200cخواهم zero\u200bwidth", "می\u200cخواهم zero width"),
        ("3.14 1,000 new_york 𐐀𐐨", "3.14 1,000 new_york 𐐨𐐨"),
        ("我 喜欢 苹果。 สวัสดี ครับ", "我 喜欢 苹果 สวัสดี ครับ"),
    ],
)
def test_one_word_is_one_token(text, wanted):
    assert vocabulary(text) == set(wanted.split())


def test_tokenised_text_keeps_its_punctuation_and_still_has_one_spelling():
    assert vocabulary("C++ , cafe\u0301 café", keep_punctuation=True) == {"c++", ",", "café"}


def test_the_short_way_for_plain_words_agrees_with_unicodes_boundaries():
    def once(found):
        return [word for word, before in zip(found, [None, *found], strict=False) if word or before != ""]

    draw = random.Random(0)
    for _ in range(5000):
        chunk = "".join(draw.choices("ab1" * 10 + string.punctuation, k=draw.randint(1, 6)))
        assert once(words.words_in(chunk)) == once(words._at_boundaries(chunk)), chunk


@pytest.mark.parametrize(
    "line", ["我喜欢吃苹果，你买香蕉。", "你好，世界。谢谢！", "私は猫が好きです。", "ฉันชอบกินข้าว เขาไปโรงเรียน"]
)
def test_text_without_blanks_is_refused_but_a_quotation_of_it_is_not(line):
    with pytest.raises(wordmap.WordmapError, match="no blanks between its words"):
        counted(f"{line}\n" * 50)
    assert "river" in counted(f"{PROSE}\n" * 50 + line)


def test_segmented_chinese_trains():
    assert list(counted("老师 喜欢 苹果 。\n" * 200).words) == ["老师", "喜欢", "苹果"]


@pytest.mark.parametrize("width", [45, 72, 110])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_wrapped_text_trains_as_its_paragraphs(width, line_end):
    paragraphs = [PROSE * (1 + number % 3) + "The end." for number in range(30)]
    flat = counted("\n".join(paragraphs))
    assert "each line as a sentence" in flat.provenance.recipe[0]
    wrapped = counted("\n\n".join(textwrap.fill(each, width) for each in paragraphs).replace("\n", line_end))
    assert wrapped.ref.fingerprint == flat.ref.fingerprint and "into paragraphs" in wrapped.provenance.recipe[0]
    assert counted(None, wrapped=False).rows.sum() < 0.95 * flat.rows.sum()


@pytest.mark.parametrize("end", ["", ".", "\n"])
@pytest.mark.parametrize("sizes", [(12, 12), (8, 14), (3, 30)])
def test_a_sentence_a_line_stays_so(end, sizes):
    draw = random.Random(0)
    lines = [" ".join(draw.choices(["cat", "dog", "fish", "horse"], k=draw.randint(*sizes))) for _ in range(300)]
    text = "".join(f"{line}{end * (end != chr(10) or number % 9 == 8)}\n" for number, line in enumerate(lines))
    pairs = sum(len(line.split()) - 1 for line in lines)
    assert counted(text, window=1).rows.sum() == 2 * pairs
    assert counted(text, window=1, wrapped=True).rows.sum() > 2 * pairs


@pytest.mark.parametrize("keep_punctuation", [False, True])
def test_a_phrase_does_not_cross_punctuation(gensim, keep_punctuation):
    draw, middles = (
        random.Random(0),
        ["night. Then", "pears , plums", "(aside) text", "_Emma_ said", "San Marino"] * 40 + [""] * 900,
    )
    text = "".join(f"w{draw.randrange(900)} {middle} w{draw.randrange(900)}\n" for middle in middles)
    space = counted(text, phrases=True, min_count=5, keep_punctuation=keep_punctuation)
    assert [word for word in space.words if "_" in word.strip("_")] == ["san_marino"]


@pytest.mark.parametrize("model", ["counts", "skipgram", "cbow"])
def test_a_word_that_never_had_a_context_is_left_out(model, gensim):
    text = "the tea is hot\n" * 200 + "hermit\n" * 9 + "".join(f"recluse once{number}\n" for number in range(9))
    space = counted(text, model=model, svd=True, dimensions=2, min_count=5)
    assert set(space.words) == {"the", "tea", "is", "hot"} and "“hermit” and “recluse”" in space.notes[0]
    with pytest.raises(wordmap.WordmapError, match="none has a context"):
        counted("tea\nsoup\nmilk\n" * 20, model=model)


def test_a_word_that_training_never_reached_is_zero_and_not_random(gensim):
    text = "the tea is hot\n" * 5000 + "".join(f"the rare{number}\n" for number in range(50))
    lengths = counted(text, model="skipgram", dimensions=8, epochs=1, workers=1).lengths
    assert 30 < Counter(lengths.tolist())[0] <= 50
    isolated = counted("the tea is hot\n" * 50 + "far away\n", svd=True, dimensions=1)
    assert not isolated.vector("far").any() and isolated.vector("tea").any()


def test_vectors_in_a_corpus_folder_never_become_corpus():
    Path("books/more").mkdir(parents=True)
    Path("books/a.txt").write_text("the tea is hot\n" * 20)
    Path("books/more/walks.txt").write_text("1 2 3 1 2 3 1 2 3 1\n" * 20)
    for name in ("a.npz", "b.bin", "c.txt.gz", "more/vectors.tsv"):
        wordmap.convert("toy", f"books/{name}")
    Path("books/glove.txt").write_text("king 0.5 -0.1\nqueen 0.4 -0.2\n")
    for _ in range(2):
        space = wordmap.train("books", "books/out.txt", model="counts", svd=False, weighting="raw", overwrite=True)
        assert set(space.words) == {"the", "tea", "is", "hot", "1", "2", "3"} and "Left out" in space.notes[0]
    with pytest.raises(wordmap.WordmapError, match="holds vectors and no text"):
        counted(None, "books/glove.txt")


def test_a_bad_byte_is_placed_and_can_be_replaced():
    Path("news/sport").mkdir(parents=True)
    Path("news/199.txt").write_text(FILLER)
    Path("news/sport/199.txt").write_bytes(b"worth \xa315 million")
    with pytest.raises(wordmap.WordmapError, match=r"sport/199.txt .* --encoding"):
        counted(None, "news")
    space = counted(None, "news", encoding="utf-8")
    assert "million" in space and "1 character of “199.txt”" in space.notes[0]


def test_an_archive_is_its_texts_and_is_an_input():
    with zipfile.ZipFile("books.zip", "w") as archive:
        archive.writestr("a.txt", FILLER + "last")
        archive.writestr("b.txt", "first word")
    space = counted(None, "books.zip")
    assert "last" not in space and np.count_nonzero(space.vector("first")) == 1


def test_a_file_that_only_looks_like_vectors_is_text_or_at_least_an_input():
    Path("books").mkdir()
    Path("books/diary.txt").write_text("2024 10\n" + "Über den Fluß führt eine Brücke.\n" * 20, encoding="utf-8")
    Path("books/sizes.txt").write_text("shelf 80 30\nboard 18 200\n")
    assert "brücke" in counted(None, "books")
    with pytest.raises(wordmap.WordmapError, match="one of the inputs"):
        wordmap.train("books", "books/sizes.txt", model="counts", overwrite=True)


def test_posts_that_were_cut_at_one_length_are_not_wrapped_text():
    posts = [
        textwrap.shorten(f"Post {'x' * (number % 9)} is here. {PROSE}", 140, placeholder="") for number in range(99)
    ]
    assert "each line as a sentence" in counted("\n".join(posts)).provenance.recipe[0]


def test_a_book_is_wrapped_whatever_its_contents_pages_and_its_own_spellings_mend_broken_words():
    paragraphs = "\n\n".join([textwrap.fill(PROSE * 3, 70)] * 400)
    broken = "the mil-\nler of the half-\nfinished bridge"
    space = counted("Chapter\n" * 2500 + f"\n{paragraphs}\n\n{broken}\n")
    assert "into paragraphs" in space.provenance.recipe[0]
    assert [word for word in space.words if "-" in word] == ["half-finished", "well-known"]


def test_a_clause_that_became_a_word_is_named():
    clause = "我们今天去北京大学学习自然语言处理"
    assert clause in counted(f"{PROSE * 5}\n{clause}。\n" * 3).notes[0]


def test_words_that_are_still_mostly_random_are_named(gensim):
    assert "still mostly random" in counted(FILLER, model="skipgram", subsample=0, epochs=1).notes[0]
    assert not counted(FILLER * 300, model="skipgram", subsample=0).notes


@pytest.mark.parametrize("typed", ["İstanbul", "❤️", "Bundes\u00adtag", "STRASSE", "don’t"])
def test_a_word_is_found_as_the_corpus_wrote_it(typed):
    space = counted(f"{FILLER}one {typed} two\n")
    assert len(space) == 4 and {hit.word for hit in wordmap.query(space, typed).neighbours} == {"one", "two", "three"}
