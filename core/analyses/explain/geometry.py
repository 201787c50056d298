"""The score of an answer, taken apart: by term, and by Fournier, Dupoux and Dunbar's (2020) identity."""

from msgspec import Struct

from wordmap.core.arrays import cosine, length
from wordmap.core.blocks import Bar, Bars, Block, Cell, Text, facts
from wordmap.core.query.expression import written_part
from wordmap.core.query.question import Question
from wordmap.core.space.lookup import Match
from wordmap.core.space.space import Space
from wordmap.core.wording import percentage

from ..chance import percentile, random_answer_cosines, random_offset_cosines
from ..neighbours import PARALLEL_SCALE

PARALLEL_FROM = 0.25
PARALLEL_PERCENTILE = 0.95
_RULE = (
    f"They count as parallel from {PARALLEL_FROM}, if that beats {PARALLEL_PERCENTILE:.0%} of random offsets and "
    "answers."
)
_CASES = {
    (True, True): "The offsets are parallel: the vectors hold this relation, be it a fact or a stereotype.",
    (True, False): "The offsets are not parallel: nearness and exclusion found this answer.",
    (False, True): "The offsets to the expected word are parallel, but other words lie nearer.",
    (False, False): "The offsets to the expected word are not parallel: these vectors have no one direction for it.",
    (None, True): "The offsets to this answer are parallel. Add = WORD to try the word that you expected.",
    (None, False): "The offsets to this answer are not parallel. Add = WORD to try the word that you expected.",
}


class Breakdown(Struct, frozen=True):
    word: str
    measure: str
    total: float
    terms: tuple[tuple[str, float], ...]
    """They sum to the total."""

    def bars(self) -> Bars:
        bars = (*(Bar(term, share) for term, share in self.terms), Bar(f"= {self.measure}", self.total, tone="strong"))
        return Bars(f"The part that each word gives to {self.word}", self.measure, bars)


def break_down(question: Question, answer: Match) -> Breakdown:
    """A product with a sum is a sum of products, so each term has its own share of the cosine or dot product."""
    protocol = question.protocol
    is_dot = protocol.method == "add" and protocol.metric == "dot"
    target = question.scaled(answer) if is_dot else answer.unit / length(question.vector())
    shares = question.part_vectors @ target
    terms = tuple(zip(map(written_part, question.expression), shares.tolist(), strict=True))
    return Breakdown(answer.label, "dot" if is_dot else "cosine", float(shares.sum()), terms)


class Offsets(Struct, frozen=True, kw_only=True):
    given: str
    found: str
    consistency: float
    percentile: float | None
    """Among the offsets between random words."""
    percentile_from_start: float | None = None
    """Among the offsets from the start word to random words. If a and b are alike, all of those are rather parallel."""
    is_right: bool | None
    within_pair: float
    agreement: float
    offset_to_start: float
    """These three sum to the cosine of the computed point with the word."""
    lead_over_start: float
    """Below 0, b itself is nearer to the computed point, and only exclusion can save the answer."""

    @property
    def is_parallel(self) -> bool:
        percentiles = [self.percentile or 0, 1 if self.percentile_from_start is None else self.percentile_from_start]
        return self.consistency >= PARALLEL_FROM and min(percentiles) >= PARALLEL_PERCENTILE

    @property
    def verdict(self) -> str:
        return _CASES[self.is_right, self.is_parallel]

    def blocks(self) -> list[Block]:
        chance = "unknown" if self.percentile is None else percentage(self.percentile)
        lines: list[tuple[str, Cell]] = [
            ("parallel? (offset consistency)", self.consistency),
            ("random offsets that are less so", chance),
        ]
        if self.percentile_from_start is not None:
            lines.append(("random answers that are less so", percentage(self.percentile_from_start)))
        bars = (
            Bar("near the start word", self.within_pair),
            Bar("parallel offsets", self.agreement),
            Bar("offset along the start word", self.offset_to_start),
            Bar("= cosine", self.within_pair + self.agreement + self.offset_to_start, tone="strong"),
        )
        side = "further from" if self.lead_over_start < 0 else "nearer to"
        lead = f"The word is {abs(self.lead_over_start):.3f} {side} the sum than the start word is."
        return [
            facts(f"Are {self.given} and {self.found} parallel?", lines, _RULE),
            Text(f"Parallel? {PARALLEL_SCALE}.", "note"),
            Bars("Three reasons for the score (Fournier's terms)", "cosine", bars, "Only the second is the analogy."),
            Text(lead, "note"),
        ]


def offsets(space: Space, question: Question, answer: Match, is_right: bool | None) -> Offsets | None:
    """Compares the given offset a* − a with the found offset b* − b, where b* is `answer`.

    The computed point is b + (a* − a), so its product with b* is b·b* + (a* − a)·(b* − b) + (a* − a)·b.
    """
    consistency = question.offset_consistency(answer)
    if consistency is None or not answer.vector.any():
        return None
    b, a, a_star = question.vectors
    b_star = question.scaled(answer)
    point = question.vector()
    given = a_star - a
    scale = length(point) * length(b_star)
    is_unit = question.protocol.normalize or question.protocol.method != "add"
    return Offsets(
        given=str(question.offset_name),
        found=f"{answer.word} − {question.matches[0].word}",
        consistency=consistency,
        percentile=percentile(random_offset_cosines(space, given, is_unit), consistency),
        percentile_from_start=percentile(random_answer_cosines(space, given, b, is_unit), consistency),
        is_right=is_right,
        within_pair=float(b @ b_star) / scale,
        agreement=float(given @ (b_star - b)) / scale,
        offset_to_start=float(given @ b) / scale,
        lead_over_start=cosine(point, b_star) - cosine(point, b),
    )
