"""What is known about where a space came from."""

from typing import Literal

from msgspec import Struct

UNKNOWN = "unknown"

Order = Literal["frequency", "assumed", "arbitrary"]
ORDER_MEANINGS: dict[Order, str] = {
    "frequency": "most frequent first",
    "assumed": "not stated; taken to be most frequent first, as is the custom",
    "arbitrary": "not by frequency",
}


class Provenance(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Facts for the report. None of them holds a folder, since reports are passed on."""

    format: str = UNKNOWN
    origin: str = UNKNOWN
    licence: str = UNKNOWN
    corpus: str = UNKNOWN
    objective: str = UNKNOWN
    window: str = UNKNOWN
    threshold: str = UNKNOWN
    table: str = UNKNOWN
    order: Order = "assumed"
    recipe: tuple[str, ...] = ()
    """How the space was made and then changed, a sentence a step."""

    def facts(self) -> list[tuple[str, str]]:
        named = [(name, getattr(self, name)) for name in self.__struct_fields__ if name not in ("order", "recipe")]
        return [*named, ("row order", ORDER_MEANINGS[self.order]), *(("recipe", step) for step in self.recipe)]
