"""The help page."""

from wordmap.core.blocks import Block, Text, facts
from wordmap.core.glossary import GLOSSARY

from ..actions import ACTIONS
from ..base_app import BaseApp
from ..widgets.forms import Page
from .lessons import lessons_table

_QUERIES = {
    "physics": "its neighbours",
    "king - man + woman": "arithmetic; also king*2, (cat + dog)/2 and mean(cat, dog)",
    "man is to woman as king is to ?": "the same analogy; or man : woman :: king : ?",
    "king - man + woman = queen": "with the rank of an expected answer",
    "{king, actor} - man + woman": "one relation over many words",
    "hot ~ cold": "a cosine, and what it means",
    "physics ~ {art, science}": "a bar chart; ← and → move its threshold",
    '"c++"': "quotes reach any word",
}
_PLAIN_KEYS = {
    "tab": "the next pane",
    "↑ ↓": "in the query, history; elsewhere, rows (also j k g G)",
    "→": "accept the completion",
    "enter": "in the query, keep the result; on a row, explore it",
    "e": "explain the next column or term; or point at it",
    "space": "tick a probe, or flip a switch",
    "y": "offer a pane's text to the clipboard",
}


def show_help(app: BaseApp) -> None:
    keys = [(action.all_keys, action.title) for action in ACTIONS.values() if action.keys or action.plain_keys]
    blocks: list[Block] = [
        Text("Type a query, and the answer follows. Below are the lessons, queries, keys and a glossary."),
        lessons_table(app),
        facts("Queries", _QUERIES.items()),
        facts("Keys", [*_PLAIN_KEYS.items(), *keys], "Letters work outside the query. The palette has every command."),
        facts("Glossary", sorted(GLOSSARY.items(), key=lambda item: item[0].lower())),
    ]
    app.push_screen(Page("Help", blocks))
