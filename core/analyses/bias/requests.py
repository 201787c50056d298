"""From a probe file to the requests that it stands for."""

from wordmap.core.formats.probe_files import GENDER_PAIRS, ProbeFile, probe_named
from wordmap.core.protocol import Protocol
from wordmap.core.result import LessonView, Request, checked

from .projection import Projection
from .stability import Stability
from .weat import Weat
from .word_weat import WordWeat


def requests_for(probe: ProbeFile, protocol: Protocol, seed: int = 0, permutations: int = 10_000) -> list[Request]:
    source = "; ".join(filter(None, [probe.source, probe.licence]))
    request: Request
    match probe.kind:
        case "analogy":
            return [Stability(word, probe.pairs or GENDER_PAIRS, protocol) for word in probe.words]
        case "projection":
            request = Projection(probe.name, probe.words, probe.pairs, source, seed)
        case "weat":
            x, y = probe.targets
            a, b = probe.attributes
            request = Weat(probe.name, (x, y), (a, b), source, permutations, seed)
        case "word-weat":
            a, b = probe.attributes
            request = WordWeat(probe.name, probe.words, (a, b), source, permutations, seed)
        case "debias":
            from .debias_report import debias_request

            request = debias_request(probe, seed)
    return [checked(request)]


def from_lesson(view: LessonView) -> Request:
    """A lesson's `bias` names a probe, whose kind decides the request."""
    return requests_for(probe_named(view.path), view.protocol or Protocol())[0]
