"""Forms that change what the panes show."""

import os
from collections.abc import Sequence

from wordmap.core.analyses.heatmap import read_groups, write_groups
from wordmap.core.errors import WordmapError
from wordmap.core.files import user_path
from wordmap.core.formats.probe_files import split_pairs, split_words
from wordmap.core.formats.word_lists import read_word_list
from wordmap.core.session.settings import remember

from ..base_app import BaseApp
from ..widgets.forms import Form


def ask_for_protocol(app: BaseApp) -> None:
    field = app.state.protocol_field
    now = app.state.protocol_in(field)
    shown = ", ".join(now.among or ())
    shown = f"the present {len(now.among or ()):,} words" if len(shown) > 1000 else shown

    def submit(limit: str, among: str, case: str, variants: str) -> None:
        digits = limit.strip().replace(",", "").replace("_", "").replace(" ", "").removeprefix("none")
        if digits and not (digits.isdecimal() and len(digits) < 13):
            raise WordmapError("The limit is not a number of words; give one, or leave it empty for all.")
        if variants.strip().lower() not in ("yes", "no", "y", "n"):
            raise WordmapError("Exclude variants is a question; answer yes or no.")
        words: Sequence[str] | None
        if among == shown:
            words = now.among
        elif os.path.isfile(os.path.expanduser(among.strip())):
            words = read_word_list(user_path(among.strip()))
        else:
            words = split_words(among)
        changed = now.replace(
            limit=int(digits or 0),
            among=words or None,
            case=case.strip().lower(),
            exclude_variants=variants.strip().lower() in ("yes", "y"),
        )
        app.state.set_protocol(field, changed)

    fields = {"Limit": str(now.limit or ""), "Among": shown, "Case": now.case}
    hint = (
        "Limit: only the first N words can be answers. Among: only these words, or those of a file. "
        "Case: prefer-exact, fold or exact. Variants: with the inputs, also bar their other letter cases."
    )
    app.push_screen(
        Form("Protocol", fields | {"Exclude variants": "yes" if now.exclude_variants else "no"}, submit, hint)
    )


def ask_for_axes(app: BaseApp) -> None:
    def submit(x: str, y: str) -> None:
        if bool(x.strip()) != bool(y.strip()):
            raise WordmapError("One axis is empty; fill both, or neither.")
        app.state.set(axes=(x.strip(), y.strip()) if x.strip() else None, side="Map", tab="Explore")

    names = app.state.space.dimension_names if app.state.space else ()
    hint = "Expressions such as woman - man" + (f", or dimensions: {', '.join(names[:12])}" if names else "")
    now = app.state.axes or ("", "")
    app.push_screen(
        Form(
            "Axes of the map",
            {"Across": now[0], "Up": now[1]},
            submit,
            f"{hint}. Leave both empty for the widest spread (PCA).",
        )
    )


def ask_for_heatmap(app: BaseApp) -> None:
    def submit(text: str) -> None:
        app.state.set(groups=read_groups(text) or None, side="Heatmap", tab="Explore")

    hint = "Semicolons part the groups: cat, dog; car, bus. Empty for the query's own words."
    app.push_screen(Form("Heatmap", {"Words": write_groups(app.state.groups or ())}, submit, hint))


def ask_for_probe(app: BaseApp) -> None:
    def submit(text: str) -> None:
        words = split_words(text)
        state = app.state
        remember("probe_words", *words)
        state.set(probe_words=(*state.probe_words, *words), ticked=state.ticked | set(words), tab="Explore")

    app.push_screen(Form("Add a probe", {"Words": ""}, submit, "One word, or several with commas between."))


def ask_for_pair(app: BaseApp) -> None:
    def submit(text: str) -> None:
        app.state.set(pair=split_pairs(text)[0], tab="Explore")

    hint = "Probes are sent both ways along this pair, such as femme, homme."
    app.push_screen(Form("The probes' pair", {"Pair": ", ".join(app.state.pair)}, submit, hint))
