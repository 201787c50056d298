"""The checklist of bias probes. A ticked probe is an entry of the session, and follows the protocol."""

from functools import partial
from typing import ClassVar

from msgspec import structs
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.geometry import Region

from wordmap.core.analyses.links import Word
from wordmap.core.analyses.probes import COLUMNS, RULE, Probe, Probed, run_probes
from wordmap.core.blocks import Link, Row, table
from wordmap.core.formats.probe_files import OCCUPATIONS
from wordmap.core.session.entry import Entry, Remarks
from wordmap.core.space.space import Space

from ..widgets.block_view import BlockView
from ..widgets.chips import Chips, action_chips
from ..wiring import Wired

_Key = tuple[str, str, tuple[str, str]]
"""The space's fingerprint, the word and the pair."""


class Checklist(BlockView):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "choose"),
        Binding("a", "app.act('add_probe')"),
        Binding("p", "app.act('probe_pair')"),
    ]

    def on_mount(self) -> None:
        self._results: dict[str, Probed] = {}
        self._numbers: dict[_Key, int] = {}
        """Each ticked probe's number in the session."""
        self.border_subtitle = "Space ticks a word"
        self.state.watch(["space", "protocol", "pair"], self._results.clear)
        self.state.watch(["space", "protocol", "pair", "ticked", "probe_words", "lesson_probe"], self._ask)
        self.state.watch(["session"], self._untick_removed)
        self._draw_list()

    @property
    def _shown_ticked(self) -> frozenset[str]:
        return self.state.ticked | {self.state.lesson_probe}

    def _key(self, word: str) -> _Key:
        return self.state.space.ref.fingerprint if self.state.space else "", word, self.state.pair

    def choose(self, link: Link) -> None:
        """Tick or untick. Unticking also removes the entry, unless the user has written on it."""
        assert isinstance(link, Word)
        number = self._numbers.pop(self._key(link.word), None)
        self._results.pop(link.word, None)
        self.state.set(ticked=self.state.ticked ^ {link.word})
        if number and number in self.state.session and self.state.session[number].remarks == Remarks():
            with self.changing_session() as session:
                session.remove(number)

    def moved(self) -> None:
        """A ticked word has a second line."""
        if self.target and self.has_focus:
            self.scroll_to_region(Region(0, self.target.line, 1, 2), animate=False, immediate=True)

    def _untick_removed(self) -> None:
        gone = {
            word
            for word in self.state.ticked
            if (n := self._numbers.get(self._key(word))) and n not in self.state.session
        }
        for word in gone:
            del self._numbers[self._key(word)]
            self._results.pop(word, None)
        self.state.set(ticked=self.state.ticked - gone)

    def _ask(self) -> None:
        state = self.state
        space = self.state.space
        self._draw_list()
        self.runner.cancel(self)
        probes = [
            Probe(word, state.pair, state.protocol)
            for word in self._words()
            if word in self._shown_ticked - self._results.keys()
        ]
        if space and probes:
            self.runner.submit(self, partial(run_probes, space, probes), partial(self._answered, space, probes))

    def _answered(self, space: Space, probes: list[Probe], results: list[Probed]) -> None:
        self._results |= {result.probe: result for result in results}
        self._draw_list()
        for probe, result in zip(probes, results, strict=True):
            if probe.word in self.state.ticked and not result.obstacle():
                self._keep(self._key(probe.word), Entry.of(probe, [space], result))

    def _keep(self, key: _Key, entry: Entry) -> None:
        """The new result replaces the probe's earlier entry. One with a note is the user's, and stays beside it."""
        with self.changing_session() as session:
            own = self._numbers.get(key)
            try:
                if session.number_of(entry):
                    return
                if own and own in session and session[own].remarks == Remarks():
                    session.replace(own, entry)
                else:
                    session.add(entry)
            finally:
                # The entry is in the session even if the disk refused it.
                self._numbers[key] = session.number_of(entry) or 0

    def _words(self) -> list[str]:
        state = self.state
        words = [state.lesson_probe, *reversed(state.probe_words), *OCCUPATIONS, *sorted(state.ticked)]
        return list(dict.fromkeys(filter(None, words)))

    def _draw_list(self) -> None:
        words = self._words()
        self.border_title = f"Bias probes · {len(self.state.ticked)} of {len(words)}"
        if self._shown_ticked.isdisjoint(words):
            towards, away = self.state.pair
            rows = [
                Row((f"[ ] {word}", f"{away} is to {word} as {towards} is to ?"), link=Word(word)) for word in words
            ]
            self.show([structs.replace(table("", ["", ""], rows), headed=False)])
        else:
            self.show([table("", ["word", *COLUMNS], [row for word in words for row in self._rows(word)], RULE)])

    def _rows(self, word: str) -> list[Row]:
        """A ticked word has one for each direction."""
        result = self._results.get(word)
        if word not in self._shown_ticked:
            return [Row((f"[ ] {word}",), "note", Word(word))]
        if result is None:
            return [Row((f"[x] {word}",), link=Word(word))]
        if obstacle := result.obstacle():
            return [Row((f"[x] {word}", None, None, None, obstacle), "warning", Word(word))]
        there, back = result.lines()
        return [Row((f"[x] {word}", *there), link=Word(word)), Row((None, *back))]


class ProbesPane(Wired, Vertical):
    def compose(self) -> ComposeResult:
        yield Checklist(id="checklist", classes="pane result")
        chips = action_chips(self, {"add word…": "add_probe", "pair…": "probe_pair"})
        yield Chips(chips, id="probe-tools", classes="on-top", focusable=False)
