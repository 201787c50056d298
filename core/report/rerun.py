"""Computes the entries of a report again, and compares each with what the report holds."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

import msgspec
from msgspec import structs

from wordmap.core import figures, limits
from wordmap.core.analyses.features import read_request
from wordmap.core.analyses.query import Query
from wordmap.core.analyses.revisions import REVISION
from wordmap.core.errors import DownloadNeeded, WordmapError
from wordmap.core.figures import Figures, Mismatch
from wordmap.core.progress import Progress
from wordmap.core.result import Change, Request, Result, run_all
from wordmap.core.space.space import Space, SpaceRef

from . import revision_1
from .reader import Report, WrittenEntry
from .recipe import RecipeEntry

_MOST_TIES = 1000
_MOST_SHARED = 2000


class Rerun(NamedTuple):
    request: Request
    spaces: Sequence[Space]
    result: Result


Spaces = Sequence[Space | None]
"""One for each space of the recipe, or None where that is not at hand."""


class SharedWork:
    """What the reports of one class have in common, so that it is done once."""

    def __init__(self) -> None:
        self.spaces: dict[SpaceRef, Space | None] = {}
        self.reruns: dict[bytes, Rerun] = {}

    def remember(self, key: bytes, outcome: Rerun) -> None:
        if len(self.reruns) < _MOST_SHARED:
            self.reruns[key] = outcome


def rerun(
    entries: Sequence[RecipeEntry], spaces: Spaces, progress: Progress, shared: SharedWork | None = None
) -> Iterator[Rerun | WordmapError]:
    """In order. Only what `shared` lacks is computed."""
    if shared is None:
        yield from _computed(entries, spaces, progress)
        return
    keys = [_key(entry, spaces) for entry in entries]
    known = [shared.reruns.get(key) for key in keys]
    fresh = _computed([entry for entry, old in zip(entries, known, strict=True) if not old], spaces, progress)
    for key, old in zip(keys, known, strict=True):
        outcome = old or next(fresh)
        if isinstance(outcome, Rerun):
            shared.remember(key, outcome)
        yield outcome


def _key(entry: RecipeEntry, spaces: Spaces) -> bytes:
    return msgspec.json.encode([entry.request, entry.revision, [space.ref for space in _spaces_of(entry, spaces)]])


def _computed(entries: Sequence[RecipeEntry], spaces: Spaces, progress: Progress) -> Iterator[Rerun | WordmapError]:
    """Entries share their work while all goes well. After an error, the rest of their group run one by one."""
    for _, group in groupby(entries, key=lambda entry: entry.spaces):
        waiting = deque(group)
        with suppress(WordmapError):
            for outcome in _run_together(list(waiting), spaces, progress):
                waiting.popleft()
                yield outcome
        for entry in waiting:
            try:
                yield from _run_together([entry], spaces, progress)
            except DownloadNeeded:
                raise
            except WordmapError as error:
                yield error


def _run_together(entries: Sequence[RecipeEntry], spaces: Spaces, progress: Progress) -> Iterator[Rerun]:
    own = _spaces_of(entries[0], spaces)
    requests = [_request_of(entry, own) for entry in entries]
    for request, result in zip(requests, run_all(requests, own, progress), strict=True):
        yield Rerun(request, own, result)


def _spaces_of(entry: RecipeEntry, spaces: Spaces) -> list[Space]:
    own = [space for index in entry.spaces if (space := spaces[index])]
    # In revision 1, a word of several tokens was unknown.
    return [space.rows_alone for space in own] if entry.revision == 1 else own


def _request_of(entry: RecipeEntry, own: Sequence[Space]) -> Request:
    request = read_request(entry.request)
    if len(own) < max(request.spaces_needed, len(entry.spaces)):
        raise WordmapError("Its vectors are not all here; give them with -v.")
    return revision_1.migrated(entry.request, own[0]) if entry.revision == 1 else request


def changes_for(entry: RecipeEntry, report: Report, spaces: Spaces) -> list[Change]:
    """What is computed differently than when the entry was made."""
    if entry.revision >= REVISION:
        return []
    own = _spaces_of(entry, spaces)
    try:
        changes = list(_request_of(entry, own).changes_since(entry.revision, own))
    except WordmapError:
        return []
    for index, space in zip(entry.spaces, own, strict=True):
        then = report.recipe.spaces[index]
        has_own_probe = any(step.startswith("debias=") for step in then.steps)
        if has_own_probe and then.parent == space.ref.parent and then.fingerprint != space.ref.fingerprint:
            changes.append(Change("a space that was debiased by your own probe"))
    return changes


def mismatches(
    entry: RecipeEntry, written: WrittenEntry, outcome: Rerun | WordmapError, changes: Sequence[Change] = ()
) -> list[Mismatch]:
    """Of the figures that no change touches."""
    if any(not change.fields for change in changes):
        return []
    if isinstance(outcome, WordmapError):
        return [Mismatch("the whole entry", "a result", str(outcome))]
    changed = [field for change in changes for field in change.fields]
    if entry.revision == 1 or not entry.figures:
        return list(revision_1.compare_text(written.blocks, outcome.result, outcome.spaces, changed))
    fresh = outcome.result.figures()
    found = list(figures.compare(entry.figures, fresh)) or _false_ties(entry, outcome, fresh)
    return [mismatch for mismatch in found if mismatch.key.partition("/")[0] not in changed]


def _false_ties(entry: RecipeEntry, outcome: Rerun, fresh: Figures) -> list[Mismatch]:
    """A saved answer that is not among the fresh ones claims to tie with the last. A longer list shows if it does."""
    request = outcome.request
    if not isinstance(request, Query) or not any(figures.unconfirmed_answers(entry.figures, fresh)):
        return []
    longer = structs.replace(request, k=min(request.k + _MOST_TIES, limits.NEIGHBOURS))
    return list(figures.unconfirmed_answers(entry.figures, longer.run(outcome.spaces).figures()))
