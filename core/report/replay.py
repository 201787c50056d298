"""Re-runs a report's recipe, and holds the results against what a reader sees."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches
from functools import partial
from itertools import groupby, zip_longest
from typing import NamedTuple

from msgspec import Struct, structs

from wordmap.core.analyses.features import read_request
from wordmap.core.blocks import Block, Table, Text, notes, table
from wordmap.core.errors import WordmapError
from wordmap.core.progress import Progress
from wordmap.core.result import Request, Result, run_all
from wordmap.core.session.entry import Entry
from wordmap.core.sources.built_in import BUILT_IN, TINY
from wordmap.core.sources.source import open_source
from wordmap.core.sources.steps import derive
from wordmap.core.space.names import TAG
from wordmap.core.space.space import Space, SpaceRef
from wordmap.core.space.store import manifests, open_store
from wordmap.core.wording import counted, listed, quoted, shortened, visible

from .changes import Change, changes_since_revision_1, migrated
from .document import Step
from .reader import Report, Seen, squeezed

_MODELS = ("fastText model", "gensim model", "gensim keyed vectors")


class _Mismatch(NamedTuple):
    where: str
    reported: str
    replayed: str
    labels: tuple[str, ...] = ()
    """The title of its table, and the name of its row."""
    is_sentence: bool = False

    def is_due_to(self, change: Change) -> bool:
        is_in_its_tables = any(label.startswith(change.labels) for label in self.labels)
        return change.whole_entry or is_in_its_tables or (self.is_sentence and change.sentences)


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
    not_checked: tuple[int, ...] = ()
    """Entries of which some or all is computed differently now."""

    def blocks(self) -> list[Block]:
        if self.reproduced:
            count = f"{counted(self.entries, 'entry', 'entries')} of {self.report_name}"
            but = f", but {len(self.not_checked):,} could not be checked in full" if self.not_checked else ""
            return [*notes(self.notes), Text(f"Reproduced: {count}{but}.", "strong")]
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
        copies = [space for space in given if space.ref.fingerprint == fingerprint]
        if not copies and base in BUILT_IN and (space := open_source(base)).ref.fingerprint == fingerprint:
            copies = [space]
        if not copies:
            folders = (folder for folder, manifest in manifests() if manifest.ref.fingerprint == fingerprint)
            copies = [copy for folder in folders if (copy := open_store(folder, by_any_reader=True))]
        if copies:
            return _derived(max(copies, key=partial(_likeness, ref)), steps, progress)
    # Version 0.1.0 trained the tiny spaces on the spot, and their last bits depended on the processor.
    return _derived(open_source(base, progress), ref.steps, progress) if base in TINY else None


def _likeness(ref: SpaceRef, copy: Space) -> tuple[bool, ...]:
    """A fingerprint is of the words and rows alone, and a converted copy has lost its subwords and counts."""
    return copy.provenance.format == ref.provenance.format, copy.provenance == ref.provenance, copy.name == ref.name


def _derived(space: Space, steps: Sequence[str], progress: Progress) -> Space | None:
    if len(steps) > 8 or any(step.startswith("debias=") for step in steps):
        return None
    for step in steps:
        space = derive(space, step, progress)
    return space


def _assign(refs: Sequence[SpaceRef], given: Sequence[Space], progress: Progress) -> tuple[list[Space], list[str]]:
    """Given spaces that the report does not know stand in for its own, in order: first for those that are missing."""
    roots = list(dict.fromkeys(ref.parent or ref.fingerprint for ref in refs))
    fingerprints = {*roots, *(ref.fingerprint for ref in refs)}
    spare = [space for space in given if space.ref.fingerprint not in fingerprints]
    found = [find_space(ref, given, progress) for ref in refs]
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
            space = other if other.ref.steps == ref.steps else _derived(other, ref.steps, progress)
            remarks.append(f"Asked of {other.name}, in place of {ref.name}.")
        if space is None:
            lacking.append(f"{quoted(ref.name)} ({ref.words:,} × {ref.dimensions}, fingerprint {ref.fingerprint[:6]})")
        else:
            if not other and space.provenance.format != ref.provenance.format and ref.provenance.format in _MODELS:
                remarks.append(
                    f"Only a converted copy of {ref.name} is here; give the model with -v if results differ."
                )
            # Results name their space, and a file may have been renamed or converted since.
            known = space.ref if other else ref
            described = structs.replace(space.ref, name=ref.name, provenance=known.provenance, notes=known.notes)
            spaces.append(structs.replace(space, ref=described))
    if lacking:
        raise WordmapError(f"The report was made with {listed(lacking)}, which is not here; give it with -v SOURCE.")
    return spaces, remarks


def _prepared(step: Step, spaces: Sequence[Space | None]) -> tuple[Request, list[Space]]:
    request, own = read_request(step.request), [space for index in step.spaces if (space := spaces[index])]
    if len(own) < max(request.spaces_needed, len(step.spaces)):
        raise WordmapError("Its vectors are not all here; give them with -v.")
    return migrated(step.request, own[0]) if step.revision == 1 else request, own


def _run(steps: Sequence[Step], spaces: Sequence[Space | None], progress: Progress) -> Iterator[Entry]:
    """For steps on the same spaces."""
    prepared = [_prepared(step, spaces) for step in steps]
    requests, own = [request for request, _ in prepared], prepared[0][1]
    for request, result in zip(requests, run_all(requests, own, progress), strict=True):
        yield Entry.of(request, own, result)


def _outcomes(steps: Sequence[Step], spaces: Sequence[Space], progress: Progress) -> Iterator[Entry | WordmapError]:
    """Steps share their work while all goes well. After an error, the rest of their group run one by one."""
    for _, group in groupby(steps, key=lambda step: step.spaces):
        waiting = deque(group)
        with suppress(WordmapError):
            for entry in _run(list(waiting), spaces, progress):
                waiting.popleft()
                yield entry
        for step in waiting:
            try:
                yield from _run([step], spaces, progress)
            except WordmapError as error:
                yield error


def _changes(step: Step, refs: Sequence[SpaceRef], spaces: Sequence[Space]) -> list[Change]:
    if step.revision > 1:
        return []
    try:
        changes = list(changes_since_revision_1(*_prepared(step, spaces)))
    except WordmapError:
        return []
    for then, now in ((refs[index], spaces[index].ref) for index in step.spaces):
        has_own_probe = any(each.startswith("debias=") for each in then.steps)
        if has_own_probe and then.parent == now.parent and then.fingerprint != now.fingerprint:
            changes.append(Change("a space that was debiased by your own probe", whole_entry=True))
    return changes


def replay(report: Report, given: Sequence[Space], progress: Progress) -> Replayed:
    steps, differences = report.recipe.entries, list[Difference]()
    if not steps:
        raise WordmapError(f"The recipe in {report.name} holds no entry; export the session again.")
    spaces, remarks = _assign(report.recipe.spaces, given, progress)
    unchecked: dict[str, list[int]] = defaultdict(list)
    for number, (step, outcome) in enumerate(zip(steps, _outcomes(steps, spaces, progress), strict=True), 1):
        progress.update(f"Replaying entry {number} of {len(steps)}", number, len(steps))
        if isinstance(outcome, WordmapError):
            mismatches = [_Mismatch("the whole entry", "a result", str(outcome))]
        else:
            mismatches = list(_compare(outcome.blocks, report.seen.get(number, Seen()).blocks, step.revision))
        changes = _changes(step, report.recipe.spaces, spaces)
        for gone in (change for change in changes if change.is_table_gone):
            unchecked[gone.what].append(number)
        for each in mismatches:
            if change := next((change for change in changes if each.is_due_to(change)), None):
                unchecked[change.what].append(number)
            else:
                differences.append(Difference(number, shortened(each.where, 80), each.reported, each.replayed))
    for what, numbers in unchecked.items():
        remarks.append(f"Computed differently now, and not checked: {what}, in entry {listed(sorted(set(numbers)))}.")
    not_checked = tuple(sorted({number for numbers in unchecked.values() for number in numbers}))
    strays = [number for number in report.seen if not 1 <= number <= len(steps) and _tables(report.seen[number].blocks)]
    differences += [Difference(number, report.seen[number].title, "a result", "not in the recipe") for number in strays]
    return Replayed(report.name, len(steps), not differences, tuple(differences), tuple(remarks), not_checked)


def _tables(blocks: Sequence[Block]) -> list[Table]:
    return [block.as_table() for block in blocks if not isinstance(block, Text)]


def _compare(fresh: Sequence[Block], seen: Sequence[Block], revision: int) -> Iterator[_Mismatch]:
    """Every cell must agree, and every sentence must be there. Added prose and added tables do no harm."""

    def as_shown(text: str) -> str:
        # Revision 1 did not tell two spaces of one name apart.
        return squeezed(visible(TAG.sub("", text) if revision == 1 else text))

    shown = _tables(seen)
    for made in _tables(fresh):
        names = [as_shown(column.name) for column in made.columns]
        alike = next((each for each in shown if [column.name for column in each.columns] == names), None)
        if alike is None:
            yield _Mismatch(made.title or "a table", "missing, or with other columns", ", ".join(names), (made.title,))
            continue
        shown.remove(alike)
        for theirs, ours in zip_longest(alike.texts(), made.texts(), fillvalue=["no such row"]):
            for name, old, new in zip_longest(names, theirs, ours, fillvalue=""):
                # A query that was migrated has other blanks.
                is_respaced = revision == 1 and "-" in old and old.replace(" ", "") == new.replace(" ", "")
                if old != as_shown(new) and not is_respaced:
                    yield _Mismatch(f"{theirs[0] or made.title}: {name}", old, new, (made.title, ours[0]))
    paragraphs = [squeezed(block.text) for block in seen if isinstance(block, Text)]
    for block in fresh:
        is_shared = isinstance(block, Table) and block.shared
        text = block.text if isinstance(block, Text) else "" if is_shared else block.as_table().caption
        # Code holds no figures, and formatters rewrite it.
        sentence = "" if getattr(block, "tone", "") == "code" else as_shown(text)
        if sentence and not any(sentence in paragraph for paragraph in paragraphs):
            nearest = get_close_matches(sentence, paragraphs, 1, 0.5)
            yield _Mismatch("a sentence", nearest[0] if nearest else "missing", sentence, is_sentence=True)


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
            revision=step.revision,
        )
        progress.update(f"Opening entry {number}", number - 1, len(report.recipe.entries))
        with suppress(WordmapError):
            # Where it reproduces, the fresh result is the same and has its charts back.
            (fresh,) = _run([step], spaces, progress)
            if not any(_compare(fresh.blocks, seen.blocks, step.revision)):
                entry = structs.replace(entry, title=fresh.title, blocks=fresh.blocks, revision=fresh.revision)
        entries.append(entry.remarked(**seen.remarks))
    return entries, [space for space in spaces if space]
