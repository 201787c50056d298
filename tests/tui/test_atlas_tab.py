import re
import threading
from contextlib import asynccontextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from driving import driven, shows
from textual import events

import wordmap
from wordmap.core.analyses.atlas import tsne
from wordmap.core.analyses.atlas.request import Atlas
from wordmap.core.drawing.cloud import place_among_dots
from wordmap.tui.atlas.map_view import MapView


@asynccontextmanager
async def atlas(source="sample", top=1500, size=(120, 36)):
    async with driven(source, size) as app:
        app.state.link_chosen.emit(Atlas(top))
        await app.settle()
        await app.settle()
        yield app


def on_the_map(app):
    region = app.query_one(MapView).content_region
    return "\n".join(line[region.x : region.right] for line in app.text().split("\n")[region.y : region.bottom])


async def fly(app, text):
    await app.type(text)
    await app.pilot.pause(0.5)


async def test_far_out_it_names_clusters_and_closer_in_words():
    async with atlas(size=(80, 24)) as app:
        result = wordmap.atlas(app.state.space, 1500)
        shows(app, "the 1,500 most frequent", f"Keeps {result.neighbours_kept:.0%} .* sizes mean little")
        assert result.clusters[0].label in on_the_map(app) and "•" not in on_the_map(app)
        await app.keys("pageup", "pageup", "pageup", "pageup")
        assert on_the_map(app).count("•") > 10
        before = app.query_one(MapView).view
        await app.keys("right", "up")
        after = app.query_one(MapView).view
        assert after.x > before.x and after.y > before.y and after.scale == before.scale


async def test_a_typed_word_lights_its_true_neighbours_and_enter_explores_it():
    async with atlas() as app:
        await fly(app, "water")
        lit = [each.word for each in app.query_one(MapView).scene.found.neighbours]
        assert lit == [hit.word for hit in wordmap.query("sample", "water").neighbours]
        assert "■" in on_the_map(app) and "○" in on_the_map(app) and "water" in on_the_map(app)
        await fly(app, "watr")
        shows(app, "did you mean")
        await fly(app, "king - man + woman")
        assert all(word in on_the_map(app) for word in ("king", "man", "woman", "queen"))
        assert re.search("[→↘↓↙←↖↑↗]", on_the_map(app))
        await app.keys("enter")
        assert (app.state.tab, app.state.text) == ("Explore", "king - man + woman")


async def test_a_cluster_becomes_a_list_to_save_search_among_and_test():
    async with atlas() as app:
        words = tuple(point.word for point in wordmap.atlas(app.state.space, 1500).points if point.cluster == 3)
        await app.click_on("3. ")
        shows(app, f"{len(words)} words", "Most typical")
        await app.click_on("Save the list")
        await app.enter("list.txt")
        assert tuple(Path("list.txt").read_text(encoding="utf-8").split()) == words
        await app.click_on("Bias: on an axis")
        assert (app.state.tab, app.state.bias.words) == ("Bias", words)
        await app.do("atlas")
        await app.click_on("Search among these")
        assert {hit.word for hit in app.state.answer.neighbours} <= set(words)


async def test_the_mouse_pans_zooms_boxes_and_picks():
    async with atlas("toy") as app:
        view = app.query_one(MapView)

        async def drag(start, end):
            await app.pilot.mouse_down(view, start)
            await app.pilot.hover(view, end)
            await app.pilot.mouse_up(view, end)
            await app.settle()

        await app.click_on(" box ")
        await drag((1, 1), (view.size.width, view.size.height))
        shows(app, "The box: 31 words")
        await app.keys("escape")
        await app.click_on("•")
        assert app.query_one("#find").value in app.state.space
        before = view.view
        await drag((30, 10), (20, 10))
        assert view.view.x == pytest.approx(before.x + 10 * before.scale)
        view.post_message(events.MouseScrollUp(view, 30, 10, 0, 0, 0, False, False, False))
        await app.settle()
        assert view.view.scale < before.scale


async def test_a_column_finds_a_wrong_label_and_the_view_is_kept():
    random = np.random.default_rng(0)
    rows = np.repeat(np.eye(8)[:2], 150, axis=0) + 0.1 * random.standard_normal((300, 8))
    kinds = ["fruit"] * 149 + ["tool"] * 151
    pq.write_table(pa.table({"word": [f"w{i}" for i in range(300)], "v": rows.tolist(), "kind": kinds}), "a.parquet")
    async with atlas("a.parquet") as app:
        await app.click_on("colour…")
        await app.click_on("column kind")
        shows(app, "disagree: 1 among", r"w149 +tool +fruit", "■ tool +■ fruit")
        await app.click_on("w149")
        shows(app, "kind: tool")
        await app.keys("escape", "f2")
        shows(app, r"w149 +tool +fruit")
        assert [entry.title for entry in app.state.session.entries()] == ["Atlas, by kind"]
        await app.click_on("save as…")
        await app.enter("atlas.png")
        assert Path("atlas.png").read_bytes().startswith(b"\x89PNG")


async def test_it_paints_while_it_settles_and_can_be_cancelled(monkeypatch):
    settle = tsne.optimise
    may_go_on = threading.Event()

    def held_up(*arguments):
        for points in settle(*arguments):
            yield points
            may_go_on.wait(30)

    monkeypatch.setattr(tsne, "optimise", held_up)
    async with driven("sample") as app:
        app.state.link_chosen.emit(Atlas(700))
        for _ in range(600):
            await app.pilot.pause(0.05)
            if re.search("[⠁-⣿]{3}", app.text()) and "Laying out" in app.text():
                break
        shows(app, "Laying out the map", "[⠁-⣿]{3}")
        await app.keys("escape")
        shows(app, "Stopped")
        may_go_on.set()
        await app.keys("enter")
        shows(app, "the 700 most frequent")
        may_go_on.clear()
        app.state.link_chosen.emit(Atlas(9000))
        await app.pilot.pause(0.3)
        app.runner.cancel_long_work()
        may_go_on.set()
        await app.settle()
        shows(app, "the 700 most frequent")


@pytest.mark.parametrize("seed", range(5))
def test_labels_never_touch(seed):
    random = np.random.default_rng(seed)
    cells = [tuple(cell) for cell in random.integers((60, 20), size=(200, 2)).tolist()]
    widths = random.integers(1, 15, 200).tolist()
    indexes = place_among_dots(cells, widths, (random.random(200) < 0.2).tolist(), (60, 20), urgent=10)
    placed = [(place, width) for place, width in zip(indexes, widths, strict=True) if place]
    covered = [(x + step, y) for (x, y), width in placed for step in range(width + 1)]
    assert len(placed) > 20 and len(covered) == len(set(covered))
    assert all(0 <= x <= 60 and 0 <= y < 20 for x, y in covered)
