"""The protocol's switches: a line on a narrow screen, and a panel on a wide one."""

from functools import partial
from typing import Literal

from wordmap.core.glossary import explanation
from wordmap.core.protocol import CHOICES, Protocol
from wordmap.core.wording import shortened, visible

from ..state import ProtocolField, State
from .chips import Chip, Chips

Setting = Literal["exclude_inputs", "exclude_variants", "normalize", "metric", "method", "case"]


def cycle_setting(state: State, field: ProtocolField, name: Setting) -> None:
    """Give one setting of a protocol its next value."""
    protocol = state.protocol_in(field)
    values: tuple[object, ...] = CHOICES.get(name, (False, True))
    place = values.index(getattr(protocol, name)) + 1
    state.set_protocol(field, protocol.replace(**{name: values[place % len(values)]}))


class ProtocolBar(Chips):
    def __init__(self, field: ProtocolField, id: str | None = None) -> None:
        """`field` names the protocol in the State."""
        super().__init__(id=id)
        self._field = field

    @property
    def _protocol(self) -> Protocol:
        return self.state.protocol_in(self._field)

    def on_mount(self) -> None:
        self.state.watch([self._field, "space"], self.update)
        self.update()

    def _switch(self, name: Setting, label: str, applies: bool = True) -> Chip:
        mark = "x" if getattr(self._protocol, name) else " "
        return Chip(
            f"[{mark}] {label}", partial(cycle_setting, self.state, self._field, name), "plain" if applies else "note"
        )

    def _choice(self, name: Setting, applies: bool = True) -> Chip:
        return Chip(
            f"{name} {getattr(self._protocol, name)}",
            partial(cycle_setting, self.state, self._field, name),
            "plain" if applies else "note",
        )

    def _table_chips(self) -> list[Chip]:
        where = self._protocol.where
        if not where and not (self.state.space and self.state.space.columns):
            return []
        labels = [] if where else ["where any row"]
        for condition in map(visible, where):
            name, _, value = condition.partition("=")
            fits = len(condition) <= 16
            labels += [f"where {condition}"] if fits else [f"where {shortened(name, 16)}", f"= {shortened(value, 20)}"]
        chips = [Chip(label, self.requester("where")) for label in labels]
        return chips if self._field != "protocol" else [*chips, Chip("columns…", self.requester("columns"), "code")]

    def update(self) -> None:
        protocol = self._protocol
        adds = self._protocol.method == "add"
        edit = self.requester("protocol")
        chips = [self._switch("exclude_inputs", "exclude inputs"), self._switch("normalize", "normalize", adds)]
        chips += [self._choice("metric", adds), self._choice("method")]
        others = [
            (protocol.exclude_variants, self._switch("exclude_variants", "exclude variants", protocol.exclude_inputs)),
            (protocol.case != "prefer-exact", self._choice("case")),
            (protocol.limit, Chip(f"limit {protocol.limit:,}" if protocol.limit else "limit none", edit)),
            (
                protocol.among,
                Chip(f"among {len(protocol.among):,} words" if protocol.among else "among all words", edit),
            ),
        ]
        # A table's own switches are always in sight.
        others += [(True, chip) for chip in self._table_chips()]
        if self.has_class("column"):
            chips += [chip for _, chip in others]
        else:
            # Whatever is not at its default is always in sight.
            chips += [*(chip for is_set, chip in others if is_set), Chip("more…", edit, "note")]
            chips.insert(0, Chip("Rules:", role="label", explanation=explanation("protocol")))
        self.show([chip._replace(explanation=chip.explanation or explanation(chip.label)) for chip in chips])
