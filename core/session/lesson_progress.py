"""Takes a lesson's step, and tells from a session how far the learner has come."""

from collections.abc import Sequence

from msgspec import Struct, structs

from wordmap.core.analyses.reflection import Reflection
from wordmap.core.progress import Progress
from wordmap.core.result import Request, Result
from wordmap.core.sources.source import Source
from wordmap.core.space.space import Space

from .entry import Entry
from .lessons import Lesson
from .log import Session


class Taken(Struct, frozen=True):
    space: Space
    request: Request
    result: Result
    entry: Entry


def take_step(
    lesson: Lesson, index: int, chosen: Source | None, own: Space, progress: Progress, opened: Sequence[Space] = ()
) -> Taken:
    """`own` is the learner's space, for a step that names none. Those `opened` need not be opened again."""
    step = lesson.steps[index]
    space = own
    if source := lesson.source(step, chosen):
        space = next((each for each in (own, *opened) if each.ref.source == str(source)), None) or source.open(progress)
    space = space.for_a_file
    request = lesson.request(step) or Reflection(index + 1)
    result = request.run([space], progress)
    entry = structs.replace(Entry.of(request, [space], result), remarks=lesson.remarks(index))
    return Taken(space, request, result, entry)


def number_of_step(lesson: Lesson, index: int, session: Session) -> int | None:
    """Of the entry on which the learner wrote their guess or answer."""
    wanted = (lesson.title, index + 1)
    return next((n for n, entry in session.items() if (entry.remarks.lesson, entry.remarks.step) == wanted), None)


def first_open_step(lesson: Lesson, session: Session) -> int:
    """The index after the last step of an unbroken run of answered ones. A finished lesson starts again."""
    start = 0
    for index, step in enumerate(lesson.steps):
        if not (step.question or step.guess):
            continue
        number = number_of_step(lesson, index, session)
        if number is None or (step.question and not session[number].remarks.note):
            return start
        start = index + 1
    return 0
