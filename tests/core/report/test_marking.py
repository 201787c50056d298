import csv
import io
from pathlib import Path

import pytest
from reading import tables

import wordmap
from wordmap.core.analyses.query import Query
from wordmap.core.progress import SILENT
from wordmap.core.report import document, reader
from wordmap.core.session.entry import Entry
from wordmap.core.session.lesson_progress import take_step
from wordmap.core.session.lessons import load_lesson


def hand_in(path, author, answers, own=()):
    """`answers` are by the numbers of the first lesson's steps, in the order in which they were written."""
    lesson = load_lesson("points")
    toy = wordmap.load("toy")
    entries = [Entry.of(query := Query(text, k=2), [toy], query.run([toy])).remarked(note=note) for text, note in own]
    entries += [
        take_step(lesson, step - 1, None, toy, SILENT).entry.remarked(note=text) for step, text in answers.items()
    ]
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    document.export(entries, Path(path), author=author)
    return Path(path)


@pytest.fixture
def folder():
    hand_in("class/a/report.md", "Student A", {4: "royalty", 1: "gender\n\nand <b>age</b> | too"}, [("dog", "mine")])
    edited = hand_in("class/b/report.md", "=Student B", {4: "age"})
    edited.write_text(edited.read_text(encoding="utf-8").replace("0.526", "0.926", 1), encoding="utf-8")
    Path("class/broken.md").write_bytes(b"\xff\xfe")
    Path("class/essay.docx").touch()
    return "class"


def test_a_folder_gives_a_row_a_report_and_a_broken_file_stops_no_other(command, folder):
    outcome = command("replay", folder, "--format", "csv", status=1)
    rows = [list(row.values())[:6] for row in csv.DictReader(io.StringIO(outcome.stdout))]
    assert rows == [
        ["a/report.md", "Student A", "Words as points", "2", "6", "true"],
        ["b/report.md", "'=Student B", "Words as points", "1", "6", "false"],
        ["broken.md", "", "", "0", "0", "false"],
    ]
    assert "essay.docx" in outcome.stderr
    assert [record["reproduced"] for record in command("replay", "class/a", "--format", "json").records()] == [True]
    assert "Reproduced: 1 of 2" in command("replay", "class/a/report.md", "absent.md", status=1).stdout


def test_every_students_answer_stands_under_its_question(folder):
    responses = wordmap.mark(folder).answers().responses
    assert [(each.step, each.author, each.answer) for each in responses] == [
        (1, "Student A", "gender\n\nand <b>age</b> | too"),
        (1, "=Student B", ""),
        (4, "Student A", "royalty"),
        (4, "=Student B", "age"),
        (None, "Student A", "mine"),
    ]


def test_what_the_reports_share_is_computed_once(monkeypatch):
    for number in range(5):
        hand_in(f"class/{number}.md", "", {4: "x"}, [(["dog", "cat"][number % 2], "")])
    asked = []
    monkeypatch.setattr(Query, "run", lambda self, *rest, run=Query.run: asked.append(self.text) or run(self, *rest))
    assert wordmap.mark("class").reproduced and sorted(asked) == ["cat", "dog", "king ~ queen"]


def test_given_vectors_do_not_stand_in_for_a_students_own():
    wordmap.convert("toy#centre", "other.npz")
    assert wordmap.mark([hand_in("a.md", "", {4: "x"})], "other.npz").reproduced


def test_a_hand_in_has_its_name_its_steps_in_order_and_whole_notes():
    note = "one | two\n\n- <br> three"
    path = hand_in("a.md", "Student *A*", {6: note, 1: "first"}, [("king - man + woman = girl", note)])
    text = path.read_text(encoding="utf-8")
    assert text.index(r"By Student \*A\*") < text.index("(step 1)") < text.index("(step 6)") < text.index("## Queries")
    assert [reader.read_report(path).remarks(number).note for number in (1, 2, 3)] == ["first", note, note]
    assert wordmap.replay(path, rewrite="fresh.md").reproduced
    assert Path("fresh.md").read_text(encoding="utf-8").replace("fresh-", "a-") == text
    path.write_text(text.replace(r"By Student \*A\*", "By Student B"), encoding="utf-8")
    assert not wordmap.replay(path).reproduced


def test_each_analogy_has_its_offset_consistency_and_a_tick_or_a_cross(command, toy):
    texts = ["man : woman :: {king, boy} : {queen, cow}", "crown - king + queen", "dog"]
    (rows,) = tables(command("query", *texts, "-v", "toy", "--no-normalize", "--format", "markdown").stdout)
    # woman − man is (0, 6), and tiara − crown is (−1, 4), on royalty and gender.
    assert [(row["As expected?"], row["Parallel?"]) for row in rows if row["Parallel?"]] == [
        ("✓", "1.000"),
        ("✗", f"{6 / (36 + 16 + 9 + 16 + 1) ** 0.5:.3f}"),
        ("", f"{4 / 17**0.5:.3f}"),
    ]
