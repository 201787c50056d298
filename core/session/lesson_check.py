"""Runs a lesson's steps: one for the learner, or all of them for a teacher who wants to know what a space cannot do."""

from msgspec import Struct, structs

from wordmap.core.analyses.reflection import Reflection
from wordmap.core.blocks import Block, Row, Text, table
from wordmap.core.errors import WordmapError
from wordmap.core.progress import Progress
from wordmap.core.result import Request, Result
from wordmap.core.sources.source import Source, open_source
from wordmap.core.space.space import Space
from wordmap.core.wording import counted, listed, shortened

from .entry import Entry, Remarks
from .lessons import Lesson


class Taken(Struct, frozen=True):
    space: Space
    request: Request
    result: Result
    entry: Entry


def take_step(lesson: Lesson, index: int, chosen: Source | None, current: Space, progress: Progress) -> Taken:
    step = lesson.steps[index]
    source = lesson.source(step, chosen)
    space = current if source is None or str(source) == current.ref.source else source.open(progress)
    request = lesson.request(step) or Reflection(index + 1)
    result = request.run([space], progress)
    remarks = Remarks(lesson=lesson.title, step=index + 1, question=step.question)
    return Taken(space, request, result, structs.replace(Entry.of(request, [space], result), remarks=remarks))


class Finding(Struct, frozen=True):
    step: int
    shows: str
    runs: bool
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
        verdict = f"{counted(len(failing), 'step')} cannot run: {listed(failing)}." if failing else "Every step runs."
        return [table(self.lesson, ["step", "shows", "runs", "remark"], rows), Text(verdict, "strong")]


def check(lesson: Lesson, chosen: Source | None, progress: Progress) -> Checked:
    findings = []
    default = chosen.open(progress) if chosen else open_source("sample")
    for index in range(len(lesson.steps)):
        try:
            taken = take_step(lesson, index, chosen, default, progress)
        except WordmapError as error:
            findings.append(Finding(index + 1, "", False, str(error)))
            continue
        obstacle = taken.result.obstacle()
        gaps = taken.result.gaps()
        remark = obstacle or (f"Runs without {listed(gaps, 6)}." if gaps else "")
        findings.append(Finding(index + 1, shortened(taken.request.title), not obstacle, remark))
    return Checked(lesson.title, all(each.runs for each in findings), tuple(findings))
