"""The Session tab: what has been kept."""

from typing import ClassVar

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
from ..widgets.forms import Form
from ..wiring import Wired

_EMPTY = "Nothing is kept yet. Press Enter on a query, tick a probe, or choose “keep” under a view."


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
                session.replace(number, entry.remarked(note=note.strip()))

        entry = self.state.session[number]
        self.app.push_screen(Form(shortened(entry.title), {"Note": entry.remarks.note}, save, entry.remarks.question))

    def remove_entry(self) -> None:
        if (number := self.number) is not None:
            with self.changing_session() as session:
                session.remove(number)


class SessionTab(Wired, Vertical):
    def compose(self) -> ComposeResult:
        self._list = EntryList(id="entries", classes="pane")
        self._preview = BlockView(id="preview", classes="pane result")
        self._list.border_title = "Kept"
        self._list.border_subtitle = "enter reopens"
        yield self._list
        yield self._preview

    def on_mount(self) -> None:
        self.state.watch(["session", "tab"], self._update)
        self._update()

    def _update(self) -> None:
        if self.state.tab != "Session":
            return
        names = names_by_fingerprint(self.state.session.entries())
        rows = [
            Row(
                (
                    place,
                    shortened(entry.title),
                    shortened(names[entry.spaces[0].fingerprint], 30),
                    shortened(entry.remarks.note),
                ),
                link=EntryNumber(number),
            )
            for place, (number, entry) in enumerate(self.state.session.items(), 1)
        ]
        self._list.show([table("", ["#", "entry", "vectors", "note"], rows) if rows else Text(_EMPTY, "note")])

    def on_entry_list_moved(self) -> None:
        entry = None if self._list.number is None else self.state.session[self._list.number]
        self._preview.border_title = plain(shortened(entry.title)) if entry else ""
        self._preview.show(_preview(entry) if entry else [], from_top=True)


def _preview(entry: Entry) -> list[Block]:
    remarks = [(name, text) for name in ("guess", "question", "note") if (text := getattr(entry.remarks, name))]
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
