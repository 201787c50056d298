"""The side pane: the step before, the explanation, the map, the numbers, the heatmap, or a second space."""

from functools import partial
from typing import ClassVar, NamedTuple

from msgspec import structs
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical

from wordmap.core.analyses.movement import Movement, movement
from wordmap.core.analyses.neighbours import Neighbours
from wordmap.core.analyses.query import Query
from wordmap.core.blocks import Block, notes
from wordmap.core.errors import WordmapError
from wordmap.core.result import Request
from wordmap.core.space.names import told_apart
from wordmap.core.space.space import Space
from wordmap.core.wording import shortened

from ..actions import ActionName
from ..names import RANKING_SIDES, SIDES, Side
from ..widgets.base import plain
from ..widgets.chips import Chips, action_chips, fitting_chips, tab_chip
from ..widgets.result_view import ResultView, Shown
from ..wiring import Wired

_PAUSE = 0.12
_KEEP: dict[str, ActionName] = {"add to report": "keep_view"}
_TOOLS: dict[Side, dict[str, ActionName]] = {
    "Why": _KEEP,
    "Map": {"axes…": "axes", **_KEEP},
    "Numbers": _KEEP,
    "Layers": _KEEP,
    "Heatmap": {"words…": "heatmap", **_KEEP},
    "Compare": {"vectors…": "open_other", **_KEEP},
}


class _Baseline(NamedTuple):
    """What the answers' ranks are compared with."""

    space: Space
    query: Query
    name: str


class SideView(ResultView):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("left", "slide(-0.05)"), Binding("right", "slide(0.05)")]

    def on_mount(self) -> None:
        self._is_sliding = False
        self.state.watch(["answer", "problem", "side", "other", "axes", "groups", "t", "tab"], self._update)

    def _update(self) -> None:
        state = self.state
        if state.tab != "Explore" or state.space is None:
            return
        self._compare_ranks(state.space)
        if state.side in RANKING_SIDES:
            return
        self._caption("← → slider" if state.side == "Why" else "")
        if request := self._request():
            self.ask(request, 0 if self._is_sliding else _PAUSE, from_top=not self._is_sliding)
        elif state.answer:
            self.tell("Choose “words…” to list the words of a heatmap.")
        else:
            self.forget()

    def _caption(self, text: str) -> None:
        """It shares the bottom border with the tools."""
        tools = _TOOLS.get(self.state.side, {})
        room = self.size.width - 12 - sum(len(label) + 2 for label in tools)
        self.border_subtitle = plain(shortened(text, room) if room > 8 else "")

    def _request(self) -> Request | None:
        """For the views that rank nothing. Each is imported when it is first shown."""
        state = self.state
        answer = state.answer
        if state.side == "Heatmap":
            return self._heatmap_request()
        if answer is None:
            return None
        text = state.text
        protocol = state.protocol
        if isinstance(answer, Neighbours) and answer.step < len(answer.steps):
            text = answer.parsed
            protocol = answer.protocol
        if state.side == "Map":
            from wordmap.core.analyses.map import Map

            return Map(text, protocol, axes=state.axes)
        if state.side == "Numbers":
            from wordmap.core.analyses.vector import Vector

            return Vector(text, protocol)
        if state.side == "Layers":
            from wordmap.core.analyses.layers import Layers

            return Layers(text, protocol)
        from wordmap.core.analyses.explain.explanation import Explain

        return Explain(text, protocol, state.t)

    def _heatmap_request(self) -> Request | None:
        """Of the user's own lists or, without any, of the query's words and its first answers."""
        from wordmap.core.analyses.heatmap import Heatmap

        state = self.state
        if state.groups:
            return Heatmap(state.groups, state.protocol.case)
        if not isinstance(state.answer, Neighbours):
            return None
        inputs = tuple(dict.fromkeys(each.word for each in state.answer.inputs))[:8]
        is_narrow = self.app.size.width < 120 and not state.full
        answers = tuple(hit.word for hit in state.answer.neighbours if hit.word not in inputs)[: 2 if is_narrow else 4]
        return Heatmap((inputs, answers))

    def _baseline(self, space: Space, answer: Neighbours) -> _Baseline | None:
        """The second space if that view is chosen; else the protocol before a switch; else the step before."""
        state = self.state
        query = structs.replace(state.query, k=len(answer.neighbours) or 1)
        if state.side == "Compare":
            if not state.other:
                return None
            other = told_apart([space, state.other])[1]
            return _Baseline(other, query, other.name)
        if state.earlier_protocol:
            return _Baseline(space, structs.replace(query, protocol=state.earlier_protocol), "the switch")
        if answer.step > 1:
            step = answer.step - 1
            return _Baseline(space, structs.replace(query, step=step), f"step {step}")
        return None

    def _compare_ranks(self, space: Space) -> None:
        """This runs under every view, because the answers show how each has moved."""
        answer = self.state.answer
        is_shown = self.state.side in RANKING_SIDES
        slot = (self, "ranks")
        self.runner.cancel(slot)
        if is_shown:
            self.forget()
        if isinstance(answer, Neighbours) and (baseline := self._baseline(space, answer)):
            work = partial(movement, answer, baseline.space, baseline.query)
            done = partial(self._compared, baseline.name)
            self.runner.submit(slot, work, done, self._not_compared, delay=_PAUSE / 2)
        elif answer:
            self.state.set(changes={}, moved_since="")
            if is_shown:
                self._caption("")
                self.tell(self._nothing_to_compare(isinstance(answer, Neighbours)))

    def _nothing_to_compare(self, is_ranked: bool) -> str:
        if self.state.side == "Previous step":
            return "Nothing comes before this. Add a term, as in king - man, or change the protocol."
        if is_ranked:
            return "Choose “vectors…” to see this query in a second space."
        return "A second space applies to one expression, not to a list or to ~."

    def _compared(self, since: str, moved: Movement) -> None:
        state = self.state
        state.set(changes=moved.changes, moved_since=since)
        if state.side not in RANKING_SIDES:
            return
        before = moved.before
        blocks: list[Block] = []
        if state.side == "Compare":
            self._caption(since)
            blocks += notes(before.notes)
        else:
            self._caption("before the switch" if state.earlier_protocol else before.parsed)
        blocks.append(before.table())
        if before.outcome:
            blocks += notes([before.outcome])
        self.show(blocks, from_top=True)

    def _not_compared(self, error: WordmapError) -> None:
        if self.state.side in RANKING_SIDES:
            self._caption("")
            self.tell(error.brief)

    def action_slide(self, by: float) -> None:
        from wordmap.core.analyses.explain import slider

        if self.state.side != "Why":
            self.action_sideways(1 if by > 0 else -1)
            return
        self._is_sliding = True
        self.state.set(t=min(max(round(self.state.t + by, 2), slider.LOWEST), slider.HIGHEST))

    def finished(self, shown: Shown) -> None:
        if self._is_sliding:
            from wordmap.core.analyses.explain import slider

            self._is_sliding = False
            self.scroll_to(y=self.sheet.anchors.get(slider.ANCHOR), animate=False, immediate=True)


class SidePane(Wired, Vertical):
    def compose(self) -> ComposeResult:
        self._tabs = Chips(classes="on-top", focusable=False)
        self._tools = Chips(classes="on-bottom", focusable=False)
        yield SideView(id="side-view", classes="pane result")
        yield self._tabs
        yield self._tools

    def on_mount(self) -> None:
        self.state.watch(["side", "full"], self._update)
        self._update()

    def on_resize(self) -> None:
        self._update()

    def _update(self) -> None:
        state = self.state
        chips = [tab_chip(side, side == state.side, partial(state.set, side=side)) for side in SIDES]
        self._tabs.show(fitting_chips(chips, SIDES.index(state.side), self.size.width - 2))
        tools = dict(_TOOLS.get(state.side, {}))
        tools["shrink" if state.full else "full"] = "full_screen"
        self._tools.show(action_chips(self, tools))
