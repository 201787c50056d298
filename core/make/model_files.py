"""A sentence model's files, from a folder or the hub, and what its configuration says of pooling."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

from wordmap.core.errors import WordmapError
from wordmap.core.files import read_document, user_path
from wordmap.core.formats.hub import Repository
from wordmap.core.progress import Progress

POOLINGS = {
    "cls_token": "cls",
    "max_tokens": "max",
    "mean_tokens": "mean",
    "mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "weightedmean_tokens": "weightedmean",
    "lasttoken": "lasttoken",
}
"""By sentence-transformers' older names, and in the order in which it joins them."""


class Pooling(Struct, frozen=True):
    modes: tuple[str, ...]
    normalize: bool
    longest: int
    lowercase: bool
    stated_by: str | None


class ModelFiles:
    def __init__(self, name: str, progress: Progress) -> None:
        self._folder, self._progress = user_path(name), progress
        self._hub = None if self._folder.is_dir() else Repository(name.removeprefix("hf:"), progress)
        self.name = f"{self._hub.name}, revision {self._hub.revision[:7]}" if self._hub else self._folder.name

    def get(self, *names: str) -> Path | None:
        if self._hub:
            return self._hub.get(*names)
        return next((self._folder / name for name in names if (self._folder / name).is_file()), None)

    def require(self, *names: str) -> Path:
        if path := self.get(*names):
            return path
        raise WordmapError(f"{self.name} has no {names[0]}; choose an ONNX model, such as Xenova/all-MiniLM-L6-v2.")

    def settings(self, name: str) -> Any:
        path = self.get(name)
        try:
            return json.loads(read_document(path)) if path else {}
        except ValueError:
            raise WordmapError(f"{name} of {self.name} is not valid JSON; download the model again.") from None

    def pooling(self) -> Pooling:
        """An ONNX export often leaves these files behind, and then the model that it names as its origin has them."""
        config, stating = self.settings("config.json"), self
        origin = str(config.get("_name_or_path", ""))
        if not self.get("modules.json", "1_Pooling/config.json") and re.fullmatch(r"[\w-]+/[\w.-]+", origin):
            with suppress(WordmapError):
                stating = ModelFiles(f"hf:{origin}", self._progress)
        modules = {each["type"].rsplit(".", 1)[-1]: each["path"] for each in stating.settings("modules.json")}
        if others := modules.keys() - {"Transformer", "Pooling", "Normalize"}:
            raise WordmapError(f"{self.name} has a {min(others)} layer outside its ONNX file; choose another model.")
        pooling = stating.settings(f"{modules.get('Pooling', '1_Pooling')}/config.json")
        named = pooling.get("pooling_mode") or [
            new for old, new in POOLINGS.items() if pooling.get(f"pooling_mode_{old}")
        ]
        modes = (named,) if isinstance(named, str) else tuple(named)
        if not set(modes) <= set(POOLINGS.values()):
            raise WordmapError(f"{self.name} pools by {', '.join(modes)}, which wordmap lacks; choose another model.")
        sentence = stating.settings("sentence_bert_config.json")
        bounds = [self.settings("tokenizer_config.json").get("model_max_length"), config.get("max_position_embeddings")]
        longest = sentence.get("max_seq_length") or min(filter(None, bounds), default=512)
        lowercase = bool(sentence.get("do_lower_case"))
        return Pooling(
            modes or ("mean",), "Normalize" in modules, int(longest), lowercase, stating.name if modes else None
        )
