import pytest
from driving import driven

from wordmap.core.analyses.features import FEATURES, Pane, feature_of
from wordmap.tui.keeping import view_in_sight
from wordmap.tui.palette import commands

SHOWN = [feature for feature in FEATURES if feature.pane is not Pane.NONE]


async def choose(app, feature):
    (command,) = [each for each in commands(app) if each.help == feature.help]
    assert command.title.startswith(feature.title)
    app.call_later(command.run)
    await app.settle()


async def test_each_feature_has_one_row_which_leads_to_it():
    async with driven("toy", size=(120, 40)) as app:
        assert len([each for each in commands(app) if each.help]) == len(SHOWN)
        for feature in SHOWN:
            await app.do("session")
            await choose(app, feature)
            match feature.pane:
                case Pane.ANSWERS:
                    assert app.focused.id == "query"
                case Pane.PROBES:
                    assert app.focused.id == "checklist"
                case Pane.OTHER:
                    assert "[Compare]" in app.text()
                case Pane.BIAS | Pane.BENCHMARK:
                    assert feature_of(app.query_one(f"#{app.state.tab}").request) == feature
                case Pane.LAYERS:
                    assert "toy has no layers" in app.text()
                case Pane.SESSION:
                    assert "Nothing is kept" in app.said()
                case Pane.INFO:
                    assert feature.title in app.text()
                    await app.keys("escape")
                case _:
                    assert feature_of(view_in_sight(app).request) == feature
        assert not len(app.state.session)


async def test_a_feature_that_is_in_its_tab_already_keeps_its_lists():
    async with driven("toy", size=(120, 40)) as app:
        await app.keys("f6")
        await app.click_on("career and family")
        await app.keys("f5")
        await choose(app, feature_of(app.state.bias))
        assert (app.state.tab, app.state.bias.name) == ("Bias", "weat-6")


@pytest.mark.parametrize(
    ("typed", "row", "shown"),
    [("WEAT", "Whether two groups", "[career and family]"), ("looks sane", "About the vectors", "esc closes")],
)
async def test_a_feature_is_found_by_its_title_or_its_help(typed, row, shown):
    async with driven("toy", size=(120, 40)) as app:
        await app.keys("ctrl+p")
        await app.type(typed)
        await app.pilot.pause(0.6)
        await app.click_on(row)
        assert shown in app.text()
