"""Starts the app."""

import gc
import os
import sys
import threading
import time

from .start import Start


def favour_the_screen() -> None:
    # A collection stops every thread, and is short only if it has few objects to walk.
    gc.freeze()
    gc.set_threshold(10_000)
    # The screen must get its turn soon, even while a worker runs Python.
    sys.setswitchinterval(0.001)


def _end_with_the_terminal() -> None:
    """Where no SIGHUP comes, as under nohup, Textual would read a closed terminal for ever. The session is on disk."""
    while os.isatty(0):
        time.sleep(0.5)
    os._exit(1)


def launch(start: Start) -> str | None:
    """Gives a message if the source could not be opened."""
    # An answer that just misses a frame would otherwise wait 17 ms for the next.
    os.environ.setdefault("TEXTUAL_FPS", "240")
    from .app import WordmapApp

    app = WordmapApp(start)
    favour_the_screen()
    threading.Thread(target=_end_with_the_terminal, daemon=True).start()
    failure = app.run()
    if app.return_code and not failure:
        raise SystemExit(app.return_code)
    return failure
