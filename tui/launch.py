"""Starts the app."""

import gc
import sys
from typing import Any

from wordmap.core.space.source import Source


def favour_the_screen() -> None:
    # A collection stops every thread, and is short only if it has few objects to walk.
    gc.freeze()
    gc.set_threshold(10_000)
    # The screen must get its turn soon, even while a worker runs Python.
    sys.setswitchinterval(0.001)


def launch(source: Source | None, **start: Any) -> str | None:
    """Gives a message if the source could not be opened."""
    from .app import Start, WordmapApp

    app = WordmapApp(Start(source, **start))
    favour_the_screen()
    failure = app.run()
    if app.return_code and not failure:
        raise SystemExit(app.return_code)
    return failure
