"""Choosing and starting a lesson."""

from functools import partial

from msgspec import structs

from wordmap.core.blocks import Row, Table, table
from wordmap.core.errors import WordmapError
from wordmap.core.session.lessons import Lesson, catalogue, load_lesson
from wordmap.core.session.log import Saved, latest_lessons
from wordmap.core.sources.source import Source
from wordmap.core.wording import listed, quoted

from ..base_app import BaseApp
from ..lesson_strip import LessonStrip
from ..links import Choice
from ..widgets.forms import Form, Page, choice


def start(app: BaseApp, lesson: Lesson, source: Source | None = None) -> None:
    """The first lesson of a sitting offers to carry over earlier answers, so that one export can hold them all."""
    if app.state.space is None:
        raise WordmapError("No space is open yet; start the lesson in a moment.")
    session = app.state.session
    screen = app.main_screen
    is_first = not screen.query(LessonStrip) and not any(entry.remarks.lesson for entry in session.entries())

    async def begin(earlier: Saved | None) -> None:
        if earlier:
            with app.changing_session():
                session.add(*earlier.entries)
                session.sign(session.author or earlier.author)
        if not screen.query(LessonStrip):
            await screen.mount(LessonStrip(), before="ExplanationLine")
        screen.query_one(LessonStrip).begin(lesson, source)

    def offer(earlier: Saved | None) -> None:
        afresh = partial(app.call_later, begin, None)
        if earlier is None:
            afresh()
            return
        titles = listed(map(quoted, dict.fromkeys(entry.remarks.lesson for entry in earlier.entries)), 3)
        author = f" by {earlier.author}" if earlier.author else ""
        options = {"They are mine: go on with them": partial(app.call_later, begin, earlier), "Start afresh": afresh}
        app.push_screen(
            choice("Earlier answers", f"An earlier sitting has answers{author} to {titles}.", options, afresh)
        )

    app.runner.submit("lesson", lambda _: latest_lessons(session.path) if is_first else None, offer)


def lessons_table(app: BaseApp) -> Table:
    def start_named(name: str) -> None:
        start(app, load_lesson(name.strip()))

    texts_shown = 2 if app.size.width >= 100 else 1
    rows = [
        Row((number, *texts[:texts_shown]), link=Choice(partial(start_named, name)))
        for number, (name, texts) in enumerate(catalogue().lessons.items(), 1)
    ]
    form = partial(Form, "Lesson", {"File": ""}, start_named)
    rows.append(Row((None, "From a file…", ""), link=Choice(lambda: app.push_screen(form()))))
    return structs.replace(table("Lessons (Enter starts one)", ["", "", ""], rows), headed=False)


def choose(app: BaseApp) -> None:
    app.push_screen(Page("Lessons", [lessons_table(app)]))


def turn(app: BaseApp, by: int) -> None:
    for strip in app.main_screen.query(LessonStrip):
        strip.turn(by)


def write_at_length(app: BaseApp) -> None:
    for strip in app.main_screen.query(LessonStrip):
        strip.write_at_length()


def start_afresh(app: BaseApp) -> None:
    """Earlier sessions keep their own copies."""
    for strip in app.main_screen.query(LessonStrip):
        strip.close()
    with app.changing_session() as session:
        for number in [number for number, entry in session.items() if entry.remarks.lesson]:
            session.remove(number)
    choose(app)
