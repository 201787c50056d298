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
_COUNTING_FROM_TWO = ("roberta", "xlm-roberta", "camembert", "mpnet")
"""Models whose first two positions are never used."""


class Pooling(Struct, frozen=True):
    modes: tuple[str, ...]
    normalize: bool
    longest: int
    lowercase: bool
    stated_by: str | None
    prompt: str
    """What sentence-transformers puts before every text by default."""
    includes_prompt: bool
    other_layer: str | None
    """One that follows the pooling, such as Dense."""


class ModelFiles:
    def __init__(self, name: str, progress: Progress) -> None:
        self._folder = user_path(name)
        self._progress = progress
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
        try:
            return self._pooling()
        except (AttributeError, KeyError, TypeError, ValueError, OverflowError):
            raise WordmapError(f"The configuration of {self.name} is not as expected; download it again.") from None

    def _longest(self, config: Any) -> int:
        # transformers writes 1e30 where it knows no limit.
        stated = self.settings("tokenizer_config.json").get("model_max_length")
        positions = config.get("max_position_embeddings")
        if positions and config.get("model_type") in _COUNTING_FROM_TWO:
            positions -= 2
        return int(min((each for each in (stated, positions) if each and each < 1e9), default=512))

    def _pooling(self) -> Pooling:
        """An ONNX export often leaves these files behind, and then the model that it names as its origin has them."""
        config = self.settings("config.json")
        stating = self
        origin = str(config.get("_name_or_path", ""))
        if not self.get("modules.json", "1_Pooling/config.json") and re.fullmatch(r"[\w-]+/[\w.-]+", origin):
            with suppress(WordmapError):
                stating = ModelFiles(f"hf:{origin}", self._progress)
        modules = {each["type"].rsplit(".", 1)[-1]: each["path"] for each in stating.settings("modules.json")}
        pooling = stating.settings(f"{modules.get('Pooling', '1_Pooling')}/config.json")
        named = pooling.get("pooling_mode") or [
            new for old, new in POOLINGS.items() if pooling.get(f"pooling_mode_{old}")
        ]
        modes = (named,) if isinstance(named, str) else tuple(named)
        if not set(modes) <= set(POOLINGS.values()):
            raise WordmapError(f"{self.name} pools by {', '.join(modes)}, which wordmap lacks; choose another model.")
        sentence = stating.settings("sentence_bert_config.json")
        prompts = stating.settings("config_sentence_transformers.json")
        default_prompt = prompts.get("default_prompt_name")
        return Pooling(
            modes=modes or ("mean",),
            normalize="Normalize" in modules,
            longest=int(sentence.get("max_seq_length") or self._longest(config)),
            lowercase=bool(sentence.get("do_lower_case")),
            stated_by=stating.name if modes else None,
            prompt=str(prompts["prompts"][default_prompt]) if default_prompt else "",
            includes_prompt=bool(pooling.get("include_prompt", True)),
            other_layer=min(modules.keys() - {"Transformer", "Pooling", "Normalize"}, default=None),
        )
