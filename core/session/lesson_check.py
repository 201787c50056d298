"""Runs a lesson's steps: one for the learner, or all of them for a teacher who wants to know what would go wrong."""

import textwrap
from collections.abc import Iterator

from msgspec import Struct, structs

from wordmap.core.analyses.reflection import Reflection
from wordmap.core.blocks import Block, Row, Text, table
from wordmap.core.errors import WordmapError
from wordmap.core.progress import Progress
from wordmap.core.result import Request, Result
from wordmap.core.sources.source import Source, open_source
from wordmap.core.space.space import Space
from wordmap.core.wording import counted, listed, quoted, shortened

from .entry import Entry
from .lessons import Lesson, Step

_STRIP_WIDTH = 76
MOST_LINES = 7
"""Of a step's own words. With more, a screen of 80×24 has no room for the result."""


class Taken(Struct, frozen=True):
    space: Space
    request: Request
    result: Result
    entry: Entry


def take_step(lesson: Lesson, index: int, chosen: Source | None, at_hand: list[Space], progress: Progress) -> Taken:
    """The first of the spaces at hand is the learner's own."""
    step = lesson.steps[index]
    source = lesson.source(step, chosen)
    opened = [space for space in at_hand if source is None or str(source) == space.ref.source]
    space = source.open(progress) if source and not opened else opened[0]
    request = lesson.request(step) or Reflection(index + 1)
    result = request.run([space], progress)
    entry = structs.replace(Entry.of(request, [space], result), remarks=lesson.remarks(index))
    return Taken(space, request, result, entry)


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
        verdict = f"{counted(len(failing), 'step')} to mend: {listed(failing)}." if failing else "Every step runs."
        return [table(self.lesson, ["step", "shows", "runs", "remark"], rows), Text(verdict, "strong")]


def check(lesson: Lesson, chosen: Source | None, progress: Progress) -> Checked:
    findings = []
    at_hand = [chosen.open(progress) if chosen else open_source("sample")]
    for index, step in enumerate(lesson.steps):
        troubles = list(_troubles_in_the_file(step))
        try:
            taken = take_step(lesson, index, chosen, at_hand, progress)
        except WordmapError as error:
            findings.append(Finding(index + 1, "", False, " ".join([str(error), *troubles])))
            continue
        at_hand[1:] = [taken.space]
        troubles += _troubles_in_the_result(step, taken.result)
        gaps = taken.result.gaps()
        without = f"Runs without {listed(map(quoted, gaps), 6)}." if gaps and not taken.result.obstacle() else ""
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
    if step.protocol and step.feature_key in ("", "heatmap"):
        yield "“protocol” has no effect here."
    if silent := [quoted(choice) for choice, feedback in step.choices.items() if not feedback.strip()]:
        yield f"No feedback is given for {listed(silent)}."
    before = [step.text, step.guess or step.question, "    ".join(step.choices)]
    after = [step.text, max(step.choices.values(), key=len, default=""), step.question]
    lines = max(sum(len(textwrap.wrap(text, _STRIP_WIDTH)) for text in texts) for texts in (before, after))
    if lines > MOST_LINES:
        yield f"Its words take {lines} lines of a small screen, which has room for {MOST_LINES}; split the step."


def _troubles_in_the_result(step: Step, result: Result) -> Iterator[str]:
    if obstacle := result.obstacle():
        yield obstacle
    step_count = len(getattr(result, "steps", ()))
    if step.step is not None and step.feature_key == "query" and step.step > step_count:
        yield f"“step” is {step.step}, but the query has {counted(step_count, 'step')}."
    if getattr(result, "neighbours", None) == ():
        yield "No word is left to be an answer."
