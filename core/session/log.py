"""A session: an append-only log of JSON lines, in a file that only one process writes."""

import os
import time
from collections.abc import Iterable, Iterator
from operator import itemgetter
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from wordmap.core.errors import WordmapError, wrap_os_errors
from wordmap.core.files import HOME_ADVICE, data_folder, user_path
from wordmap.core.inputs import note_inputs
from wordmap.core.saving import replacing
from wordmap.core.sources.built_in import with_present_name
from wordmap.core.wording import counted

from .entry import Entry, in_lesson_order
from .word_lists import Words, with_key, with_words

FORMAT = "wordmap-session"
VERSION = 2


class _Header(Struct):
    format: str
    version: int


class _Change(Struct, omit_defaults=True):
    """Puts an entry under a number, or with no entry removes it."""

    number: int
    entry: Entry | None
    lists: dict[str, Words] = {}
    """Those word lists of the entry that no earlier line holds."""
    author: str | None = None
    """A line that sets this has the number 0, and no entry."""


class Session:
    def __init__(self) -> None:
        self.path = data_folder("sessions") / f"{time.strftime('%Y-%m-%d-%H%M%S')}-{os.urandom(3).hex()}.jsonl"
        self.author = ""
        self._entries: dict[int, Entry] = {}
        self._removed: list[tuple[int, Entry]] = []
        self._last_number = 0
        self._is_on_disk = False
        self._saved_lists: dict[str, Words] = {}

    def __len__(self) -> int:
        return len(self._entries)

    def __contains__(self, number: int) -> bool:
        return number in self._entries

    def __getitem__(self, number: int) -> Entry:
        return self._entries[number]

    def items(self) -> list[tuple[int, Entry]]:
        return in_lesson_order(sorted(self._entries.items()), itemgetter(1))

    def entries(self) -> list[Entry]:
        return [entry for _, entry in self.items()]

    def number_of(self, entry: Entry) -> int | None:
        return next((number for number, kept in self._entries.items() if kept.repeats(entry)), None)

    def add(self, *entries: Entry) -> None:
        self._apply([_Change(self._last_number + place, entry) for place, entry in enumerate(entries, 1)])

    def replace(self, number: int, entry: Entry) -> None:
        self._apply([_Change(number, entry)])

    def remove(self, number: int) -> None:
        self._removed.append((number, self._entries[number]))
        self._apply([_Change(number, None)])

    def sign(self, author: str) -> None:
        if author != self.author:
            self.author = author
            self._apply([_Change(0, None, author=author)])

    def undo(self) -> Entry | None:
        """Bring back the entry that was removed last."""
        if not self._removed:
            return None
        number, entry = self._removed.pop()
        self.replace(number, entry)
        return entry

    def _apply(self, changes: list[_Change]) -> None:
        """Memory comes first: if the disk fails the entries can still be exported, and the next change saves all."""
        _play(changes, self._entries)
        self._last_number = max(self._last_number, 0, *(change.number for change in changes))
        was_on_disk = self._is_on_disk and os.path.exists(self.path)
        self._is_on_disk = False
        encode = msgspec.json.Encoder().encode_lines
        with wrap_os_errors(f"save the session in {self.path.parent}", f"export it, or {HOME_ADVICE}"):
            if was_on_disk:
                with self.path.open("ab") as file:
                    file.write(encode(map(self._as_saved, changes)))
            else:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                self._saved_lists = {}
                lines = [self._as_saved(_Change(*item)) for item in self.items()]
                lines += [_Change(0, None, author=self.author)] if self.author else []
                with replacing(self.path, overwrite=True, private=True) as draft:
                    draft.write_bytes(encode([_Header(FORMAT, VERSION), *lines]))
        self._is_on_disk = True

    def _as_saved(self, change: _Change) -> _Change:
        if change.entry is None:
            return change
        known = set(self._saved_lists)
        entry = structs.replace(change.entry, request=with_key(change.entry.request, self._saved_lists))
        return _Change(change.number, entry, {key: self._saved_lists[key] for key in self._saved_lists.keys() - known})


def _play(changes: Iterable[_Change], entries: dict[int, Entry]) -> None:
    for change in changes:
        if change.entry is None:
            entries.pop(change.number, None)
        else:
            entries[change.number] = change.entry


class Saved(Struct):
    entries: list[Entry]
    notes: list[str]
    author: str = ""


def read_session(path: Path) -> Saved:
    entries: dict[int, Entry] = {}
    lists: dict[str, Words] = {}
    damaged = 0
    author = ""
    note_inputs(path)
    with wrap_os_errors(f"read {path}", "check the path"), path.open("rb") as file:
        try:
            header = msgspec.json.decode(file.readline(1000).removeprefix(b"\xef\xbb\xbf"), type=_Header)
        except (msgspec.DecodeError, UnicodeError):
            header = None
        if header is None or header.format != FORMAT:
            raise WordmapError(f"{path.name} is not a wordmap session; they are kept in {data_folder('sessions')}.")
        if header.version > VERSION:
            raise WordmapError(f"{path.name} is of session format {header.version}; open it with a newer wordmap.")
        decode = msgspec.json.Decoder(_Change).decode
        for line in filter(bytes.strip, file):
            try:
                change = decode(line)
                lists |= change.lists
                author = author if change.author is None else change.author
                if change.entry:
                    request = with_words(change.entry.request, lists)
                    spaces = tuple(map(with_present_name, change.entry.spaces))
                    change.entry = structs.replace(change.entry, request=request, spaces=spaces)
                _play([change], entries)
            except (msgspec.DecodeError, UnicodeError, KeyError, RecursionError):
                damaged += 1
    notes = [f"Skipped {counted(damaged, 'damaged line')} of {path.name}."] if damaged else []
    return Saved([entry for _, entry in sorted(entries.items())], notes, author)


def find_session(name: str) -> Path:
    """A path, or the name of a file in the sessions folder."""
    kept = data_folder("sessions") / f"{name.removesuffix('.jsonl')}.jsonl"
    return kept if not os.path.exists(name) and os.path.exists(kept) else user_path(name)


def latest_lessons(other_than: Path) -> Saved | None:
    """The lesson entries of the last session that had any."""
    for saved in _newest_first(other_than):
        if entries := [entry for entry in saved.entries if entry.remarks.lesson]:
            return Saved(entries, [], saved.author)
    return None


def latest_session(other_than: Path | None = None) -> Saved:
    """The one that changed last, among those that hold anything."""
    found = next((saved for saved in _newest_first(other_than) if saved.entries), None)
    if found is None:
        raise WordmapError("There is no saved session; open wordmap and press Enter on a result to keep it.")
    return found


def _newest_first(other_than: Path | None) -> Iterator[Saved]:
    with wrap_os_errors("list the sessions", "check WORDMAP_HOME"):
        paths = sorted(data_folder("sessions").glob("*.jsonl"), key=lambda path: path.stat().st_mtime_ns, reverse=True)
    return (read_session(path) for path in paths if path != other_than and path.stat().st_size)
