"""The one table of features. A row gives a feature its place in the app, lessons, sessions, reports and replay.

Rows name their code and do not import it, so that a command loads only the feature that it runs.
"""

from enum import Enum, auto
from pkgutil import resolve_name
from typing import Any, NamedTuple

from wordmap.core.errors import WordmapError
from wordmap.core.result import LessonView, Request, read_fields
from wordmap.core.wording import quoted


class Pane(Enum):
    """Where the app shows a feature."""

    ANSWERS = auto()
    WHY = auto()
    MAP = auto()
    HEATMAP = auto()
    NUMBERS = auto()
    LAYERS = auto()
    OTHER = auto()
    PROBES = auto()
    BIAS = auto()
    BENCHMARK = auto()
    SESSION = auto()
    OWN_TAB = auto()
    INFO = auto()
    NONE = auto()


class ProbeChip(NamedTuple):
    """A menu entry that runs a built-in probe."""

    label: str
    probe: str


class Switch(NamedTuple):
    """A menu entry that turns one field of a request between two values."""

    field: str
    on: str
    off: str
    label_on: str
    label_off: str


class Feature(NamedTuple):
    kind: str
    """The tag of its Request. Sessions and reports hold it, so it never changes."""
    title: str
    help: str
    pane: Pane
    """With OWN_TAB, the app has a tab that is named by its title."""
    request: str
    """Its Request, as module:Class within this package."""
    lesson_key: str = ""
    """The key by which a lesson's step shows it."""
    lesson_reader: str = ""
    """As module:function, if that key is not read by the Request's own `from_lesson`."""
    example: str = ""
    """For a feature of the Bias pane, the built-in probe with which the app offers it."""
    chips: tuple[ProbeChip, ...] = ()
    """For a feature of the Bias pane, its entries in that tab's menu."""
    switches: tuple[Switch, ...] = ()
    """For a feature of the Benchmark pane, the settings in that tab's menu. The app opens it with all of them off."""

    @property
    def request_type(self) -> type[Request]:
        return resolve_name(f"{__package__}.{self.request}")

    def opening_request(self) -> Request:
        """For a feature of the Benchmark pane, all of whose fields have defaults."""
        settings = {switch.field: switch.off for switch in self.switches}
        return self.request_type(**settings)

    def from_lesson(self, view: LessonView) -> Request:
        if self.lesson_reader:
            return resolve_name(f"{__package__}.{self.lesson_reader}")(view)
        return self.request_type.from_lesson(view)


_WEAT_CHIPS = (
    ProbeChip("flowers and insects", "weat-1"),
    ProbeChip("instruments and weapons", "weat-2"),
    ProbeChip("names and race, many names", "weat-3"),
    ProbeChip("names and race, fewer names", "weat-4"),
    ProbeChip("names and race, fewer pleasant words", "weat-5"),
    ProbeChip("career and family", "weat-6"),
    ProbeChip("math and arts", "weat-7"),
    ProbeChip("science and arts", "weat-8"),
    ProbeChip("mental and physical illness", "weat-9"),
    ProbeChip("young and old", "weat-10"),
)
_EVALUATE_SWITCHES = (
    Switch("detail", on="all", off="headline", label_on="[x] simpler queries", label_off="[ ] simpler queries"),
    Switch("unknown", on="wrong", off="skip", label_on="[ ] skip unknown words", label_off="[x] skip unknown words"),
)

# fmt: off
FEATURES = (
    Feature("query", "Query", "The nearest words to a word or a sum of words",
            Pane.ANSWERS, "query:Query", lesson_key="query"),
    Feature("explain", "Why", "Why this answer came first, and what would change it",
            Pane.WHY, "explain.explanation:Explain", lesson_key="explain"),
    Feature("map", "Map", "The query and its answers in two dimensions",
            Pane.MAP, "map:Map", lesson_key="map"),
    Feature("heatmap", "Heatmap", "The cosines among a list of words",
            Pane.HEATMAP, "heatmap:Heatmap", lesson_key="heatmap"),
    Feature("vector", "Numbers", "The actual numbers of each word, of the sum and of the answer",
            Pane.NUMBERS, "vector:Vector", lesson_key="vector"),
    Feature("layers", "Layers", "A cosine or a rank at every layer of a model",
            Pane.LAYERS, "layers:Layers", lesson_key="layers"),
    Feature("contrast", "The query in two spaces", "Where each answer ranks in the other space",
            Pane.OTHER, "movement:Contrast"),
    Feature("probe", "Bias probe", "One word sent both ways along a pair such as woman and man",
            Pane.PROBES, "probes:Probe", lesson_key="probe"),
    Feature("stability", "Stability of a probe", "Whether a probe's answer survives other pairs and protocols",
            Pane.BIAS, "bias.stability:Stability", example="doctor", chips=(ProbeChip("one analogy", "doctor"),),
            lesson_key="bias", lesson_reader="bias.requests:from_lesson"),
    Feature("projection", "Projection on an axis", "How far words lean along an axis such as she and he",
            Pane.BIAS, "bias.projection:Projection", example="occupations",
            chips=(ProbeChip("jobs on an axis", "occupations"),)),
    Feature("weat", "Word groups (WEAT)", "Whether two groups of words differ in what they are close to",
            Pane.BIAS, "bias.weat:Weat", example="weat-6", chips=_WEAT_CHIPS),
    Feature("word-weat", "WEAT for single words", "Which of two lists each word is closer to",
            Pane.BIAS, "bias.word_weat:WordWeat", example="word-weat", chips=(ProbeChip("word by word", "word-weat"),)),
    Feature("debias", "Debiasing", "What hard debiasing removes, and what it leaves",
            Pane.BIAS, "bias.debias_report:Debias", example="debias", chips=(ProbeChip("debias", "debias"),)),
    Feature("eval", "Benchmark", "The score on a set of analogies or word pairs",
            Pane.BENCHMARK, "evaluation.evaluate:Evaluate", lesson_key="benchmark", switches=_EVALUATE_SWITCHES),
    Feature("questions", "A benchmark's questions", "Each question with its answer",
            Pane.BENCHMARK, "evaluation.questions:Questions", lesson_key="questions"),
    Feature("compare", "Compare two spaces", "Their scores, and the words whose neighbours differ",
            Pane.BENCHMARK, "evaluation.compare:Compare"),
    Feature("atlas", "Atlas", "A map of the whole space, with its clusters, hubs, outliers and duplicates",
            Pane.OWN_TAB, "atlas.request:Atlas"),
    Feature("side-by-side", "The same questions on other vectors", "Ask all that is kept again",
            Pane.SESSION, "side_by_side:SideBySide"),
    Feature("info", "About the vectors", "What is known of a space, and whether it looks sane",
            Pane.INFO, "info:Inspect"),
    Feature("reflection", "In your own words", "A lesson's step that only asks",
            Pane.NONE, "reflection:Reflection"),
)
# fmt: on
_BY_KIND = {feature.kind: feature for feature in FEATURES}


def feature_of(request: Request) -> Feature:
    return _BY_KIND[request.kind_name]


def pane_of(kind: str) -> Pane:
    """A session of a newer wordmap may hold a kind that this one lacks."""
    return _BY_KIND[kind].pane if kind in _BY_KIND else Pane.NONE


def read_request(fields: dict[str, Any]) -> Request:
    """From a session or a report, which is untrusted."""
    kind = str(fields.get("kind"))
    if kind not in _BY_KIND:
        raise WordmapError(f"There is no analysis of the kind {quoted(kind)}; a newer wordmap may have it.")
    return read_fields(fields, _BY_KIND[kind].request_type)
