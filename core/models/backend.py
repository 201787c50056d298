"""What every way of running a model offers: ONNX Runtime, PyTorch, or an endpoint."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

from wordmap.core.arrays import Floats, Ints
from wordmap.core.errors import WordmapError
from wordmap.core.progress import Progress

from .marks import Mark

Passage = str | Mark
"""A whole text, or a word in one."""
Flaw = Literal["cut", "unreadable", "partly read", "refused"]
"""The vector of a text that is unreadable or refused is zero."""


class Vectors(NamedTuple):
    rows: Floats
    """(passages, layers, dimensions). Unless the back end was opened for every layer, there is one: its output."""
    flaws: dict[int, Flaw]
    """By the passage's place."""


class Backend(Protocol):
    def embed(self, passages: Sequence[Passage], prompt: str, progress: Progress) -> Vectors:
        """The passages already begin with `prompt`, which some models leave out of their pooling."""


class States(NamedTuple):
    tokens: Sequence[Floats]
    """(texts, tokens, width) for each layer, the embeddings first; or for the last alone."""
    sentences: Floats | None = None
    """(texts, dimensions), if the model has more to do than pooling."""


class Network(Protocol):
    """A transformer without its tokenizer and pooling. TokenModel makes a Backend of it."""

    uses_all_cores: bool

    def run(self, ids: Ints) -> States:
        """From (texts, tokens), with no padding."""


class Unsuited(WordmapError):
    """This back end cannot run the model, though another might."""


def whole_texts(passages: Sequence[Passage], model: str) -> list[str]:
    """For a back end that shows no tokens."""
    texts = [passage for passage in passages if isinstance(passage, str)]
    if len(texts) < len(passages):
        raise WordmapError(f"{model} gives no vector for each token, so it has no word in a context; use whole texts.")
    return texts


def is_remote(model: str, url: str | None) -> bool:
    """OpenAI's own models need no address."""
    return bool(url) or model.startswith("text-embedding-")
