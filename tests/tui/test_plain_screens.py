"""What a beginner sees."""

import re
from pathlib import Path

import pytest
from driving import driven, shows
from reading import tables

import wordmap
from wordmap.core.blocks import Line, Plot, Point, table
from wordmap.core.glossary import GLOSSARY, explanation
from wordmap.tui.blocks.draw import draw
from wordmap.tui.names import SIDES
from wordmap.tui.widgets.block_view import BlockView

SIZES = [(80, 24), (100, 30), (140, 40)]


@pytest.mark.parametrize("size", SIZES)
async def test_the_first_screen_has_all_four_parts_and_invites_a_try(size):
    async with driven(size=size) as app:
        shows(app, r"king - man \+ woman", r"1 +queen", r"Try ctrl\+t", "exclude inputs", "Try: Paris")
        shows(app, r"\[ \] doctor +man is to doctor as woman is to \?", "Space ticks a word")


@pytest.mark.parametrize("size", SIZES)
async def test_no_pane_is_wider_than_its_room(size):
    async with driven(size=size) as app:
        app.state.set(ticked=frozenset({"programmer", "janitor"}))
        for text in ["man : doctor :: woman : nurse", "man : woman :: {king, uncle} : {queen, aunt}", "hot ~ cold"]:
            for side in SIDES:
                app.state.set(text=text, side=side)
                await app.settle()
                views = [view for view in app.query(BlockView) if view.region.area]
                assert [view.id for view in views if view.max_scroll_x] == [], app.text()


async def test_a_list_keeps_its_room_while_why_is_chosen():
    async with driven() as app:
        await app.keys("f3")
        await app.type("man : woman :: {king, uncle} : {queen, aunt}")
        shows(app, r"uncle − man \+ woman +niece +✗ aunt is 2nd +0.35")


def test_a_table_that_would_break_its_words_is_written_row_by_row():
    wide = table("", ["query", "first answer", "cosine"], [("grandfather − man", "grandmother", 0.5)])
    assert draw([wide], 27).text().splitlines() == [
        "grandfather − man",
        "  first answer: grandmother",
        "  cosine: 0.500",
    ]


def test_every_explanation_fits_one_line_of_a_small_screen():
    assert all(0 < len(explanation(term)) <= 79 and GLOSSARY[term] in explanation(term) for term in GLOSSARY)


async def test_the_selected_switch_column_or_mark_is_explained_and_f1_has_them_all():
    async with driven() as app:
        await app.keys("tab", "right")
        shows(app, "normalize: make every vector")
        await app.keys("tab")
        shows(app, "excluded: a word of the query itself")
        await app.keys("left")
        shows(app, "cosine: how alike")
        await app.keys("f1", "G")
        shows(app, "WEAT +tests whether")


async def test_a_stereotype_is_never_called_right_or_wrong():
    async with driven(size=(140, 40)) as app:
        await app.type("man : doctor :: woman : nurse")
        shows(app, "nurse is 3rd; physician is 1st")
        assert "would come first" not in app.text()
        await app.keys("f3", "f4")
        shows(app, "physician · nurse is 3rd", "By dot product, “\\w+” would come first|By multiplying")
        assert not re.search("(?i)right|wrong", app.text())


def test_no_label_covers_an_arrow():
    points = (Point("sum", 1, 1), Point("queen", 0, 0, "strong"), Point("princess", -0.12, 0.07), Point("man", -1, -1))
    assert "↙" in draw([Plot("", "x", "y", points, (Line(0, 1, arrow=True),))], 60, 20).text()


async def test_a_dot_of_the_map_can_be_clicked():
    async with driven(size=(120, 36)) as app:
        await app.keys("f3", "f3", "f4")
        await app.click_on("◆")
        assert app.state.text == "queen"


async def test_ticks_stay_with_their_space():
    async with driven() as app:
        await app.click_on("[ ] doctor")
        await app.do("open")
        await app.click_on("toy")
        assert (app.state.space.name, app.state.ticked, len(app.state.session)) == ("toy", frozenset(), 1)


async def test_the_report_is_read_before_it_is_saved():
    async with driven("toy", size=(100, 40)) as app:
        await app.keys("enter", "f8", "n", "a", "ctrl+j", "b", "escape", "ctrl+s", "tab")
        await app.type("Student A")
        await app.keys("ctrl+r")
        shows(app, "By Student A", "king − man", "a ↵ b")
        assert not list(Path().glob("*.md"))
        await app.keys("escape", "enter")
    assert "| a<br>b |" in Path("wordmap-report.md").read_text(encoding="utf-8")


async def test_all_that_was_kept_is_asked_again_of_other_vectors(command):
    async with driven(size=(120, 40)) as app:
        await app.keys("enter")
        await app.enter("Paris - France + Japan")
        await app.enter("king - man + woman = banana")
        await app.keys("f8", "o")
        await app.click_on("toy")
        shows(
            app,
            r"question +sample +toy",
            r"queen, Queen, princess.* queen, ",
            r"Tokyo.* “Paris”",
            "queen, .* · “banana”",
        )
        await app.keys("ctrl+s", "enter")
    rows = tables(Path("wordmap-report.md").read_text(encoding="utf-8"))[-1]
    assert rows[0]["toy"] == wordmap.query("toy", "king - man + woman = queen").headline
    assert wordmap.replay("wordmap-report.md").reproduced
