"""What every feature is made of: a Request, and the Result that it gives."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Annotated, Any, ClassVar, Self, TypeVar

import msgspec
import numpy as np
from msgspec import Meta, Struct, structs

from wordmap.core.space.space import Space

from .blocks import Block, Link, Table, Text
from .errors import WordmapError
from .figures import Figures
from .progress import SILENT, Progress
from .protocol import Protocol

Seed = Annotated[int, Meta(ge=0)]


class Result(Struct, frozen=True, kw_only=True):
    """A value: all that it shows is in its fields, which are also the Python API and the JSON. It holds no Space."""

    def blocks(self) -> list[Block]:
        """How it looks."""
        raise NotImplementedError

    def report(self) -> list[Block]:
        """How it looks in a report."""
        return self.blocks()

    @property
    def headline(self) -> str:
        """The finding in a line, to stand beside that of another space."""
        raise NotImplementedError

    def figures(self) -> Figures:
        """What replay computes again. A key begins with the name of the field that it comes from, and never changes."""
        return {}

    def records(self) -> list[dict[str, Any]]:
        """One JSON object a line."""
        return [msgspec.to_builtins(_with_own_defaults(self))]

    def data(self) -> Table:
        """What goes into CSV."""
        blocks = self.report()
        return next((block for block in blocks if not isinstance(block, Text)), blocks[0]).as_table()

    def obstacle(self) -> str | None:
        """Why there is no figure, where a result can be without one."""
        return getattr(self, "refusal", None)

    def gaps(self) -> Sequence[str]:
        """What was asked for and had to be left out."""
        return getattr(self, "missing", ())

    def _repr_html_(self) -> str:
        from wordmap.core.drawing.html import to_html

        return to_html(self.blocks())


def _with_own_defaults(value: Any) -> Any:
    """msgspec omits a default only if it is the very same object, and unpickling gives one that is merely equal."""
    if not isinstance(value, Struct):
        return value
    changes = {name: _with_own_defaults(item) for name, item in structs.asdict(value).items()}
    if value.__struct_config__.omit_defaults:
        for field in structs.fields(value):
            if changes[field.name] == field.default:
                changes[field.name] = field.default
    return structs.replace(value, **changes)


class LessonView(Struct, frozen=True):
    """What a lesson's step says about the thing to show."""

    text: str
    path: str
    """The text again or, if it names a file beside the lesson, that file."""
    protocol: Protocol | None = None
    step: int | None = None
    axes: tuple[str, str] | None = None


class Change(Struct, frozen=True):
    """Something that is computed differently than when a report was written. Replay names it, and does not check it."""

    what: str
    fields: tuple[str, ...] = ()
    """The fields of the result that it touches. With none, it touches all."""


class Request(Link, frozen=True, kw_only=True, tag_field="kind", forbid_unknown_fields=True):
    """Everything needed to get a result again, but for the spaces. It holds no path: a report is made of these."""

    spaces_needed: ClassVar[int] = 1

    @property
    def kind_name(self) -> str:
        return str(self.__struct_config__.tag)

    @property
    def title(self) -> str:
        raise NotImplementedError

    def run(self, spaces: Sequence[Space], progress: Progress = SILENT) -> Result:
        raise NotImplementedError

    def changes_since(self, revision: int, spaces: Sequence[Space]) -> Iterator[Change]:
        """For an entry of an earlier revision. The first is that of wordmap 0.1.0."""
        return iter(())

    @classmethod
    def from_lesson(cls, view: LessonView) -> "Request":
        """For a feature whose row has a `lesson_key`."""
        raise NotImplementedError

    @classmethod
    def run_many(cls, requests: Sequence[Self], spaces: Sequence[Space], progress: Progress) -> Iterable[Result]:
        """For a kind whose requests can share work."""
        return (request.run(spaces, progress) for request in requests)


def run_all(requests: Sequence[Request], spaces: Sequence[Space], progress: Progress = SILENT) -> Iterator[Result]:
    """The results in order."""
    for _, group in groupby(requests, key=type):
        alike = list(group)
        yield from alike[0].run_many(alike, spaces, progress)


Checked = TypeVar("Checked", bound="Request")


def read_fields(fields: dict[str, Any], request_type: type[Checked]) -> Checked:
    """Check untrusted fields against the types of a request."""
    try:
        return msgspec.convert(fields, request_type)
    except msgspec.ValidationError as error:
        kind = request_type.__struct_config__.tag
        raise WordmapError(f"A request of the kind {kind} is not valid ({error}); correct that field.") from None


def checked(request: Checked) -> Checked:
    """A request made by a caller, held to the same types as one read from a file."""
    return read_fields(msgspec.to_builtins(request, enc_hook=_as_python_number), type(request))


def _as_python_number(value: Any) -> Any:
    if not isinstance(value, np.number):
        raise TypeError(f"A request cannot hold a {type(value).__name__}.")
    return value.item()
