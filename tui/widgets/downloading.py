"""Asks before a model is downloaded that only a file has named."""

from collections.abc import Callable
from functools import partial
from typing import cast

from textual.dom import DOMNode

from wordmap.core.errors import DownloadNeeded
from wordmap.core.sources.fetch import fetch

from ..wiring import Wired
from .forms import choice


def offer_download(wired: Wired, needed: DownloadNeeded, then: Callable[[], object]) -> None:
    def download() -> None:
        wired.runner.submit(("fetch", needed.source), partial(fetch, needed.source, None), lambda _: then())

    options: dict[str, Callable[[], object]] = {"Not now": lambda: None, "Download it": download}
    cast(DOMNode, wired).app.push_screen(choice("Download", needed.question, options))
