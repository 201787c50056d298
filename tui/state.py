"""All that the app shows follows from one State. Widgets change it and watch it, and never address each other."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from wordmap.core.analyses.query import Query
from wordmap.core.protocol import BENCHMARK, Protocol
from wordmap.core.result import Request, Result
from wordmap.core.session.log import Session
from wordmap.core.space.space import Space

if TYPE_CHECKING:
    from wordmap.core.analyses.heatmap import Groups
    from wordmap.core.search.annoy_index import Index

TABS = ("Explore", "Bias", "Benchmark", "Session")
SIDES = ("Before", "Why", "Map", "Heatmap", "Other")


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
    moved_since: str = ""
    earlier_protocol: Protocol | None = None
    """Set from a change of protocol until the query changes."""

    tab: str = TABS[0]
    side: str = SIDES[0]
    full: bool = False
    t: float = 1.0
    axes: tuple[str, str] | None = None
    groups: "Groups | None" = None

    ticked: frozenset[str] = frozenset()
    probe_words: tuple[str, ...] = ()
    pair: tuple[str, str] = ("woman", "man")
    bias: Request | None = None
    benchmark: Request | None = None
    benchmark_protocol: Protocol = BENCHMARK
    veiled: bool = False
    """A lesson is waiting for a guess."""

    session: Session = field(default_factory=Session)
    _watchers: list[tuple[frozenset[str], Callable[[], object]]] = field(default_factory=list)

    @property
    def query(self) -> Query:
        return Query(self.text, self.protocol, step=self.step, threshold=self.threshold)

    @property
    def spaces(self) -> list[Space]:
        return [space for space in (self.space, self.other, self.other and self.noise) if space]

    def watch(self, fields: str, callback: Callable[[], object]) -> None:
        self._watchers.append((frozenset(fields.split()), callback))

    def set(self, **changes: Any) -> None:
        if changes.get("text", self.text) != self.text:
            changes = {"step": None, "threshold": None, "t": 1.0, "earlier_protocol": None} | changes
        elif changes.get("step", self.step) != self.step or "space" in changes:
            changes = {"earlier_protocol": None} | changes
        elif changes.get("protocol", self.protocol) != self.protocol:
            changes = {"earlier_protocol": self.protocol} | changes
        # Results can be large and hold arrays, so they are told apart by identity.
        changed = [
            name
            for name, value in changes.items()
            if getattr(self, name) is not value and (name == "answer" or getattr(self, name) != value)
        ]
        for name in changed:
            setattr(self, name, changes[name])
        self.announce(*changed)

    def announce(self, *changed: str) -> None:
        for fields, callback in list(self._watchers):
            if not fields.isdisjoint(changed):
                callback()
