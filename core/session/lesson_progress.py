"""How far a learner has come in a lesson, going by their session."""

from .lessons import Lesson
from .log import Session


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
