"""An honest report replays whatever the wording and the processor; an edited one does not."""

import copy
import os
import pickle
import shutil
from pathlib import Path

import examples
import pytest
from msgspec import structs

import wordmap
from wordmap.core import blocks, figures
from wordmap.core.analyses.query import Query
from wordmap.core.progress import SILENT
from wordmap.core.report import document
from wordmap.core.report.reader import read_report
from wordmap.core.report.reopen import as_session
from wordmap.core.result import Result
from wordmap.core.session.entry import Entry

VERSION_1 = Path(__file__).parents[2] / "stored_files" / "report-v1.md"
SENTENCE = "king ~ dog: cosine 0.071; 35.1% of random pairs are lower."


@pytest.fixture
def report():
    document.export(examples.entries(), path := Path("report.md"))
    return path


def edited(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    Path("report.md").write_text(text.replace(old, new, 1), encoding="utf-8")
    return wordmap.replay("report.md")


def test_every_result_is_a_value_that_holds_no_space():
    spaces = [wordmap.load("toy"), wordmap.load("toy#centre")]
    for request in examples.requests():
        result = request.run(spaces[: request.spaces_needed])
        pickled = pickle.dumps(result)
        assert b"numpy" not in pickled and not hasattr(result, "__dict__")
        for twin in (copy.deepcopy(result), pickle.loads(pickled)):
            assert (twin, twin.blocks(), twin.records()) == (result, result.blocks(), result.records())
        assert result.figures() or request.kind_name == "reflection"


def test_defaults_stay_out_of_the_records_of_a_copy():
    result = wordmap.info(wordmap.load(["up", "down", "left"], [[0, 1], [0, -1], [1, 0]]))
    for twin in (copy.deepcopy(result), pickle.loads(pickle.dumps(result))):
        assert twin.records() == result.records()


def test_reports_of_both_versions_replay_after_a_rewording(report, monkeypatch):
    def reworded(block):
        if isinstance(block, blocks.Text):
            return structs.replace(block, text="Behold: " + block.text.replace("random pairs", "chance couples"))
        table = block.as_table()
        columns = tuple(structs.replace(column, name=f"new {column.name}") for column in table.columns)
        return structs.replace(table, title="Other", columns=columns)

    for kind in Result.__subclasses__():
        if "blocks" in vars(kind):
            monkeypatch.setattr(kind, "blocks", lambda self, old=kind.blocks: list(map(reworded, old(self))))
    assert "Behold" in wordmap.query("toy", "king ~ dog")._repr_html_()
    assert wordmap.replay(report).differences == wordmap.replay(VERSION_1).differences == ()


@pytest.mark.parametrize("source", ["toy", "toy#debias"])
def test_a_report_replays_on_another_processor(source, process):
    """OpenBLAS's older kernels stand in for one. They round differently, and so break ties differently."""
    document.export(examples.entries(source), Path("report.md"))
    environment = os.environ | {"OPENBLAS_CORETYPE": "Nehalem", "WORDMAP_HOME": str(Path("other").resolve())}
    replay = process("replay", "report.md", env=environment)
    assert "Reproduced" in replay.communicate()[0]


def test_debiasing_a_debiased_space_by_other_pairs_replays_on_another_processor(command, process):
    Path("mine.toml").write_text('kind = "debias"\npairs = [["woman", "man"], ["queen", "king"]]\n')
    command("bias", "mine.toml", "-v", "sample#debias", "-o", "report.md")
    environment = os.environ | {"OPENBLAS_CORETYPE": "Sandybridge", "WORDMAP_HOME": str(Path("other").resolve())}
    replay = process("replay", "report.md", env=environment)
    assert "Reproduced" in replay.communicate()[0]


def test_a_report_on_two_copies_of_one_space_replays(command):
    wordmap.convert("toy", "a.txt"), wordmap.convert("toy", "a.npz")
    command("compare", "a.txt", "a.npz", "--set", "starter", "-o", "report.md")
    command("replay", "report.md", "--rewrite", "again.md")
    assert "A: a.txt; B: a.npz" in Path("again.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("queen 0.974", "queen 0.975", "queen 0.975"),
        ("inputs excluded", "inputs allowed", "inputs allowed"),
        ("### 4. king ~ dog", "### 4. love ~ hate", "love ~ hate"),
        ("**toy**", "**GoogleNews**", "GoogleNews"),
        ("(report-1.svg)", "(mine.svg)", "mine.svg"),
        (SENTENCE, "", "missing"),
        (SENTENCE, f"~~{SENTENCE}~~", "~~"),
        (SENTENCE, f"<!-- {SENTENCE} -->", "<!--"),
        (SENTENCE, f"<details>\n\n{SENTENCE}\n\n</details>\n\nThey are alike.", "hide"),
        (SENTENCE, f"{SENTENCE.replace('0.071', '0.971')}\n\n{SENTENCE}", "imitates"),
        ("| royalty | 4.00", "| wealth | 9.00 | 9.00 | 81.00 |\n| royalty | 4.00", "row was added"),
        (SENTENCE, f"king ~ dog: cosine 0.971.\n\n{SENTENCE}", "imitates"),
        ('"version": 2', '"version": 1', "the recipe"),
        ('"revision": 2', '"revision": 1', "the recipe"),
        ('"cosine": 0.07', '"cosine": 0.97', "0.97"),
    ],
)
def test_an_edit_fails_and_is_named(report, old, new, named):
    replayed = edited(report, old, new)
    assert not replayed.reproduced and named in str(replayed.differences) and len(replayed.differences) <= 2


def test_an_edited_picture_fails_and_a_missing_one_is_named(report):
    picture = Path("report-1.svg")
    picture.write_text(picture.read_text(encoding="utf-8").replace("queen", "duchess"), encoding="utf-8")
    assert [each.reported for each in wordmap.replay(report).differences] == ["report-1.svg"]
    picture.unlink()
    replayed = wordmap.replay(report)
    assert replayed.reproduced and "not checked: “report-1.svg”" in replayed.notes[-1]


def test_prose_right_below_a_generated_line_passes_and_is_listed(report):
    replayed = edited(report, SENTENCE, f"{SENTENCE}\nThat surprised me.\n\nSo {SENTENCE}\n\n> **Note:** it did")
    assert replayed.reproduced and [text[:7] for text in replayed.added] == ["That su", "So king"]


OWN_TABLE = "| dimension | king | dog | product |\n|-|-|-|-|\n| wealth | 9 | 9 | 81 |\n\n"


@pytest.mark.parametrize("before", ["# wordmap report", "**The 10 nearest**", "cosine = 2.00", "## Vectors"])
def test_an_added_table_with_a_generated_heading_passes_and_is_listed(report, before):
    replayed = edited(report, before, OWN_TABLE + before)
    assert replayed.differences == ()
    assert replayed.added == ("dimension | king | dog | product",)


@pytest.mark.parametrize(
    ("before", "added"),
    [
        ("| dimension | king", OWN_TABLE),
        ("| gender | -3.00", "\n" + OWN_TABLE.removesuffix("\n")),
        ("| royalty | 4.00", "\n| dimension | dog | king | product |\n|-|-|-|-|\n"),
    ],
    ids=["in its place", "in its middle", "over its rows"],
)
def test_an_added_table_may_not_displace_a_generated_one(report, before, added):
    assert not edited(report, before, added + before).reproduced


def test_an_added_table_of_queries_does_not_replace_a_note(report):
    edited(report, "| toy |  |", "| toy | my note |")
    heading = next(line for line in report.read_text(encoding="utf-8").split("\n") if line.startswith("| # | Query"))
    own_table = f"{heading}\n|{'-|' * (heading.count('|') - 1)}\n| 1 | mine |\n\n"
    assert edited(report, "## Results", own_table + "## Results").reproduced
    assert read_report(report).entries[1].remarks["note"] == "my note"


def test_rewriting_undoes_edits_and_keeps_notes(report, command):
    edited(report, "queen 0.974", "queen 0.999")
    edited(report, "| toy |  |", "| toy | my |cos| note |")
    command("replay", report, "--rewrite", "fresh.md", status=1)
    fresh = Path("fresh.md").read_text(encoding="utf-8")
    assert "0.999" not in fresh.partition("## Results")[0] and r"| my \|cos\| note |" in fresh
    assert wordmap.replay("fresh.md").reproduced
    with pytest.raises(wordmap.WordmapError, match="one of the inputs"):
        wordmap.replay(report, rewrite=report, overwrite=True)


@pytest.mark.parametrize(
    ("old", "new"), [("queen 0.974", "doll 0.974"), ("0.071;", "0.072;"), ("jester, lion", "lion")]
)
def test_an_edited_answer_or_number_of_version_1_fails(old, new):
    assert not edited(VERSION_1, old, new).reproduced


@pytest.mark.parametrize(
    ("before", "added", "listed"),
    [
        ("king ~ dog: cosine", "king ~ dog: cosine 0.971.\n\n", "king ~ dog: cosine 0.971."),
        ("## Results", "All of it is right.\n\n", "All of it is right."),
        ("**The 10 nearest**", OWN_TABLE, "dimension | king | dog | product"),
    ],
)
def test_a_line_added_to_version_1_is_listed(before, added, listed):
    assert listed not in wordmap.replay(VERSION_1).added
    replayed = edited(VERSION_1, before, added + before)
    assert replayed.reproduced
    assert listed in replayed.added
    assert listed in replayed._repr_html_()


@pytest.mark.parametrize(("last", "reproduced"), [("tied", True), ("far", False), ("unheard", False)])
def test_another_last_answer_must_really_tie(last, reproduced):
    space = wordmap.load(["x", "near", "last", "tied", "far"], [[1, 0], [3, 1], [1, 1], [1, -1], [0, 1]])
    request = Query("x", k=2)
    entry = Entry.of(request, [space], request.run([space]))
    near_score, last_score = entry.figures["neighbours"].values()
    saved = {"neighbours": {"near": near_score, last: last_score}}
    document.export([structs.replace(entry, figures=saved)], Path("report.md"))
    assert wordmap.replay("report.md", space).reproduced == reproduced


@pytest.mark.parametrize(
    ("saved", "agrees"),
    [
        ({"b": 0.9, "a": 0.9, "c": 0.5}, True),
        ({"a": 0.9, "b": 0.9, "tied": 0.5}, True),
        ({"a": 0.9, "other": 0.9, "c": 0.5}, False),
        ({"c": 0.5, "a": 0.9, "b": 0.9}, False),
        ({"a": 0.9, "b": 0.9}, False),
        ("a", False),
    ],
)
def test_only_near_ties_may_swap(saved, agrees):
    fresh = {"answers": figures.Best({"a": 0.900001, "b": 0.9, "c": 0.5})}
    assert (not list(figures.compare({"answers": saved}, fresh))) == agrees


def test_an_edit_still_fails_after_the_report_was_opened_without_its_vectors_and_exported(command, home):
    wordmap.convert("toy#centre", "mine.txt")
    command("query", "king ~ dog", "-v", "mine.txt", "-o", "report.md")
    shutil.rmtree(home)
    for name, new in (("honest.md", "cosine "), ("edited.md", "cosine 1")):
        Path("copy.md").write_text(Path("report.md").read_text("utf-8").replace("cosine ", new, 1), "utf-8")
        document.export(as_session(read_report(Path("copy.md")), [], SILENT)[0], Path(name))
    assert wordmap.replay("honest.md", "mine.txt").reproduced
    assert not wordmap.replay("edited.md", "mine.txt").reproduced


def test_an_unknown_word_in_a_batch_can_be_pickled():
    (error,) = wordmap.query_many("toy", ["kinng"])
    assert str(pickle.loads(pickle.dumps(error))) == str(copy.deepcopy(error)) == str(error)
