"""What is known about where a space came from."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

UNKNOWN = "unknown"

Order = Literal["frequency", "assumed", "arbitrary"]
ORDER_MEANINGS: dict[Order, str] = {
    "frequency": "most frequent first",
    "assumed": "not stated; taken to be most frequent first, as is the custom",
    "arbitrary": "not by frequency",
}


Pooling = Literal["cls", "max", "mean", "mean_sqrt_len_tokens", "weightedmean", "lasttoken"]
LIVE_MODEL = "live model"
"""The format of a model: source."""


class ModelRecord(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """All that decides how a model turns a text into one of a space's vectors."""

    name: str
    place: Literal["hub", "folder", "endpoint"]
    revision: str = ""
    """The hub's commit, or a digest of a folder's weights."""
    pooling: Annotated[tuple[Pooling, ...], Meta(min_length=1, max_length=6)] = ("mean",)
    normalize: bool = False
    longest: Annotated[int, Meta(ge=1, le=1 << 30)] = 512
    """In tokens."""
    lowercase: bool = False
    """Whether texts are put in lower case before the tokenizer sees them."""
    is_cased: bool = True
    row_prompt: str = ""
    """What stood before each stored text."""
    query_prompt: str = ""
    """What is put before a typed one."""
    pools_prompt: bool = True
    marked: bool = False
    """Whether a stored text with a [marked] word has the vector of that word."""
    head: str | None = None
    """A part that follows the pooling, such as Dense."""
    layer: Annotated[int, Meta(ge=0)] | None = None
    """The hidden state that is pooled. With None, it is the model's own output."""

    @property
    def layer_index(self) -> int:
        """Into what a back end gives, which is every layer, or else the output alone."""
        return -1 if self.layer is None else self.layer

    @property
    def full_name(self) -> str:
        return f"{self.name}, revision {self.revision[:7]}" if self.place == "hub" else self.name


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
    model: ModelRecord | None = None

    def facts(self) -> list[tuple[str, str]]:
        plain_fields = [name for name in self.__struct_fields__ if name not in ("order", "recipe", "model")]
        named = [(name, getattr(self, name)) for name in plain_fields]
        return [*named, ("row order", ORDER_MEANINGS[self.order]), *(("recipe", step) for step in self.recipe)]
