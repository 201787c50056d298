"""The Bias tab."""

from functools import partial
from typing import cast

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import Input, Label

from wordmap.core.analyses.bias.editing import MOST_LISTS, BiasRequest
from wordmap.core.analyses.bias.requests import requests_for
from wordmap.core.analyses.bias.stability import Stability
from wordmap.core.analyses.features import FEATURES, Feature, feature_of
from wordmap.core.errors import WordmapError
from wordmap.core.formats.probe_files import probe_named
from wordmap.core.result import Request

from ..keeping import keep
from ..widgets.base import Field
from ..widgets.chips import Chip, tab_chip
from ..widgets.forms import Form, choice
from .workbench import Workbench


class BiasTab(Workbench):
    TAB = "Bias"
    FIELD = "bias"
    _edited: Request | None = None

    @property
    def request(self) -> BiasRequest:
        if self.state.bias is None:
            return Stability("doctor", protocol=self.state.protocol)
        return cast(BiasRequest, self.state.bias)

    def put(self, request: Request) -> None:
        self.state.set(bias=request)

    def controls(self) -> ComposeResult:
        self._lines = [Horizontal(Label(), Field()) for _ in range(MOST_LISTS)]
        yield Vertical(*self._lines, id="lists")

    def menu(self) -> list[Chip]:
        chips = [chip for feature in FEATURES if feature.chips for chip in self._chips_of(feature)]
        chips.append(Chip("file…", self._ask_for_file, "code"))
        if self.request.offers_debiased_space:
            chips.append(Chip("explore the debiased space", self.requester("debias"), "code"))
        return chips

    def _chips_of(self, feature: Feature) -> list[Chip]:
        """Of a feature's several probes, the one in sight or else its example, and a chip that lists them all."""
        is_active = feature_of(self.request) == feature
        labels = {chip.probe: chip.label for chip in feature.chips}
        probe = self.request.probe_name if is_active and self.request.probe_name in labels else feature.example
        is_edited = is_active and len(labels) > 1 and self.request.probe_name != probe
        own = tab_chip(labels[probe], is_active and not is_edited, partial(self._choose, probe))
        chips = [own._replace(explanation=f"{feature.title}: {feature.help[0].lower()}{feature.help[1:]}.")]
        if len(labels) > 1:
            options = {label: partial(self._choose, name) for name, label in labels.items()}
            page = partial(choice, feature.title, f"{feature.help}.", options)
            chips.append(Chip("more groups…", lambda: self.app.push_screen(page()), "code"))
        return chips

    def _choose(self, name: str) -> None:
        first, *others = requests_for(probe_named(name), self.state.protocol)
        self.put(first)
        for request in others:
            keep(self, request)

    def _ask_for_file(self) -> None:
        self.app.push_screen(Form("Run a probe file", {"File": ""}, self._choose, "A TOML file of word lists."))

    def on_mount(self) -> None:
        self.state.watch(["protocol"], self._follow_protocol)

    def _follow_protocol(self) -> None:
        self.put(self.request.with_protocol(self.state.protocol))

    def update(self) -> None:
        super().update()
        # What the user has typed is left as it was typed.
        if self.request != self._edited:
            self._fill_fields()

    def _fill_fields(self) -> None:
        lists = self.request.editable_lists()
        for place, line in enumerate(self._lines):
            line.display = place < len(lists)
        for line, (label, text) in zip(self._lines, lists.items(), strict=False):
            line.query_one(Label).update(label)
            field = line.query_one(Field)
            field.put(text)
            field.cursor_position = 0

    def on_input_changed(self, event: Input.Changed) -> None:
        """The result follows the editing of its lists."""
        if event.input.has_focus:
            texts = [line.query_one(Field).value for line in self._lines]
            try:
                self._edited = self.request.edited(texts)
                self.put(self._edited)
                self.update()
            except WordmapError as error:
                self.view.tell(str(error), "warning")

    def on_input_submitted(self) -> None:
        self.state.action_requested.emit("keep_view")
