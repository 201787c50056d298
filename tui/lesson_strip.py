"""A lesson: a docked strip that drives the real panes, and hides their results until a guess is made."""

from functools import partial
from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Static

from wordmap.core.errors import WordmapError
from wordmap.core.progress import Progress
from wordmap.core.session.entry import Entry
from wordmap.core.session.lesson_check import Taken, take_step
from wordmap.core.session.lessons import Lesson
from wordmap.core.sources.source import Source

from . import navigation
from .focus import focus_tab
from .spaces import adopt
from .widgets.base import Field, plain
from .widgets.chips import Chip, Chips
from .wiring import Wired

_TALL = 36
"""From this many lines, a view has room beside the answers."""


class _Kept(NamedTuple):
    number: int
    entry: Entry


class LessonStrip(Wired, Vertical):
    def compose(self) -> ComposeResult:
        self._text = Static(id="lesson-text")
        self._prompt = Static(id="lesson-prompt")
        self._field = Field(id="lesson-answer")
        self._buttons = Chips(classes="on-bottom", focusable=False)
        self._taken: Taken | None = None
        self.lesson: Lesson | None = None
        yield Vertical(self._text, self._prompt, self._field, id="lesson")
        yield self._buttons

    def on_mount(self) -> None:
        self.state.action_starting.connect(lambda _: self.commit())

    def begin(self, lesson: Lesson, source: Source | None) -> None:
        """Start at the first step that the session does not hold as done."""
        self.lesson = lesson
        self._source = source
        self.display = True
        self.screen.add_class("teaching")
        done = {
            entry.remarks.step
            for entry in self.state.session.entries()
            if entry.remarks.lesson == lesson.title and (entry.remarks.note or not entry.remarks.question)
        }
        self._load(next((index for index in range(len(lesson.steps)) if index + 1 not in done), 0))

    def _kept(self) -> _Kept | None:
        """This step's entry, if it has been saved."""
        assert self.lesson
        for number, entry in self.state.session.items():
            if entry.remarks.lesson == self.lesson.title and entry.remarks.step == self._index + 1:
                return _Kept(number, entry)
        return None

    def _load(self, index: int) -> None:
        """Show the step's text at once, and run its request in the background."""
        lesson = self.lesson
        space = self.state.space
        assert lesson and space
        self._index = index
        self._taken = None
        kept = self._kept()
        self.state.set(awaiting_guess=bool(lesson.steps[index].guess) and not (kept and kept.entry.remarks.guess))
        self.query_one("#lesson").border_title = plain(f"{lesson.title} · {index + 1} of {len(lesson.steps)}")
        self._text.update(plain(lesson.steps[index].text))
        self._ask("Working…", "", takes_answer=False)

        def work(progress: Progress) -> Taken:
            try:
                taken = take_step(lesson, index, self._source, space, progress)
            except WordmapError as error:
                raise WordmapError(str(error)) from None
            if obstacle := taken.result.obstacle():
                raise WordmapError(obstacle)
            return taken

        self.runner.submit(self, work, self._loaded, self._cannot_run)

    def _loaded(self, taken: Taken) -> None:
        self._taken = taken
        adopt(self, taken.space)
        self.state.set(side="Before", full=False, earlier_protocol=None)
        navigation.show(self.state, taken.request)
        self.state.set(full=navigation.needs_room(taken.request) and self.app.size.height < _TALL)
        self.screen.set_class(navigation.needs_checklist(taken.request), "probing")
        self._next_prompt()

    def _cannot_run(self, error: WordmapError) -> None:
        self.state.set(awaiting_guess=False)
        self._ask(f"This step cannot run here. {error}", "", takes_answer=False)

    def _next_prompt(self) -> None:
        assert self.lesson
        step = self.lesson.steps[self._index]
        kept = self._kept()
        if self.state.awaiting_guess:
            self._ask(f"Guess first: {step.guess}", "")
            return
        if not kept:
            self._save()
        guessed = f"You guessed {kept.entry.remarks.guess}. " if kept and kept.entry.remarks.guess else ""
        self._ask(guessed + step.question, kept.entry.remarks.note if kept else "", takes_answer=bool(step.question))

    def _ask(self, prompt: str, answer: str, takes_answer: bool = True) -> None:
        assert self.lesson
        self._prompt.update(plain(prompt))
        self._takes_answer = takes_answer
        self._field.placeholder = "type here, then Enter" if takes_answer else "Enter goes on"
        self._field.put(answer)
        self.call_after_refresh(self._field.focus)
        buttons = [Chip("back", partial(self.turn, -1), "code")] if self._index else []
        buttons.append(Chip(self._forward_label(), partial(self.turn, 1), "code"))
        buttons.append(Chip("close", self.close, "code"))
        self._buttons.show(buttons)

    def _forward_label(self) -> str:
        assert self.lesson
        if self._index + 1 == len(self.lesson.steps):
            return "finish"
        return "skip" if self.state.awaiting_guess or not self._taken else "next"

    def _save(self, **remarks: str) -> None:
        """Put the step in the session with these remarks, without repeating an entry."""
        assert self._taken
        entry = self._taken.entry
        kept = self._kept()
        with self.changing_session() as session:
            # A step that ticks a probe has already put it in the session.
            twin = session.number_of(entry)
            if kept:
                session.replace(kept.number, kept.entry.remarked(**remarks))
            elif twin and not (session[twin].remarks.lesson or session[twin].remarks.note):
                session.replace(twin, entry.remarked(**remarks))
            else:
                session.add(entry.remarked(**remarks))

    def commit(self) -> None:
        """Also before leaving or exporting, so that nothing typed is lost."""
        kept = self._kept() if self.lesson else None
        if not (self._taken and kept and self._takes_answer) or self.state.awaiting_guess:
            return
        answer = self._field.value.strip()
        if answer != kept.entry.remarks.note:
            self._save(note=answer)

    def on_input_submitted(self) -> None:
        if self._taken and self.state.awaiting_guess:
            if guess := self._field.value.strip():
                self._save(guess=guess)
                self.state.set(awaiting_guess=False)
                self._next_prompt()
        elif self._taken or not self.state.awaiting_guess:
            self.turn(1)

    def on_descendant_blur(self) -> None:
        self.commit()

    def turn(self, by: int) -> None:
        if self.lesson is None:
            return
        self.commit()
        if self._index + by < len(self.lesson.steps):
            self._load(max(self._index + by, 0))
        else:
            self.close()
            self.notify_plain("That was the last step. ctrl+s exports your hand-in.")

    def close(self) -> None:
        self.commit()
        self.runner.cancel(self)
        self.lesson = None
        self._taken = None
        self.display = False
        self.screen.remove_class("teaching", "probing")
        self.state.set(awaiting_guess=False, full=False)
        focus_tab(self.screen, self.state)
