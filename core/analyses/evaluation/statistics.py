"""Intervals, correlations, and Fournier, Dupoux and Dunbar's (2020) measures of a relation."""

import numpy as np

from wordmap.core.arrays import Floats, Ints, distinct, unit
from wordmap.core.jobs import spans
from wordmap.core.search.analogies.batch import Exam
from wordmap.core.space.space import Space

DRAWS = 1000
_SHUFFLES = 50
_MOST_PAIRS = 300

Interval = tuple[float, float]


def middle_95(values: Floats) -> Interval | None:
    ordered = np.sort(values[np.isfinite(values)])
    tail = len(ordered) // 40
    return (float(ordered[tail]), float(ordered[-1 - tail])) if len(ordered) else None


def shown(interval: Interval | None, form: str = ".1%") -> str | None:
    return interval and f"{interval[0]:z{form}} to {interval[1]:z{form}}"


def resampled_counts(random: "np.random.Generator", size: int, draws: int) -> Floats:
    """How often each of `size` things comes in each draw with replacement: a row a thing."""
    picks = random.integers(size, size=(size, draws)) * draws + np.arange(draws)
    return np.bincount(picks.ravel(), minlength=size * draws).reshape(size, draws).astype(np.float32)


def pair_ids(exam: Exam) -> tuple[Ints, Ints]:
    """The distinct pairs of rows, and for each question its given and its sought pair."""
    b, a, a_star = exam.inputs.T
    pairs, ids = np.unique(np.concatenate([a << 32 | a_star, b << 32 | exam.expected]), return_inverse=True)
    return np.column_stack([pairs >> 32, pairs & 0xFFFFFFFF]), ids.reshape(2, -1)


def intervals(exam: Exam, values: Floats, seed: int) -> tuple[dict[int, Interval | None], Interval | None]:
    """For the mean of `values` by section and overall. Questions share pairs, so it is pairs that are resampled."""
    random, found, totals = np.random.default_rng(seed), {}, np.zeros((2, DRAWS))
    for section in distinct(exam.sections).tolist():
        places = np.flatnonzero(exam.sections == section)
        pairs, (given, sought) = pair_ids(exam.part(places))
        scores, sums = np.array([values[places], np.ones(len(places))], np.float32), np.zeros((2, DRAWS))
        for span in spans(DRAWS, (1 << 18) // len(places)):
            counts = resampled_counts(random, len(pairs), span.stop - span.start)
            sums[:, span] = scores @ (counts[given] * counts[sought])
        totals += sums
        found[section] = middle_95(sums[0] / np.where(sums[1] > 0, sums[1], np.nan))
    return found, middle_95(totals[0] / np.where(totals[1] > 0, totals[1], np.nan))


def average_ranks(values: Floats) -> Floats:
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - (counts - 1) / 2)[inverse])


def pearson(first: Floats, second: Floats) -> float | None:
    """None where either side does not vary."""
    if len(first) < 2 or np.ptp(first) == 0 or np.ptp(second) == 0:
        return None
    return min(max(float(unit(first - first.mean()) @ unit(second - second.mean())), -1.0), 1.0)


def spearman(first: Floats, second: Floats) -> float | None:
    return pearson(average_ranks(first), average_ranks(second))


def spearman_draws(scores: Floats, cosines: Floats, seed: int) -> Floats:
    """The same seed gives the same draws, so two spaces' draws can be paired."""
    random = np.random.default_rng(seed)
    draws = (random.integers(len(scores), size=len(scores)) for _ in range(DRAWS if len(scores) < 5000 else 200))
    return np.array([spearman(scores[picks], cosines[picks]) for picks in draws], float)


def regularity(space: Space, exam: Exam, seed: int) -> tuple[float | None, float | None]:
    """Offset concentration (OCS) and pairing consistency (PCS), on the stored vectors."""
    random, pairs = np.random.default_rng(seed), pair_ids(exam)[0]
    pairs = random.permutation(pairs[pairs[:, 0] != pairs[:, 1]])[:_MOST_PAIRS]
    if len(pairs) < 3:
        return None, None
    starts, ends = (space.gather(side).astype(np.float64) for side in pairs.T)
    above = np.triu_indices(len(pairs), 1)

    def offset_cosines(order: Ints) -> Floats:
        offsets = unit(ends[order] - starts)
        return np.sort((offsets @ offsets.T)[above])

    true, areas = offset_cosines(np.arange(len(pairs))), []
    for _ in range(_SHUFFLES):
        if (order := _mismatched(pairs[:, 1], random)) is None:
            return float(true.mean()), None
        shuffled = offset_cosines(order)
        areas.append(
            (shuffled.searchsorted(true, "left") + shuffled.searchsorted(true, "right")).mean() / 2 / len(true)
        )
    return float(true.mean()), float(np.mean(areas))


def _mismatched(ends: Ints, random: "np.random.Generator") -> Ints | None:
    """An order in which no start keeps its own end word. There is none if one end word fills over half the pairs."""
    order = random.permutation(len(ends))
    for place in range(len(ends)):
        if ends[order[place]] == ends[place]:
            partners = np.flatnonzero((ends != ends[place]) & (ends[order] != ends[place]))
            if not len(partners):
                return None
            other = random.choice(partners)
            order[[place, other]] = order[[other, place]]
    return order
