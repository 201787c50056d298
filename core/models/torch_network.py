"""Whatever sentence-transformers can load, through PyTorch. No code that comes with a model is ever run."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from wordmap.core.arrays import Ints
from wordmap.core.errors import WordmapError
from wordmap.core.progress import Progress
from wordmap.core.space.provenance import ModelRecord
from wordmap.core.tokenizer import Tokenizer

from .backend import Backend, Flaw, Passage, States, Vectors, whole_texts
from .token_model import TokenModel


def torch_backend(folder: Path, record: ModelRecord, every_layer: bool) -> Backend:
    model = _loaded(folder, record.name, record.revision)
    parts = [type(part).__name__ for part in model]
    tokenizer = getattr(model.tokenizer, "backend_tokenizer", None) if parts[:2] == ["Transformer", "Pooling"] else None
    if tokenizer:
        network = _TorchNetwork(model, record, every_layer)
        return TokenModel(network, Tokenizer(tokenizer.to_str().encode(), record.longest), record)
    if every_layer:
        raise WordmapError(f"{record.name} is no plain transformer, so it has no layers to read; choose another model.")
    return _WholeModel(model, record)


@lru_cache(1)
def _loaded(folder: Path, name: str, _revision: str) -> Any:
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    # Its reports and bars would be written over the app. The settings are the process's, so they are put back.
    verbosity = logging.get_verbosity()
    had_bars = logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        return SentenceTransformer(str(folder), device="cpu", local_files_only=True, trust_remote_code=False).eval()
    except Exception as error:  # Neither library has a base class for its errors.
        if "trust_remote_code" in str(error):
            raise WordmapError(
                f"{name} needs code of its own, which wordmap never runs; choose another model."
            ) from None
        raise WordmapError(f"Cannot load {name} ({str(error)[:200]}); check that it is a model for text.") from None
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()


class _TorchNetwork:
    uses_all_cores = True

    def __init__(self, model: Any, record: ModelRecord, every_layer: bool) -> None:
        self._model = model
        self._record = record
        self._every_layer = every_layer

    def run(self, ids: Ints) -> States:
        import torch

        inputs = {"input_ids": torch.from_numpy(ids), "attention_mask": torch.ones(ids.shape, dtype=torch.long)}
        try:
            with torch.inference_mode():
                if self._record.head and not self._every_layer:
                    features = self._model(inputs)
                    return States([_array(features["token_embeddings"])], _array(features["sentence_embedding"]))
                output = self._model[0].auto_model(**inputs, output_hidden_states=self._every_layer)
                layers = output.hidden_states if self._every_layer else [output.last_hidden_state]
                return States([_array(layer) for layer in layers])
        except (AttributeError, IndexError, RuntimeError, TypeError, ValueError) as error:
            cause = str(error)[:200]
            raise WordmapError(
                f"{self._record.name} cannot encode this text ({cause}); choose a text encoder."
            ) from None


class _WholeModel:
    """One that is built in some other way, such as a table of static vectors. It does its own pooling."""

    def __init__(self, model: Any, record: ModelRecord) -> None:
        self._model = model
        self._record = record

    def embed(self, passages: Sequence[Passage], prompt: str, progress: Progress) -> Vectors:
        texts = whole_texts(passages, self._record.name)
        progress.update("Embedding")
        rows = self._model.encode(texts, prompt="", show_progress_bar=False)
        flaws: dict[int, Flaw] = {place: "cut" for place, text in enumerate(texts) if self._is_cut(text)}
        return Vectors(np.asarray(rows, np.float32)[:, None], flaws)

    def _is_cut(self, text: str) -> bool:
        longest = self._model.max_seq_length or np.inf
        # No token is shorter than a byte, but for the few that frame a text.
        if len(text.encode()) + 4 < longest:
            return False
        return bool(self._model.preprocess([text])["input_ids"].shape[-1] >= longest)


def _array(tensor: Any) -> Any:
    return tensor.float().numpy()
