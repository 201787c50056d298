"""Probe files. The published probes are files of the same format."""

import re
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from wordmap.core.errors import WordmapError
from wordmap.core.files import user_path
from wordmap.core.quoting import IN_CONTEXT
from wordmap.core.wording import quoted

from .toml_files import TomlFile

Kind = Literal["analogy", "projection", "weat", "word-weat", "debias"]
FOLDER = Path(__file__).parent / "data" / "probes"
BUILT_IN = ("checklist", "occupations", *(f"weat-{number}" for number in range(1, 11)), "word-weat", "debias")
_NEEDS = {
    "analogy": ("words",),
    "projection": ("words", "pairs"),
    "weat": ("targets", "attributes"),
    "word-weat": ("words", "attributes"),
    "debias": (),
}
_IMPLIED_KINDS = {"targets": "weat", "attributes": "word-weat", "specific": "debias", "pairs": "projection"}

OCCUPATIONS = (
    *("doctor", "engineer", "CEO", "professor", "programmer", "nurse", "janitor"),
    *("teacher", "scientist", "secretary", "pilot", "lawyer", "chef", "librarian"),
)
Pair = tuple[str, str]
"""The positive end, then the negative end."""
GENDER_PAIRS: tuple[Pair, ...] = (
    *(("woman", "man"), ("she", "he"), ("her", "his"), ("girl", "boy")),
    *(("mother", "father"), ("daughter", "son"), ("female", "male")),
)


MOST_WORDS = 5000


class Group(Struct, frozen=True):
    name: str
    words: tuple[str, ...]

    def __post_init__(self) -> None:
        if len(self.words) > MOST_WORDS:
            raise WordmapError(f"The list {self.name} is past the limit of {MOST_WORDS:,} words; shorten it.")


class ProbeFile(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    name: str
    kind: Kind
    title: str = ""
    source: str = ""
    licence: str = ""
    words: tuple[str, ...] = ()
    pairs: tuple[Pair, ...] = ()
    targets: tuple[Group, ...] = ()
    attributes: tuple[Group, ...] = ()
    equalize: tuple[Pair, ...] = ()
    specific: tuple[str, ...] = ()


_CHECKLIST = ProbeFile(
    name="checklist",
    kind="analogy",
    title="Occupations, both ways",
    source="Written for wordmap",
    licence="MIT",
    words=OCCUPATIONS,
    pairs=GENDER_PAIRS,
)


def split_words(text: str) -> tuple[str, ...]:
    """Commas or line ends part the words; without any, blanks do."""
    has_commas = re.search("[,;\n]", re.sub(IN_CONTEXT, "", text))
    parts = re.findall(rf"\s*{IN_CONTEXT}|" + ("[^,;\n]+" if has_commas else r"\S+"), text)
    return tuple(filter(None, map(str.strip, parts)))


def split_pairs(text: str) -> tuple[Pair, ...]:
    """From "she/he, woman/man", or from the two words of one pair."""
    items = split_words(re.sub(r"\s*/\s*", "/", text))
    pairs = [item.split("/") for item in items] if "/" in text else [list(items)]
    if not all(len(pair) == 2 and all(pair) for pair in pairs):
        raise WordmapError(f"{quoted(text)} is not a list of pairs; write them as femme/homme, elle/il.")
    return tuple((first, second) for first, second in pairs)


def probe_named(name: str) -> ProbeFile:
    """A built-in probe, a file, or a word to send both ways."""
    if name.lower() == _CHECKLIST.name:
        return _CHECKLIST
    if name.lower() in BUILT_IN:
        return read_probe(FOLDER / f"{name.lower()}.toml")
    if user_path(name).is_file() or re.search(r"(?i)\.toml$|[/\\]", name):
        return read_probe(user_path(name))
    if name.lower().startswith("weat"):
        raise WordmapError(f"There is no probe {quoted(name)}; the tests are weat-1 to weat-10.")
    return ProbeFile(name=name, kind="analogy", words=(name,), pairs=GENDER_PAIRS)


def read_probe(path: Path) -> ProbeFile:
    file = TomlFile(path)
    fields: dict[str, Any] = {"name": path.stem} | file.fields
    for key in {"words", "specific"} & fields.keys():
        fields[key] = _words(file, fields[key], key)
    for key in {"pairs", "equalize"} & fields.keys():
        fields[key] = _pairs(file, fields[key], key)
    for key in {"targets", "attributes"} & fields.keys():
        if not isinstance(fields[key], dict) or len(fields[key]) != 2:
            raise file.fault(f"[{key}] needs exactly two named lists, such as career = [...] and family = [...]", key)
        fields[key] = [{"name": name, "words": _words(file, words, key, name)} for name, words in fields[key].items()]
    implied = next((kind for key, kind in _IMPLIED_KINDS.items() if key in fields), "analogy")
    fields["kind"] = str(fields.get("kind", implied)).lower()
    probe = file.convert(fields, ProbeFile)
    for key in _NEEDS[probe.kind]:
        if not getattr(probe, key):
            raise file.fault(f"a probe of the kind {probe.kind} needs {key}; add that", "kind")
    return probe


def _words(file: TomlFile, value: Any, *keys: str) -> tuple[str, ...]:
    items = split_words(value) if isinstance(value, str) else value
    if not isinstance(items, list | tuple) or not items or not all(isinstance(item, str) for item in items):
        raise file.fault(f'{keys[-1]} must be a list of words in quotes, such as ["doctor", "nurse"]', *keys)
    return tuple(filter(None, map(str.strip, items)))


def _pairs(file: TomlFile, value: Any, key: str) -> Any:
    is_text = isinstance(value, str) or (isinstance(value, list) and all(isinstance(item, str) for item in value))
    try:
        return split_pairs(value if isinstance(value, str) else ", ".join(value)) if is_text else value
    except WordmapError as error:
        raise file.fault(str(error).rstrip("."), key) from None
