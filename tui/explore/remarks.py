"""The sentences under the tables: the expected word, what the protocol decided, and what was substituted."""

from wordmap.core.analyses.neighbours import Neighbours
from wordmap.core.blocks import Block, Text, notes
from wordmap.core.progress import Progress
from wordmap.core.query.question import single_question

from ..widgets.block_view import BlockView

_PAUSE = 0.35


class Remarks(BlockView):
    def on_mount(self) -> None:
        self._dependence: str | None = None
        self.state.watch(["answer"], self._ask)
        self.state.watch(["problem"], self._update)

    def allow_focus(self) -> bool:
        """Tab stops here only if there is more to scroll to."""
        return self.max_scroll_y > 0

    def _ask(self) -> None:
        space, answer, self._dependence = self.state.space, self.state.answer, None
        self.runner.cancel(self)
        self._update()
        if space and isinstance(answer, Neighbours):

            def work(progress: Progress) -> str | None:
                from wordmap.core.analyses.explain.sweep import dependence

                question = single_question(space, answer.query, answer.protocol, "The sweep")
                return dependence(space, question.step(answer.step), progress)

            self.runner.submit(self, work, self._found, delay=_PAUSE)

    def _found(self, sentence: str | None) -> None:
        self._dependence = sentence
        self._update()

    def _update(self) -> None:
        answer, blocks = self.state.answer, list[Block]()
        if self.state.problem:
            blocks = [Text(self.state.problem, "warning")]
        elif answer is None:
            return self.dim()
        elif isinstance(answer, Neighbours):
            asides = [*answer.notes, self._dependence, *answer.footnotes()]
            blocks += notes([str(answer.expected)] if answer.expected else [], "plain")
            blocks += notes(filter(None, [answer.verdict]), "strong") + notes([" ".join(filter(None, asides))])
        return self.show(blocks, from_top=True)
