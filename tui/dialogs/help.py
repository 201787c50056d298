"""The help page."""

from wordmap.core.blocks import Block, Text, facts

from ..actions import ACTIONS
from ..base_app import BaseApp
from ..widgets.forms import Page
from .lessons import lessons_table

_QUERIES = {
    "physics": "its neighbours",
    "king - man + woman": "arithmetic; also 0.5*paris, brackets and mean(cat, dog)",
    "man : woman :: king : ?": "the same analogy",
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
    "space": "tick a probe, or flip a switch",
    "y": "offer a pane's text to the clipboard",
}
_PROTOCOL = {
    "exclude inputs": "The query's own words cannot be answers. They stay in the table, dimmed.",
    "normalize": "Every word vector is scaled to length 1 first.",
    "metric": "Cosine, dot product or Euclidean distance. With normalize they rank alike.",
    "method": "add is 3CosAdd, mul is 3CosMul, and pair-direction compares offsets.",
}


def show_help(app: BaseApp) -> None:
    keys = [(action.all_keys, action.title) for action in ACTIONS.values() if action.keys or action.plain_keys]
    blocks: list[Block] = [
        Text("Type a query, and the answer follows. Change the protocol to see how much of it is convention."),
        lessons_table(app),
        facts("Queries", _QUERIES.items()),
        facts("The protocol", _PROTOCOL.items()),
        facts("Keys", [*_PLAIN_KEYS.items(), *keys], "Letters work outside the query. The palette has every command."),
    ]
    app.push_screen(Page("Help", blocks))
