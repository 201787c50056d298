"""Where in the app each kind of request is shown."""

from typing import Any

from wordmap.core.query.expression import analogy, written
from wordmap.core.result import Request

from .state import State

_SIDES = {"explain": "Why", "map": "Map", "contrast": "Other"}
_BENCHMARKS = ("eval", "questions", "compare")


def show(state: State, request: Request) -> None:
    # By kind and not by class, so that showing one feature imports no other.
    asked: Any = request
    kind = request.kind_name
    if kind == "query":
        state.set(
            tab="Explore",
            full=False,
            text=asked.text,
            protocol=asked.protocol,
            step=asked.step,
            threshold=asked.threshold,
        )
    elif kind in _SIDES:
        view = {name: getattr(request, name) for name in ("t", "axes") if hasattr(request, name)}
        state.set(tab="Explore", side=_SIDES[kind], text=asked.text, protocol=asked.protocol, step=None, **view)
    elif kind == "heatmap":
        state.set(tab="Explore", side="Heatmap", groups=asked.groups)
    elif kind == "probe":
        text = written(analogy(asked.pair[1], asked.pair[0], asked.word))
        state.set(
            tab="Explore",
            full=False,
            text=text,
            protocol=asked.protocol,
            pair=asked.pair,
            ticked=state.ticked | {asked.word},
        )
    elif kind in _BENCHMARKS:
        state.set(tab="Benchmark", benchmark=request, benchmark_protocol=asked.protocol)
    elif kind not in ("reflection", "info"):
        state.set(tab="Bias", bias=request)
