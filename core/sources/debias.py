"""Hard debiasing (Bolukbasi and others, 2016), as a derived space."""

from collections import defaultdict

import numpy as np
from msgspec import structs

from wordmap.core.arrays import Flags, Floats, unit
from wordmap.core.errors import WordmapError
from wordmap.core.formats.probe_files import ProbeFile, probe_named
from wordmap.core.progress import Progress
from wordmap.core.space.lookup import find, find_strictly
from wordmap.core.space.reading import Reading
from wordmap.core.space.space import Space
from wordmap.core.wording import counted

from .bias_axis import axis_of, look_up_pairs
from .derive import derived, transformed


def completed(probe: ProbeFile) -> ProbeFile:
    """A probe with no pairs takes the built-in gender axis. One that lists nothing to keep keeps its own pairs."""
    if probe.kind not in ("debias", "projection"):
        raise WordmapError(f"{probe.name} is a probe of the kind {probe.kind}; debiasing needs one with pairs.")
    if not probe.pairs:
        gender = probe_named("occupations")
        probe = structs.replace(probe, pairs=gender.pairs, words=probe.words or gender.words)
    if not probe.specific:
        probe = structs.replace(probe, equalize=probe.equalize or probe.pairs, specific=tuple(sum(probe.pairs, ())))
    return probe


def debiased_by(space: Space, name: str, progress: Progress) -> Space:
    """The step #debias, or #debias=PROBE."""
    return debiased(space, probe_named(name or "debias"), progress, f"debias={name}" if name else "debias")


def debiased(space: Space, probe: ProbeFile, progress: Progress, step: str = "debias") -> Space:
    probe = completed(probe)
    rows_alone = space.rows_alone

    def change(vectors: Floats, _: Progress) -> Floats:
        axis, _share = axis_of(look_up_pairs(rows_alone, probe.pairs)[1])
        return _neutralised(vectors, axis, np.ones(len(vectors), bool))

    return derived(space, step, lambda: _read(rows_alone, probe, progress), progress, repr(probe), change)


def _neutralised(rows: Floats, axis: Floats, is_neutral: Flags) -> Floats:
    """At unit length, and those that are neutral with nothing along the axis."""
    units = unit(rows)
    units -= np.outer((units @ axis) * is_neutral, axis)
    # Of a word that lay along the axis, only rounding is left.
    units[np.vecdot(units, units) < 1e-12] = 0
    return unit(units)


def _equalized(space: Space, probe: ProbeFile, axis: Floats) -> dict[int, Floats]:
    """Each pair's words at unit length, alike but for their side of the axis, and so equally far from a neutral word.

    Pairs that share a word, as her/his and her/him do, are treated as one set.
    """
    sets: dict[int, frozenset[int]] = {}
    leans: dict[int, float] = defaultdict(float)
    for pair in probe.equalize:
        for case in (str, str.lower, str.title, str.upper):
            first, second = (find(space, case(word), "exact") for word in pair)
            if first and second and first.row is not None and second.row is not None:
                joined = frozenset(sets.get(first.row, [first.row])).union(sets.get(second.row, [second.row]))
                sets |= dict.fromkeys(joined, joined)
                lean = float((first.unit - second.unit) @ axis)
                leans[first.row] += lean
                leans[second.row] -= lean
    equalized: dict[int, Floats] = {}
    for rows in set(sets.values()):
        middle = space.units(sorted(rows)).mean(axis=0)
        middle -= (middle @ axis) * axis
        reach = max(1 - float(middle @ middle), 0) ** 0.5
        equalized |= {row: middle + np.copysign(reach, leans[row]) * axis for row in rows}
    return equalized


def _read(space: Space, probe: ProbeFile, progress: Progress) -> Reading:
    space.wait(progress)
    used, pairs = look_up_pairs(space, probe.pairs)
    axis = axis_of(pairs)[0]
    equalized = _equalized(space, probe, axis)
    narrow_axis = axis.astype(np.float32)
    is_neutral = np.ones(len(space), bool)
    is_neutral[[m.row for word in probe.specific if (m := find_strictly(space, word)) and m.row is not None]] = False

    def change(rows: Floats, span: slice) -> Floats:
        units = _neutralised(rows, narrow_axis, is_neutral[span])
        for row in [row for row in equalized if span.start <= row < span.stop]:
            units[row - span.start] = equalized[row]
        return units

    recipe = (
        f"Hard debiasing along the axis of {', '.join(used.words)}: scaled to unit length, neutralised all but "
        f"{counted(int((~is_neutral).sum()), 'specific word')}, "
        f"and equalised {counted(len(equalized), 'word')} in pairs."
    )
    return transformed(space, change, recipe, progress)
