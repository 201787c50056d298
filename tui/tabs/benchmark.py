"""The Benchmark tab."""

from functools import partial

from msgspec import structs
from textual.app import ComposeResult

from wordmap.core.analyses.evaluation.compare import Compare
from wordmap.core.analyses.evaluation.evaluate import Evaluate
from wordmap.core.analyses.features import Switch, feature_of
from wordmap.core.formats.benchmark_sets import BUILT_IN, set_named
from wordmap.core.formats.datasets import Dataset
from wordmap.core.result import Request

from ..widgets.chips import Chip, action_chips, tab_chip
from ..widgets.forms import Form
from ..widgets.protocol_bar import ProtocolBar
from .workbench import Workbench

_MAIN_FEATURE = feature_of(Evaluate())
"""What the tab opens with, and runs on a chosen set unless it is comparing."""


class BenchmarkTab(Workbench):
    TAB = "Benchmark"
    FIELD = "benchmark"

    @property
    def request(self) -> Request:
        return self.state.benchmark or self._first_request()

    def put(self, request: Request) -> None:
        self.state.set(benchmark=request)

    def _first_request(self) -> Request:
        return structs.replace(_MAIN_FEATURE.opening_request(), protocol=self.state.benchmark_protocol)

    def controls(self) -> ComposeResult:
        yield ProtocolBar("benchmark_protocol")

    def on_mount(self) -> None:
        self.state.watch(["benchmark_protocol"], lambda: self._change(protocol=self.state.benchmark_protocol))

    def update(self) -> None:
        if self.state.tab == self.TAB:
            # A section's link leads on from the request in the State, so the first one must be there too.
            self.put(self.request)
        super().update()

    def _change(self, **fields: object) -> None:
        self.put(structs.replace(self.request, **fields))

    @property
    def _set(self) -> str | Dataset:
        return getattr(self.request, "set", "google")

    @property
    def _is_comparing(self) -> bool:
        return self.request.spaces_needed > 1

    def menu(self) -> list[Chip]:
        chips = [tab_chip(name, self._set == name, partial(self._choose, name)) for name in BUILT_IN]
        chips.append(Chip("file…", self._ask_for_file, "code"))
        if self._is_comparing:
            chips.append(Chip("[x] compare", partial(self._evaluate, self._set)))
            chips += action_chips(self, {"vectors…": "open_other", "noise floor…": "open_noise"})
        else:
            chips.append(Chip("[ ] compare", partial(self._compare, self._set)))
        chips += [self._switch_chip(switch) for switch in feature_of(self.request).switches]
        return chips

    def _switch_chip(self, switch: Switch) -> Chip:
        if getattr(self.request, switch.field) == switch.on:
            return Chip(switch.label_on, partial(self._change, **{switch.field: switch.off}))
        return Chip(switch.label_off, partial(self._change, **{switch.field: switch.on}))

    def _choose(self, chosen: str | Dataset) -> None:
        if self._is_comparing:
            self._compare(chosen)
        else:
            self._evaluate(chosen)

    def _evaluate(self, chosen: str | Dataset) -> None:
        """The switches stay as the user has set them."""
        request = self.request
        if feature_of(request) != _MAIN_FEATURE:
            request = self._first_request()
        self.put(structs.replace(request, set=chosen))

    def _compare(self, chosen: str | Dataset) -> None:
        if not self.state.other:
            self.state.action_requested.emit("open_other")
        self.put(Compare(chosen, self.state.benchmark_protocol))

    def _ask_for_file(self) -> None:
        def read(name: str) -> None:
            self.runner.submit("set", lambda _: set_named(name), self._choose)

        hint = "Analogies in Google, MSR or BATS layout, word pairs with scores, or CSV."
        self.app.push_screen(Form("Run your own set", {"File or folder": ""}, read, hint))
