"""The sentences under the tables: the expected word, what the protocol decided, and what was substituted.

While a row of a table or a long text is selected, they give way to all of it.
"""

from wordmap.core.analyses.long_texts import with_short_texts
from wordmap.core.analyses.neighbours import Neighbours
from wordmap.core.blocks import Block, Text

from ..widgets.block_view import BlockView


class AnswerNotes(BlockView):
    def on_mount(self) -> None:
        self.state.watch(["answer", "problem", "selected"], self._update)

    def allow_focus(self) -> bool:
        """Tab stops here only if there is more to scroll to."""
        return self.max_scroll_y > 0 and super().allow_focus()

    def _update(self) -> None:
        answer = self.state.answer
        in_full = self.state.selected.in_full() if self.state.selected else []
        self.set_class(bool(in_full), "row")
        if in_full:
            self.show(in_full, from_top=True)
        elif self.state.problem:
            self.show([Text(self.state.problem, "warning")], from_top=True)
        elif answer is None:
            self.dim()
        else:
            self.show(self._remarks(answer) if isinstance(answer, Neighbours) else [], from_top=True)

    def _remarks(self, answer: Neighbours) -> list[Block]:
        finding = [answer.outcome, answer.verdict and f"{answer.verdict} Try ctrl+t."]
        if answer.verdict and answer.expected and answer.expected.rank == 1:
            # Both would say that the same word is first.
            finding[0] = answer.expected.mark
        # What was substituted comes first, lest it be scrolled out of sight.
        asides = [*answer.notes, answer.parallel, *answer.footnotes()]
        blocks: list[Block] = [
            Text(" ".join(filter(None, finding)), "strong"),
            Text(" ".join(filter(None, asides)), "note"),
        ]
        return with_short_texts(blocks, answer, self.state.spaces)
