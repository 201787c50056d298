"""A token table's tokenizer, by which a word of several tokens finds its rows."""

from functools import cached_property

from msgspec import Struct

from wordmap.core.arrays import Ints
from wordmap.core.tokenizer import Tokenizer

_MOST_PIECES = 10_000


class Pieces(Struct, frozen=True, dict=True, eq=False):
    description: Ints
    """The bytes of tokenizer.json. A token's id is its row."""

    @cached_property
    def _tokenizer(self) -> Tokenizer | None:
        try:
            return Tokenizer(self.description.tobytes(), _MOST_PIECES)
        except Exception:  # The library has no base class for its errors. The table's own tokens still work.
            return None

    def rows(self, word: str) -> list[int]:
        """As it is split inside a sentence: GPT-2 splits a first word otherwise. Empty if a piece is unknown."""
        if self._tokenizer is None:
            return []
        lead, both = self._tokenizer.ids(["a", f"a {word.encode(errors='replace').decode()}"], special=False)
        own = both[len(lead) :]
        return [] if self._tokenizer.has_unknown(own) else own
