"""The last block of a report: all that is needed to compute its entries again, and to tell whether it was edited."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
import xxhash
from msgspec import Struct, structs

from wordmap.core import version
from wordmap.core.errors import WordmapError
from wordmap.core.session.entry import Entry, Remarks
from wordmap.core.session.word_lists import Words, with_key, with_words
from wordmap.core.space.space import SpaceRef

from .data import safe_json
from .markdown import fenced

FORMAT = "wordmap-report"
VERSION = 2
_START = re.compile(rf'\{{\s*"format":\s*"{FORMAT}",\s*"version":\s*(\d{{1,9}})')
_END = re.compile(r"\n\s*(?:`{3,}|~{3,})\s*(?:\n|$)\s*(?:</details>)?")
_OPENING = re.compile(r"(?:<details>\s*(?:<summary>.{0,200}?</summary>)?\s*)?(?:`{3,}|~{3,})\w*\s*\Z", re.DOTALL)
_DIGESTS_A_LINE = 12


class RecipeEntry(Struct, frozen=True, omit_defaults=True):
    request: dict[str, Any]
    spaces: tuple[int, ...]
    """Indexes into the recipe's spaces."""
    remarks: Remarks = Remarks()
    revision: int = 1
    figures: dict[str, Any] = {}


class Recipe(Struct, frozen=True):
    format: str
    version: int
    wordmap: str
    spaces: tuple[SpaceRef, ...]
    entries: tuple[RecipeEntry, ...]
    author: str = ""
    lists: dict[str, Words] = {}
    digests: tuple[str, ...] = ()
    """Of each generated piece of text, in order, with blanks between them. Version 1 has none."""
    pictures: dict[str, str] = {}
    """The digest of each picture, by its file's name."""
    check: str = ""
    """A digest of all the rest but the remarks, which ties the text's digests to these figures and spaces."""
    is_intact: bool = True
    """Whether `check` fits. It is found on reading, and never written."""


def recipe_block(entries: Sequence[Entry], digests: Sequence[str], pictures: dict[str, str], author: str) -> str:
    """Folded away, with a line for each space and each entry."""
    # Two copies of one space keep their own names.
    refs = {(ref.fingerprint, ref.name): structs.replace(ref, source="") for entry in entries for ref in entry.spaces}
    indexes = {key: index for index, key in enumerate(refs)}
    lists: dict[str, Words] = {}
    saved = []
    for entry in entries:
        spaces = tuple(indexes[ref.fingerprint, ref.name] for ref in entry.spaces)
        saved.append(RecipeEntry(with_key(entry.request, lists), spaces, entry.remarks, entry.revision, entry.figures))
    digest_lines = [" ".join(digests[i : i + _DIGESTS_A_LINE]) for i in range(0, len(digests), _DIGESTS_A_LINE)]
    fields = [
        json.dumps({"format": FORMAT, "version": VERSION, "wordmap": version.VERSION}).removesuffix("}"),
        *([f' "author": {_json_lines([author]).strip()}'] if author else []),
        f' "spaces": [\n{_json_lines(refs.values())}\n ]',
        f' "entries": [\n{_json_lines(saved)}\n ]',
        f' "lists":\n{_json_lines([lists])}',
        f' "pictures":\n{_json_lines([pictures])}',
        f' "digests": [\n{_json_lines(digest_lines)}\n ]',
    ]
    check = _check_of(",\n".join(fields) + "}")
    fields.append(f' "check": "{check}"}}')
    summary = "<summary>Recipe: <code>wordmap replay</code> re-runs this report</summary>"
    body = fenced(",\n".join(fields), "json")
    return f"<details>\n{summary}\n\n{body}\n\n</details>"


def _check_of(body: str) -> str:
    fields = msgspec.json.decode(body)
    fields.pop("check", None)
    for entry in fields["entries"]:
        entry.pop("remarks", None)
    # Wrapping may change the blanks within a text.
    return xxhash.xxh3_64_hexdigest(b"".join(msgspec.json.encode(fields).split()))


def _json_lines(items: Iterable[object]) -> str:
    # A "<" could close the HTML around the block for a careless reader.
    return ",\n".join("  " + safe_json(msgspec.to_builtins(item)).replace("<", r"\u003c") for item in items)


def split_off_recipe(text: str, name: str) -> tuple[str, Recipe]:
    """The report without its recipe's block, and the recipe. `name` is the file's, for messages."""
    # The recipe comes last, so a quotation of one in the prose is passed over.
    *_, start = [None, *_START.finditer(text)]
    if start is None:
        raise WordmapError(f"{name} holds no recipe; replay needs a report that wordmap exported, with its last block.")
    if int(start[1]) > VERSION:
        raise WordmapError(f"{name} is of report format {start[1]}; open it with a newer wordmap.")
    body, *after = _END.split(text[start.start() :], maxsplit=1)
    opening = _OPENING.search(text, max(start.start() - 400, 0), start.start())
    before = text[: (opening or start).start()]
    try:
        return "\n\n".join([before, *after]), _decoded(body)
    except (msgspec.DecodeError, RecursionError, KeyError) as error:
        raise WordmapError(f"The recipe in {name} is damaged ({error}); export the session again.") from None


def _decoded(body: str) -> Recipe:
    # An editor may have wrapped its lines.
    body = re.sub(r"\s*\n\s*", " ", body)
    recipe = msgspec.json.decode(body, type=Recipe)
    if not recipe.entries:
        raise msgspec.ValidationError("it holds no entry")
    if recipe.version > 1 and not recipe.digests:
        raise msgspec.ValidationError("it holds no digests")
    known = set(range(len(recipe.spaces)))
    if any(not entry.spaces or not set(entry.spaces) <= known for entry in recipe.entries):
        raise msgspec.ValidationError("an entry names no known space")
    entries = [structs.replace(entry, request=with_words(entry.request, recipe.lists)) for entry in recipe.entries]
    is_intact = not recipe.digests or recipe.check == _check_of(body)
    return structs.replace(recipe, entries=tuple(entries), is_intact=is_intact)
