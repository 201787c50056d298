"""Random keys, clicks, pastes and resizes. MONKEY_STEPS and MONKEY_SEEDS make it longer."""

import os
import random
from pathlib import Path

import naive
import pytest
from driving import driven
from msgspec import structs
from sample_files import flaky
from textual import events

import wordmap
from wordmap.core.analyses.neighbours import Neighbours
from wordmap.core.session import log
from wordmap.core.sources import catalogue
from wordmap.tui.actions import ACTIONS
from wordmap.tui.dialogs.opening import take_named
from wordmap.tui.spaces import open_space

STEPS = int(os.environ.get("MONKEY_STEPS", 400))
KEYS = [
    *[
        "enter",
        "enter",
        "enter",
        "escape",
        "escape",
        "tab",
        "tab",
        "shift+tab",
        "up",
        "down",
        "down",
        "left",
        "right",
        "space",
        "backspace",
        "home",
        "end",
    ],
    *[
        "pageup",
        "pagedown",
        "ctrl+n",
        "ctrl+t",
        "ctrl+s",
        "ctrl+o",
        "ctrl+l",
        "ctrl+u",
        "ctrl+p",
        "ctrl+y",
        "f1",
        "f2",
        "f3",
        "f4",
        "f5",
        "f6",
        "f7",
        "f8",
        "f9",
    ],
    *"jkgGsfnduyap12345bvcw+-0",
]
PASTES = [
    "king - man + woman",
    "dog ~ cat",
    "dog ~ {cat, cow}",
    "{king, boy} - man + woman = {queen, girl}",
    " = dog",
    "toy",
    "[/]\x1b国",
    "-",
]
SPARED = {"quit", "index"}


@pytest.mark.parametrize("seed", range(int(os.environ.get("MONKEY_SEEDS", 2))))
async def test_a_monkey_breaks_nothing(seed, serve, monkeypatch, toy):
    address, draw = serve(flaky()), random.Random(seed)
    for name in ("wordmap.core.sources.catalogue", "wordmap.tui.dialogs.opening"):
        entries = [structs.replace(each, url=f"{address}/v", checksum=None) for each in catalogue.CATALOGUE]
        monkeypatch.setattr(f"{name}.CATALOGUE", entries)
    monkeypatch.setattr("wordmap.tui.dialogs.opening._browse", lambda *_: None)
    monkeypatch.setattr("wordmap.tui.handlers._quit", lambda _: None)
    wordmap.convert(wordmap.load([*toy.words, *naive.names(20_000)], naive.hard_rows("plain", 20_031, 16)), "slow.txt")
    async with driven("toy", size=(100, 30)) as app:
        app.exit = lambda *_: None
        for step in range(STEPS):
            if step % 200 == 0:
                Path("slow.txt").touch()
                role = draw.choice(["space", "other"])
                take_named(app, lambda source, role=role: open_space(app, source, role), "slow.txt")
            luck = draw.random()
            if luck < 0.6:
                key = draw.choice(KEYS)
                app.post_message(events.Key(key, " " if key == "space" else key if len(key) == 1 else None))
            elif luck < 0.8:
                await app.pilot.click(
                    offset=(draw.randrange(app.screen.size.width), draw.randrange(app.screen.size.height))
                )
            elif luck < 0.9:
                app.post_message(events.Paste(draw.choice(PASTES)))
            elif luck < 0.97 and len(app.screen_stack) == 1:
                app.call_later(app.action_act, draw.choice(sorted(ACTIONS.keys() - SPARED)))
            elif luck >= 0.97:
                await app.pilot.resize_terminal(
                    *draw.choice([(20, 5), (80, 24), (140, 40), (draw.randint(20, 150), draw.randint(5, 50))])
                )
            await app.pilot.pause(0)
            if step % 100 == 99:
                await app.settle()
                state = app.state
                assert state.text == app.screen_stack[0].query_one("#query").value
                if isinstance(state.answer, Neighbours):
                    assert state.answer.neighbours[:10] == state.query.run([state.space]).neighbours
        await app.settle()
        session = app.state.session
    assert not session.entries() or log.read_session(session.path).entries == session.entries()
