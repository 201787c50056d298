import gzip
import json
import os
import pickle
import random
import struct
from collections import OrderedDict
from pathlib import Path

import numpy as np
import pytest
from sample_files import ROWS, WORDS
from test_text_files import damaged

import wordmap

TEXT = [random.Random(line).choices([*WORDS, "ferns", "mossy"], k=8) for line in range(60)]


def assert_garden(space, tolerance=1e-6):
    assert list(space.words) == WORDS
    assert space.rows == pytest.approx(ROWS, abs=tolerance)


def assert_same(space, vectors):
    assert list(space.words) == list(map(str, vectors.index_to_key))
    assert space.rows == pytest.approx(vectors[vectors.index_to_key], abs=1e-6)


def save_tensors(path, **tensors):
    header, body = {"__metadata__": {"format": "pt"}}, b""
    for name, values in tensors.items():
        kind = {"uint16": "BF16", "float32": "F32", "int64": "I64"}[values.dtype.name]
        header[name] = {"dtype": kind, "shape": values.shape, "data_offsets": [len(body), len(body) + values.nbytes]}
        body += values.tobytes()
    Path(path).write_bytes(len(head := json.dumps(header).encode()).to_bytes(8, "little") + head + body)


@pytest.mark.parametrize(
    "rows", [ROWS, ROWS.astype(np.float16), np.asfortranarray(ROWS), ROWS.astype(">f4"), ROWS.astype(object)]
)
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("vocab.txt", "\r\n".join(WORDS) + "\r\n\r\n"),
        ("vectors.vocab", "".join(f"{word} 9\n" for word in WORDS)),
        ("vocab.json", json.dumps({word: i for i, word in reversed(list(enumerate(WORDS)))})),
        ("words.csv", "id,word\n" + "".join(f"{i},{word}\n" for i, word in enumerate(WORDS))),
    ],
    ids=lambda value: value[:10],
)
def test_an_array_beside_its_words(rows, name, content):
    np.save("vectors.npy", rows)
    Path(name).write_bytes(content.encode())
    assert_garden(wordmap.load("vectors.npy"), 1e-3)
    assert_garden(wordmap.load("."), 1e-3)


def test_a_projector_table_of_whole_numbers_keeps_its_first_column():
    space = wordmap.load(["red, hot", "ice, cold", "so, so"], [[3, 2], [1, 5], [2, 7]])
    wordmap.convert(space, "out.tsv")
    assert wordmap.load("out.tsv").ref.fingerprint == space.ref.fingerprint


def test_counts_that_differ_are_both_given():
    np.save("vectors.npy", ROWS)
    Path("vocab.txt").write_text("a\nb\n")
    with pytest.raises(wordmap.WordmapError, match=r"6 rows but vocab.txt has 2 words"):
        wordmap.load("vectors.npy")


@pytest.mark.parametrize(
    "arrays",
    [
        {"w": WORDS, "x": ROWS},
        {"x": ROWS, "w": np.array(WORDS, object), "n": np.arange(6)},
        dict(zip(WORDS, ROWS, strict=True)),
    ],
)
def test_npz_files_open(arrays):
    np.savez_compressed("both.npz", **arrays)
    Path("packed").write_bytes(gzip.compress(Path("both.npz").read_bytes()))
    assert_garden(wordmap.load("packed"))


@pytest.mark.parametrize("protocol", [0, 2, 4, 5])
def test_pickled_collections_open(protocol):
    by_word = dict(zip(WORDS, ROWS, strict=True))
    for content in (by_word, OrderedDict((np.str_(w), list(v)) for w, v in by_word.items()), (WORDS, ROWS))[
        : 3 if protocol else 1
    ]:
        Path("garden.pkl").write_bytes(pickle.dumps(content, protocol))
        assert_garden(wordmap.load("garden.pkl"))


def test_a_pickle_runs_no_code():
    class Trap:
        def __reduce__(self):
            return os.mkdir, ("ran",)

    Path("trap.kv").write_bytes(pickle.dumps({"word": Trap()}))
    np.save("trap.npy", np.array([Trap()], object))
    for name in ("trap.kv", "trap.npy"):
        with pytest.raises(wordmap.WordmapError, match="none of its code was run"):
            wordmap.load(name)
    assert not Path("ran").exists()


@pytest.mark.parametrize(("name", "limit"), [("m.model", 10**9), ("m.model", 1), ("m.model.gz", 1)])
def test_gensim_models_and_their_tables(gensim, name, limit):
    model = gensim.models.Word2Vec(TEXT, vector_size=8, window=3, min_count=1, workers=1)
    model.save(name, sep_limit=limit)
    space = wordmap.load(name)
    assert_same(space, model.wv)
    assert (space.provenance.window, space.rank_name) == ("3", "frequency rank")
    assert wordmap.load(name, table="sum").rows == pytest.approx(model.wv.vectors + model.syn1neg)


def test_only_a_needed_side_file_is_missed(gensim):
    gensim.models.Word2Vec(TEXT, vector_size=8, min_count=1).save("m.model", sep_limit=1)
    os.remove("m.model.syn1neg.npy")
    assert len(wordmap.load("m.model")) == 8
    os.remove("m.model.wv.vectors.npy")
    with pytest.raises(wordmap.WordmapError, match=r"m.model.wv.vectors.npy"):
        wordmap.load("m.model")


def test_integer_keys_become_text(gensim):
    vectors = gensim.models.KeyedVectors(3)
    vectors.add_vectors([7, np.int64(8), 9, 10, 11, 12], ROWS)
    vectors.save("ids.kv")
    assert_same(wordmap.load("ids.kv"), vectors)


class Old:
    def __init__(self, **attributes):
        self.__dict__ = attributes


def test_the_layout_of_gensim_3():
    keyed = Old(index2word=WORDS, syn0=ROWS, vocab={word: Old(count=i * i) for i, word in enumerate(WORDS)})
    Path("old.model").write_bytes(pickle.dumps(Old(wv=keyed, window=4, sg=1, vocabulary=Old(min_count=2)), 2))
    assert_garden(space := wordmap.load("old.model"))
    assert space.frequency_rank(5) == 1


@pytest.mark.parametrize("name", ["fast.bin", "fast.model"])
def test_fasttext_and_words_built_from_subwords(gensim, name):
    model = gensim.models.FastText(TEXT, vector_size=8, min_count=1, bucket=200, workers=1)
    gensim.models.fasttext.save_facebook_model(model, name) if name.endswith("bin") else model.save(name)
    assert_same(space := wordmap.load(name), model.wv)
    result = wordmap.query(space, "fernery")
    assert result.neighbours[0].score == pytest.approx(model.wv.most_similar("fernery")[0][1], abs=1e-5)
    assert "subwords" in result.notes[0]


def test_a_supervised_fasttext_model_leaves_its_labels_out():
    entries = [(word, 0) for word in WORDS] + [("__label__x", 1)]
    header = struct.pack("<14id3i2q", 793712314, 12, 3, 5, 5, 1, 5, 1, 3, 3, 0, 0, 0, 100, 1e-4, 7, 6, 1, 99, -1)
    words = b"".join(word.encode() + struct.pack("<xqb", 9, kind) for word, kind in entries)
    Path("labels.bin").write_bytes(header + words + struct.pack("<?2q", False, 6, 3) + ROWS.astype("<f4").tobytes())
    assert_garden(space := wordmap.load("labels.bin"))
    assert space.notes == ["Left out 1 class label."]


def test_a_model_folder_gives_readable_tokens_and_both_tables():
    tokens = ["<s>", "Ġking", "ing", "ĠcafÃ©", "Ã", "Ġ"]
    tokenizer = {
        "model": {"vocab": {token: i for i, token in enumerate(tokens)}},
        "added_tokens": [{"id": 0, "content": "<s>"}],
    }
    Path("tokenizer.json").write_text(json.dumps(tokenizer))
    table = np.vstack([ROWS, ROWS[:2]]).astype(np.float32)
    halves = (table.view(np.uint32) >> 16).astype(np.uint16)
    save_tensors("model.safetensors", **{"model.embed_tokens.weight": halves, "lm_head.weight": -table, "other": table})
    space = wordmap.load(".")
    assert list(space.words) == ["<s>", "king", "##ing", "café", "##<0xC3>", " "]
    assert space.rows == pytest.approx(ROWS, abs=0.01)
    assert "2 rows of padding" in space.notes[0]
    assert wordmap.load(".", table="output").rows == pytest.approx(-ROWS)


def test_model2vec_rows_are_mapped_and_weighed():
    Path("vocab.txt").write_text("a\nb\nc\n")
    rows = ROWS.astype(np.float32)
    save_tensors("model.safetensors", embeddings=rows, mapping=np.array([5, 0, 5]), weights=np.float32([1, 2, 3]))
    assert wordmap.load("model.safetensors").rows == pytest.approx(rows[[5, 0, 5]] * [[1], [2], [3]])


@pytest.mark.hub
def test_a_table_from_the_hub(hub, process, home):
    from huggingface_hub import hf_hub_download
    from safetensors.numpy import load_file

    name = "sentence-transformers/all-MiniLM-L6-v2"
    space = wordmap.load(f"hf:{name}")
    table = load_file(hf_hub_download(name, "model.safetensors"))["embeddings.word_embeddings.weight"]
    assert np.array_equal(space.rows, table)
    assert "kings" in [hit.word for hit in wordmap.query(space, "king").neighbours]
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "WORDMAP_HOME": str(home / "other")}
    assert "kings" in process("query", "king", "-v", f"hf:{name}", env=offline).communicate()[0]


@pytest.mark.parametrize("name", ["out.txt", "out.vec.gz", "out.bin", "out.bin.xz", "out.npz", "out.tsv"])
def test_every_output_reads_back_exactly(toy, name):
    space = wordmap.load([*WORDS[:5], '"'], np.random.default_rng(1).standard_normal((6, 3)) * [1e-9, 1, 1e9])
    wordmap.convert(space, name)
    assert wordmap.load(name).ref.fingerprint == space.ref.fingerprint
    with pytest.raises(wordmap.WordmapError, match="already exists"):
        wordmap.convert(toy, name)
    wordmap.convert(toy, name, overwrite=True)
    assert (wordmap.load(name).dimension_names, wordmap.load(name).provenance.origin) == (
        toy.dimension_names,
        toy.provenance.origin,
    )


def test_others_read_what_is_written(gensim):
    space = wordmap.load(["new york", "new_york", "a\tb", "c", "d", "e"], ROWS)
    for name in ("out.txt", "out.bin"):
        assert "2 words" in wordmap.convert(space, name)[0]
        theirs = gensim.models.KeyedVectors.load_word2vec_format(name, binary=name.endswith("bin"))
        assert (theirs.index_to_key[:3], theirs.vectors.tolist()) == (
            ["new_york_", "new_york", "a_b"],
            space.rows.tolist(),
        )
    wordmap.convert(space, "out.npz")
    wordmap.convert(space, "vectors.tsv")
    assert np.load("out.npz")["words"].tolist() == list(space.words)
    assert np.loadtxt("vectors.tsv", np.float32, delimiter="\t").tolist() == space.rows.tolist()
    assert Path("metadata.tsv").read_text().split("\n")[:3] == ["new york", "new_york", "a_b"]


def test_damaged_models_open_or_give_a_message(gensim):
    model = gensim.models.FastText(TEXT, vector_size=4, min_count=1, bucket=10, workers=1)
    gensim.models.fasttext.save_facebook_model(model, "a.bin")
    model.wv.save("b.kv")
    np.save("c.npy", ROWS)
    np.savez("d.npz", w=np.array(WORDS, object), x=ROWS)
    save_tensors("e.safetensors", table=ROWS.astype(np.float32))
    Path("vocab.txt").write_bytes("\n".join(WORDS).encode())
    draw, refused = random.Random(0), 0
    for name in ("a.bin", "b.kv", "c.npy", "d.npz", "e.safetensors"):
        for _ in range(80):
            Path("damaged").write_bytes(damaged(Path(name).read_bytes(), draw))
            try:
                assert np.isfinite(wordmap.load("damaged").rows).all()
            except wordmap.WordmapError:
                refused += 1
    assert refused > 100


def write_tokenizer(added=()):
    tokens = [{"id": 6 + place, "content": token} for place, token in enumerate(added)]
    vocabulary = {word: row for row, word in enumerate("abcdef")}
    Path("tokenizer.json").write_text(json.dumps({"model": {"vocab": vocabulary}, "added_tokens": tokens}))


def test_added_tokens_past_the_last_row_are_left_out_but_other_words_are_not():
    write_tokenizer(["<image>", "<EOT>"])
    save_tensors("model.safetensors", **{"model.embed_tokens.weight": ROWS.astype(np.float32)})
    assert (list(wordmap.load(".").words), wordmap.load(".").notes[0][:23]) == ([*"abcdef"], "Left out 2 added tokens")
    save_tensors("model.safetensors", **{"model.embed_tokens.weight": ROWS[:5].astype(np.float32)})
    with pytest.raises(wordmap.WordmapError, match="do not match"):
        wordmap.load(".")


def test_a_sharded_model_offers_an_output_table_only_if_it_has_one():
    write_tokenizer()
    shards = {"model.embed_tokens.weight": "one.safetensors"}
    save_tensors("one.safetensors", **{"model.embed_tokens.weight": ROWS.astype(np.float32)})
    Path("model.safetensors.index.json").write_text(json.dumps({"weight_map": shards}))
    assert "no separate output table" in wordmap.load(".").provenance.table
    assert "this is the input table" in wordmap.load(".", table="output").notes[0]
    Path("config.json").write_text('{"tie_word_embeddings": false}')
    with pytest.raises(wordmap.WordmapError, match="no output table"):
        wordmap.load(".", table="output")
    save_tensors("two.safetensors", **{"lm_head.weight": -ROWS.astype(np.float32)})
    shards["lm_head.weight"] = "two.safetensors"
    Path("model.safetensors.index.json").write_text(json.dumps({"weight_map": shards}))
    assert wordmap.load(".", table="output").rows == pytest.approx(-ROWS)
    with pytest.raises(wordmap.WordmapError, match="another shard"):
        wordmap.load("one.safetensors", table="output")


def test_a_quantized_token_table_is_refused_as_such():
    from safetensors.numpy import save_file

    write_tokenizer()
    parts = {"weight": np.ones((6, 8), np.uint32), "scales": np.ones((6, 1), "f2"), "biases": np.ones((6, 1), "f2")}
    save_file({f"model.embed_tokens.{name}": values for name, values in parts.items()}, "model.safetensors")
    with pytest.raises(wordmap.WordmapError, match="quantized"):
        wordmap.load(".")


def test_subwords_of_gensims_old_hashing_are_not_used(gensim):
    from gensim.test.utils import datapath

    space = wordmap.load(datapath("ft_kv_3.6.0.model.gz"))
    assert "before 3.7" in space.notes[0]
    with pytest.raises(wordmap.WordmapError, match="is not in"):
        wordmap.query(space, "humanly")


@pytest.mark.parametrize("limit", [0, 10**9])
def test_doc2vec_gives_the_table_that_was_trained_or_asked_for(gensim, limit):
    documents = [gensim.models.doc2vec.TaggedDocument(words, [f"d{n}"]) for n, words in enumerate(TEXT)]
    for dm in (0, 1):
        model = gensim.models.Doc2Vec(documents, dm=dm, vector_size=4, min_count=1, workers=1)
        model.save(f"{dm}.model", sep_limit=limit)
        assert_same(wordmap.load(f"{dm}.model"), model.wv if dm else model.dv)
        assert_same(wordmap.load(f"{dm}.model", member="dv"), model.dv)


def test_a_pickle_of_something_else_is_refused(gensim):
    gensim.models.Phrases(TEXT).save("phrases.model")
    gensim.corpora.Dictionary(TEXT).save("dictionary.model")
    for name in ("phrases.model", "dictionary.model"):
        with pytest.raises(wordmap.WordmapError, match="no word vectors"):
            wordmap.load(name)


def test_blank_labels_keep_their_line_for_the_projector():
    words = ["one", "\u00a0", "\ufeff", "\u2028", "", "a\u3000b"]
    wordmap.convert(wordmap.load(words, ROWS), "vectors.tsv")
    labels = Path("metadata.tsv").read_text("utf-8").split("\n")[:-1]
    assert labels == ["one", "_", "__", "___", "____", "a\u3000b"]


@pytest.mark.parametrize("suffix", [".txt", ".bin", ".npz", ".tsv"])
@pytest.mark.parametrize("dimensions", [1, 2, 9])
def test_whatever_is_written_reads_back_row_for_row(suffix, dimensions):
    draw = random.Random(dimensions)
    pieces = ["word", "7", "1.5", "a", ",", '"', " ", "\t", "\0", "\u00a0", "\ufeff", "#", ";", "é"]
    for trial in range(25):
        words = list(dict.fromkeys("".join(draw.choices(pieces, k=draw.randrange(3))) for _ in range(1 + trial % 8)))
        rows = np.random.default_rng(trial).integers(1, 9, (len(words), dimensions)) / draw.choice([1, 7])
        notes = wordmap.convert(space := wordmap.load(words, rows), name := f"{trial}{suffix}")
        assert np.array_equal(wordmap.load(name).rows, space.rows), words
        assert notes or list(wordmap.load(name).words) == words
