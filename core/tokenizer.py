"""A model's tokenizer. It runs on both major versions of `tokenizers`, since transformers still needs the older."""

from typing import Any

import msgspec
from msgspec import Struct


class _Model(Struct):
    unk_token: str | None = None
    unk_id: int | None = None


class _Description(Struct):
    model: _Model


class Tokenizer:
    """From the content of a tokenizer.json."""

    def __init__(self, description: bytes, longest: int) -> None:
        import tokenizers

        library: Any = tokenizers
        self._tokenizer = library.Tokenizer.from_str(description.decode())
        if hasattr(self._tokenizer, "compile"):
            self._tokenizer = self._tokenizer.compile()
            self._settings = {"padding": None, "truncation": library.Truncation(longest)}
        else:
            self._tokenizer.no_padding()
            self._tokenizer.enable_truncation(longest)
            self._settings = {}
        model = msgspec.json.decode(description, type=_Description).model
        self._unknown = self._tokenizer.token_to_id(model.unk_token) if model.unk_token else model.unk_id

    def ids(self, texts: list[str], special: bool = True) -> list[list[int]]:
        """Cut at the model's length. `special` adds the tokens that frame a text, such as [CLS]."""
        return [each.ids for each in self._tokenizer.encode_batch(texts, add_special_tokens=special, **self._settings)]

    def has_unknown(self, ids: list[int]) -> bool:
        return self._unknown in ids

    def is_unreadable(self, ids: list[int]) -> bool:
        """Whether nothing is left of a text without its frame, or only punctuation beside unknown tokens."""
        known = [each for each in ids if each != self._unknown]
        return len(known) < max(len(ids), 1) and not any(map(str.isalnum, self._tokenizer.decode(known)))
