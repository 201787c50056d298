"""A model of two blocks that can be worked out by hand. Each block adds a share of the text's mean to every token."""

import json
from pathlib import Path

import numpy as np
import pytest

VOCABULARY = ["[UNK]", "[CLS]", "[SEP]", "query", "mouse", "sofa", "used", "[", "]", ".", "passage", ":", ",", "?"]
VOCABULARY += [*"abcdefghijklmnopqrstuvwxyz", *(f"##{letter}" for letter in "abcdefghijklmnopqrstuvwxyz")]
TABLE = np.random.default_rng(0).standard_normal((len(VOCABULARY), 16)).astype(np.float32)
TOKENIZER = {
    "version": "1.0",
    "added_tokens": [],
    "normalizer": {"type": "Lowercase"},
    "pre_tokenizer": {"type": "BertPreTokenizer"},
    "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
    "model": {
        "type": "WordPiece",
        "vocab": {token: i for i, token in enumerate(VOCABULARY)},
        "unk_token": "[UNK]",
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100,
    },
}


def states(*tokens, mixing=0.0):
    """For each layer, each token's vector."""
    layers = [TABLE[[VOCABULARY.index(token) for token in tokens]].astype(float)]
    for _ in range(2):
        layers.append(layers[-1] + mixing * layers[-1].mean(axis=0))
    return layers


def make(folder="m", mixing=0.0, pools=False, past=False, **configurations):
    pytest.importorskip("onnxruntime", reason='a local model needs pip install ".[embed]"')
    from onnx import TensorProto, helper, numpy_helper, save

    value = helper.make_tensor_value_info
    names = ["state0", "state1", "last_hidden_state"]
    nodes = [helper.make_node("Gather", ["table", "input_ids"], [names[0]], "/embeddings/Gather")]
    for n in range(2):
        nodes += [
            helper.make_node("ReduceMean", [names[n]], [f"mean{n}"], f"/layer.{n}/Mean", axes=[1]),
            helper.make_node("Mul", [f"mean{n}", "mixing"], [f"mixed{n}"], f"/layer.{n}/Mul"),
            helper.make_node("Add", [f"mixed{n}", names[n]], [names[n + 1]], f"/layer.{n}/Add"),
        ]
    inputs = [value("input_ids", TensorProto.INT64, ["texts", "tokens"])]
    inputs += [value("past_key_values.0.key", TensorProto.FLOAT, ["texts", 2, "past", 8])] * past
    outputs = [value("last_hidden_state", TensorProto.FLOAT, None)]
    if pools:
        nodes.append(helper.make_node("ReduceMax", ["last_hidden_state"], ["sentence_embedding"], axes=[1], keepdims=0))
        outputs.append(value("sentence_embedding", TensorProto.FLOAT, None))
    weights = [numpy_helper.from_array(TABLE, "table"), numpy_helper.from_array(np.array(mixing, np.float32), "mixing")]
    graph = helper.make_graph(nodes, "m", inputs, outputs, weights)
    Path(folder, "1_Pooling").mkdir(parents=True)
    save(helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)]), f"{folder}/model.onnx")
    for name, content in {"tokenizer": TOKENIZER, **configurations}.items():
        Path(folder, f"{name.replace('pooling', '1_Pooling/config')}.json").write_text(json.dumps(content))
    return folder
