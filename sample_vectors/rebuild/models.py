"""What two pretrained models can tell about a word."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from sentence_transformers import SentenceTransformer
from transformers import AutoTokenizer, GPT2LMHeadModel, GPT2Model

from wordmap.core.arrays import Floats, unit

GPT2 = "openai-community/gpt2"
GPT2_REVISION = "607a30d783dfa663caf39e06633721c8d4cfcd7e"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MINILM_REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"

_BLOCKS = 4
_BATCH = 512
# GPT-2's state at the first place of a text is unlike any other, so a full stop stands there.
_FIRST_TOKEN = "."


def chance_of_ending(words: Sequence[str]) -> Floats:
    """For each one-token word, GPT-2's probability that no more letters follow. For "includ" it is near 0."""
    tokenizer = AutoTokenizer.from_pretrained(GPT2, revision=GPT2_REVISION)
    model = GPT2LMHeadModel.from_pretrained(GPT2, revision=GPT2_REVISION)
    tokens = tokenizer.convert_ids_to_tokens(list(range(len(tokenizer))))
    is_more_letters = torch.tensor([token[0].isascii() and token[0].isalpha() for token in tokens])
    texts = torch.tensor([tokenizer.convert_tokens_to_ids([_FIRST_TOKEN, "Ġ" + word]) for word in words])
    chances = []
    with torch.inference_mode():
        for batch in texts.split(_BATCH):
            next_token = model(batch, logits_to_keep=1).logits[:, -1].softmax(-1)
            chances.append(1 - next_token[:, is_more_letters].sum(1).numpy())
    return np.concatenate(chances)


def minilm_words() -> set[str]:
    """Its tokens, in lower case. They are the commonest words of Wikipedia and of novels."""
    return set(AutoTokenizer.from_pretrained(MINILM, revision=MINILM_REVISION).get_vocab())


def describe(words: Sequence[str]) -> Floats:
    """(words, 384 + 768): MiniLM's vector and GPT-2's state side by side, each of length 1."""
    minilm = SentenceTransformer(MINILM, revision=MINILM_REVISION, device="cpu")
    return np.hstack([unit(np.asarray(minilm.encode(list(words), batch_size=_BATCH))), unit(_gpt2_states(words))])


def _gpt2_states(words: Sequence[str]) -> Floats:
    """After the first few blocks, at each word's last token, where GPT-2 has put its pieces together."""
    model = GPT2Model.from_pretrained(GPT2, revision=GPT2_REVISION)
    model.h = model.h[:_BLOCKS]
    model.ln_f = torch.nn.Identity()
    texts = _in_pieces(words)
    states = np.empty((len(words), model.config.n_embd), np.float32)
    by_length = sorted(range(len(texts)), key=lambda index: len(texts[index]))
    with torch.inference_mode():
        for _, same_length in groupby(by_length, key=lambda index: len(texts[index])):
            for batch in torch.tensor(list(same_length)).split(_BATCH):
                indexes = batch.tolist()
                output = model(torch.tensor([texts[index] for index in indexes]), use_cache=False)
                states[indexes] = output.last_hidden_state[:, -1].numpy()
    return states


def _in_pieces(words: Sequence[str]) -> list[list[int]]:
    """Token ids. The words to estimate have several tokens, so a word of one is cut where its last merge joined it."""
    tokenizer = AutoTokenizer.from_pretrained(GPT2, revision=GPT2_REVISION)
    merges = Path(hf_hub_download(GPT2, "merges.txt", revision=GPT2_REVISION)).read_text(encoding="utf-8")
    halves = {merge.replace(" ", ""): merge.split(" ") for merge in merges.splitlines()[1:]}
    texts = []
    for word in words:
        tokens = tokenizer.tokenize(" " + word)
        pieces = halves[tokens[0]] if len(tokens) == 1 else tokens
        texts.append(tokenizer.convert_tokens_to_ids([_FIRST_TOKEN, *pieces]))
    return texts
