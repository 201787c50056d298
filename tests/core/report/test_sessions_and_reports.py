import os
import re
import shutil
import textwrap
from pathlib import Path

import examples
import pytest
from reading import tables

import wordmap
from wordmap.core.analyses.features import FEATURES
from wordmap.core.progress import SILENT
from wordmap.core.report import document, recipe
from wordmap.core.report.reader import read_report
from wordmap.core.report.reopen import as_session
from wordmap.core.session import log

FORMATS = Path(__file__).parents[2] / "stored_files"


@pytest.fixture
def report():
    entries = examples.entries()
    document.export([entries[0].remarked(note="a | b", guess="queen"), *entries[1:]], path := Path("report.md"))
    return path


def test_every_kind_goes_through_the_session_the_export_and_replay(command):
    entries, session = examples.entries(), log.Session()
    assert {entry.kind for entry in entries} == {feature.kind for feature in FEATURES} - examples.FOR_MODELS
    session.add(*entries)
    assert log.read_session(session.path).entries == entries
    command("export", "-o", "report.md")
    assert sorted(os.listdir()) == [*(f"report-{n}.svg" for n in range(1, 6)), "report.md"]
    assert f"Reproduced: {len(entries)} entries" in command("replay", "report.md").stdout


def test_the_committed_examples_of_each_format_still_open(command):
    assert [path.name for path in sorted(FORMATS.glob("*-v?.*"))] == [
        *(f"report-v{version}.md" for version in range(1, recipe.VERSION + 1)),
        *(f"session-v{version}.jsonl" for version in range(1, log.VERSION + 1)),
    ]
    for path in FORMATS.glob("*-v?.jsonl"):
        saved = log.read_session(path)
        assert len(saved.entries) >= 22 and not saved.notes
        assert tables(command("export", path).stdout)[0][0]["Note"] == "The toy was made so."
    for path in FORMATS.glob("*.md"):
        assert wordmap.replay(path).differences == ()


def test_an_old_report_names_what_is_computed_differently_and_still_fails_if_edited():
    text = (FORMATS / "report-v1.md").read_text(encoding="utf-8")
    assert "not checked: the verdict, in entry 7." in wordmap.replay(FORMATS / "report-v1.md").notes[0]
    for old, new in (("mean random cosine | 0.2", "mean random cosine | 0.3"), ("effect size | ", "effect size | 9")):
        Path("report.md").write_text(text.replace(old, new), encoding="utf-8")
        assert not wordmap.replay("report.md").reproduced


def test_an_old_session_exports_a_report_that_replays(command):
    command("export", FORMATS / "session-v1.jsonl", "-o", "report.md")
    assert "not checked" in command("replay", "report.md").stdout


def test_a_list_of_candidates_is_saved_once(command):
    Path("among.txt").write_text("\n".join([*wordmap.load("toy").words, "unheard"]))
    command("query", "king", "dog", "-v", "toy", "--among", "among.txt", "-o", "report.md")
    assert Path("report.md").read_text(encoding="utf-8").count('"unheard"') == 1
    entries, session = as_session(read_report(Path("report.md")), [], SILENT)[0], log.Session()
    session.add(entries[0])
    session.add(entries[1])
    assert session.path.read_text(encoding="utf-8").count('"unheard"') == 1
    assert log.read_session(session.path).entries == entries and wordmap.replay("report.md").reproduced


def test_two_spaces_of_one_name_are_told_apart_without_their_folders(command):
    for folder, source in (("early", "toy"), ("late", "toy#centre")):
        os.mkdir(folder)
        wordmap.convert(source, f"{folder}/v.txt")
    names = [f"v.txt ({wordmap.load(f'{folder}/v.txt').ref.fingerprint[:6]})" for folder in ("early", "late")]
    assert list(wordmap.compare("early/v.txt", "late/v.txt", "king").spaces) == names
    assert f"{names[1]} is " in command("compare", "early/v.txt", "late/v.txt", "--set", "starter", "-o", "r.md").stderr
    text = Path("r.md").read_text(encoding="utf-8")
    assert all(f"**{name}**" in text for name in names) and not re.search("early|late/", text)
    assert wordmap.replay("r.md").reproduced


def test_replay_finds_the_model_and_not_its_copy_without_subwords(gensim, command):
    model = gensim.models.FastText([["fern", "moss", "reed"]] * 9, vector_size=8, bucket=99, workers=1)
    model.save("fast.model")
    for copy in "abcdef":
        wordmap.convert("fast.model", f"{copy}.bin")
        wordmap.load(f"{copy}.bin")
    command("query", "fernery", "-v", "fast.model", "-o", "report.md")
    assert wordmap.replay("report.md").reproduced


def test_each_change_is_on_disk_at_once_and_a_torn_line_costs_only_itself():
    (first, second, third, *_), session, other = examples.entries(), log.Session(), log.Session()
    session.add(first, second)
    other.add(third)
    session.remove(1)
    assert log.read_session(session.path).entries == [second]
    session.undo()
    session.replace(2, second.remarked(note="why"))
    with session.path.open("ab") as file:
        file.write(b'{"number": 3, "entry": {"ti')
    saved = log.read_session(session.path)
    assert (saved.entries, len(saved.notes)) == ([first, second.remarked(note="why")], 1)
    assert log.latest_session(other_than=session.path).entries == [third]


def test_a_saved_plot_that_could_not_be_drawn_counts_as_damage():
    (session := log.Session()).add(*examples.entries())
    session.path.write_bytes(session.path.read_bytes().replace(b'"start":1,', b'"start":99,', 1))
    assert log.read_session(session.path).notes[0].startswith("Skipped 1 damaged line")


def test_what_could_not_be_saved_is_saved_with_the_next_change(home):
    (first, second, *_), session = examples.entries(), log.Session()
    (home / "sessions").write_text("in the way")
    with pytest.raises(wordmap.WordmapError, match="Cannot save the session"):
        session.add(first)
    (home / "sessions").unlink()
    session.add(second)
    assert log.read_session(session.path).entries == [first, second]


def test_the_order_and_the_columns_of_a_report(report):
    text = report.read_text(encoding="utf-8")
    assert re.findall("(?m)^## (.*)", text) == ["Queries", "Bias probes", "Results", "Vectors"]
    row = tables(text)[0][0]
    assert [row[name] for name in ("Query", "Expected", "Rank", "Note")] == [
        "king − man + woman",
        "queen",
        "1",
        "a | b",
    ]
    assert re.match(r"queen 0\.9\d\d, ", row["Top answers"]) and "inputs excluded" in row["Protocol"]


def test_no_export_overwrites_unasked(report):
    report.unlink()
    with pytest.raises(wordmap.WordmapError, match=r"report-1.svg already exists"):
        document.export(examples.entries(), report)
    assert not report.exists()


def test_a_report_survives_windows_wrapping_and_added_prose(report):
    lines, is_code = [], False
    for line in report.read_text(encoding="utf-8").split("\n"):
        is_code = line == "```python" or (is_code and line != "```")
        is_whole = is_code or line.startswith(("|", "#", "!"))
        lines += (
            [line.replace(" | ", "   | ")]
            if is_whole
            else textwrap.wrap(line, 70, break_long_words=False, break_on_hyphens=False) or [""]
        )
        lines += (
            ["", "I think 0.5 is *small*.", "", "| mine | too |", "|-|-|", "| 1 | 2 |"]
            if line.startswith("### ")
            else []
        )
    report.write_bytes(("\ufeffMy essay.\n\n" + "\n".join(lines)).replace("\n", "\r\n").encode())
    replayed = wordmap.replay(report)
    assert replayed.differences == () and replayed.added[:3] == ("My essay.", "I think 0.5 is small.", "mine | too")


def test_every_changed_figure_is_found(report):
    text = report.read_text(encoding="utf-8")
    figures = list(re.finditer(r"\d\.\d\d+", text[: text.index("## Vectors")]))
    assert len(figures) > 200
    for figure in figures[:: len(figures) // 12]:
        last = str((int(figure[0][-1]) + 1) % 10)
        report.write_text(text[: figure.end() - 1] + last + text[figure.end() :], encoding="utf-8")
        assert wordmap.replay(report).differences, text[figure.start() - 80 : figure.end() + 20]


def test_a_row_that_was_added_or_removed_is_found(report, command):
    text = report.read_text(encoding="utf-8")
    row = re.search(r"(?m)^\| 1 \|.*\n", text)[0]
    for forged in (row + row.replace("| 1 |", "| 99 |", 1), ""):
        report.write_text(text.replace(row, forged, 1), encoding="utf-8")
        assert "Differences in 1 of" in command("replay", report, status=1).stdout


def test_a_file_is_found_by_its_fingerprint_or_asked_for(command, home, tmp_path):
    wordmap.convert(wordmap.load(wordmap.load("toy").words, wordmap.load("toy").rows * 2), "mine.txt")
    document.export(examples.entries("mine.txt"), Path("report.md"))
    assert str(tmp_path) not in Path("report.md").read_text(encoding="utf-8")
    command("replay", "report.md")
    wordmap.convert("mine.txt", "renamed.bin")
    shutil.rmtree(home)
    assert "give it with -v" in command("replay", "report.md", status=1).stderr
    command("replay", "report.md", "-v", "renamed.bin")


def test_the_same_questions_of_other_vectors(command):
    command("query", "king - man + woman", "-v", "toy", "-o", "report.md")
    assert "queen 0.64" in command("replay", "report.md", "-v", "sample", status=1).stdout


@pytest.mark.parametrize("name", ["hf:owner/model", "secret.txt", "glove-twitter-25"])
def test_a_report_cannot_make_wordmap_open_anything(command, name, monkeypatch):
    Path("secret.txt").write_text("king 1 2\n")
    text = command("query", "king", "-v", "toy", "--format", "markdown").stdout
    forged = re.sub(
        r'"name": "toy", "fingerprint": "\w+"', f'"name": "{name}", "source": "{name}", "fingerprint": "0"', text
    )
    Path("report.md").write_text(forged, encoding="utf-8")
    monkeypatch.setattr("wordmap.core.sources.source.Source.open", lambda *_: pytest.fail("a source was opened"))
    assert "give it with -v" in command("replay", "report.md", status=1).stderr
    assert [
        ref.source for entry in as_session(read_report(Path("report.md")), [], SILENT)[0] for ref in entry.spaces
    ] == [""]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"kind": "query"', '"kind": "os.system"'),
        ('"k": 10', '"k": 99999999'),
        ('"version": 2', '"version": 7'),
        ('"spaces": [0]', '"spaces": [5]'),
    ],
)
def test_a_forged_recipe_gets_a_message(command, old, new):
    text = command("query", "king", "-v", "toy", "--format", "markdown").stdout
    Path("report.md").write_text(text.replace(old, new), encoding="utf-8")
    assert re.search("no analysis|limit|newer wordmap|damaged", command("replay", "report.md", status=1).output)


def test_a_report_opens_as_a_session_with_its_edited_notes(report):
    report.write_text(report.read_text(encoding="utf-8").replace(r"a \| b", "edited"), encoding="utf-8")
    entries, _ = as_session(read_report(report), [], SILENT)
    assert [entry.blocks for entry in entries] == [entry.blocks for entry in examples.entries()]
    assert (entries[0].remarks.note, entries[0].remarks.guess) == ("edited", "queen")


def test_an_old_report_whose_hyphens_subtracted_is_checked_in_full(command):
    text = command(
        "query", "king - man", "{king - man, boy} = {queen, girl}", "-v", "toy", "--format", "markdown"
    ).stdout
    old = text.replace("king - man", "king-man").replace(', "revision": 2', "").replace('"version": 2', '"version": 1')
    old = re.sub(r'(?s),\n "lists".*"check": "\w+"', "", old)
    Path("report.md").write_text(old, encoding="utf-8")
    assert (wordmap.replay("report.md").reproduced, wordmap.replay("report.md").not_checked) == (True, ())
    Path("report.md").write_text(old.replace(" 0.", " 1.", 1), encoding="utf-8")
    assert not wordmap.replay("report.md").reproduced
