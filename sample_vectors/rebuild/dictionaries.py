"""SCOWL and WordNet, from the files of Debian's packages scowl and wordnet-base."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

PartOfSpeech = Literal["noun", "verb", "adj"]
_SENSE_KEY_TYPES: dict[PartOfSpeech, str] = {"noun": "1", "verb": "2", "adj": "35"}


class Scowl(NamedTuple):
    """Spelling lists in sizes from 10, the commonest words, to 95."""

    folder: Path

    def words(self, size: int, *kinds: str) -> set[str]:
        """All of this size or less. The kinds are words, upper, proper-names and abbreviations."""
        found: set[str] = set()
        for path in self.folder.iterdir():
            name = re.fullmatch(r"(?:english|american|british|variant_1)-([a-z-]+)\.(\d+)", path.name)
            if name and name[1] in kinds and int(name[2]) <= size:
                found.update(path.read_text(encoding="utf-8").split())
        return {word for word in found if word.isascii() and word.isalpha()}


class Sense(NamedTuple):
    names: list[str]
    narrower: list[str]
    """The offsets of its kinds and its instances."""


class WordNet:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._senses = dict(map(_sense, self._records("data.noun")))
        # A line of the index ends with the offsets of the word's senses, the commonest first.
        self._offsets = {fields[0]: fields[-int(fields[2]) :] for fields in self._records("index.noun")}

    def _records(self, name: str) -> list[list[str]]:
        """The licence stands in the lines that begin with a blank."""
        lines = (self._folder / name).read_text(encoding="ascii").splitlines()
        return [line.partition(" | ")[0].split() for line in lines if not line.startswith(" ")]

    def senses_under(self, nouns: Iterable[tuple[str, int]]) -> list[Sense]:
        """All kinds and instances of these senses, each given as a noun and the number of its sense."""
        waiting = [self._offsets[noun][number - 1] for noun, number in nouns]
        found: dict[str, Sense] = {}
        while waiting:
            offset = waiting.pop()
            if offset not in found:
                found[offset] = self._senses[offset]
                waiting += found[offset].narrower
        return list(found.values())

    def names_under(self, nouns: Iterable[tuple[str, int]]) -> list[str]:
        return [name for sense in self.senses_under(nouns) for name in sense.names]

    def spelling(self, noun: str) -> str:
        """With the capitals of its first sense. The index has all in lower case."""
        offsets = self._offsets.get(noun.replace(" ", "_"), [])
        names = self._senses[offsets[0]].names if offsets else []
        return next((name for name in names if name.lower() == noun), noun)

    def counts(self, part: PartOfSpeech) -> Counter[str]:
        """How often each word occurs in WordNet's tagged texts."""
        counts: Counter[str] = Counter()
        for key, _, count in self._records("cntlist.rev"):
            word, _, sense = key.partition("%")
            if sense[0] in _SENSE_KEY_TYPES[part]:
                counts[word.replace("_", " ")] += int(count)
        return counts

    def irregular_forms(self, part: PartOfSpeech) -> dict[str, str]:
        """The base of each, as swim for swam."""
        return {form: base for form, base, *_ in self._records(f"{part}.exc")}


def _sense(fields: list[str]) -> tuple[str, Sense]:
    """A line of data.noun has an offset, two fields, a count of names, two fields a name, and four a pointer."""
    names_end = 4 + 2 * int(fields[3], 16)
    names = [name.replace("_", " ") for name in fields[4:names_end:2]]
    pointers = fields[names_end + 1 :]
    narrower = [offset for kind, offset in zip(pointers[::4], pointers[1::4], strict=False) if kind in ("~", "~i")]
    return fields[0], Sense(names, narrower)
