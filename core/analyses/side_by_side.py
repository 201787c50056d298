"""Several kept results, each beside what the same request gives in another space."""

from collections.abc import Sequence
from typing import Any, ClassVar

from msgspec import Struct, structs

from wordmap.core.blocks import Block, Table, Text, table
from wordmap.core.errors import WordmapError
from wordmap.core.figures import Figures, nested
from wordmap.core.progress import SILENT, Progress
from wordmap.core.query.expression import written
from wordmap.core.query.question import read_query
from wordmap.core.result import Request, Result
from wordmap.core.space.lookup import UnknownWord
from wordmap.core.space.names import told_apart
from wordmap.core.space.space import Space
from wordmap.core.wording import shortened

from .features import read_request
from .query import Query


class Headline(Struct, frozen=True):
    text: str
    """The result's headline, or why there is no result."""
    figures: Figures


class AskedTwice(Struct, frozen=True):
    title: str
    protocol: str
    """Empty for a test that has none."""
    space: str
    """Where it was first asked."""
    first: Headline
    second: Headline


class Paired(Result, frozen=True):
    other_space: str
    lines: tuple[AskedTwice, ...]

    def blocks(self) -> list[Block]:
        spaces = list(dict.fromkeys(line.space for line in self.lines))
        protocols = [line.protocol for line in self.lines if line.protocol]
        usual = max(protocols, key=protocols.count, default="")
        rows = []
        for line in self.lines:
            title = shortened(line.title, 100) + ("" if line.protocol in ("", usual) else f" ({line.protocol})")
            first = f"{line.space}: {line.first.text}" if spaces[1:] else line.first.text
            rows.append((title, first, line.second.text))
        columns = ["question", "as it was kept" if spaces[1:] else spaces[0], self.other_space]
        return [table("", columns, rows), Text(usual and f"Unless stated: {usual}.", "note")]

    def data(self) -> Table:
        rows = [(e.title, e.protocol, e.space, e.first.text, self.other_space, e.second.text) for e in self.lines]
        return table("", ["question", "protocol", "vectors", "result", "other vectors", "other result"], rows)

    def figures(self) -> Figures:
        figures: Figures = {}
        for number, line in enumerate(self.lines, 1):
            figures |= nested(f"lines/{number}/first", line.first.figures)
            figures |= nested(f"lines/{number}/second", line.second.figures)
        return figures


class KeptRequest(Struct, frozen=True):
    request: dict[str, Any]
    space: int
    """Where among the spaces it was first asked."""


class SideBySide(Request, frozen=True, tag="side-by-side"):
    """Its last space is the other one."""

    kept: tuple[KeptRequest, ...]

    spaces_needed: ClassVar[int] = 2

    @property
    def title(self) -> str:
        return "The same questions on other vectors"

    def run(self, spaces: Sequence[Space], progress: Progress = SILENT) -> Paired:
        *own_spaces, other = told_apart(spaces)
        lines = []
        for number, kept in enumerate(self.kept):
            progress.update("Asking again", number, len(self.kept))
            request = read_request(kept.request)
            if request.spaces_needed > 1 or not 0 <= kept.space < len(own_spaces):
                raise WordmapError("Only a question that was asked of one space can be asked of another.")
            own = own_spaces[kept.space]
            findings = [_headline(request, space, progress) for space in (own, other)]
            lines.append(AskedTwice(request.title, str(getattr(request, "protocol", "")), own.name, *findings))
        if not lines:
            raise WordmapError("No question was given to ask again; keep a result first.")
        return Paired(other.name, tuple(lines))


def _headline(request: Request, space: Space, progress: Progress) -> Headline:
    try:
        result = request.run([space], progress)
    except WordmapError as error:
        plain = _without_expected_word(request, space) if isinstance(error, UnknownWord) else None
        return Headline(f"{plain.headline} · {error.brief}", plain.figures()) if plain else Headline(error.brief, {})
    return Headline(result.headline, result.figures())


def _without_expected_word(request: Request, space: Space) -> Result | None:
    """A space that lacks only that word can still give its own answers."""
    if not isinstance(request, Query):
        return None
    parsed = read_query(space, request.text, request.protocol)
    if parsed.has_list or parsed.statements[0].expected is None:
        return None
    try:
        return structs.replace(request, text=written(parsed.statements[0].expression)).run([space])
    except WordmapError:
        return None
