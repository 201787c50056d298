"""The Bias tab."""

from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import Input, Label

from wordmap.core.analyses.bias import editing
from wordmap.core.analyses.bias.requests import requests_for
from wordmap.core.analyses.bias.stability import Stability
from wordmap.core.errors import WordmapError
from wordmap.core.formats.probe_files import probe_named
from wordmap.core.result import Request

from ..widgets.base import Field
from ..widgets.chips import Chip, tab_chip
from ..widgets.forms import Form
from .workbench import Workbench

_MOST_FIELDS = 4


class BiasTab(Workbench):
    TAB = "Bias"
    _edited: Request | None = None

    def first_request(self) -> Request:
        return Stability("doctor", protocol=self.state.protocol)

    def controls(self) -> ComposeResult:
        self._lines = [Horizontal(Label(), Field()) for _ in range(_MOST_FIELDS)]
        yield Vertical(*self._lines, id="lists")

    def menu(self) -> list[Chip]:
        def chip(label: str, name: str, is_active: bool) -> Chip:
            return tab_chip(label, is_active, partial(self._choose, name))

        name, kind = getattr(self.request, "name", ""), self.request.kind_name
        return [
            chip("analogy", "doctor", kind == "stability"),
            chip("axis", "occupations", kind == "projection"),
            *(
                chip(f"{'WEAT ' * (number == 1)}{number}", f"weat-{number}", name == f"weat-{number}")
                for number in range(1, 11)
            ),
            chip("single", "word-weat", kind == "word-weat"),
            chip("debias", "debias", kind == "debias"),
            Chip("file…", self._ask_for_file, "code"),
            *(
                [Chip("explore the debiased space", partial(self.wordmap.act, "debias"), "code")]
                if kind == "debias"
                else []
            ),
        ]

    def _choose(self, name: str) -> None:
        first, *others = requests_for(probe_named(name), self.state.protocol)
        self.start(first)
        for request in others:
            self.wordmap.keep(request)

    def _ask_for_file(self) -> None:
        self.app.push_screen(Form("Run a probe file", {"File": ""}, self._choose, "A TOML file of word lists."))

    def on_mount(self) -> None:
        self.state.watch("protocol", self._follow_protocol)

    def _follow_protocol(self) -> None:
        if isinstance(request := self.request, Stability):
            self.put(Stability(request.word, request.pairs, self.state.protocol))

    def update(self) -> None:
        super().update()
        if self.request != self._edited:
            fields = list(editing.as_fields(self.request).items())
            for line, field in zip(self._lines, fields + [None] * _MOST_FIELDS, strict=False):
                line.display = field is not None
                if field:
                    line.query_one(Label).update(field[0])
                    line.query_one(Field).put(field[1])
                    line.query_one(Field).cursor_position = 0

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
