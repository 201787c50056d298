"""What cosines look like by chance in one space."""

from collections.abc import Sequence

import numpy as np

from wordmap.core.arrays import Floats, unit
from wordmap.core.progress import SILENT, Progress
from wordmap.core.query.question import Question
from wordmap.core.quoting import in_context
from wordmap.core.space.space import Space

_WORDS = 500
_FEWEST_ANSWERS = 100
_SENTENCES = (
    "The farmer sold his oldest tractor",
    "My sister plays chess every evening",
    "Heavy rain delayed several morning flights",
    "This recipe needs butter and flour",
    "The judge postponed her final decision",
    "Some whales migrate across entire oceans",
    "Our printer jammed again last week",
    "The children painted a wooden fence",
    "His novel describes a cold winter",
    "Most voters ignored the local election",
    "That engine burns very little fuel",
    "The nurse measured my blood pressure",
    "Tourists crowded into the narrow cathedral",
    "Her team scored twice before halftime",
    "Small companies often borrow some money",
    "The choir rehearsed a difficult song",
    "Geologists found copper under the desert",
    "We repaired the leaking kitchen tap",
    "Students translated an ancient Greek poem",
    "A fox slept behind their garage",
)
"""On unrelated matters. Every second word of each stands for a random word in its context."""
PERCENTILE_TIES = 0.01
"""How far rounding can move a percentile in a small space, where many cosines are equal."""


def random_cosines(space: Space) -> Floats:
    """Sorted: every pair among 500 seeded random words."""

    def draw() -> Floats:
        units = space.units(space.sample(_WORDS))
        return np.sort((units @ units.T)[np.triu_indices(len(units), 1)])

    return space.remembered("random cosines", draw)


def chance_for(space: Space, questions: Sequence[Question], progress: Progress = SILENT) -> Floats:
    """The random cosines to hold these against. A word's own tokens are crowded otherwise than whole texts."""
    live = space.live
    if live is None or not (questions and all(question.is_in_contexts for question in questions)):
        return random_cosines(space)

    def draw() -> Floats:
        marked = [(number, word) for number, text in enumerate(_SENTENCES) for word in text.split()[1::2]]
        texts = [in_context(word, _SENTENCES[number]) for number, word in marked]
        units = unit(np.array([each.vector for each in live.embed(texts, False, progress)], np.float64))
        numbers, words = map(np.array, zip(*marked, strict=True))
        are_unrelated = (numbers[:, None] < numbers) & (words[:, None] != words)
        return np.sort((units @ units.T)[are_unrelated])

    return space.remembered("random cosines in contexts", draw)


def random_offset_cosines(space: Space, offset: Floats, normalize: bool) -> Floats:
    """Sorted: the cosine of `offset` with the difference of each pair among the same words."""

    def draw() -> tuple[Floats, Floats]:
        rows = space.sample(_WORDS // 2)
        vectors = space.units(rows) if normalize else space.gather(rows).astype(np.float64)
        products = vectors @ vectors.T
        squares = np.diag(products)
        return vectors, np.sqrt(np.maximum(squares[:, None] + squares - 2 * products, 0))

    vectors, distances = space.remembered(("random offsets", normalize), draw)
    along = vectors @ unit(offset)
    apart = distances > 1e-6 * distances.max(initial=0)
    return np.sort((along[:, None] - along)[apart] / distances[apart])


def random_answer_cosines(space: Space, offset: Floats, start: Floats, normalize: bool) -> Floats:
    """Sorted: the cosine of `offset` with the way from `start` to each of 500 random words. Empty in a tiny space."""
    rows = space.sample(_WORDS)
    if len(rows) < _FEWEST_ANSWERS:
        return np.zeros(0)
    vectors = space.units(rows) if normalize else space.gather(rows).astype(np.float64)
    return np.sort(unit(vectors - start) @ unit(offset))


def percentile(ordered: Floats, value: float) -> float | None:
    """The share of the sample that lies below `value`."""
    return float(np.searchsorted(ordered, value - 1e-12) / len(ordered)) if len(ordered) else None
