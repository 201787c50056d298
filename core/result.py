"""What every feature is made of: a Request, and the Result that it gives."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Annotated, Any, ClassVar, Self

import msgspec
from msgspec import Meta, Struct

from wordmap.core.space.space import Space

from .blocks import Block, Table, Text
from .progress import SILENT, Progress

Seed = Annotated[int, Meta(ge=0)]


class Result(Struct, frozen=True, kw_only=True, dict=True):
    """Frozen and typed. Its fields are the Python API and the JSON."""

    def blocks(self) -> list[Block]:
        """How it looks."""
        raise NotImplementedError

    def report(self) -> list[Block]:
        """How it looks in a report, where every figure is checked on replay."""
        return self.blocks()

    def records(self) -> list[dict[str, Any]]:
        """One JSON object a line."""
        return [msgspec.to_builtins(self)]

    def data(self) -> Table:
        """What goes into CSV."""
        blocks = self.report()
        return next((block for block in blocks if not isinstance(block, Text)), blocks[0]).as_table()

    def linked(self, link: Callable[[Any], "Request"]) -> Self:
        """Say where rows lead, if that rests on more of the request than the fields hold."""
        self.__dict__["links"] = link
        return self

    def link(self, key: Any) -> "Request | None":
        return self.__dict__["links"](key) if "links" in self.__dict__ else None

    def obstacle(self) -> str | None:
        """Why there is no figure, where a result can be without one."""
        return getattr(self, "refusal", None)

    def gaps(self) -> Sequence[str]:
        """What was asked for and had to be left out."""
        return getattr(self, "missing", ())

    def _repr_html_(self) -> str:
        from wordmap.core.drawing.html import to_html

        return to_html(self.blocks())


class Request(Struct, frozen=True, kw_only=True, tag_field="kind", forbid_unknown_fields=True):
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

    @classmethod
    def run_many(cls, requests: Sequence[Self], spaces: Sequence[Space], progress: Progress) -> Iterable[Result]:
        """For a kind whose requests can share work."""
        return (request.run(spaces, progress) for request in requests)


def run_all(requests: Sequence[Request], spaces: Sequence[Space], progress: Progress = SILENT) -> Iterator[Result]:
    """The results in order."""
    for _, group in groupby(requests, key=type):
        alike = list(group)
        yield from alike[0].run_many(alike, spaces, progress)
