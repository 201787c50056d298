"""The dialogs that choose an atlas's colours and size."""

from functools import partial

from msgspec import structs
from textual.app import App

from wordmap.core.analyses.atlas.request import Atlas
from wordmap.core.errors import WordmapError
from wordmap.core.query.where import has_column

from ..state import State
from ..widgets.forms import Form, choice


def atlas_wanted(state: State) -> Atlas:
    """Without a column that the space in use lacks."""
    request = state.tab_request if isinstance(state.tab_request, Atlas) else Atlas()
    fits = state.space and request.colour and has_column(state.space, request.colour)
    return request if fits else structs.replace(request, colour=None)


def ask_for_colour(app: App[object], state: State) -> None:
    def colour_by(column: str | None) -> None:
        state.set(tab_request=structs.replace(atlas_wanted(state), colour=column))

    columns = state.space.column_names if state.space else ()
    options = {"the clusters": partial(colour_by, None)} | {
        f"column {name}": partial(colour_by, name) for name in columns
    }
    hint = "A column also shows the rows whose neighbours disagree." if columns else "A table would offer its columns."
    app.push_screen(choice("Colour by", hint, options))


def ask_for_size(app: App[object], state: State) -> None:
    def submit(text: str) -> None:
        digits = text.strip().replace(",", "").replace("_", "").replace(" ", "")
        if not (digits.isdecimal() and len(digits) < 13):
            raise WordmapError("That is not a number of words; give one such as 10,000.")
        state.set(tab_request=Atlas(int(digits), atlas_wanted(state).colour))

    hint = "The most frequent or, where frequency is unknown, a random sample. More take longer."
    app.push_screen(Form("How many words?", {"Words": f"{atlas_wanted(state).top:,}"}, submit, hint))
