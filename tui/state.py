"""All that the app shows follows from one State. Widgets change it and watch it, and never address each other."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple, TypedDict, Unpack

from wordmap.core.analyses.hits import Hit
from wordmap.core.analyses.query import Query
from wordmap.core.blocks import Link
from wordmap.core.protocol import BENCHMARK, Protocol
from wordmap.core.result import Request, Result
from wordmap.core.session.log import Session
from wordmap.core.space.space import Space

from .actions import ActionName
from .names import Side, Tab
from .signals import Signal

if TYPE_CHECKING:
    from wordmap.core.analyses.heatmap import Groups
    from wordmap.core.search.annoy_index import Index

# fmt: off
FieldName = Literal[
    "space", "other", "noise", "index",
    "protocol", "text", "step", "step_count", "threshold", "answer", "problem", "changes", "moved_since",
    "earlier_protocol", "columns", "selected",
    "tab", "side", "full", "t", "axes", "groups",
    "ticked", "probe_words", "pair", "bias", "benchmark", "benchmark_protocol", "awaiting_guess",
    "tab_request", "lesson_probe", "explanation", "session",
]
"""The fields of the State that can be watched."""
# fmt: on
ProtocolField = Literal["protocol", "benchmark_protocol"]


class Changes(TypedDict, total=False):
    """What `State.set` takes. A test keeps this and FieldName equal to the State's fields."""

    space: Space | None
    other: Space | None
    noise: Space | None
    index: "Index | None"
    protocol: Protocol
    text: str
    step: int | None
    step_count: int
    threshold: float | None
    answer: Result | None
    problem: str
    changes: dict[str, str]
    moved_since: str
    earlier_protocol: Protocol | None
    columns: tuple[str, ...]
    selected: Hit | None
    tab: Tab
    side: Side
    full: bool
    t: float
    axes: tuple[str, str] | None
    groups: "Groups | None"
    ticked: frozenset[str]
    probe_words: tuple[str, ...]
    pair: tuple[str, str]
    bias: Request | None
    benchmark: Request | None
    benchmark_protocol: Protocol
    awaiting_guess: bool
    tab_request: Request | None
    lesson_probe: str
    explanation: str
    session: Session


class Visit(NamedTuple):
    """Where the user was on following a link."""

    tab: Tab
    benchmark: Request | None
    text: str
    protocol: Protocol


@dataclass(slots=True)
class State:
    space: Space | None = None
    other: Space | None = None
    noise: Space | None = None
    index: "Index | None" = None

    protocol: Protocol = field(default_factory=Protocol)
    text: str = ""
    step: int | None = None
    """None for the whole query."""
    step_count: int = 0
    """Of the last query that was answered."""
    threshold: float | None = None
    answer: Result | None = None
    """The exact answer to the query as it stands, or None while there is none."""
    problem: str = ""
    changes: dict[str, str] = field(default_factory=dict)
    """How far each answer has moved in rank since `moved_since`."""
    moved_since: str = ""
    earlier_protocol: Protocol | None = None
    """Set from a change of protocol until the query changes."""
    columns: tuple[str, ...] = ()
    """Which of a table's other columns stand beside the answers."""
    selected: Hit | None = None
    """The answer under the cursor, once the user has gone to the table."""

    tab: Tab = "Explore"
    side: Side = "Previous step"
    full: bool = False
    """Whether the side pane fills the tab."""
    t: float = 1.0
    """Where the slider stands."""
    axes: tuple[str, str] | None = None
    groups: "Groups | None" = None

    ticked: frozenset[str] = frozenset()
    probe_words: tuple[str, ...] = ()
    pair: tuple[str, str] = ("woman", "man")
    bias: Request | None = None
    benchmark: Request | None = None
    benchmark_protocol: Protocol = BENCHMARK
    tab_request: Request | None = None
    """The last that was sent to a feature with a tab of its own."""
    awaiting_guess: bool = False
    """A lesson hides the results until the user has guessed."""
    lesson_probe: str = ""
    """A word that the checklist shows as ticked, but does not keep, since the user did not choose it."""
    explanation: str = ""
    """Of the column or term that is selected."""

    session: Session = field(default_factory=Session)

    # What follows is neither set nor watched.
    visits: list[Visit] = field(default_factory=list, init=False)
    """The way back, oldest first."""
    action_requested: Signal[ActionName] = field(default_factory=Signal, init=False)
    action_starting: Signal[ActionName] = field(default_factory=Signal, init=False)
    """The last moment for a field to hand in what has been typed."""
    link_chosen: Signal[Link] = field(default_factory=Signal, init=False)
    entry_chosen: Signal[int] = field(default_factory=Signal, init=False)
    """With its number in the session."""
    _watchers: list[tuple[frozenset[str], Callable[[], object]]] = field(default_factory=list, init=False)

    @property
    def query(self) -> Query:
        return Query(self.text, self.protocol, step=self.step, threshold=self.threshold, columns=self.columns)

    @property
    def spaces(self) -> list[Space]:
        """In the order of their roles. A noise floor counts only beside a second space."""
        return [space for space in (self.space, self.other, self.other and self.noise) if space]

    @property
    def protocol_field(self) -> ProtocolField:
        """Which protocol the tab in view uses."""
        return "benchmark_protocol" if self.tab == "Benchmark" else "protocol"

    def protocol_in(self, name: ProtocolField) -> Protocol:
        return self.protocol if name == "protocol" else self.benchmark_protocol

    def watch(self, fields: Sequence[FieldName], callback: Callable[[], object]) -> None:
        """The callback runs once after each `set` that changes any of the fields."""
        self._watchers.append((frozenset(fields), callback))

    def set(self, **asked: Unpack[Changes]) -> None:
        """Change all the fields, and only then call their watchers."""
        changes = self._implied_by(asked) | asked
        changed = [name for name, value in changes.items() if self._differs(name, value)]
        for name, value in changes.items():
            if name in changed:
                setattr(self, name, value)
        self._call_watchers(changed)

    def announce(self, name: FieldName) -> None:
        """For a field whose value was changed in place."""
        self._call_watchers([name])

    def set_protocol(self, name: ProtocolField, protocol: Protocol) -> None:
        if name == "protocol":
            self.set(protocol=protocol)
        else:
            self.set(benchmark_protocol=protocol)

    def go_to_step(self, step: int) -> None:
        self.set(tab="Explore", step=None if step >= self.step_count else max(step, 1))

    def step_by(self, by: int, wrap: bool = False) -> None:
        if not self.step_count:
            return
        step = (self.step or self.step_count) + by
        if wrap:
            step = (step - 1) % self.step_count + 1
        self.go_to_step(step)

    def _implied_by(self, asked: Changes) -> Changes:
        """A new query starts afresh, and a new protocol is compared with the one before it."""
        if asked.get("text", self.text) != self.text:
            return Changes(step=None, threshold=None, t=1.0, earlier_protocol=None)
        if asked.get("step", self.step) != self.step or "space" in asked:
            return Changes(earlier_protocol=None)
        if asked.get("protocol", self.protocol) != self.protocol:
            return Changes(earlier_protocol=self.protocol)
        return Changes()

    def _differs(self, name: str, value: object) -> bool:
        present = getattr(self, name)
        # Results can be large and hold arrays, so they are told apart by identity.
        return present is not value and (name == "answer" or present != value)

    def _call_watchers(self, changed: Sequence[str]) -> None:
        for fields, callback in list(self._watchers):
            if not fields.isdisjoint(changed):
                callback()
