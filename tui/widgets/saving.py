"""Asks for a file's name and has it written. No file is replaced unasked."""

from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import cast

from textual.dom import DOMNode

from wordmap.core.errors import WordmapError
from wordmap.core.files import output_path
from wordmap.core.progress import Progress
from wordmap.core.saving import WouldOverwrite
from wordmap.core.wording import listed

from ..wiring import Wired
from .forms import Form, choice

Write = Callable[[Path, bool, Progress], list[Path]]
"""Gets the path and whether to overwrite, and gives all the files that it wrote."""


def free_name(stem: str, suffix: str) -> str:
    names = (f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))
    return next(name for name in names if not Path(name).exists())


def ask_and_write(wired: Wired, title: str, name: str, usual_hint: str, write: Write) -> None:
    def ask(file: str, hint: str) -> None:
        submit = partial(write_file, wired, write=write, ask_again=ask)
        cast(DOMNode, wired).app.push_screen(Form(title, {"File": file}, submit, hint or usual_hint))

    ask(name, "")


def write_file(
    wired: Wired, typed: str, write: Write, ask_again: Callable[[str, str], None], overwrite: bool = False
) -> None:
    """After a failure `ask_again` gets the name and the reason."""
    if not typed.strip():
        raise WordmapError("The file's name is empty; type one.")

    def done(paths: list[Path]) -> None:
        wired.notify_plain(f"Wrote {listed([paths[0], *(path.name for path in paths[1:])], 4)}")

    def failed(error: WordmapError) -> None:
        if not isinstance(error, WouldOverwrite):
            ask_again(typed, str(error))
            return
        options: dict[str, Callable[[], object]] = {
            "Choose another name": partial(ask_again, typed, ""),
            "Replace it": partial(write_file, wired, typed, write, ask_again, overwrite=True),
        }
        cast(DOMNode, wired).app.push_screen(choice("The file exists", f"{error.path} already exists.", options))

    wired.runner.submit_in_turn(partial(write, output_path(typed.strip()), overwrite), done, failed)
