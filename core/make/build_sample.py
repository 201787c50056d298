"""Rebuild the `sample` space from GPT-2's input table: python -m wordmap.core.make.build_sample FOLDER"""

import json
import re
import sys
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import safe_open

from wordmap.core.arrays import Floats, signed, unit

MODEL = "openai-community/gpt2"
REVISION = "607a30d783dfa663caf39e06633721c8d4cfcd7e"
DIMENSIONS = 256
SAME_WORD = 0.4
NAMES_IN_WEAT_6 = {"Bill", "Ann"}


def whole_words() -> tuple[list[str], Floats]:
    """The tokens that are a leading space and two or more ASCII letters, in id order."""
    vocabulary = json.loads(Path(hf_hub_download(MODEL, "vocab.json", revision=REVISION)).read_bytes())
    ids = {token[1:]: id_ for token, id_ in vocabulary.items() if re.fullmatch("Ġ[A-Za-z]{2,}", token)}
    words = sorted(ids, key=ids.__getitem__)
    with safe_open(hf_hub_download(MODEL, "model.safetensors", revision=REVISION), "numpy") as tensors:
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


def main(folder: Path) -> None:
    words, rows = whole_words()
    rows = reduced(rows)
    kept = distinct(words, rows)
    np.save(folder / "sample.npy", rows[kept])
    (folder / "sample.words").write_text("".join(words[row] + "\n" for row in kept), encoding="ascii", newline="\n")
    print(f"{len(kept):,} of {len(words):,} words, {DIMENSIONS} dimensions")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
