"""Runs all of a lesson's steps, for a teacher who wants to know what a learner would trip over."""

import textwrap
from collections.abc import Iterator

from msgspec import Struct

from wordmap.core.analyses.neighbours import Neighbours
from wordmap.core.blocks import Block, Row, Text, table
from wordmap.core.errors import DownloadNeeded, WordmapError
from wordmap.core.progress import Progress
from wordmap.core.result import Request, Result
from wordmap.core.sources.source import Source, open_source
from wordmap.core.wording import counted, listed, quoted, shortened

from .lesson_progress import take_step
from .lessons import Lesson, Step

_STRIP_WIDTH = 76
MOST_LINES = 7
"""Of a step's own words. With more, a screen of 80×24 has no room for the result."""


class Finding(Struct, frozen=True):
    step: int
    shows: str
    runs: bool
    """Whether it runs just as it is written."""
    remark: str


class Checked(Result, frozen=True):
    lesson: str
    runs: bool
    steps: tuple[Finding, ...]

    def blocks(self) -> list[Block]:
        rows = [
            Row((e.step, e.shows, "yes" if e.runs else "no", e.remark), "plain" if e.runs else "warning")
            for e in self.steps
        ]
        failing = [each.step for each in self.steps if not each.runs]
        verdict = "Every step runs."
        if failing:
            verdict = f"Steps {listed(failing)} need mending." if failing[1:] else f"Step {failing[0]} needs mending."
        return [table(self.lesson, ["step", "shows", "runs", "remark"], rows), Text(verdict, "strong")]


def check(lesson: Lesson, chosen: Source | None, progress: Progress) -> Checked:
    findings = []
    own = chosen.open(progress) if chosen else open_source("sample")
    last_used = own
    for index, step in enumerate(lesson.steps):
        troubles = list(_troubles_in_the_file(step))
        try:
            taken = take_step(lesson, index, chosen, own, progress, [last_used])
        except DownloadNeeded:
            raise
        except WordmapError as error:
            findings.append(Finding(index + 1, "", False, " ".join([str(error), *troubles])))
            continue
        last_used = taken.space
        troubles += _troubles_in_the_result(step, taken.request, taken.result)
        gaps = taken.result.gaps()
        without = f"Leaves out {listed(map(quoted, gaps), 6)}." if gaps and not taken.result.obstacle() else ""
        # Hardly any space has every word of a published list, and the result names those that it lacks.
        if without and not lesson.names_a_built_in_list(step):
            troubles.append(without)
        findings.append(Finding(index + 1, shortened(taken.request.title), not troubles, " ".join(troubles) or without))
    return Checked(lesson.title, all(each.runs for each in findings), tuple(findings))


def _troubles_in_the_file(step: Step) -> Iterator[str]:
    if not (step.text or step.question or step.guess or step.feature_key):
        yield "The step is empty."
    if step.step is not None and step.feature_key != "query":
        yield "“step” has no effect without “query”."
    if step.axes and step.feature_key != "map":
        yield "“axes” has no effect without “map”."
    if len(step.choices) == 1:
        yield "Give at least two choices."
    if any(step.choice_meant(letter) != choice for letter, choice in step.lettered_choices.items()):
        yield "A choice that is a single letter hides the choice of that letter; spell it out."
    if silent := [quoted(choice) for choice, feedback in step.choices.items() if not feedback.strip()]:
        yield f"No feedback is given for {listed(silent)}."
    before = [step.text, step.guess or step.question, "    ".join(step.choices)]
    after = [step.text, max(step.choices.values(), key=len, default=""), step.question]
    lines = max(sum(len(textwrap.wrap(text, _STRIP_WIDTH)) for text in texts) for texts in (before, after))
    if lines > MOST_LINES:
        yield f"Its words take {lines} lines of a small screen, which has room for {MOST_LINES}; split the step."


def _troubles_in_the_result(step: Step, request: Request, result: Result) -> Iterator[str]:
    if obstacle := result.obstacle():
        yield obstacle
    if step.protocol and "protocol" not in request.__struct_fields__:
        yield "“protocol” has no effect here."
    if isinstance(result, Neighbours):
        if step.step and step.step > len(result.steps):
            yield f"“step” is {step.step}, but the query has {counted(len(result.steps), 'step')}."
        if result.expected and result.expected.barred == "not a candidate":
            yield f"{result.expected}."
        if result.expected and result.expected.hit and step.guess and not step.choices:
            yield "The query is in sight during the guess, and its expected word gives the answer away."
        if not result.neighbours:
            yield "No word is left to be an answer."
    elif step.step and step.feature_key == "query":
        yield "“step” has no effect on a list, or with ~."
