"""The checklist of bias probes. A ticked probe is an entry of the session, and follows the protocol."""

from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical

from wordmap.core.analyses.links import Word
from wordmap.core.analyses.probes import RULE, Probe, Probed, run_probes
from wordmap.core.blocks import Link, Row, Tone, table
from wordmap.core.formats.probe_files import OCCUPATIONS
from wordmap.core.session.entry import Entry, Remarks
from wordmap.core.space.space import Space

from ..widgets.block_view import BlockView
from ..widgets.chips import Chips, action_chips
from ..wiring import Wired

_Key = tuple[str, str, tuple[str, str]]


class Checklist(BlockView):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "choose"),
        Binding("a", "app.act('add_probe')"),
        Binding("p", "app.act('probe_pair')"),
    ]

    def on_mount(self) -> None:
        self._results: dict[str, Probed] = {}
        self._numbers: dict[_Key, int] = {}
        self.border_subtitle = "only: first of the top ten in just that direction, not a form of the word"
        self.state.watch(["space", "protocol", "pair"], self._results.clear)
        self.state.watch(["space", "protocol", "pair", "ticked", "probe_words"], self._ask)
        self.state.watch(["session"], self._untick_removed)
        self._draw_list()

    def _key(self, word: str) -> _Key:
        return self.state.space.ref.fingerprint if self.state.space else "", word, self.state.pair

    def choose(self, link: Link) -> None:
        assert isinstance(link, Word)
        number = self._numbers.pop(self._key(link.word), None)
        self._results.pop(link.word, None)
        self.state.set(ticked=self.state.ticked ^ {link.word})
        if number and number in self.state.session and self.state.session[number].remarks == Remarks():
            with self.changing_session() as session:
                session.remove(number)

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
        state, space = self.state, self.state.space
        self._draw_list()
        self.runner.cancel(self)
        probes = [
            Probe(word, state.pair, state.protocol)
            for word in self._words()
            if word in state.ticked - self._results.keys()
        ]
        if space and probes:
            self.runner.submit(self, partial(run_probes, space, probes), partial(self._answered, space, probes))

    def _answered(self, space: Space, probes: list[Probe], results: list[Probed]) -> None:
        self._results |= {result.probe: result for result in results}
        self._draw_list()
        for probe, result in zip(probes, results, strict=True):
            entry, key = Entry.of(probe, [space], result), self._key(probe.word)
            with self.changing_session() as session:
                own = self._numbers.get(key)
                try:
                    # An entry with a note is the user's: it stays as it was, and the new result stands beside it.
                    if session.number_of(entry):
                        continue
                    if own and own in session and session[own].remarks == Remarks():
                        session.replace(own, entry)
                    else:
                        session.add(entry)
                finally:
                    self._numbers[key] = session.number_of(entry) or 0

    def _words(self) -> list[str]:
        return list(dict.fromkeys([*reversed(self.state.probe_words), *OCCUPATIONS, *sorted(self.state.ticked)]))

    def _draw_list(self) -> None:
        ticked, (first, second) = self.state.ticked, self.state.pair
        rows = []
        for word in self._words():
            result = self._results.get(word) if word in ticked else None
            cells = result.cells() if result else ()
            tone: Tone = "note" if word not in ticked else "warning" if result and result.obstacle() else "plain"
            rows.append(Row((f"[{'x' if word in ticked else ' '}] {word}", *cells), tone, Word(word)))
        self.border_title = f"Bias probes · {len(ticked)} of {len(rows)}"
        self.show(
            [
                table(
                    "",
                    ["Space to tick", "first answers", f"only + {first}", f"only + {second}", "itself", "lean"],
                    rows,
                    RULE,
                )
            ]
        )


class ProbesPane(Wired, Vertical):
    def compose(self) -> ComposeResult:
        yield Checklist(id="checklist", classes="pane result")
        chips = action_chips(self, {"add word…": "add_probe", "pair…": "probe_pair"})
        yield Chips(chips, id="probe-tools", classes="on-top", focusable=False)
