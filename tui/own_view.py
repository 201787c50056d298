"""What the learner had on screen before a lesson, which they get back afterwards."""

from wordmap.core.space.space import Space

from .spaces import adopt, kept_probes
from .state import Changes
from .wiring import Wired


class OwnView:
    def __init__(self, wired: Wired, space: Space) -> None:
        state = wired.state
        self._wired = wired
        self.space = space
        self._lent: Space | None = None
        self._settings = Changes(
            text=state.text,
            protocol=state.protocol,
            benchmark_protocol=state.benchmark_protocol,
            side=state.side,
            axes=state.axes,
            groups=state.groups,
            pair=state.pair,
        )

    def lend(self, space: Space) -> None:
        """Put a lesson's space to use. No probe stays ticked, or its entry would follow the lesson's protocol."""
        self._lent = space
        adopt(self._wired, space, quietly=True)
        self._wired.state.set(ticked=frozenset())

    def notice_space(self) -> None:
        """A space that the learner opens during a lesson becomes their own."""
        space = self._wired.state.space
        if space and space is not self._lent:
            self.space = space

    def restore(self) -> None:
        state = self._wired.state
        state.set(ticked=frozenset(), lesson_probe="", tab="Explore", full=False, step=None)
        state.set(**self._settings)
        adopt(self._wired, self.space, quietly=True)
        state.set(earlier_protocol=None, ticked=kept_probes(state, self.space))
