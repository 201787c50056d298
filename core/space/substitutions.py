"""Tells the user wherever a vector is not simply the stored row of what they typed."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from wordmap.core.wording import listed, quoted, shortened, visible

from .lookup import How, Match, not_there
from .space import Space

_MOST_NAMED = 4


def substitution_notes(matches: Iterable[Match]) -> list[str]:
    """One sentence for each kind, however many words it applies to."""
    by_kind: dict[How, dict[str, Match]] = defaultdict(dict)
    for match in matches:
        if match.how != "exact":
            by_kind[match.how][match.typed] = match
    sentences = [_sentence(how, list(group.values())) for how, group in by_kind.items()]
    live = [*by_kind["live"].values(), *by_kind["context"].values()]
    return sentences + [match.remark for match in live if match.remark]


def left_out_notes(space: Space, unknown: Sequence[str]) -> list[str]:
    return [f"Left out: {not_there(space, unknown)}."] if unknown else []


def _sentence(how: How, matches: list[Match]) -> str:
    words = listed(dict.fromkeys(quoted(match.word) for match in matches))
    is_one = len({match.word for match in matches}) == 1
    if how == "estimated":
        return f"{words} {'is' if is_one else 'are'} estimated: predicted by other models, and never an answer."
    if how == "live":
        return f"Embedded live: {listed((quoted(match.word) for match in matches), _MOST_NAMED)}."
    if how == "context":
        names = listed((shortened(visible(match.word)) for match in matches), _MOST_NAMED)
        return f"Embedded live, as the mean of the word's tokens in its context: {names}."
    if how == "pieces":
        return f"The mean of its pieces: {listed(visible(match.label) for match in matches)}."
    if how == "subwords":
        built = "has no row, and is built from its" if is_one else "have no rows, and are built from their"
        return f"{words} {built} subwords."
    first, *others = matches
    readings = [f"{quoted(first.typed)} is read as {quoted(first.word)}"]
    readings += [f"{quoted(match.typed)} as {quoted(match.word)}" for match in others]
    return f"{listed(readings)} ({how})."
