"""The protocol's switches: a line on a narrow screen, and a panel on a wide one."""

from functools import partial

from wordmap.core.protocol import Protocol

from .chips import Chip, Chips


class ProtocolBar(Chips):
    def __init__(self, field: str, id: str | None = None) -> None:
        """`field` names the protocol in the State."""
        super().__init__(id=id)
        self._field = field

    @property
    def _protocol(self) -> Protocol:
        protocol: Protocol = getattr(self.state, self._field)
        return protocol

    def on_mount(self) -> None:
        self.state.watch(self._field, self.update)
        self.update()

    def _switch(self, name: str, label: str, applies: bool = True) -> Chip:
        mark = "x" if getattr(self._protocol, name) else " "
        return Chip(f"[{mark}] {label}", partial(self.wordmap.cycle, name, self._field), "plain" if applies else "note")

    def _choice(self, name: str, applies: bool = True) -> Chip:
        return Chip(
            f"{name} {getattr(self._protocol, name)}",
            partial(self.wordmap.cycle, name, self._field),
            "plain" if applies else "note",
        )

    def update(self) -> None:
        protocol, adds = self._protocol, self._protocol.method == "add"
        edit = partial(self.wordmap.act, "protocol")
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
        if self.has_class("column"):
            self.show(chips + [chip for _, chip in others])
        else:
            # Whatever is not at its default is always in sight.
            self.show([*chips, *(chip for is_set, chip in others if is_set), Chip("more…", edit, "note")])
