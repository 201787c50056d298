"""Finds the spaces that a report was made with."""

from collections.abc import Sequence
from functools import partial

from msgspec import structs

from wordmap.core.errors import WordmapError
from wordmap.core.progress import Progress
from wordmap.core.sources.built_in import BUILT_IN, TINY, with_present_name
from wordmap.core.sources.live_model import with_recorded_model
from wordmap.core.sources.model_space import model_of_a_report
from wordmap.core.sources.source import open_source
from wordmap.core.sources.steps import derive
from wordmap.core.space.space import Space, SpaceRef
from wordmap.core.space.store import manifests, open_store
from wordmap.core.wording import listed, quoted

_MODELS = ("fastText model", "gensim model", "gensim keyed vectors")


def find_space(ref: SpaceRef, given: Sequence[Space], progress: Progress) -> Space | None:
    """Among the given spaces, the built-in ones and the cache. No path or address in a report is ever followed."""
    base = with_present_name(ref).name.partition("#")[0]
    record = ref.provenance.model
    for fingerprint, steps in ((ref.fingerprint, ()), (ref.parent, ref.steps)):
        copies = [space for space in given if space.ref.fingerprint == fingerprint]
        if not copies and base in BUILT_IN and (space := open_source(base)).ref.fingerprint == fingerprint:
            copies = [space]
        # The store of a derived space cannot do its steps to typed text, so with a model it is derived again.
        needs_its_parent = record and ref.steps and fingerprint != ref.parent
        if not copies and not needs_its_parent:
            folders = (folder for folder, manifest in manifests() if manifest.ref.fingerprint == fingerprint)
            copies = [copy for folder in folders if (copy := open_store(folder, by_any_reader=True))]
        if copies:
            copy = max(copies, key=partial(_likeness, ref))
            return _derived(copy if copy.ref.steps else with_recorded_model(copy, record), steps, progress)
    if model := model_of_a_report(ref, progress):
        return _derived(model, ref.steps, progress)
    # Version 0.1.0 trained the tiny spaces on the spot, and their last bits depended on the processor.
    return _derived(open_source(base, progress), ref.steps, progress) if base in TINY else None


def _likeness(ref: SpaceRef, copy: Space) -> tuple[bool, ...]:
    """A fingerprint is of the words and rows alone, and a converted copy may lack subwords, counts or columns."""
    return (
        copy.ref.columns_digest == ref.columns_digest or not ref.columns_digest,
        copy.provenance.format == ref.provenance.format,
        copy.provenance == ref.provenance,
        copy.name == ref.name,
    )


def _derived(space: Space, steps: Sequence[str], progress: Progress) -> Space | None:
    if len(steps) > 8 or any(step.startswith("debias=") for step in steps):
        return None
    for step in steps:
        space = derive(space, step, progress)
    return space


def spaces_for(
    refs: Sequence[SpaceRef],
    given: Sequence[Space],
    progress: Progress,
    as_reported: bool = True,
    opened: dict[SpaceRef, Space | None] | None = None,
) -> tuple[list[Space], list[str]]:
    """A space for each ref, and notes on them. Without `as_reported`, they keep their own names and provenance.

    `opened` holds what was found for earlier reports, and is added to.
    """
    opened = {} if opened is None else opened
    opened |= {ref: find_space(ref, given, progress) for ref in refs if ref not in opened}
    found = [opened[ref] for ref in refs]
    stand_ins = _stand_ins(refs, found, given)
    spaces = []
    sentences = []
    lacking = []
    for ref, space in zip(refs, found, strict=True):
        if other := stand_ins.get(_root(ref)):
            space = other if other.ref.steps == ref.steps else _derived(other, ref.steps, progress)
            sentences.append(f"Asked of {other.name}, in place of {ref.name}.")
        if space is None:
            lacking.append(f"{quoted(ref.name)} ({ref.words:,} × {ref.dimensions}, fingerprint {ref.fingerprint[:6]})")
            continue
        if not other:
            sentences += _remarks_on_a_copy(ref, space)
        if as_reported:
            # Results name their space, and a file may have been renamed or converted since.
            known = space.ref if other else ref
            described = structs.replace(space.ref, name=ref.name, provenance=known.provenance, notes=known.notes)
            # Answers show their ids, so a copy must have no columns where the original had none.
            space = structs.replace(space, ref=described, columns=space.columns if ref.columns_digest else None)
        spaces.append(space)
    if lacking:
        raise WordmapError(f"The report was made with {listed(lacking)}, which is not here; give it with -v SOURCE.")
    return spaces, sentences


def _root(ref: SpaceRef) -> str:
    """The fingerprint of the space before any step such as #centre."""
    return ref.parent or ref.fingerprint


def _stand_ins(refs: Sequence[SpaceRef], found: Sequence[Space | None], given: Sequence[Space]) -> dict[str, Space]:
    """Given spaces that the report does not know stand in for its own, in order: first for those that are missing."""
    known = {fingerprint for ref in refs for fingerprint in (_root(ref), ref.fingerprint)}
    spare = [space for space in given if space.ref.fingerprint not in known]
    given_fingerprints = {space.ref.fingerprint for space in given}
    replaceable = [root for root in dict.fromkeys(map(_root, refs)) if root not in given_fingerprints]
    if len(spare) > len(replaceable):
        raise WordmapError(
            f"The report has no place for {spare[-1].name}; give -v once for each of its spaces at most."
        )
    if len(spare) < len(replaceable):
        missing = {_root(ref) for ref, space in zip(refs, found, strict=True) if space is None}
        replaceable.sort(key=lambda root: root not in missing)
    return dict(zip(replaceable, spare, strict=False))


def _remarks_on_a_copy(ref: SpaceRef, copy: Space) -> list[str]:
    if ref.columns_digest and copy.ref.columns_digest != ref.columns_digest:
        return [f"The vectors of {ref.name} are here, but its other columns differ; -v can give the original table."]
    if copy.provenance.format != ref.provenance.format and ref.provenance.format in _MODELS:
        return [f"Only a converted copy of {ref.name} is here; give the model with -v if results differ."]
    return [] if copy.name == ref.name else [f"The vectors called {ref.name} in the report are here as {copy.name}."]
