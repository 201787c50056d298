"""How the answer that the user expected fared."""

from msgspec import Struct

from wordmap.core.figures import Figures, rank_figure
from wordmap.core.query.question import Question
from wordmap.core.search.ranking import ExclusionReason, Ranking
from wordmap.core.search.scoring import scorer_for
from wordmap.core.space.lookup import marked
from wordmap.core.space.space import Space
from wordmap.core.wording import ordinal

_NO_ROW = ("estimated", "not stored")


class Expected(Struct, frozen=True, kw_only=True):
    word: str
    rank: int | None
    """Among the allowed candidates; None if the word is barred."""
    score: float | None
    offset_consistency: float | None
    barred: ExclusionReason | None = None
    would_rank: int | None = None
    variant: str | None = None
    """Another letter case of the word that ranks better."""
    variant_rank: int | None = None
    estimated: bool = False

    @property
    def words(self) -> tuple[str, ...]:
        return (self.word, self.variant) if self.variant else (self.word,)

    @property
    def best_rank(self) -> int | None:
        return self.variant_rank or self.rank

    @property
    def label(self) -> str:
        return marked(self.word, self.estimated)

    @property
    def has_no_row(self) -> bool:
        return self.estimated or self.barred in _NO_ROW

    @property
    def hit(self) -> bool:
        """Whether it comes first or, if it has no row and so is no candidate, would."""
        return (self.would_rank if self.barred in _NO_ROW else self.best_rank) == 1

    @property
    def mark(self) -> str:
        return "✓" if self.hit else "✗"

    @property
    def standing(self) -> str:
        """For a column of ranks."""
        own = f"{self.rank:,}" if self.rank else str(self.barred)
        if self.barred and self.would_rank:
            own += f"; would rank {self.would_rank:,}"
        return f"{own} ({self.variant}: {self.variant_rank:,})" if self.variant else own

    def __str__(self) -> str:
        """As in "nurse is 3rd"."""
        if self.rank:
            own = f"{self.word} is {ordinal(self.rank)}"
        elif self.barred in _NO_ROW and self.would_rank:
            own = f"{self.label} would be {ordinal(self.would_rank)}"
        elif self.would_rank:
            own = f"{self.label} is {self.barred}, and would be {ordinal(self.would_rank)}"
        else:
            own = f"{self.word} is {self.barred}"
        return f"{own} ({self.variant} is {ordinal(self.variant_rank)})" if self.variant_rank else own

    def figures(self) -> Figures:
        return {
            "word": self.word,
            "rank": rank_figure(self.would_rank if self.has_no_row else self.rank),
            "score": self.score,
            "offsets": self.offset_consistency,
        }


def expected_rows(space: Space, question: Question) -> list[int]:
    """The rows to track for `judge`."""
    wanted = question.expected
    if wanted is None or wanted.row is None:
        return []
    return [wanted.row] if question.protocol.case == "exact" else space.words.case_variants(wanted.word)


def judge(space: Space, question: Question, ranking: Ranking) -> Expected | None:
    wanted = question.expected
    if wanted is None:
        return None
    consistency = question.offset_consistency(wanted)
    if place := ranking.estimated:
        return Expected(
            word=wanted.word,
            rank=None,
            score=place.score,
            offset_consistency=consistency,
            barred=place.exclusion_reason,
            would_rank=place.rank or place.would_rank,
            estimated=wanted.is_estimated,
        )
    if wanted.row is None:
        scorer = scorer_for(question)
        score = scorer.displayed(float(scorer.score_vectors(wanted.vector[None])[0]))
        return Expected(word=wanted.word, rank=None, score=score, offset_consistency=consistency, barred="never ranked")
    own = ranking.tracked[wanted.row]
    ranked = [(rank, row) for row in expected_rows(space, question) if (rank := ranking.tracked[row].rank)]
    best_rank, best_row = min(ranked, default=(None, wanted.row))
    return Expected(
        word=wanted.word,
        rank=own.rank,
        score=None if own.exclusion_reason == "never ranked" else own.score,
        offset_consistency=consistency,
        barred=own.exclusion_reason,
        would_rank=own.would_rank if own.exclusion_reason else None,
        variant=None if best_row == wanted.row else space.words[best_row],
        variant_rank=None if best_row == wanted.row else best_rank,
    )
