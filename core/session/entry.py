"""One kept result."""

from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct, structs

from wordmap.core.analyses.revisions import REVISION
from wordmap.core.blocks import Block, unlinked
from wordmap.core.figures import as_saved
from wordmap.core.result import Request, Result
from wordmap.core.space.names import distinct_names
from wordmap.core.space.space import Space, SpaceRef
from wordmap.core.wording import visible

from .word_lists import with_among

Item = TypeVar("Item")


class Remarks(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What people added. Nothing here is computed, so replay does not check it."""

    note: str = ""
    guess: str = ""
    question: str = ""
    """What a lesson asked; the note is the answer."""
    lesson: str = ""
    step: int = 0
    guess_question: str = ""
    """What a lesson asked before the result; the guess is the answer."""
    questions_in_lesson: int = 0


class Entry(Struct, frozen=True, kw_only=True):
    title: str
    request: dict[str, Any]
    """As plain data, so that a session opens without importing any feature, even one that this version lacks."""
    spaces: Annotated[tuple[SpaceRef, ...], Meta(min_length=1)]
    blocks: tuple[Block, ...]
    remarks: Remarks = Remarks()
    revision: int = 1
    """REVISION, as it was when this was computed."""
    figures: dict[str, Any] = {}
    """For replay. Revision 1 has none."""

    @classmethod
    def of(cls, request: Request, spaces: Sequence[Space], result: Result) -> "Entry":
        return cls(
            title=visible(request.title),
            request=_as_data(request),
            spaces=tuple(structs.replace(space.ref, source=visible(space.ref.source)) for space in spaces),
            blocks=tuple(map(unlinked, result.report())),
            revision=REVISION,
            figures={key: as_saved(figure) for key, figure in result.figures().items()},
        )

    @property
    def kind(self) -> str:
        return str(self.request.get("kind"))

    @property
    def heading(self) -> str:
        return f"{self.title} (step {self.remarks.step})" if self.remarks.step else self.title

    def remarked(self, **changes: Any) -> "Entry":
        return structs.replace(self, remarks=structs.replace(self.remarks, **changes))

    def repeats(self, other: "Entry") -> bool:
        """Whether both ask the same of the same vectors."""
        return self.request == other.request and [ref.fingerprint for ref in self.spaces] == [
            ref.fingerprint for ref in other.spaces
        ]


def _as_data(request: Request) -> dict[str, Any]:
    protocol = getattr(request, "protocol", None)
    if protocol is not None and protocol.among is not None:
        # The entries of a batch then share one list.
        without_list = structs.replace(request, protocol=protocol.replace(among=None))
        return with_among(_as_data(without_list), protocol.among)
    fields = msgspec.json.decode(msgspec.json.encode(request))
    # Left out while unused, so that a request equals the same one in a session of version 1.
    for record, key in ((fields, "columns"), (fields.get("protocol", {}), "where")):
        if not record.get(key):
            record.pop(key, None)
    return fields


def in_lesson_order(items: Iterable[Item], entry_of: Callable[[Item], Entry]) -> list[Item]:
    """Each lesson's steps in their order, however the learner moved among them; then all else, as it was kept."""
    listed = list(items)
    lessons = list(dict.fromkeys(entry_of(item).remarks.lesson for item in listed))

    def place(item: Item) -> tuple[bool, int, int]:
        remarks = entry_of(item).remarks
        return not remarks.lesson, lessons.index(remarks.lesson), remarks.step

    return sorted(listed, key=place)


def names_by_fingerprint(entries: Sequence[Entry]) -> dict[str, str]:
    """A name for each space of these entries, which no other has."""
    refs = {ref.fingerprint: ref for entry in entries for ref in entry.spaces}
    return dict(zip(refs, distinct_names(list(refs.values())), strict=True))
