"""A tokenizer's tokens, spelled so that they can be typed: a word's start is plain, and later pieces have ##."""

import codecs
from collections.abc import Collection
from typing import Any

from .unpickle import plain, text

_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
# Byte-level BPE shows each printable byte as itself, and the others as the characters from U+0100 up.
_BYTE_OF = {chr(byte): byte for byte in _PRINTABLE} | {
    chr(256 + place): byte for place, byte in enumerate(byte for byte in range(256) if byte not in _PRINTABLE)
}
codecs.register_error(
    "wordmap-hex",
    lambda error: ("".join(f"<0x{byte:02X}>" for byte in error.object[error.start : error.end]), error.end),
)


def tokenizer_tokens(content: dict[Any, Any]) -> tuple[list[str], set[str]]:
    """From tokenizer.json, or a dictionary between tokens and ids: the tokens in id order, and the special ones."""
    is_tokenizer = isinstance(content.get("model"), dict)
    entries = content["model"]["vocab"] if is_tokenizer else content
    if isinstance(entries, list):
        by_id = {index: entry[0] for index, entry in enumerate(entries)}
    elif all(isinstance(plain(value), int) for value in entries.values()):
        by_id = {plain(index): text(token) for token, index in entries.items()}
    else:
        by_id = {int(text(index)): text(token) for index, token in entries.items()}
    added = {entry["id"]: entry["content"] for entry in content.get("added_tokens") or []} if is_tokenizer else {}
    by_id |= added
    if min(by_id) < 0 or max(by_id) > 2 * len(by_id) + 1000:
        raise ValueError("the ids are not row numbers")
    return [by_id.get(index, f"<unused {index}>") for index in range(max(by_id) + 1)], set(added.values())


def readable(tokens: list[str], special: Collection[str] = ()) -> list[str]:
    def share(test: Any) -> float:
        return sum(map(test, tokens)) / max(len(tokens), 1)

    is_bytes = share(lambda token: token.startswith("Ġ")) > 0.05
    marks_ends = share(lambda token: token.endswith("</w>")) > 0.05
    if not (is_bytes or marks_ends or share(lambda token: token.startswith("▁")) > 0.05):
        return tokens
    spelled: dict[str, None] = {}
    for token in tokens:
        word = token
        if token not in special and not (token.startswith("<") and token.endswith(">") and not marks_ends):
            word = _decoded(token) if is_bytes else token.replace("▁", " ")
            if marks_ends:
                word = word.removesuffix("</w>") if word.endswith("</w>") else word + "##"
            else:
                word = (word[1:] or word) if word.startswith(" ") else "##" + word
        # " ###" and "#" would both become "###"; the later one keeps its own spelling.
        while word in spelled:
            word = token if token not in spelled else word + "#"
        spelled[word] = None
    return list(spelled)


def _decoded(token: str) -> str:
    if not all(letter in _BYTE_OF for letter in token):
        return token
    return bytes(_BYTE_OF[letter] for letter in token).decode(errors="wordmap-hex")
