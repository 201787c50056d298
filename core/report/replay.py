"""Re-runs a report's recipe, and holds the results against what a reader sees."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches
from itertools import zip_longest

from msgspec import Struct, structs

from wordmap.core.analyses.registry import Result, read_request
from wordmap.core.errors import WordmapError
from wordmap.core.progress import Progress
from wordmap.core.session.entry import Entry
from wordmap.core.space.derive import derive
from wordmap.core.space.memory import BUILT_IN, TINY
from wordmap.core.space.source import open_source
from wordmap.core.space.space import Space, SpaceRef
from wordmap.core.space.store import manifests, open_store
from wordmap.core.wording import counted, listed, quoted, shortened, visible

from .blocks import Block, Table, Text, notes, table
from .document import Step
from .reader import Report, Seen, squeezed


class Difference(Struct, frozen=True):
    entry: int
    where: str
    reported: str
    replayed: str


class Replayed(Result, frozen=True):
    report_name: str
    entries: int
    reproduced: bool
    differences: tuple[Difference, ...]
    notes: tuple[str, ...]

    def blocks(self) -> list[Block]:
        if self.reproduced:
            return [
                *notes(self.notes),
                Text(f"Reproduced: {counted(self.entries, 'entry', 'entries')} of {self.report_name}.", "strong"),
            ]
        failing = len({each.entry for each in self.differences})
        return [
            *notes(self.notes),
            self.data(),
            Text(f"Differences in {failing} of {counted(self.entries, 'entry', 'entries')}.", "warning"),
        ]

    def data(self) -> Table:
        return table("", ["entry", "where", "in the report", "replayed"], map(structs.astuple, self.differences))


def find_space(ref: SpaceRef, given: Sequence[Space], progress: Progress) -> Space | None:
    """Among the given spaces, the built-in ones and the cache. No path or address in a report is ever followed."""
    base = ref.name.partition("#")[0]
    for fingerprint, steps in ((ref.fingerprint, ()), (ref.parent, ref.steps)):
        found = next((space for space in given if space.ref.fingerprint == fingerprint), None)
        if not found and base in BUILT_IN and (space := open_source(base)).ref.fingerprint == fingerprint:
            found = space
        folders = (folder for folder, manifest in manifests() if manifest.ref.fingerprint == fingerprint)
        cached = (open_store(folder, by_any_reader=True) for folder in folders)
        if found := found or next(filter(None, cached), None):
            return _derived(found, steps, progress)
    # Version 0.1.0 trained the tiny spaces on the spot, and their last bits depended on the processor.
    return _derived(open_source(base, progress), ref.steps, progress) if base in TINY else None


def _derived(space: Space, steps: Sequence[str], progress: Progress) -> Space | None:
    if len(steps) > 8 or any(step.startswith("debias=") for step in steps):
        return None
    for step in steps:
        space = derive(space, step, progress)
    return space


def _assign(refs: Sequence[SpaceRef], given: Sequence[Space], progress: Progress) -> tuple[list[Space], list[str]]:
    """Given spaces that the report does not know stand in for its own, in order: first for those that are missing."""
    roots = list(dict.fromkeys(ref.parent or ref.fingerprint for ref in refs))
    known = {*roots, *(ref.fingerprint for ref in refs)}
    spare, found = (
        [space for space in given if space.ref.fingerprint not in known],
        [find_space(r, given, progress) for r in refs],
    )
    missing = {ref.parent or ref.fingerprint for ref, space in zip(refs, found, strict=True) if space is None}
    free = [root for root in roots if root not in {space.ref.fingerprint for space in given}]
    if len(spare) > len(free):
        raise WordmapError(
            f"The report has no place for {spare[-1].name}; give -v once for each of its spaces at most."
        )
    stand_ins = dict(
        zip(free if len(spare) == len(free) else sorted(free, key=lambda r: r not in missing), spare, strict=False)
    )
    spaces, remarks, lacking = [], [], []
    for ref, space in zip(refs, found, strict=True):
        if other := stand_ins.get(ref.parent or ref.fingerprint):
            space = _derived(other, ref.steps, progress)
            remarks.append(f"Asked of {other.name}, in place of {ref.name}.")
        if space is None:
            lacking.append(f"{quoted(ref.name)} ({ref.words:,} × {ref.dimensions})")
        else:
            # Results name their space, and a file may have been renamed or converted since.
            described = structs.replace(
                space.ref, name=ref.name, provenance=space.provenance if other else ref.provenance
            )
            spaces.append(structs.replace(space, ref=described))
    if lacking:
        raise WordmapError(f"The report was made with {listed(lacking)}, which is not here; give it with -v SOURCE.")
    return spaces, remarks


def _run(step: Step, spaces: Sequence[Space | None], progress: Progress) -> Entry:
    request, own = read_request(step.request), [space for index in step.spaces if (space := spaces[index])]
    if len(own) < max(request.spaces_needed, len(step.spaces)):
        raise WordmapError("Its vectors are not all here; give them with -v.")
    return Entry.of(request, own, request.run(own, progress))


def replay(report: Report, given: Sequence[Space], progress: Progress) -> Replayed:
    steps, differences = report.recipe.entries, list[Difference]()
    if not steps:
        raise WordmapError(f"The recipe in {report.name} holds no entry; export the session again.")
    spaces, remarks = _assign(report.recipe.spaces, given, progress)
    for number, step in enumerate(steps, 1):
        progress.update(f"Replaying entry {number} of {len(steps)}", number - 1, len(steps))
        try:
            found = _compare(_run(step, spaces, progress).blocks, report.seen.get(number, Seen()).blocks)
            differences += [Difference(number, shortened(where, 80), *texts) for where, *texts in found]
        except WordmapError as error:
            differences.append(Difference(number, "the whole entry", "a result", str(error)))
    strays = [number for number in report.seen if not 1 <= number <= len(steps) and _tables(report.seen[number].blocks)]
    differences += [Difference(number, report.seen[number].title, "a result", "not in the recipe") for number in strays]
    return Replayed(report.name, len(steps), not differences, tuple(differences), tuple(remarks))


def _tables(blocks: Sequence[Block]) -> list[Table]:
    return [block.as_table() for block in blocks if not isinstance(block, Text)]


def _compare(fresh: Sequence[Block], seen: Sequence[Block]) -> Iterator[tuple[str, str, str]]:
    """Every cell must agree, and every sentence must be there. Added prose and added tables do no harm."""
    shown = _tables(seen)
    for made in _tables(fresh):
        names = [squeezed(visible(column.name)) for column in made.columns]
        alike = next((each for each in shown if [column.name for column in each.columns] == names), None)
        if alike is None:
            yield made.title or "a table", "missing, or with other columns", ", ".join(names)
            continue
        shown.remove(alike)
        for theirs, ours in zip_longest(alike.texts(), made.texts(), fillvalue=["no such row"]):
            for name, old, new in zip_longest(names, theirs, ours, fillvalue=""):
                if old != squeezed(new):
                    yield f"{theirs[0] or made.title}: {name}", old, new
    paragraphs = [squeezed(block.text) for block in seen if isinstance(block, Text)]
    for block in fresh:
        is_shared = isinstance(block, Table) and block.shared
        text = block.text if isinstance(block, Text) else "" if is_shared else block.as_table().caption
        # Code holds no figures, and formatters rewrite it.
        sentence = "" if getattr(block, "tone", "") == "code" else squeezed(visible(text))
        if sentence and not any(sentence in paragraph for paragraph in paragraphs):
            nearest = get_close_matches(sentence, paragraphs, 1, 0.5)
            yield "a sentence", nearest[0] if nearest else "missing", sentence


def as_session(report: Report, given: Sequence[Space], progress: Progress) -> tuple[list[Entry], list[Space]]:
    """The report's entries as they were written, with any notes that were edited in it; and the spaces at hand."""
    spaces: list[Space | None] = []
    for ref in report.recipe.spaces:
        spaces.append(None)
        with suppress(WordmapError):
            spaces[-1] = find_space(ref, given, progress)
    refs = [structs.replace(ref, source="") for ref in report.recipe.spaces]
    entries = []
    for number, step in enumerate(report.recipe.entries, 1):
        seen = report.seen.get(number, Seen())
        entry = Entry(
            title=seen.title or f"Entry {number}",
            request=step.request,
            spaces=tuple(refs[index] for index in step.spaces),
            blocks=tuple(
                block for block in seen.blocks if not (isinstance(block, Text) and block.text.startswith("Vectors: "))
            ),
            remarks=step.remarks,
        )
        progress.update(f"Opening entry {number}", number - 1, len(report.recipe.entries))
        with suppress(WordmapError):
            # Where it reproduces, the fresh result is the same and has its charts back.
            fresh = _run(step, spaces, progress)
            if not any(_compare(fresh.blocks, seen.blocks)):
                entry = structs.replace(entry, title=fresh.title, blocks=fresh.blocks)
        entries.append(entry.remarked(**seen.remarks))
    return entries, [space for space in spaces if space]
