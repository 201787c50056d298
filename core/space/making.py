"""Vectors for typed words that have no row: embedded live, or made of a token table's pieces or fastText's subwords."""

from collections.abc import Iterable

import numpy as np

from wordmap.core.errors import QueryError
from wordmap.core.progress import SILENT, Progress
from wordmap.core.protocol import Case
from wordmap.core.quoting import split_context

from .lookup import How, Match, find_or_estimate, find_strictly, locate
from .space import Space


def find_or_make(space: Space, typed: str, case: Case) -> Match | None:
    """For a word that the user explores."""
    match = find_or_estimate(space, typed, case)
    if match and _is_acceptable(space, match.how, case):
        return match
    if space.live is None and split_context(typed):
        raise QueryError(
            f"In {space.name}, a word has one vector in every context; for @, open model:Xenova/all-MiniLM-L6-v2."
        )
    return _made(space, typed, as_row=False)


def find_input(space: Space, typed: str, case: Case) -> Match | None:
    """For a word of a query, which may be built from its subwords too."""
    if match := find_or_make(space, typed, case):
        return match
    if space.subwords and " " not in typed and (vector := space.subwords.compose(typed)) is not None:
        return Match(typed, typed, vector, None, "subwords")
    return None


def find_for_a_test(space: Space, typed: str) -> Match | None:
    """For the word lists of bias tests. All their words get one prompt, which could otherwise pass for a bias."""
    match = find_strictly(space, typed) or _made(space, typed, as_row=True)
    return match if match and match.vector.any() else None


def embed_ahead(space: Space, words: Iterable[str], case: Case, progress: Progress, as_rows: bool = False) -> None:
    """In one batch and with progress, so that looking them up one by one takes no time."""
    if space.live is None:
        return
    found = {word: locate(space, word, case) for word in words}
    rows = {word: each[0] for word, each in found.items() if each and _is_acceptable(space, each[1], case)}
    if absent := [word for word in found if word not in rows]:
        space.live.embed(absent, as_rows, progress)
    space.gather(list(rows.values()))


def _is_acceptable(space: Space, how: How, case: Case) -> bool:
    """To a model that tells letter cases apart, its candidate Apple is not the typed apple."""
    record = space.provenance.model
    needs_exact_case = space.is_model and space.live and record and record.is_cased and case != "fold"
    return not needs_exact_case or how in ("exact", "Unicode form", "id", "row")


def _made(space: Space, typed: str, as_row: bool) -> Match | None:
    has_context = split_context(typed) is not None
    if space.live and typed.strip():
        ((vector, warning),) = space.live.embed([typed], as_row, SILENT)
        return Match(
            typed, typed, vector.astype(np.float64), None, "context" if has_context else "live", remark=warning
        )
    rows = space.pieces.rows(typed) if space.pieces and not has_context else []
    if not rows or max(rows) >= len(space):
        return None
    vector = space.gather(rows).mean(axis=0, dtype=np.float64)
    return Match(typed, typed, vector, None, "pieces", tuple(rows), " + ".join(space.words[row] for row in rows))
