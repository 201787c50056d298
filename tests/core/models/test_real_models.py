"""Real models against sentence-transformers and transformers. ALL_MODELS=1 adds the large ones."""

import json
import os
import re
from pathlib import Path

import numpy as np
import pytest

import wordmap
from wordmap.core.arrays import unit
from wordmap.core.quoting import as_typed, in_context

pytestmark = pytest.mark.hub
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
LARGE = [
    "sentence-transformers/all-mpnet-base-v2",
    "intfloat/e5-small-v2",
    "google-bert/bert-base-uncased",
    "openai-community/gpt2",
]
large = pytest.mark.skipif(not os.environ.get("ALL_MODELS"), reason="downloads 1.5 GB; set ALL_MODELS=1")
MODELS = [("Xenova/all-MiniLM-L6-v2", MINILM), (MINILM, MINILM), *(pytest.param(m, m, marks=large) for m in LARGE)]
TEXTS = ["bank", "A man is playing the guitar.", "Où est le café, s'il vous plaît?", "not good", "long " * 700]
CONTEXTS = [
    ("bank", "a loan from the bank"),
    ("Bank", "Bank holidays"),
    ("riverbanks", "the naïve café's  riverbanks, at dusk"),
]


@pytest.fixture
def library(hub):
    return pytest.importorskip("sentence_transformers", reason='needs pip install ".[models]"')


def cosines(rows):
    units = unit(np.array(rows, float))
    return pytest.approx(units @ units.T, abs=1e-3)


def ours(source, texts):
    return np.array(wordmap.heatmap(source, texts).cosines)


@pytest.mark.parametrize(("name", "original"), MODELS)
def test_texts_contexts_and_layers_are_theirs(library, name, original):
    import torch

    theirs = library.SentenceTransformer(original)
    theirs.tokenizer.pad_token = theirs.tokenizer.pad_token or theirs.tokenizer.eos_token
    prompt = "query: " * ("e5" in name)
    assert ours(f"model:{name}", TEXTS) == cosines([theirs.encode(prompt + text) for text in TEXTS])
    by_layer = []
    for word, context in CONTEXTS:
        encoded = theirs.tokenizer(prompt + context, return_offsets_mapping=True, return_tensors="pt")
        start, end = re.search(word, prompt + context).span()
        own = [place for place, (a, b) in enumerate(encoded.pop("offset_mapping")[0]) if a < end and b > start]
        with torch.no_grad():
            states = theirs[0].auto_model(**encoded, output_hidden_states=True).hidden_states
        by_layer.append([layer[0, own].mean(axis=0).numpy() for layer in states])
    typed = [in_context(*each) for each in CONTEXTS]
    by_layer = np.array(by_layer).transpose(1, 0, 2)
    assert ours(f"model:{name}", typed) == cosines(by_layer[-1])
    assert ours(f"model:{name}#layer=2", typed) == cosines(by_layer[2])
    found = wordmap.layers(f"model:{name}", f"{typed[0]} ~ {typed[2]}")
    expected = np.vecdot(unit(by_layer[:, 0]), unit(by_layer[:, 2]))
    assert [each.cosines[0] for each in found.layers] == pytest.approx(expected, abs=1e-3)


@large
def test_e5_gets_its_two_prefixes(library):
    wordmap.embed(TEXTS[1:4], "out.npz", LARGE[1])
    theirs = library.SentenceTransformer(LARGE[1])
    hit = wordmap.query("out.npz", "who makes music").neighbours[0]
    assert hit.score == pytest.approx(
        theirs.encode("query: who makes music") @ theirs.encode(f"passage: {hit.word}"), abs=1e-3
    )


@pytest.mark.parametrize("kind", ["dense", "static"])
def test_what_onnx_cannot_run_is_run_by_sentence_transformers(library, kind):
    from sentence_transformers.sentence_transformer import modules

    base = library.SentenceTransformer(MINILM)
    parts = (
        [base[0], base[1], modules.Dense(384, 32)]
        if kind == "dense"
        else [modules.StaticEmbedding(base.tokenizer, embedding_dim=32)]
    )
    (theirs := library.SentenceTransformer(modules=parts)).save("m", create_model_card=False)
    assert ours("model:m", TEXTS) == cosines(theirs.encode(TEXTS))


def test_a_models_own_code_is_never_run(library):
    library.SentenceTransformer(MINILM).save("m", create_model_card=False)
    Path("m/own.py").write_text("open('ran', 'w')\nclass Transformer: pass")
    parts = json.loads(Path("m/modules.json").read_text())
    parts[0]["type"] = "own.Transformer"
    Path("m/modules.json").write_text(json.dumps(parts))
    with pytest.raises(wordmap.WordmapError, match="never runs"):
        wordmap.load("model:m")
    assert not Path("ran").exists()


def test_the_seventh_lesson_says_what_is_so(hub, command):
    pytest.importorskip("onnxruntime", reason='a local model needs pip install ".[embed]"')
    assert "wordmap fetch" in " ".join(command("lesson", "--check", "7", status=1).stderr.split())
    model = command("fetch", "model:Xenova/all-MiniLM-L6-v2").stdout.strip()
    assert "Every step runs" in command("lesson", "--check", "7").stdout
    nearer = {
        ("sample", "mean(it, was, not, good) ~ {mean(it, was, good), mean(it, was, bad)}"): "mean(it, was, good)",
        (model, "the film was not good ~ {the film was good, the film was bad}"): as_typed("the film was bad"),
        (model, "the dog bit the man ~ {the man bit the dog, a dog attacked a person}"): as_typed(
            "the man bit the dog"
        ),
    }
    assert {asked: wordmap.query(*asked).pairs[0].right for asked in nearer} == nearer
