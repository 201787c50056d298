"""Thirty hand-ins against one, as whole processes: python benchmarks/marking.py

Each hand-in has lessons 2 to 5, and ten analogies of its own.
"""

import random
import tempfile
from pathlib import Path

from harness import WORDMAP, median_run

import wordmap
from wordmap.core.analyses.query import Query
from wordmap.core.progress import SILENT
from wordmap.core.report import document
from wordmap.core.session.entry import Entry
from wordmap.core.session.lesson_progress import take_step
from wordmap.core.session.lessons import load_lesson

STUDENTS = 30


def write_hand_ins(folder: Path, lesson_names: str) -> None:
    space = wordmap.load("sample")
    lessons = [load_lesson(name) for name in lesson_names]
    steps = [take_step(each, index, None, space, SILENT) for each in lessons for index in range(len(each.steps))]
    for student in range(STUDENTS):
        entries = [step.entry.remarked(note=f"An answer of student {student}.") for step in steps]
        for _ in range(10):
            query = Query("{} - {} + {} = {}".format(*random.sample(space.words[:5000], 4)), k=5)
            entries.append(Entry.of(query, [space], query.run([space])))
        document.export(entries, folder / f"student-{student}.md", author=f"Student {student}")


if __name__ == "__main__":
    for title, lesson_names in (("With four lessons", "2345"), ("With the ten analogies alone", "")):
        with tempfile.TemporaryDirectory() as folder:
            write_hand_ins(Path(folder), lesson_names)
            replay = [*WORDMAP, "replay"]
            one = median_run([*replay, f"{folder}/student-0.md"], times=3).seconds
            many = median_run([*replay, folder], times=3).seconds
        print(f"{title}: one takes {one:.2f} s, and {STUDENTS} take {many:.2f} s, or {many / one:.1f} times as long")
