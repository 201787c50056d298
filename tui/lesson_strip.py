"""A lesson: a docked strip that drives the real panes, and hides their results until a guess is made."""

from functools import partial

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Static

from wordmap.core.errors import DownloadNeeded, WordmapError
from wordmap.core.progress import Progress
from wordmap.core.session.entry import Remarks
from wordmap.core.session.guesses import reply
from wordmap.core.session.lesson_progress import Taken, first_open_step, number_of_step, take_step
from wordmap.core.session.lessons import Lesson, Step
from wordmap.core.sources.source import Source

from . import navigation
from .focus import focus_tab
from .own_view import OwnView
from .runner import formatting_errors
from .widgets.base import Field, plain
from .widgets.chips import Chip, Chips
from .widgets.downloading import offer_download
from .widgets.note_form import NoteForm
from .wiring import Wired


class LessonStrip(Wired, Vertical):
    def compose(self) -> ComposeResult:
        self._text = Static(id="lesson-text")
        self._reply = Static(id="lesson-reply")
        self._prompt = Static(id="lesson-prompt")
        self._choices = Chips(id="lesson-choices", focusable=False)
        self._field = Field(id="lesson-answer")
        self._buttons = Chips(classes="on-bottom", focusable=False)
        self._taken: Taken | None = None
        self.lesson: Lesson | None = None
        yield Vertical(self._text, self._reply, self._prompt, self._choices, self._field, id="lesson")
        yield self._buttons

    def on_mount(self) -> None:
        self.state.action_starting.connect(lambda _: self.commit())
        self.state.watch(["space"], lambda: self._own.notice_space() if self.lesson else None)

    def begin(self, lesson: Lesson, source: Source | None) -> None:
        state = self.state
        assert state.space
        if self.lesson is None:
            self._own = OwnView(self, state.space)
        self.commit()
        self.lesson = lesson
        self._source = source
        self.display = True
        self.screen.add_class("teaching")
        self._load(first_open_step(lesson, state.session))

    @property
    def _step(self) -> Step:
        assert self.lesson
        return self.lesson.steps[self._index]

    @property
    def _number(self) -> int | None:
        """Of this step's entry in the session, once the learner has written something."""
        return number_of_step(self.lesson, self._index, self.state.session) if self.lesson else None

    @property
    def _written(self) -> Remarks:
        number = self._number
        return Remarks() if number is None else self.state.session[number].remarks

    def _load(self, index: int) -> None:
        """Show the step's text at once, and run its request in the background."""
        lesson = self.lesson
        assert lesson
        own = self._own.space
        opened = self.state.spaces
        self._index = index
        self._taken = None
        self.runner.cancel((self, "reply"))
        self.state.set(awaiting_guess=bool(self._step.guess) and not self._written.guess)
        self.query_one("#lesson").border_title = plain(f"{lesson.title} · {index + 1} of {len(lesson.steps)}")
        _fill(self._text, self._step.text)
        _fill(self._reply, "")
        self._field.put("")
        self._ask("Working…")

        def work(progress: Progress) -> Taken:
            with formatting_errors():
                taken = take_step(lesson, index, self._source, own, progress, opened)
            if obstacle := taken.result.obstacle():
                raise WordmapError(obstacle)
            return taken

        self.runner.submit(self, work, self._loaded, self._cannot_run)

    def _loaded(self, taken: Taken) -> None:
        self._taken = taken
        self._own.lend(taken.space)
        navigation.show_for_a_lesson(self.state, taken.request, self.app.size.height)
        self.screen.set_class(self.state.lesson_probe != "", "probing")
        self._next_prompt()

    def _cannot_run(self, error: WordmapError) -> None:
        self.state.set(awaiting_guess=False)
        self._ask(f"This step cannot run here. {error}")
        if isinstance(error, DownloadNeeded):
            offer_download(self, error, then=lambda: self._load(self._index) if self.lesson else None)

    def _next_prompt(self) -> None:
        step = self._step
        if self.state.awaiting_guess:
            self._ask(f"Guess first: {step.guess}", "", offers_choices=True)
            return
        self._ask(step.question, self._written.note if step.question else None, offers_choices=not step.guess)
        self._show_reply()

    def _show_reply(self) -> None:
        """To the guess or, in a step without one, to the choice."""
        step = self._step
        taken = self._taken
        said = self._written.guess if step.guess else self._written.note
        lead = f"You {'guessed' if step.guess else 'chose'} {said}."
        if said in step.choices:
            _fill(self._reply, f"{lead} {step.choices[said]}")
        elif taken and step.guess:
            _fill(self._reply, lead)
            self.runner.submit(
                (self, "reply"),
                lambda _: reply(said, taken.result, taken.space),
                lambda outcome: _fill(self._reply, f"{lead} {outcome}"),
            )

    def _ask(self, prompt: str, answer: str | None = None, offers_choices: bool = False) -> None:
        """With no `answer` to start from, none is taken."""
        _fill(self._prompt, prompt)
        self._takes_answer = answer is not None
        choices = self._step.lettered_choices if offers_choices else {}
        self._choices.display = bool(choices)
        self._choices.show(
            [Chip(choice, partial(self._choose, choice), key=letter) for letter, choice in choices.items()]
        )
        typing = "type a letter, then Enter" if choices else "type here, then Enter"
        self._field.placeholder = typing if self._takes_answer else "Enter goes on"
        # What was typed while the step was loading stays.
        if answer or not self._takes_answer:
            self._field.put(answer or "")
        self.call_after_refresh(self._field.focus)
        buttons = [Chip("back", partial(self.turn, -1), "code")] if self._index else []
        buttons.append(Chip(self._forward_label(), partial(self.turn, 1), "code"))
        if self._takes_answer and not self.state.awaiting_guess and not choices:
            buttons.append(Chip("longer answer…", self.write_at_length, "code"))
        buttons.append(Chip("close", self.close, "code"))
        self._buttons.show(buttons)

    def _forward_label(self) -> str:
        assert self.lesson
        if self._index + 1 == len(self.lesson.steps):
            return "finish"
        return "skip" if self.state.awaiting_guess or not self._taken else "next"

    def _save(self, **remarks: str) -> None:
        """A step goes into the session only when the learner writes on it."""
        assert self._taken
        number = self._number
        with self.changing_session() as session:
            if number is None:
                session.add(self._taken.entry.remarked(**remarks))
            else:
                session.replace(number, session[number].remarked(**remarks))

    @property
    def _is_answering(self) -> bool:
        return bool(self.lesson and self._taken and self._takes_answer) and not self.state.awaiting_guess

    def commit(self) -> None:
        """Also before leaving or exporting, so that nothing typed is lost."""
        if self._is_answering and self._typed != self._written.note:
            self._save(note=self._typed)

    @property
    def _typed(self) -> str:
        """A choice's letter stands for its words."""
        text = self._field.value.strip()
        return (self._step.choice_meant(text) if self._choices.display else None) or text

    def write_at_length(self) -> None:
        def save(note: str) -> None:
            self._field.put(note)
            self.commit()

        if self._is_answering:
            self.app.push_screen(NoteForm("Your answer", self._step.question, self._field.value, save))

    def _choose(self, choice: str) -> None:
        self._field.put(choice)
        self.on_input_submitted()

    def on_input_submitted(self) -> None:
        if self._taken is None:
            # A step that is still loading takes nothing, and one that cannot run is left.
            if not self.runner.is_running(self):
                self.turn(1)
        elif self.state.awaiting_guess:
            self._guess()
        elif self._choices.display and self._typed in self._step.choices and self._typed != self._written.note:
            # The feedback is read before the next Enter goes on.
            self._field.put(self._typed)
            self.commit()
            self._show_reply()
        else:
            self.turn(1)

    def _guess(self) -> None:
        if any(map(str.isalnum, self._typed)) or self._typed in self._step.choices:
            self._save(guess=self._typed)
            self._field.put("")
            self.state.set(awaiting_guess=False)
            self._next_prompt()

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
            self.notify_plain("That was the last step. ctrl+s saves your hand-in, and F1 has the other lessons.")

    def close(self) -> None:
        """The learner gets their own space back, and the query that they had."""
        if self.lesson is None:
            return
        self.commit()
        self.runner.cancel(self)
        self.runner.cancel((self, "reply"))
        self.lesson = None
        self._taken = None
        self.display = False
        self.screen.remove_class("teaching", "probing")
        self.state.set(awaiting_guess=False)
        self._own.restore()
        focus_tab(self.screen, self.state)


def _fill(line: Static, text: str) -> None:
    line.update(plain(text))
    line.display = bool(text)
