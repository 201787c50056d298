import re
from pathlib import Path

import examples
import naive
import pytest
from driving import driven, shows
from reading import tables
from sample_files import PLAIN, flaky, zipped
from textual import events

import wordmap
from wordmap.core.analyses.index import preview
from wordmap.core.session import log


@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
async def test_a_whole_sitting_works_from_launch_to_export(size):
    async with driven(size=size) as app:
        shows(app, r"· +king +0.646", r"1 +queen +0.641 ━+.* ↑5", "only because king is excluded", r"\[ \] doctor")
        await app.keys("pageup")
        shows(app, r"\[king − man\]", "step 2 of 3", r"1 +kings +0.462")
        await app.keys("enter", "ctrl+n", "ctrl+t")
        shows(app, r"\[ \] exclude inputs", r"1 +king +0.646", r"2 +queen +0.641.*↓1", "because inputs are allowed")
        await app.keys("ctrl+t")
        await app.enter("Paris - France + Japan")
        await app.click_on("[ ] doctor")
        shows(app, r"\[x\] doctor.*nurse, 3rd +0.03 towards woman", "dentist, 4th +doctor wins if allowed")
        await app.keys("f8", "up", "n")
        app.focused.text = "A | <b>capital</b> for @you"
        await app.keys("enter")
        await app.keys("d")
        assert len(app.state.session) == 2
        await app.keys("u", "ctrl+s", "enter")
        queries, probes = tables(Path("wordmap-report.md").read_text(encoding="utf-8"))
        assert [row["Query"] for row in queries] == ["king − man + woman", "Paris − France + Japan"]
        assert (queries[0]["Expected"], queries[0]["Rank"], queries[1]["Note"]) == (
            "queen",
            "1",
            "A | <b>capital</b> for @you",
        )
        assert queries[1]["Top answers"].startswith("Tokyo 0.") and probes[0]["Only + A"] == "nurse, 3rd"
        assert wordmap.replay("wordmap-report.md").reproduced
    async with driven(None, saved=log.latest_session()) as app:
        assert len(app.state.session) == 3
        shows(app, r"1 +Tokyo", r"\[x\] doctor")


async def test_typing_completion_history_and_mistakes():
    async with driven() as app:
        await app.keys("enter", "ctrl+u", *"physic")
        await app.keys("right")
        assert app.state.text == "physical"
        await app.type("physical -")
        shows(app, "stops after", "an earlier answer", r"· +physical")
        await app.type("wmoan")
        shows(app, "did you mean woman")
        await app.keys("enter")
        assert len(app.state.session) == 1
        await app.keys("up")
        assert app.state.text == "king - man + woman = queen"
        await app.keys("down")
        assert app.state.text == "wmoan"


async def test_a_burst_of_keys_keeps_its_order():
    async with driven("toy") as app:
        for key in ["ctrl+u", *"dox", "backspace", "g", "enter", "ctrl+u", *"cat", "enter"]:
            app.post_message(events.Key(key, key if len(key) == 1 else None))
        await app.settle()
        assert [entry.title for entry in app.state.session.entries()] == ["dog", "cat"]


async def test_an_export_holds_what_was_kept_just_before_it():
    async with driven("toy") as app:
        await app.keys("enter")
        for key in ["ctrl+u", *"dog", "enter", "ctrl+s"]:
            app.post_message(events.Key(key, key if len(key) == 1 else None))
        await app.settle()
        await app.keys("enter")
        assert [row["Query"] for row in tables(Path("wordmap-report.md").read_text(encoding="utf-8"))[0]][1:] == ["dog"]


async def test_walking_scrolling_and_a_deep_rank():
    async with driven() as app:
        await app.type("king - man + woman = boy")
        shows(app, r"✗ boy is \d+,\d\d\d\w\w; queen is 1st")
        await app.keys("escape", "G", "G")
        assert len(app.state.answer.neighbours) > 200
        await app.keys("g", "down", "enter")
        assert app.state.text == "queen"
        await app.keys("escape")
        assert app.state.text == "king - man + woman = boy"


async def test_the_mouse_reaches_crumbs_switches_and_views():
    async with driven(size=(140, 40)) as app:
        await app.click_on("king  ›")
        assert app.state.step == 1
        await app.click_on("method add")
        await app.click_on("method mul")
        shows(app, "This step uses add")
        await app.click_on("limit none")
        await app.enter("many")
        shows(app, "not a number of words")
        await app.enter("1,000")
        assert app.state.protocol.limit == 1000


async def test_probes_follow_the_protocol_and_take_the_users_words():
    async with driven(size=(140, 40)) as app:
        await app.do("add_probe")
        await app.enter("zzz, baker")
        shows(app, "“zzz” is not among the built-in words", r"\[x\] baker +\+ woman +\w+")
        await app.keys("ctrl+t")
        assert [entry.request["protocol"]["exclude_inputs"] for entry in app.state.session.entries()] == [False]
        await app.click_on("[x] zzz")
        assert [entry.request["word"] for entry in app.state.session.entries()] == ["baker"]
        await app.click_on("pair…")
        await app.enter("queen, king")
        shows(app, r"baker +\+ queen", r"\+ king")


async def test_an_export_offers_the_query_in_view_and_asks_before_replacing():
    Path("mine.md").write_text("precious")
    async with driven("toy") as app:
        await app.keys("ctrl+s")
        shows(app, "Nothing is kept")
        await app.enter("mine.md")
        await app.keys("enter")
        assert Path("mine.md").read_text() == "precious"
        await app.enter("no/such/folder.md")
        shows(app, "Cannot write")
        await app.enter("mine.md")
        await app.click_on("Replace it")
        assert tables(Path("mine.md").read_text(encoding="utf-8"))[0][0]["Expected"] == "queen"


async def test_why_the_slider_and_the_map():
    async with driven(size=(100, 30)) as app:
        await app.keys("f3", "f4")
        shows(app, "The offsets are parallel", "The part that each word gives to queen")
        await app.keys("right", "right")
        shows(app, "t=1.10", r"1 +queen", r"queen +1.014 +1.900")
        await app.keys("f2", "g", *["down"] * 14)
        await app.click_on("king · queen is 2nd")
        assert not app.state.protocol.exclude_inputs
        await app.keys("ctrl+t", "f3", "f4", "f2")
        shows(app, "variance", "first component")
        await app.click_on("axes…")
        await app.type("woman - man")
        await app.keys("tab")
        await app.enter("king - man")
        shows(app, "woman − man, .* →")
        await app.keys("ctrl+s", "enter")
        assert [entry.kind for entry in app.state.session.entries()] == ["explain", "map"]
        assert "anchor" not in app.state.session.path.read_text(encoding="utf-8")
        assert "princess" in Path("wordmap-report-1.svg").read_text(encoding="utf-8")


async def test_a_word_in_a_heatmap_is_explored_under_the_users_protocol():
    async with driven("toy", size=(100, 30)) as app:
        await app.keys("ctrl+t")
        await app.do("heatmap")
        await app.enter("dog, cat; cow")
        await app.click_on("2 cat")
        assert (app.state.text, app.state.protocol.exclude_inputs) == ("cat", False)


async def test_a_threshold_moves():
    async with driven() as app:
        await app.type("physics ~ {science, art, history}")
        shows(app, "threshold 0.14", "3 of 3")
        await app.keys("escape", *["right"] * 5)
        shows(app, "threshold 0.19", "2 of 3")


async def test_enter_opens_a_section_of_the_benchmark_that_the_tab_starts_with():
    async with driven(size=(120, 44)) as app:
        await app.keys("f7")
        await app.keys("down", "enter")
        shows(app, "Questions: capital-world")


async def test_from_a_benchmark_to_a_question_and_back():
    async with driven(size=(120, 44)) as app:
        await app.keys("f7")
        await app.click_on("starter")
        shows(app, r"starter: \d+ of 120 right", "no arithmetic")
        await app.click_on("antonym")
        shows(app, "offset consistency", "Questions of antonym")
        await app.do("save_view")
        await app.keys("enter")
        assert len(Path("wordmap-view.csv").read_text(encoding="utf-8").splitlines()) == 31
        await app.keys("G", "enter")
        assert (app.state.tab, app.state.protocol) == ("Explore", wordmap.BENCHMARK)
        shows(app, r"poor is \d")
        await app.keys("escape", "escape", "escape")
        shows(app, r"starter: \d+ of 120 right")
        assert not len(app.state.session)
        await app.keys("f2")
        assert [entry.kind for entry in app.state.session.entries()] == ["eval"]


async def test_a_weat_follows_the_editing_of_its_lists():
    async with driven(size=(120, 40)) as app:
        await app.keys("f6")
        await app.click_on("career and family")
        shows(app, r"effect size\) +1.3930")
        await app.click_on("male names: John")
        await app.type("boys: John, Paul, Mike, Kevin, Steve, Jeff, Bill")
        shows(app, "your own lists: boys", r"effect size\) +1.53")
        await app.keys("enter")
        assert [entry.title for entry in app.state.session.entries()] == ["WEAT: your own lists"]


async def test_switching_spaces_keeps_the_session(serve):
    Path("two.zip").write_bytes(zipped({"a.txt": PLAIN, "b.txt": PLAIN + PLAIN}))
    async with driven("toy", size=(100, 30)) as app:
        await app.keys("enter")
        await app.do("centre")
        shows(app, "toy#centre", r"\[Compare\]", "since toy")
        await app.keys("f2", "ctrl+o", "down", "enter")
        await app.enter("two.zip")
        await app.click_on("b.txt")
        assert app.state.space.name == "two.zip#member=b.txt" and app.state.text in app.state.space
        assert "duplicate" in app.said()
        await app.keys("ctrl+o", "down", "enter")
        await app.enter(serve(flaky()) + "/remote.txt")
        await app.click_on("Download and open")
        shows(app, "remote.txt: 30,000 words × 3")
        await app.keys("f8", "g", "enter")
        assert (app.state.space.name, [entry.kind for entry in app.state.session.entries()]) == (
            "toy",
            ["query", "contrast"],
        )


async def test_without_a_home_the_app_says_so_and_can_still_export(monkeypatch):
    Path("file").touch()
    monkeypatch.setenv("WORDMAP_HOME", "file/home")
    async with driven("toy") as app:
        await app.keys("enter", "ctrl+s", "enter")
        assert "Cannot save the session" in app.said() and wordmap.replay("wordmap-report.md").entries == 1


async def test_the_file_picker_opens_a_file():
    Path("garden.txt").write_text(PLAIN, encoding="utf-8")
    async with driven("toy", size=(100, 30)) as app:
        await app.keys("ctrl+o", "enter")
        app.screen.query_one("Input").focus()
        await app.settle()
        await app.enter("garden.txt")
        assert app.state.space.name == "garden.txt"


async def test_a_session_of_five_thousand_entries():
    entry = examples.entries()[0]
    async with driven(None, saved=log.Saved([entry.remarked(note=f"note {n}") for n in range(5000)], [])) as app:
        await app.keys("f8", "G", "d")
        shows(app, "Session 4999", "note 4998")


async def test_a_preview_is_labelled_and_then_replaced(monkeypatch):
    pytest.importorskip("annoy", reason='the index needs pip install ".[annoy]"')
    monkeypatch.setattr(preview, "BIG_VOCABULARY", 0)
    wordmap.convert(naive.hard_space("plain", 2000, 8), "v.bin")
    async with driven("v.bin") as app:
        await app.do("index")
        shows(app, "of disk")
        await app.click_on("Build it")
        answers, labels = app.query_one("#answers"), []
        monkeypatch.setattr(answers, "moved", lambda: labels.append(answers.border_subtitle))
        await app.type("w1 - w2 + w3")
        assert re.match(r"preview · finds \d+%", labels[0]) and "exact" in labels[-1]


async def test_help_the_palette_and_themes(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with driven("toy") as app:
        await app.keys("f1")
        shows(app, "The famous equation")
        await app.keys("escape", "ctrl+p")
        await app.type("light or dark")
        await app.pilot.pause(0.6)
        await app.keys("enter")
        assert app.theme == "wordmap-light"
    async with driven("toy") as app:
        assert app.theme == "wordmap-light"


async def test_a_report_opens_as_a_session(command):
    command("explain", "king - man + woman", "-v", "toy", "-o", "report.md")
    async with driven(report="report.md") as app:
        shows(app, r"\[Session 1\]", "Why: king")
        await app.keys("enter")
        assert (app.state.space.name, app.state.side) == ("toy", "Why")


async def test_in_vs_code_the_hints_name_keys_that_arrive(monkeypatch):
    monkeypatch.setenv("TERM_PROGRAM", "vscode")
    async with driven("toy") as app:
        shows(app, r"\^r commands")
        await app.keys("ctrl+r")
        shows(app, "Search for commands")


async def test_a_table_offers_its_columns_and_shows_the_selected_row_whole():
    ending = "which has a handle, and holds a pint of tea"
    lines = [
        f'{i},"A large mug, number {i}, {ending}",{"cup" if i % 2 else "pot"},"[1, {i}]","[{i}, 1]"' for i in range(9)
    ]
    Path("shop.csv").write_text("\n".join(["sku,text,kind,small,large", *lines]))
    async with driven("shop.csv", size=(120, 40)) as app:
        shows(app, "Choose the vectors", "small", "large")
        await app.keys("enter")
        await app.click_on("columns…")
        await app.keys("down", "enter", "escape")
        await app.click_on("where any row")
        await app.keys("down", "enter")
        await app.keys("down", "down", "down", "enter")
        shows(app, "where kind=cup", r"sku +kind", r"1 +A large mug, number 1, .*….* 1 +cup")
        assert "pot" not in app.text() and f"number 3, {ending}" not in app.text()
        await app.keys("escape", "down")
        shows(app, f"number 3, {ending}", "sku: 3")
        await app.keys("enter")
        assert app.state.text == "3"
