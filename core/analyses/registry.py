"""Requests, results, and the one list of features. A feature is imported only when it is asked for."""

from importlib import import_module
from typing import Any, TypeVar, cast

import msgspec

from wordmap.core.errors import WordmapError
from wordmap.core.result import Request
from wordmap.core.wording import quoted

KINDS = {
    "query": "query:Query",
    "probe": "probes:Probe",
    "info": "info:Inspect",
    "explain": "explain.explanation:Explain",
    "map": "map:Map",
    "heatmap": "heatmap:Heatmap",
    "eval": "evaluation.evaluate:Evaluate",
    "questions": "evaluation.questions:Questions",
    "compare": "evaluation.compare:Compare",
    "contrast": "movement:Contrast",
    "stability": "bias.stability:Stability",
    "projection": "bias.projection:Projection",
    "weat": "bias.weat:Weat",
    "word-weat": "bias.word_weat:WordWeat",
    "debias": "bias.aftermath:Debias",
    "reflection": "reflection:Reflection",
}

Checked = TypeVar("Checked", bound="Request")


def request_class(kind: str) -> type[Request]:
    if kind not in KINDS:
        raise WordmapError(f"There is no analysis of the kind {quoted(kind)}; a newer wordmap may have it.")
    module, name = KINDS[kind].split(":")
    found: type[Request] = getattr(import_module(f"{__package__}.{module}"), name)
    return found


def read_request(fields: dict[str, Any]) -> Request:
    """Check untrusted fields against their kind's types."""
    kind = str(fields.get("kind"))
    try:
        return msgspec.convert(fields, request_class(kind))
    except msgspec.ValidationError as error:
        raise WordmapError(f"A request of the kind {kind} is not valid ({error}); correct that field.") from None


def checked(request: Checked) -> Checked:
    """A request made by a caller, held to the same types as one read from a file."""
    return cast(Checked, read_request(msgspec.to_builtins(request)))
