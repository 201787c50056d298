"""The Explore tab: query, protocol, answers, side pane and probes, all on one screen."""

from textual.app import ComposeResult
from textual.containers import Container, Horizontal, Vertical

from wordmap.core.analyses.neighbours import Neighbours

from ..names import RANKING_SIDES
from ..widgets.protocol_bar import ProtocolBar
from ..wiring import Wired
from .answer_notes import AnswerNotes
from .answers import Answers
from .probes import ProbesPane
from .query_box import QueryBox
from .side import SidePane

_WIDE = 120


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
        answer = state.answer
        has_texts = isinstance(answer, Neighbours) and answer.has_texts
        if answer:
            self.set_class(has_texts, "texts")
            self.set_class(not isinstance(answer, Neighbours), "no-remarks")
        applies_to_one_query = state.side in ("Previous step", "Why")
        if answer or not applies_to_one_query:
            # A list or a similarity has nothing to show there, nor a single text a step before it.
            is_single_text = has_texts and state.side == "Previous step" and getattr(answer, "step", 0) == 1
            needs_no_side = not isinstance(answer, Neighbours) or is_single_text
            self.set_class(applies_to_one_query and not state.full and needs_no_side, "alone")
        if state.problem:
            self.remove_class("no-remarks")
