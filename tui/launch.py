"""Starts the app."""

import gc
import sys
from typing import Any

from wordmap.core.space.source import Source


def launch(source: Source | None, **start: Any) -> str | None:
    """Gives a message if the source could not be opened."""
    # Importing makes many objects and no garbage, so collecting would only delay the first answer.
    gc.disable()
    from .app import Start, WordmapApp

    app = WordmapApp(Start(source, **start))
    gc.freeze()
    gc.enable()
    # The screen must get its turn soon, even while a worker runs Python.
    sys.setswitchinterval(0.001)
    failure = app.run()
    if app.return_code and not failure:
        raise SystemExit(app.return_code)
    return failure
