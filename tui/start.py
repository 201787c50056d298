"""What the app is asked to open. This imports no Textual."""

from typing import TYPE_CHECKING, NamedTuple

from wordmap.core.protocol import Protocol
from wordmap.core.sources.source import Source

if TYPE_CHECKING:
    from wordmap.core.session.lessons import Lesson
    from wordmap.core.session.log import Saved


class Start(NamedTuple):
    source: Source | None = None
    protocol: Protocol = Protocol()
    saved: "Saved | None" = None
    report: str | None = None
    lesson: "Lesson | None" = None
    lesson_source: Source | None = None
    """In place of the lesson's own vectors."""
