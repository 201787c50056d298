"""The Bias tab."""

from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import Input, Label

from wordmap.core.analyses.bias import editing
from wordmap.core.analyses.bias.requests import requests_for
from wordmap.core.analyses.bias.stability import Stability
from wordmap.core.analyses.features import feature_of
from wordmap.core.errors import WordmapError
from wordmap.core.formats.probe_files import probe_named
from wordmap.core.result import Request

from ..keeping import keep
from ..widgets.base import Field
from ..widgets.chips import Chip, tab_chip
from ..widgets.forms import Form
from .workbench import Workbench

_MOST_FIELDS = 4


class BiasTab(Workbench):
    TAB = "Bias"
    FIELD = "bias"
    _edited: Request | None = None

    @property
    def request(self) -> Request:
        return self.state.bias or Stability("doctor", protocol=self.state.protocol)

    def put(self, request: Request) -> None:
        self.state.set(bias=request)

    def controls(self) -> ComposeResult:
        self._lines = [Horizontal(Label(), Field()) for _ in range(_MOST_FIELDS)]
        yield Vertical(*self._lines, id="lists")

    def menu(self) -> list[Chip]:
        chips = [self._example_chip("analogy", "doctor"), self._example_chip("axis", "occupations")]
        chips += [self._weat_chip(number) for number in range(1, 11)]
        chips += [self._example_chip("single", "word-weat"), self._example_chip("debias", "debias")]
        chips.append(Chip("file…", self._ask_for_file, "code"))
        if self._is_like("debias"):
            chips.append(Chip("explore the debiased space", self.requester("debias"), "code"))
        return chips

    def _is_like(self, example: str) -> bool:
        """Whether the request in view is of the same feature as the example, whatever its words."""
        return feature_of(self.request).example == example

    def _example_chip(self, label: str, example: str) -> Chip:
        return tab_chip(label, self._is_like(example), partial(self._choose, example))

    def _weat_chip(self, number: int) -> Chip:
        name = f"weat-{number}"
        label = "WEAT 1" if number == 1 else str(number)
        return tab_chip(label, getattr(self.request, "name", "") == name, partial(self._choose, name))

    def _choose(self, name: str) -> None:
        first, *others = requests_for(probe_named(name), self.state.protocol)
        self.start(first)
        for request in others:
            keep(self, request)

    def _ask_for_file(self) -> None:
        self.app.push_screen(Form("Run a probe file", {"File": ""}, self._choose, "A TOML file of word lists."))

    def on_mount(self) -> None:
        self.state.watch(["protocol"], self._follow_protocol)

    def _follow_protocol(self) -> None:
        if isinstance(request := self.request, Stability):
            self.put(Stability(request.word, request.pairs, self.state.protocol))

    def update(self) -> None:
        super().update()
        # What the user has typed is left as it was typed.
        if self.request != self._edited:
            self._fill_fields()

    def _fill_fields(self) -> None:
        fields = editing.as_fields(self.request)
        for place, line in enumerate(self._lines):
            line.display = place < len(fields)
        for line, (label, text) in zip(self._lines, fields.items(), strict=False):
            line.query_one(Label).update(label)
            field = line.query_one(Field)
            field.put(text)
            field.cursor_position = 0

    def on_input_changed(self, event: Input.Changed) -> None:
        """The result follows the editing of its lists."""
        if event.input.has_focus:
            try:
                self._edited = editing.edited(self.request, [line.query_one(Field).value for line in self._lines])
                self.put(self._edited)
                self.update()
            except WordmapError as error:
                self.view.tell(str(error), "warning")

    def on_input_submitted(self) -> None:
        self.start(self.request)
