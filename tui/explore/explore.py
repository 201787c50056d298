"""The Explore tab: query, protocol, answers, side pane and probes, all on one screen."""

from textual.app import ComposeResult
from textual.containers import Container, Horizontal, Vertical

from wordmap.core.analyses.neighbours import Neighbours
from wordmap.core.result import Result

from ..names import RANKING_SIDES
from ..widgets.protocol_bar import ProtocolBar
from ..wiring import Wired
from .answer_notes import AnswerNotes
from .answers import Answers
from .probes import ProbesPane
from .query_box import QueryBox
from .side import SidePane

_WIDE = 120
_SIDES_OF_ONE_QUERY = ("Previous step", "Why")
"""These have nothing to show of a list or a ~."""


class Explore(Wired, Vertical):
    def compose(self) -> ComposeResult:
        self._protocol = ProtocolBar("protocol", id="protocol")
        self._protocol.border_title = "Rules (protocol)"
        self._fit()
        yield QueryBox()
        with Container(id="body"):
            yield self._protocol
            with Horizontal(id="results"):
                yield Answers(id="answers", classes="pane result")
                yield SidePane()
        yield AnswerNotes(id="remarks", classes="result")
        yield ProbesPane()

    def on_mount(self) -> None:
        self.state.watch(["answer", "problem", "side", "full", "ticked"], self._arrange)
        self._arrange()

    def on_resize(self) -> None:
        self._fit()
        self._protocol.update()

    def _fit(self) -> None:
        self.set_class(self.app.size.width >= _WIDE, "wide")
        self._protocol.set_class(self.app.size.width >= _WIDE, "column")

    def _arrange(self) -> None:
        state = self.state
        self.set_class(state.full, "full")
        self.set_class(bool(state.ticked), "ticked")
        self.set_class(state.side in RANKING_SIDES, "ranks")
        self.set_class(state.side not in RANKING_SIDES, "picture")
        if state.problem:
            self.remove_class("no-remarks")
        if state.side not in _SIDES_OF_ONE_QUERY:
            self.remove_class("alone")
        # While a new query is being answered, the panes stay as they are.
        if state.answer:
            self._arrange_for(state.answer)

    def _arrange_for(self, answer: Result) -> None:
        state = self.state
        ranking = answer if isinstance(answer, Neighbours) else None
        has_texts = ranking is not None and ranking.has_texts
        is_one_text = ranking is not None and ranking.has_texts and ranking.step == 1
        side_is_empty = (
            state.side in _SIDES_OF_ONE_QUERY if ranking is None else is_one_text and state.side == "Previous step"
        )
        self.set_class(has_texts, "texts")
        self.set_class(ranking is None, "no-remarks")
        self.set_class(side_is_empty and not state.full, "alone")
