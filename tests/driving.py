"""Drives the real app, and reads its screen."""

import asyncio
import inspect
import re
import time
from contextlib import asynccontextmanager
from pathlib import Path

from textual import events

from wordmap.core.sources.source import Source
from wordmap.tui.app import WordmapApp
from wordmap.tui.start import Start


class Driven(WordmapApp):
    CSS_PATH = Path(inspect.getfile(WordmapApp)).with_name("app.tcss")

    def text(self):
        return "\n".join(strip.text for strip in self.screen._compositor.render_strips())

    def said(self):
        return " ".join(each.message for each in self._notifications)

    async def settle(self):
        deadline, quiet = time.monotonic() + 60, 0
        while quiet < 2:
            await self.pilot.pause(0.005)
            quiet = quiet + 1 if self.runner.is_idle else 0
            assert time.monotonic() < deadline, self.text()
            await asyncio.sleep(0)

    async def keys(self, *names):
        for name in names:
            self.post_message(events.Key(name, " " if name == "space" else name if len(name) == 1 else None))
            await self.settle()

    async def type(self, text):
        """In place of what the focused field holds."""
        self.focused.value = text
        await self.settle()

    async def enter(self, text):
        await self.type(text)
        await self.keys("enter")

    async def click_on(self, label, nth=0):
        places = [(line.index(label), y) for y, line in enumerate(self.text().split("\n")) if label in line]
        assert places, self.text()
        await self.pilot.click(offset=places[nth])
        await self.settle()

    async def do(self, action):
        self.state.action_requested.emit(action)
        await self.settle()


@asynccontextmanager
async def driven(source="sample", size=(80, 24), **start):
    app = Driven(Start(source and Source.parse(source), **start))
    async with app.run_test(size=size, notifications=False) as app.pilot:
        await app.settle()
        yield app


def shows(app, *patterns):
    for pattern in patterns:
        assert re.search(pattern, app.text()), f"{pattern}\n{app.text()}"
