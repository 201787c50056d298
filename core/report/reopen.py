"""From a report back to entries: to go on with it in the app, or to write it afresh."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec import structs

from wordmap.core.errors import DownloadNeeded, WordmapError
from wordmap.core.progress import Progress
from wordmap.core.session.entry import Entry
from wordmap.core.sources.built_in import with_present_name
from wordmap.core.space.space import Space

from .find_spaces import find_space, spaces_for
from .reader import Report, WrittenEntry
from .rerun import mismatches, rerun


def as_session(report: Report, given: Sequence[Space], progress: Progress) -> tuple[list[Entry], list[Space]]:
    """The report's entries, with any notes that were edited in it; and those of its spaces that are at hand."""
    recipe = report.recipe
    spaces: list[Space | None] = [None] * len(recipe.spaces)
    for index, ref in enumerate(recipe.spaces):
        with suppress(WordmapError):
            spaces[index] = find_space(ref, given, progress)
    entries = []
    try:
        outcomes = list(rerun(recipe.entries, spaces, progress))
    except DownloadNeeded:
        # The report still opens. The model is asked for when one of its entries is shown live.
        outcomes = list(rerun(recipe.entries, [space and space.rows_alone for space in spaces], progress))
    for number, (saved, outcome) in enumerate(zip(recipe.entries, outcomes, strict=True), 1):
        progress.update(f"Opening entry {number}", number, len(recipe.entries))
        written = report.entries.get(number, WrittenEntry())
        refs = tuple(with_present_name(structs.replace(recipe.spaces[index], source="")) for index in saved.spaces)
        if isinstance(outcome, WordmapError) or mismatches(saved, written, outcome):
            title = written.title.removesuffix(f" (step {saved.remarks.step})") or f"Entry {number}"
            # With several spaces, a line that names them stands first, and an export would add it again.
            names_spaces = len({ref.fingerprint for ref in recipe.spaces}) > 1
            blocks = written.blocks[1:] if names_spaces and written.has_section else written.blocks
            entry = Entry(title=title, request=saved.request, spaces=refs, blocks=tuple(blocks))
            # The text may have been edited. Without figures, a later replay checks the text itself.
            entry = structs.replace(entry, revision=saved.revision)
        else:
            # The fresh result is the same, and has its charts back.
            entry = structs.replace(Entry.of(*outcome), spaces=refs)
        entries.append(structs.replace(entry, remarks=report.remarks(number)))
    return entries, [space for space in spaces if space]


def computed_afresh(report: Report, given: Sequence[Space], progress: Progress) -> list[Entry]:
    """Nothing is taken from the report's text but its notes and guesses."""
    spaces, _ = spaces_for(report.recipe.spaces, given, progress, as_reported=False)
    entries = []
    for number, outcome in enumerate(rerun(report.recipe.entries, spaces, progress), 1):
        if isinstance(outcome, WordmapError):
            raise WordmapError(f"Entry {number} cannot be computed, so nothing was written. {outcome}")
        entries.append(structs.replace(Entry.of(*outcome), remarks=report.remarks(number)))
    return entries
