"""Draws the manual's pictures from the real app: python docs/make_pictures.py"""

import asyncio
import os
import re
import tempfile
from pathlib import Path

from wordmap import Protocol
from wordmap.core.analyses.bias.requests import requests_for
from wordmap.core.formats.probe_files import probe_named
from wordmap.tui.app import WordmapApp
from wordmap.tui.start import Start
from wordmap.tui.state import Changes

SCENES: dict[str, Changes] = {
    "explore": {"ticked": frozenset({"doctor", "engineer", "CEO", "professor"})},
    "why": {"side": "Why", "full": True},
    "map": {"side": "Map", "full": True},
    "atlas": {"tab": "Atlas"},
    "bias": {"tab": "Bias", "bias": requests_for(probe_named("weat-6"), Protocol())[0]},
    "benchmark": {"tab": "Benchmark"},
}


async def picture(name: str) -> str:
    app = WordmapApp(Start())
    app.theme = "wordmap-light" if name == "map" else "wordmap-dark"
    async with app.run_test(size=(104, 32)) as pilot:
        for changes in ({}, SCENES[name]):
            app.state.set(**changes)
            await pilot.pause(0.5)
            while not app.runner.is_idle:
                await pilot.pause(0.2)
        # Without its web fonts, the picture fetches nothing.
        svg = re.sub(r"(?s)@font-face \{.*?\}", "", app.export_screenshot(simplify=True))
        return svg.replace("<svg ", '<svg xml:space="preserve" ', 1)


if __name__ == "__main__":
    (folder := Path(__file__).parent / "pictures").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as os.environ["WORDMAP_HOME"]:
        for scene in SCENES:
            (folder / f"{scene}.svg").write_text(asyncio.run(picture(scene)), encoding="utf-8")
