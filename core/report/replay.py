"""Replay: are a report's figures right when they are computed again, and is its text as it was generated?"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import structs

from wordmap.core.blocks import Block, Table, Text, notes, table
from wordmap.core.progress import Progress
from wordmap.core.result import Result
from wordmap.core.session.entry import Entry
from wordmap.core.space.space import Space
from wordmap.core.wording import counted, listed, quoted, shortened

from .document import write_text
from .edits import Difference, check_pictures, check_text, unfamiliar_text
from .find_spaces import spaces_for
from .pieces import Piece
from .reader import Report, WrittenEntry
from .rerun import Rerun, SharedWork, changes_for, mismatches, rerun

_LONGEST_CELL = 400


class Replayed(Result, frozen=True):
    report_name: str
    entries: int
    reproduced: bool
    differences: tuple[Difference, ...]
    notes: tuple[str, ...]
    not_checked: tuple[int, ...] = ()
    """Entries of which some or all is computed differently now."""
    added: tuple[str, ...] = ()
    """How each piece of prose begins that people added. It is not checked."""
    may_be_reworded: bool = False
    """In a report of version 1, `added` also holds the lines that wordmap words differently now."""

    def blocks(self) -> list[Block]:
        if self.may_be_reworded:
            # All are shown, or reworded lines could crowd out an added one.
            added = f"Added or reworded since, and not checked: {listed(map(quoted, self.added))}."
        else:
            added = f"Added, and not checked: {listed(map(quoted, self.added), 10)}."
        sentences = notes([*self.notes, added] if self.added else self.notes)
        entries = counted(self.entries, "entry", "entries")
        if self.reproduced:
            but = f", but {len(self.not_checked):,} could not be checked in full" if self.not_checked else ""
            return [*sentences, Text(f"Reproduced: {entries} of {self.report_name}{but}.", "strong")]
        failing = {each.entry for each in self.differences} - {None}
        verdict = f"Differences in {len(failing)} of {entries}." if failing else "The report was edited."
        return [*sentences, self.data(), Text(verdict, "warning")]

    def data(self) -> Table:
        return table("", ["entry", "where", "in the report", "replayed"], map(structs.astuple, self.differences))


def replay(report: Report, given: Sequence[Space], progress: Progress, shared: SharedWork | None = None) -> Replayed:
    entries = report.recipe.entries
    spaces, sentences = spaces_for(report.recipe.spaces, given, progress, opened=shared.spaces if shared else None)
    found: list[Difference] = []
    unchecked: dict[str, set[int]] = defaultdict(set)
    is_version_1 = not report.recipe.digests
    reruns: dict[int, Rerun] = {}
    outcomes = rerun(entries, spaces, progress, shared)
    for number, (entry, outcome) in enumerate(zip(entries, outcomes, strict=True), 1):
        progress.update(f"Replaying entry {number} of {len(entries)}", number, len(entries))
        if is_version_1 and isinstance(outcome, Rerun):
            reruns[number] = outcome
        changes = changes_for(entry, report, spaces)
        for change in changes:
            unchecked[change.what].add(number)
        if number not in report.entries:
            found.append(Difference(number, "the whole entry", "missing", "a result"))
        written = report.entries.get(number, WrittenEntry())
        found += [Difference(number, *mismatch) for mismatch in mismatches(entry, written, outcome, changes)]
    for what, numbers in unchecked.items():
        sentences.append(f"Computed differently now, and not checked: {what}, in entry {listed(sorted(numbers))}.")
    if not report.recipe.is_intact:
        found.append(Difference(None, "the recipe", "", "not as generated"))
    if is_version_1:
        added = unfamiliar_text(report, _written_afresh(report, reruns))
        found += _entries_beyond_the_recipe(report)
        sentences.append("This report is of version 1, so only its entries' answers and numbers are checked.")
    else:
        edits, added = check_text(report)
        found += [*edits, *check_pictures(report, sentences)]
    differences = map(_shortened, found)
    not_checked = sorted(set().union(*unchecked.values()))
    return Replayed(
        report.path.name,
        len(entries),
        not found,
        tuple(differences),
        tuple(sentences),
        tuple(not_checked),
        tuple(added),
        may_be_reworded=is_version_1,
    )


def _written_afresh(report: Report, reruns: dict[int, Rerun]) -> list[Piece]:
    """The report's text as wordmap would write it now. `reruns` are by the entries' numbers."""
    entries = []
    for number, saved in enumerate(report.recipe.entries, 1):
        if number in reruns:
            entry = Entry.of(*reruns[number])
        else:
            # It could not be computed, but the later entries must keep their numbers.
            refs = tuple(report.recipe.spaces[index] for index in saved.spaces)
            entry = Entry(title="", request=saved.request, spaces=refs, blocks=())
        entries.append(structs.replace(entry, remarks=saved.remarks))
    return write_text(entries, "", {}).pieces


def _entries_beyond_the_recipe(report: Report) -> Iterator[Difference]:
    for number, written in report.entries.items():
        has_table = any(isinstance(block, Table) for block in written.blocks)
        if has_table and not 1 <= number <= len(report.recipe.entries):
            yield Difference(number, written.title, "a result", "not in the recipe")


def _shortened(difference: Difference) -> Difference:
    texts = (difference.where, difference.reported, difference.replayed)
    return Difference(difference.entry, *(shortened(text, _LONGEST_CELL) for text in texts))
