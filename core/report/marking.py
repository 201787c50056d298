"""Replays many reports, as a teacher does with a class's hand-ins."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, structs

from wordmap.core.blocks import Block, Row, Table, Text, notes, table
from wordmap.core.errors import WordmapError
from wordmap.core.progress import Progress
from wordmap.core.result import Result
from wordmap.core.session.entry import Remarks
from wordmap.core.space.space import Space
from wordmap.core.wording import counted, listed, quoted, shortened

from .reader import Report, read_report
from .replay import Replayed, replay
from .rerun import SharedWork

_SUFFIXES = (".md", ".markdown")
_MOST_FILES = 10_000
_COLUMNS = ("report", "author", "lesson", "answered", "asked", "reproduced", "own_entries", "remark")


class Response(Struct, frozen=True):
    """What one student wrote on one entry."""

    lesson: str
    step: int | None
    question: str
    """The lesson's or, for a student's own entry, its title."""
    report: str
    author: str
    guess: str
    answer: str
    guess_question: str = ""


class Marked(Struct, frozen=True):
    report: str
    author: str
    lesson: str
    answered: int
    asked: int
    """The lessons' questions, with those that were skipped."""
    reproduced: bool
    own_entries: int
    """Those that belong to no lesson."""
    remark: str
    """Why it is not reproduced, or what in it was not checked."""
    responses: tuple[Response, ...] = ()


class Marks(Result, frozen=True):
    reports: tuple[Marked, ...]
    notes: tuple[str, ...] = ()

    @property
    def reproduced(self) -> bool:
        return all(each.reproduced for each in self.reports)

    def blocks(self) -> list[Block]:
        rows = [
            Row(row.cells, "plain" if each.reproduced else "warning")
            for row, each in zip(self.data().rows, self.reports, strict=True)
        ]
        passed = sum(each.reproduced for each in self.reports)
        verdict = f"Reproduced: {passed:,} of {counted(len(self.reports), 'report')}."
        advice = "" if self.reproduced else " Replay one alone to see all its differences."
        return [table("", _COLUMNS, rows), *notes(self.notes), Text(verdict + advice, "strong")]

    def records(self) -> list[dict[str, Any]]:
        return [{name: getattr(each, name) for name in _COLUMNS} for each in self.reports]

    def data(self) -> Table:
        rows = [record | {"reproduced": str(record["reproduced"]).lower()} for record in self.records()]
        return table("", _COLUMNS, [tuple(row.values()) for row in rows])

    def answers(self) -> "Responses":
        """Question by question. Whoever took a lesson and skipped one of its questions has an empty answer there."""
        given = [response for each in self.reports for response in each.responses]
        questions = {(each.lesson, each.step, each.question): None for each in given}
        by_key = {(each.lesson, each.step, each.question, each.report): each for each in given if each.lesson}
        lessons = list(dict.fromkeys(each.lesson for each in given if each.lesson))
        responses = []
        for lesson in lessons:
            takers = {each.report: each.author for each in given if each.lesson == lesson}
            for key in sorted((key for key in questions if key[0] == lesson), key=lambda key: key[1] or 0):
                for report, author in takers.items():
                    responses.append(by_key.get((*key, report)) or Response(*key, report, author, "", ""))
        own = sorted((each for each in given if not each.lesson), key=lambda each: each.question)
        return Responses((*responses, *own))


class Responses(Result, frozen=True):
    responses: tuple[Response, ...]

    def blocks(self) -> list[Block]:
        groups: dict[str, list[Response]] = {}
        for each in self.responses:
            title = f"{each.lesson}, step {each.step}: {each.question}" if each.lesson else each.question
            groups.setdefault(title, []).append(each)
        blocks: list[Block] = []
        for title, group in groups.items():
            asked_first = max(each.guess_question for each in group)
            guess = ["guess"] if any(each.guess for each in group) else []
            namesakes = Counter(author for author, _ in {(each.author, each.report) for each in group})
            names = [
                e.author if e.author and namesakes[e.author] == 1 else f"{e.author} {e.report}".strip() for e in group
            ]
            rows = [
                (name, *[e.guess] * len(guess), " / ".join(e.answer.splitlines()))
                for name, e in zip(names, group, strict=True)
            ]
            blocks.append(
                table(title, ["student", *guess, "answer"], rows, asked_first and f"The guess was on: {asked_first}")
            )
        return blocks or [Text("No report holds an answer or a note.")]

    def records(self) -> list[dict[str, Any]]:
        return [msgspec.to_builtins(each) for each in self.responses]

    def data(self) -> Table:
        on_one_line = [structs.replace(each, answer=" / ".join(each.answer.splitlines())) for each in self.responses]
        return table("", Response.__struct_fields__, map(structs.astuple, on_one_line))


def mark(paths: Sequence[Path], given: Sequence[Space], progress: Progress) -> Marks:
    """Each path is a report or a folder of them. A file that cannot be read gets its row, and stops no other."""
    reports, others = _gather(paths)
    shared = SharedWork()
    marked = []
    for number, (name, path) in enumerate(reports.items()):
        progress.update(f"Replaying {name}", number, len(reports))
        marked.append(_mark_one(name, path, given, shared, progress))
    remarks = [f"Not named as Markdown, and so not read: {listed(map(quoted, others), 10)}."] if others else []
    return Marks(tuple(marked), tuple(remarks))


def _gather(paths: Sequence[Path]) -> tuple[dict[str, Path], list[str]]:
    """The reports by the names to show, and the names of the other files in the folders."""
    reports = []
    others = []
    for path in paths:
        if not os.path.isdir(path):
            reports.append(path)
            continue
        for file in _files_in(path):
            if file.suffix.lower() in _SUFFIXES:
                reports.append(file)
            elif file.suffix.lower() != ".svg":
                others.append(file.name)
    if not reports:
        raise WordmapError(f"{listed(path.name for path in paths)} holds no .md file; give the folder of the reports.")
    # Many students leave the file its default name, in a folder of their own.
    root = os.path.commonpath([path.parent for path in reports])
    return {path.relative_to(root).as_posix(): path for path in reports}, others


def _files_in(folder: Path) -> list[Path]:
    files = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        files += [Path(parent, name) for name in names if not name.startswith(".")]
        if len(files) > _MOST_FILES:
            raise WordmapError(
                f"{folder.name} is past the limit of {_MOST_FILES:,} files; give the reports' own folder."
            )
    return sorted(files)


def _mark_one(name: str, path: Path, given: Sequence[Space], shared: SharedWork, progress: Progress) -> Marked:
    try:
        report = read_report(path)
    except WordmapError as error:
        return Marked(name, "", "", 0, 0, False, 0, str(error))
    # The students may have used different vectors, so none stand in for others.
    fingerprints = {each for ref in report.recipe.spaces for each in (ref.fingerprint, ref.parent)}
    own = [space for space in given if space.ref.fingerprint in fingerprints]
    try:
        replayed = replay(report, own, progress, shared)
        reproduced = replayed.reproduced
        remark = _remark(replayed)
    except WordmapError as error:
        reproduced = False
        remark = str(error)
    remarks = [report.remarks(number) for number in range(1, len(report.recipe.entries) + 1)]
    return Marked(
        report=name,
        author=report.recipe.author,
        lesson="; ".join(dict.fromkeys(each.lesson for each in remarks if each.lesson)),
        answered=sum(bool(each.question and each.note.strip()) for each in remarks),
        asked=_asked(remarks),
        reproduced=reproduced,
        own_entries=sum(not each.lesson for each in remarks),
        remark=remark,
        responses=tuple(_responses(name, report, remarks)),
    )


def _remark(replayed: Replayed) -> str:
    if replayed.differences:
        places = [
            f"entry {each.entry}" if each.entry else quoted(each.reported or each.where)
            for each in replayed.differences
        ]
        return f"Differs in {listed(dict.fromkeys(places), 3)}."
    if replayed.not_checked:
        return f"Not checked in full: entry {listed(replayed.not_checked, 3)}."
    return f"{counted(len(replayed.added), 'line')} added." if replayed.added and not replayed.may_be_reworded else ""


def _asked(remarks: Sequence[Remarks]) -> int:
    """A report of version 1 does not say how many questions a lesson has, so those that it holds are counted."""
    total = 0
    for lesson in {each.lesson for each in remarks}:
        own = [each for each in remarks if each.lesson == lesson]
        total += max(sum(bool(each.question) for each in own), *(each.questions_in_lesson for each in own))
    return total


def _responses(name: str, report: Report, remarks: Sequence[Remarks]) -> list[Response]:
    responses = []
    for number, each in enumerate(remarks, 1):
        title = report.entries[number].title if number in report.entries else f"Entry {number}"
        question = each.question or each.guess_question or shortened(title, 200)
        if each.question or each.guess or each.note:
            author = report.recipe.author
            step = each.step or None
            responses.append(
                Response(each.lesson, step, question, name, author, each.guess, each.note, each.guess_question)
            )
    return responses
