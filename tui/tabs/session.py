"""The Session tab: what has been kept."""

from typing import ClassVar

from msgspec import structs
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.message import Message

from wordmap.core.blocks import Block, Link, Row, Table, Text, facts, table
from wordmap.core.session.entry import Entry, names_by_fingerprint
from wordmap.core.wording import shortened

from ..links import EntryNumber
from ..spaces import reopen
from ..widgets.base import plain
from ..widgets.block_view import BlockView
from ..widgets.note_form import NoteForm
from ..wiring import Wired

_EMPTY = "Nothing is kept yet. Press Enter on a query, tick a probe, or choose “add to report” under a view."


class EntryList(BlockView):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("delete,backspace,x", "app.act('remove')")]

    class Moved(Message):
        pass

    @property
    def number(self) -> int | None:
        link = self.target.link if self.target else None
        return link.number if isinstance(link, EntryNumber) and link.number in self.state.session else None

    def moved(self) -> None:
        self.post_message(self.Moved())

    def clicked(self, event: events.Click) -> None:
        if event.chain > 1:
            self.action_choose()

    def choose(self, link: Link) -> None:
        if isinstance(link, EntryNumber) and link.number in self.state.session:
            reopen(self, self.state.session[link.number])

    def take_note(self) -> None:
        if (number := self.number) is None:
            return

        def save(note: str) -> None:
            with self.changing_session() as session:
                session.replace(number, entry.remarked(note=note))

        entry = self.state.session[number]
        self.app.push_screen(NoteForm(shortened(entry.title), entry.remarks.question, entry.remarks.note, save))

    def remove_entry(self) -> None:
        if (number := self.number) is not None:
            with self.changing_session() as session:
                session.remove(number)


class SessionTab(Wired, Vertical):
    def compose(self) -> ComposeResult:
        self._list = EntryList(id="entries", classes="pane")
        self._preview = BlockView(id="preview", classes="pane result")
        self._list.border_title = "Kept for the report"
        yield self._list
        yield self._preview

    def on_mount(self) -> None:
        self._newest = 0
        self.state.watch(["session", "tab"], self._update)
        self.state.entry_chosen.connect(self._point_at)
        self._update()

    def _point_at(self, number: int) -> None:
        numbers = [each for each, _ in self.state.session.items()]
        if number in numbers:
            self._list.point_at(numbers.index(number))

    def _update(self) -> None:
        if self.state.tab != "Session":
            return
        names = names_by_fingerprint(self.state.session.entries())
        rows = [
            Row(
                (
                    place,
                    shortened(entry.heading),
                    shortened(names[entry.spaces[0].fingerprint], 30),
                    shortened(" ↵ ".join(entry.remarks.note.splitlines())),
                ),
                link=EntryNumber(number),
            )
            for place, (number, entry) in enumerate(self.state.session.items(), 1)
        ]
        entries = structs.replace(table("", ["#", "entry", "vectors", "note"], rows), keeps_columns=True)
        self._list.show([entries if rows else Text(_EMPTY, "note")])
        newest = max((number for number, _ in self.state.session.items()), default=0)
        if newest > self._newest:
            # A note is most likely meant for what was just kept.
            self._newest = newest
            self.call_after_refresh(self._point_at, newest)

    def on_entry_list_moved(self) -> None:
        entry = None if self._list.number is None else self.state.session[self._list.number]
        self._preview.border_title = plain(shortened(entry.title)) if entry else ""
        self._preview.show(_preview(entry) if entry else [], from_top=True)


def _preview(entry: Entry) -> list[Block]:
    remarks = [(name, text) for name in ("guess", "question") if (text := getattr(entry.remarks, name))]
    remarks += [("" if place else "note", line) for place, line in enumerate(entry.remarks.note.splitlines())]
    blocks: list[Block] = [facts("", remarks)] if remarks else []
    for block in entry.blocks:
        if isinstance(block, Table) and block.shared:
            # A report's wide row reads better down the screen.
            names = [column.name for column in block.columns]
            for cells in block.texts():
                rest = zip(names[1:], cells[1:], strict=False)
                blocks.append(facts("".join(cells[:1]), [pair for pair in rest if pair[1]]))
        else:
            blocks.append(block)
    return blocks
