"""Where in the app each feature is shown. No other file knows what a Pane stands for."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, assert_never, cast

from msgspec import structs

from wordmap.core.analyses import following
from wordmap.core.analyses.features import FEATURES, Feature, Pane, feature_of, pane_of, read_request
from wordmap.core.analyses.movement import Contrast
from wordmap.core.analyses.probes import Probe
from wordmap.core.analyses.query import Query
from wordmap.core.blocks import Link
from wordmap.core.formats.probe_files import probe_named
from wordmap.core.query.expression import analogy, written
from wordmap.core.quoting import as_typed
from wordmap.core.result import Request
from wordmap.core.session.entry import Entry

from .actions import ActionName
from .base_app import BaseApp
from .focus import focus_in_explore
from .links import Choice
from .names import TALL, Side, Tab
from .state import State, Visit
from .wiring import Wired

if TYPE_CHECKING:
    # Only for their types, so that showing one feature imports no other.
    from wordmap.core.analyses.evaluation.compare import Compare
    from wordmap.core.analyses.evaluation.evaluate import Evaluate
    from wordmap.core.analyses.evaluation.questions import Questions
    from wordmap.core.analyses.explain.explanation import Explain
    from wordmap.core.analyses.heatmap import Heatmap
    from wordmap.core.analyses.layers import Layers
    from wordmap.core.analyses.map import Map
    from wordmap.core.analyses.vector import Vector

    BenchmarkRequest = Evaluate | Questions | Compare

_SIDES: dict[Pane, Side] = {
    Pane.WHY: "Why",
    Pane.MAP: "Map",
    Pane.NUMBERS: "Numbers",
    Pane.HEATMAP: "Heatmap",
    Pane.LAYERS: "Layers",
    Pane.OTHER: "Compare",
}
_ACTIONS: dict[Pane, ActionName] = {Pane.ANSWERS: "query", Pane.INFO: "info", Pane.SESSION: "ask_again"}


def show(state: State, request: Request) -> None:
    """Set the State so that the request's pane is in view, and asks for just this."""
    pane = feature_of(request).pane
    match pane:
        case Pane.ANSWERS:
            query = cast(Query, request)
            state.set(
                tab="Explore",
                full=False,
                text=query.text,
                protocol=query.protocol,
                step=query.step,
                threshold=query.threshold,
                columns=query.columns or state.columns,
            )
        case Pane.WHY:
            why = cast("Explain", request)
            state.set(tab="Explore", side=_SIDES[pane], text=why.text, protocol=why.protocol, step=None, t=why.t)
        case Pane.MAP:
            plot = cast("Map", request)
            state.set(
                tab="Explore", side=_SIDES[pane], text=plot.text, protocol=plot.protocol, step=None, axes=plot.axes
            )
        case Pane.OTHER | Pane.NUMBERS | Pane.LAYERS:
            asked = cast("Contrast | Vector | Layers", request)
            state.set(tab="Explore", side=_SIDES[pane], text=asked.text, protocol=asked.protocol, step=None)
        case Pane.HEATMAP:
            state.set(tab="Explore", side=_SIDES[pane], groups=cast("Heatmap", request).groups)
        case Pane.PROBES:
            probe = cast(Probe, request)
            _ask_as_a_query(state, probe)
            state.set(ticked=state.ticked | {probe.word})
        case Pane.BIAS:
            state.set(tab="Bias", bias=request)
        case Pane.BENCHMARK:
            benchmark = cast("BenchmarkRequest", request)
            state.set(tab="Benchmark", benchmark=benchmark, benchmark_protocol=benchmark.protocol)
        case Pane.OWN_TAB:
            state.set(tab=cast(Tab, feature_of(request).title), tab_request=request)
        case Pane.SESSION:
            state.set(tab="Session")
        case Pane.INFO:
            state.action_requested.emit(_ACTIONS[pane])
        case Pane.NONE:
            pass
        case _:
            assert_never(pane)


def _ask_as_a_query(state: State, probe: Probe) -> None:
    text = written(analogy(probe.pair[1], probe.pair[0], probe.word))
    state.set(tab="Explore", full=False, text=text, protocol=probe.protocol, pair=probe.pair)


def show_for_a_lesson(state: State, request: Request, screen_height: int) -> None:
    """As `show`, but nothing is left of the step before, and on a short screen a picture gets all the room."""
    pane = feature_of(request).pane
    state.set(side="Previous step", full=False, lesson_probe="")
    if pane is Pane.PROBES:
        probe = cast(Probe, request)
        _ask_as_a_query(state, probe)
        state.set(lesson_probe=probe.word)
    else:
        show(state, request)
    if pane is Pane.HEATMAP:
        state.set(text=as_typed(cast("Heatmap", request).groups[0][0]))
    state.set(full=pane in _SIDES and screen_height < TALL)


def features_with_a_pane() -> list[Feature]:
    return [feature for feature in FEATURES if feature.pane is not Pane.NONE]


def action_of(feature: Feature) -> ActionName | None:
    """The action that leads to the same place, if there is one."""
    return _ACTIONS.get(feature.pane)


def open_feature(app: BaseApp, feature: Feature) -> None:
    """Go to the feature's pane. A tab that holds several features turns to this one, unless it is there already."""
    state = app.state
    pane = feature.pane
    match pane:
        case Pane.ANSWERS | Pane.INFO | Pane.SESSION:
            state.action_requested.emit(_ACTIONS[pane])
        case Pane.WHY | Pane.MAP | Pane.NUMBERS | Pane.HEATMAP | Pane.LAYERS | Pane.OTHER:
            state.set(tab="Explore", side=_SIDES[pane])
        case Pane.OWN_TAB:
            state.set(tab=cast(Tab, feature.title))
        case Pane.PROBES:
            state.set(full=False, side="Previous step")
            focus_in_explore(app, "#checklist")
        case Pane.BIAS:
            state.set(tab="Bias", bias=_bias_request(state, feature))
        case Pane.BENCHMARK:
            state.set(tab="Benchmark", benchmark=_benchmark_request(state, feature))
        case Pane.NONE:
            pass
        case _:
            assert_never(pane)


def _bias_request(state: State, feature: Feature) -> Request | None:
    # The bias tests are slow to import.
    from wordmap.core.analyses.bias.requests import requests_for

    if not feature.example or (state.bias and feature_of(state.bias) == feature):
        return state.bias
    return requests_for(probe_named(feature.example), state.protocol)[0]


def _benchmark_request(state: State, feature: Feature) -> Request:
    """On the set that the tab already has."""
    present = cast("BenchmarkRequest | None", state.benchmark)
    if present and feature_of(present) == feature:
        return present
    request = feature.opening_request()
    if present:
        request = structs.replace(request, set=present.set)
    return structs.replace(request, protocol=state.benchmark_protocol)


def follow(wired: Wired, link: Link) -> None:
    """Go where a row leads: to a request, or by a dialog's function."""
    if isinstance(link, Choice):
        with wired.showing_errors():
            link.take()
        return
    state = wired.state
    request = following.follow(link, state.protocol, state.benchmark)
    if request is not None:
        state.visits.append(Visit(state.tab, state.benchmark, state.text, state.protocol))
        show(state, request)


def go_back(app: BaseApp) -> None:
    """Out of the full screen, then to the answers, and then back along the links that were followed."""
    state = app.state
    answers = app.main_screen.query_one("#answers")
    if state.tab == "Explore" and state.full:
        state.set(full=False)
    elif state.tab == "Explore" and app.main_screen.focused is not answers:
        answers.focus()
    elif state.visits:
        visit = state.visits.pop()
        if visit.tab == state.tab:
            state.set(text=visit.text, protocol=visit.protocol)
        state.set(tab=visit.tab, benchmark=visit.benchmark)


def probes_among(entries: Sequence[Entry]) -> list[Probe]:
    """The requests of those entries that the checklist shows."""
    return [cast(Probe, read_request(entry.request)) for entry in entries if pane_of(entry.kind) is Pane.PROBES]


def entry_to_resume(entries: Sequence[Entry]) -> Entry:
    """The last query or, if there is none, the last entry."""
    queries = [entry for entry in entries if pane_of(entry.kind) is Pane.ANSWERS]
    return (queries or entries)[-1]
