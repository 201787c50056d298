"""Word lists, looked up strictly, with what is missing always listed."""

from collections.abc import Sequence

from wordmap.core.blocks import Table, table
from wordmap.core.formats.probe_files import Group
from wordmap.core.progress import SILENT, Progress
from wordmap.core.sources.bias_axis import MOST_LOST, Used, made_among
from wordmap.core.space.lookup import Match, is_cased
from wordmap.core.space.making import embed_ahead, find_for_a_test
from wordmap.core.space.space import Space
from wordmap.core.wording import listed

ABOUT_VECTORS = "These figures describe the vectors, not people."


def look_up(space: Space, group: Group, progress: Progress = SILENT) -> tuple[Used, list[Match]]:
    """What became of the list, and a match for each word that is used."""
    embed_ahead(space, group.words, "exact", progress, as_rows=True)
    found = {word: find_for_a_test(space, word) for word in group.words}
    missing = tuple(word for word, match in found.items() if not match)
    # In an uncased space, Bill and bill are one word, and it counts once.
    distinct = {match.word: match for match in found.values() if match}
    return Used(group.name, tuple(distinct), missing, made_among(distinct.values())), list(distinct.values())


def lookup_rule(space: Space) -> str:
    if space.live:
        return "A word that has no row is embedded live."
    rule = _case_rule(space)
    return f"{rule} A word of several tokens is the mean of its pieces." if space.pieces else rule


def _case_rule(space: Space) -> str:
    if is_cased(space):
        return "Words are matched in their exact case."
    return "This space has one letter case, so a name such as Bill is also the word bill."


def credit(source: str) -> str:
    return f"Source: {source}." if source else ""


def refusal(used: Sequence[Used]) -> str | None:
    """Why no figure can be given, if a list is too short or has lost too many words."""
    reasons = [each.shortfall for each in used if each.shortfall]
    if not reasons:
        return None
    text = f"No figure: {listed(reasons)}, and a list must keep {1 - MOST_LOST:.0%} and two words."
    if any(each.missing for each in used):
        text += " For English, wordmap fetch word2vec-google-news-300 or glove.840B.300d."
    return text


def lists_table(used: Sequence[Used], caption: str) -> Table:
    rows = [(each.name, ", ".join(each.words), ", ".join(each.missing) or "none") for each in used]
    columns = ["list", "used", "unknown here"]
    if not any(each.made for each in used):
        return table("Word lists", columns, rows, caption)
    with_made = [(*row, ", ".join(each.made) or "none") for row, each in zip(rows, used, strict=True)]
    return table("Word lists", [*columns, "used without a row"], with_made, caption)
