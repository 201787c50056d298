"""`sample-raw`: the rows of GPT-2's input table that look like words, in 256 dimensions."""

import json
import re
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import safe_open

from wordmap.core.arrays import Floats, signed, unit

from .models import GPT2, GPT2_REVISION

DIMENSIONS = 256
SAME_WORD = 0.4
NAMES_IN_WEAT_6 = {"Bill", "Ann"}


def word_like_tokens() -> tuple[list[str], Floats]:
    """The tokens that are a leading space and two or more ASCII letters, in id order."""
    vocabulary = json.loads(Path(hf_hub_download(GPT2, "vocab.json", revision=GPT2_REVISION)).read_bytes())
    ids = {token[1:]: id_ for token, id_ in vocabulary.items() if re.fullmatch("Ġ[A-Za-z]{2,}", token)}
    words = sorted(ids, key=ids.__getitem__)
    with safe_open(hf_hub_download(GPT2, "model.safetensors", revision=GPT2_REVISION), "numpy") as tensors:
        return words, tensors.get_tensor("wte.weight")[[ids[word] for word in words]].astype(np.float64)


def reduced(rows: Floats) -> Floats:
    centred = rows - rows.mean(axis=0)
    axes = signed(np.linalg.eigh(centred.T @ centred)[1].T[::-1])
    return np.asarray(centred @ axes[1 : DIMENSIONS + 1].T, np.float16)


def distinct(words: list[str], rows: Floats) -> list[int]:
    """Without each capitalised form that only repeats an earlier spelling."""
    units = unit(rows.astype(np.float64))
    earliest: dict[str, int] = {}
    kept = []
    for row, word in enumerate(words):
        first = earliest.setdefault(word.lower(), row)
        if first == row or word.islower() or word in NAMES_IN_WEAT_6 or units[row] @ units[first] < SAME_WORD:
            kept.append(row)
    return kept


def raw_sample() -> tuple[list[str], Floats]:
    words, rows = word_like_tokens()
    rows = reduced(rows)
    kept = distinct(words, rows)
    return [words[row] for row in kept], rows[kept]
