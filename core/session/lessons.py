"""Lessons: plain TOML files of requests with prose between them."""

import os
import re
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from msgspec import Struct, structs

from wordmap.core.analyses.features import FEATURES
from wordmap.core.blocks import Block, table
from wordmap.core.errors import WordmapError
from wordmap.core.files import user_path
from wordmap.core.formats.toml_files import TomlFile, lower_keys
from wordmap.core.protocol import Protocol
from wordmap.core.result import LessonView, Request, Result
from wordmap.core.sources.source import Source
from wordmap.core.wording import listed, quoted

from .entry import Remarks

FOLDER = Path(__file__).parent / "data"
BUILT_IN = ("points", "equation", "analogies", "bias", "cosine", "training", "context")
_FEATURES = {feature.lesson_key: feature for feature in FEATURES if feature.lesson_key}


class _StepFields(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The keys of a step in a file, but for those of the features."""

    text: str = ""
    guess: str = ""
    """Asked before the result is shown."""
    question: str = ""
    """Asked after it."""
    choices: dict[str, str] = {}
    """Each with its feedback: for the guess or, in a step without one, for the question."""
    space: str = ""
    protocol: Protocol | None = None
    step: int | None = None
    axes: tuple[str, str] | None = None


class Step(_StepFields, frozen=True):
    feature_key: str = ""
    """Such as "explain", if the step shows something."""
    shows: str = ""
    """What is written after that key."""

    def choice_meant(self, typed: str) -> str | None:
        """By its words, or else by its letter."""
        by_words = {choice.casefold(): choice for choice in self.choices}
        return (self.lettered_choices | by_words).get(typed.casefold())

    @property
    def lettered_choices(self) -> dict[str, str]:
        """Not numbered, since a choice may well be a number."""
        return dict(zip(ascii_lowercase, self.choices, strict=False))


class Lesson(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    title: str
    summary: str = ""
    space: str = ""
    """Empty for the learner's own."""
    steps: tuple[Step, ...] = ()
    folder: str = ""

    def beside(self, name: str) -> str:
        """A file that the lesson names is looked for beside it first."""
        path = os.path.join(self.folder, name)
        return path if name and os.path.exists(path.partition("#")[0]) and self.folder != str(FOLDER) else name

    def source(self, step: Step, chosen: Source | None) -> Source | None:
        """The step's own space, or the one that the user chose, or the lesson's."""
        if step.space or not chosen:
            return Source.named_by_a_file(self.beside(step.space or self.space)) if step.space or self.space else None
        return chosen

    def names_a_built_in_list(self, step: Step) -> bool:
        return step.feature_key in ("bias", "benchmark", "questions") and not os.path.exists(self.beside(step.shows))

    def remarks(self, index: int) -> Remarks:
        """Of a step that is not yet answered."""
        step = self.steps[index]
        return Remarks(
            lesson=self.title,
            step=index + 1,
            question=step.question,
            guess_question=step.guess,
            questions_in_lesson=sum(bool(each.question) for each in self.steps),
        )

    def request(self, step: Step) -> Request | None:
        if not step.feature_key:
            return None
        view = LessonView(step.shows, self.beside(step.shows), step.protocol, step.step, step.axes)
        return _FEATURES[step.feature_key].from_lesson(view)


def load_lesson(name: str) -> Lesson:
    """By name, number or path."""
    numbered = {str(number): each for number, each in enumerate(BUILT_IN, 1)}
    known = numbered.get(name, name.lower())
    if known not in BUILT_IN and not user_path(name).exists():
        raise WordmapError(f"There is no lesson {quoted(name)}; give a file, or {listed(BUILT_IN, last='or')}.")
    path = FOLDER / f"{known}.toml" if known in BUILT_IN else user_path(name)
    file = TomlFile(path)
    fields = {"title": path.stem} | file.fields
    steps = fields.pop("step", None) or fields.pop("steps", None)
    if not isinstance(steps, list) or not all(isinstance(step, dict) for step in steps):
        raise file.fault("a lesson needs steps; start each with [[step]]", "step")
    read = tuple(_step(file, lower_keys(step), index) for index, step in enumerate(steps))
    return structs.replace(file.convert(fields, Lesson), steps=read, folder=str(path.parent))


def _step(file: TomlFile, fields: dict[str, Any], index: int) -> Step:
    if isinstance(fields.get("protocol"), dict):
        fields["protocol"] = lower_keys(fields["protocol"])
    shown = {key: text for key in _FEATURES if (text := fields.pop(key, "")) != ""}
    if not isinstance(fields.get("choices", {}), dict):
        raise file.fault(
            'give each choice its feedback, as in choices = { yes = "Why…", no = "Why…" }', "choices", step=index
        )
    written = file.convert(fields, _StepFields, index, other_keys=tuple(_FEATURES))
    keys = list(shown)
    if len(keys) > 1:
        raise file.fault(f"a step shows one thing, and this has {listed(keys)}; split it", keys[1], step=index)
    if written.guess and not keys and not written.choices:
        views = listed(_FEATURES, last="or")
        raise file.fault(f"a guess needs something to reveal; add choices, or {views}", "guess", step=index)
    if written.choices and not (written.guess or written.question):
        raise file.fault("choices need something to answer; add a guess or a question", "choices", step=index)
    key, text = next(iter(shown.items()), ("", ""))
    if not isinstance(text, str):
        raise file.fault(f"{key} must be a text in quotes", key, step=index)
    step = Step(key, text, **structs.asdict(written))
    return structs.replace(step, text=re.sub(r"\s+", " ", step.text).strip())


class Lessons(Result, frozen=True):
    lessons: dict[str, tuple[str, str]]

    def blocks(self) -> list[Block]:
        rows = [(number, name, *texts) for number, (name, texts) in enumerate(self.lessons.items(), 1)]
        return [table("", ["", "name", "title", "about"], rows, "Start one with wordmap lesson NAME.")]


def catalogue() -> Lessons:
    return Lessons({name: ((lesson := load_lesson(name)).title, lesson.summary) for name in BUILT_IN})
