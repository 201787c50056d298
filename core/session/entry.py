"""One kept result."""

from collections.abc import Sequence
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, structs

from wordmap.core.analyses.registry import Request, Result
from wordmap.core.report.blocks import Block, unlinked
from wordmap.core.space.space import Space, SpaceRef
from wordmap.core.wording import visible


class Remarks(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What people added. Nothing here is computed, so replay does not check it."""

    note: str = ""
    guess: str = ""
    question: str = ""
    """What a lesson asked; the note is the answer."""
    lesson: str = ""
    step: int = 0


class Entry(Struct, frozen=True, kw_only=True):
    title: str
    request: dict[str, Any]
    """As plain data, so that a session opens without importing any feature, even one that this version lacks."""
    spaces: Annotated[tuple[SpaceRef, ...], Meta(min_length=1)]
    blocks: tuple[Block, ...]
    remarks: Remarks = Remarks()

    @classmethod
    def of(cls, request: Request, spaces: Sequence[Space], result: Result) -> "Entry":
        return cls(
            title=visible(request.title),
            request=msgspec.json.decode(msgspec.json.encode(request)),
            spaces=tuple(structs.replace(space.ref, source=visible(space.ref.source)) for space in spaces),
            blocks=tuple(map(unlinked, result.report())),
        )

    @property
    def kind(self) -> str:
        return str(self.request.get("kind"))

    def remarked(self, **changes: Any) -> "Entry":
        return structs.replace(self, remarks=structs.replace(self.remarks, **changes))

    def repeats(self, other: "Entry") -> bool:
        """Whether both ask the same of the same vectors."""
        return self.request == other.request and [ref.fingerprint for ref in self.spaces] == [
            ref.fingerprint for ref in other.spaces
        ]
