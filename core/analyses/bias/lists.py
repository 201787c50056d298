"""Word lists, looked up strictly, with what is missing always listed."""

from collections.abc import Sequence

from wordmap.core.blocks import Table, table
from wordmap.core.formats.probe_files import Group
from wordmap.core.sources.bias_axis import MOST_LOST, Used
from wordmap.core.space.lookup import Match, find_strictly, is_cased
from wordmap.core.space.space import Space
from wordmap.core.wording import listed

ABOUT_VECTORS = "These figures describe the vectors, not people."


def look_up(space: Space, group: Group) -> tuple[Used, list[Match]]:
    found = {word: find_strictly(space, word) for word in group.words}
    # In an uncased space, Bill and bill are one word, and it counts once.
    matches = list({match.word: match for match in found.values() if match}.values())
    return Used(
        group.name, tuple(m.word for m in matches), tuple(w for w, match in found.items() if not match)
    ), matches


def lookup_rule(space: Space) -> str:
    if is_cased(space):
        return "Words are matched in their exact case."
    return "This space has one letter case, so a name such as Bill is also the word bill."


def credit(source: str) -> str:
    return f"Source: {source}." if source else ""


def refusal(used: Sequence[Used]) -> str | None:
    if not (reasons := [each.shortfall for each in used if each.shortfall]):
        return None
    bigger = " For English, wordmap fetch word2vec-google-news-300 or glove.840B.300d." * any(u.missing for u in used)
    return f"No figure: {listed(reasons)}, and a list must keep {1 - MOST_LOST:.0%} and two words.{bigger}"


def lists_table(used: Sequence[Used], caption: str) -> Table:
    rows = [(each.name, ", ".join(each.words), ", ".join(each.missing) or "none") for each in used]
    return table("Word lists", ["list", "used", "missing"], rows, caption)
