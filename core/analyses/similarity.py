"""What a cosine means: hot ~ cold, and physics ~ {science, art}."""

from msgspec import Struct

from wordmap.core.arrays import cosine, length
from wordmap.core.blocks import Bar, Bars, Block, Column, Row, Table, Text, Tone, facts, notes, table
from wordmap.core.errors import QueryError
from wordmap.core.figures import Best, Figures, Nearest, Roughly, nested, rank_figure
from wordmap.core.progress import Progress
from wordmap.core.protocol import Protocol
from wordmap.core.query.expression import Expression, Statement
from wordmap.core.query.parse import Parsed
from wordmap.core.query.question import Question, as_one_error, missing_from, remarks_on, resolve, unknown_words
from wordmap.core.result import Result
from wordmap.core.search.ranking import Ranking, RankRequest, rank
from wordmap.core.space.lookup import UnknownWord, marked
from wordmap.core.space.space import Space
from wordmap.core.wording import listed, percentage, shortened

from .chance import PERCENTILE_TIES, chance_for, percentile
from .links import QueryText

_WORKED_DIMENSIONS = 12
_COSINE_COLUMNS = ["query", "left", "right", "cosine", "percentile", "protocol"]


class Side(Struct, frozen=True, kw_only=True):
    expression: str
    length: float
    frequency_rank: int | None
    rare: bool
    rank_in_other: int | None
    """This word's rank among the other side's neighbours."""
    neighbours: tuple[str, ...]
    estimated: bool = False

    @property
    def label(self) -> str:
        return marked(self.expression, self.estimated)

    def figures(self) -> Figures:
        return {
            "length": self.length,
            "rank_in_other": rank_figure(self.rank_in_other),
            "neighbours": Nearest(self.neighbours),
        }


class Product(Struct, frozen=True):
    dimension: str
    left: float
    right: float


class Similarity(Result, frozen=True):
    query: str
    protocol: Protocol
    cosine: float
    percentile: float | None
    """Among random pairs of this space."""
    left: Side
    right: Side
    rank_name: str
    worked: tuple[Product, ...]
    """On named dimensions, the arithmetic."""
    notes: tuple[str, ...]
    missing: tuple[str, ...] = ()
    """The unknown words that a mean does without."""

    @property
    def headline(self) -> str:
        return f"cosine {self.cosine:.3f}{self._chance}"

    @property
    def _chance(self) -> str:
        return "" if self.percentile is None else f"; {percentage(self.percentile)} of random pairs are lower"

    @property
    def summary(self) -> str:
        return f"{self.left.label} ~ {self.right.label}: {self.headline}."

    def details(self) -> list[Block]:
        left = self.left
        right = self.right
        lines = [
            ("length", left.length, right.length),
            (
                "place in the file (row)" if self.rank_name == "row" else self.rank_name,
                _frequency(left),
                _frequency(right),
            ),
            ("rank among the other's neighbours", left.rank_in_other, right.rank_in_other),
        ]
        shared = [word for word in left.neighbours if word in right.neighbours]
        lists = [("near both", shared)]
        for side in (left, right):
            own = [word for word in side.neighbours if word not in shared]
            lists.append((f"near {shortened(side.expression, 24)} only", own))
        nearest = [(name, ", ".join(words) or "none") for name, words in lists]
        return [
            *self._arithmetic(),
            table("", ["", left.expression, right.expression], [line for line in lines if any(line[1:])]),
            *([facts(f"The {len(left.neighbours)} nearest", nearest)] if left.neighbours else []),
        ]

    def _arithmetic(self) -> list[Block]:
        if not self.worked:
            return []
        rows = [Row((each.dimension, each.left, each.right, each.left * each.right)) for each in self.worked]
        dot = self.cosine * self.left.length * self.right.length
        rest = dot - sum(each.left * each.right for each in self.worked)
        if abs(rest) > 1e-6:
            rows.append(Row(("all others", None, None, rest), "note"))
        names = [self.left.expression, self.right.expression, "product"]
        formula = f"cosine = {dot:.2f} ÷ ({self.left.length:.3f} × {self.right.length:.3f}) = {self.cosine:.3f}"
        columns = [Column("dimension"), *(Column(name, 2) for name in names)]
        return [Text(formula), table("", columns, [*rows, Row(("sum", None, None, dot), "strong")])]

    def blocks(self) -> list[Block]:
        return [
            Text(self.summary, "strong"),
            Text(str(self.protocol), "note", "protocol"),
            *self.details(),
            *notes(self.notes),
        ]

    def data(self) -> Table:
        sides = (self.left.expression, self.right.expression)
        protocol = self.protocol.in_data(self.left.estimated or self.right.estimated)
        return table("", _COSINE_COLUMNS, [(self.query, *sides, self.cosine, self.percentile, protocol)])

    def figures(self) -> Figures:
        figures: Figures = {"cosine": self.cosine, "percentile": Roughly(self.percentile, PERCENTILE_TIES)}
        return figures | nested("left", self.left.figures()) | nested("right", self.right.figures())


class Pairing(Struct, frozen=True):
    left: str
    right: str
    cosine: float
    percentile: float | None
    rare: bool
    estimated: bool = False


class Similarities(Result, frozen=True):
    query: str
    protocol: Protocol
    pairs: tuple[Pairing, ...]
    """Most similar first."""
    threshold: float
    notes: tuple[str, ...]
    missing: tuple[str, ...]

    @property
    def summary(self) -> str:
        above = sum(pair.cosine >= self.threshold for pair in self.pairs)
        return f"{above} of {len(self.pairs)} reach the threshold of {self.threshold:.2f}."

    @property
    def headline(self) -> str:
        return listed((f"{pair.right} {pair.cosine:.2f}" for pair in self.pairs), 8)

    def details(self) -> list[Block]:
        one_left = len({pair.left for pair in self.pairs}) == 1
        bars = []
        for pair in self.pairs:
            query = f"{pair.left} ~ {pair.right}"
            label = pair.right if one_left else query
            note = "" if pair.percentile is None else percentage(pair.percentile)
            if pair.rare:
                note += " rare"
            if pair.estimated:
                note += " estimated"
            tone: Tone = "plain" if pair.cosine >= self.threshold else "note"
            bars.append(Bar(label, pair.cosine, note, tone, QueryText(query, self.protocol)))
        title = f"Cosine with {self.pairs[0].left}" if one_left else "Cosines"
        caption = "Each percentage is of random pairs with a lower cosine."
        return [Bars(title, "cosine", tuple(bars), caption, self.threshold)]

    def blocks(self) -> list[Block]:
        return [
            *self.details(),
            Text(self.summary, "strong"),
            Text(str(self.protocol), "note", "protocol"),
            *notes(self.notes),
        ]

    def data(self) -> Table:
        lines = [
            (self.query, p.left, p.right, p.cosine, p.percentile, self.protocol.in_data(p.estimated))
            for p in self.pairs
        ]
        return table("", _COSINE_COLUMNS, lines)

    def figures(self) -> Figures:
        cosines = {f"{pair.left} ~ {pair.right}": pair.cosine for pair in self.pairs}
        return {"pairs": Best(cosines), "threshold": self.threshold}


def compare_expressions(
    space: Space, text: str, parsed: Parsed, chosen: Protocol, k: int, threshold: float | None, progress: Progress
) -> Similarity | Similarities:
    protocol = chosen.replace(metric="cosine", method="add")
    remarks = [] if protocol == chosen else ["~ always gives the cosine, whatever the metric and the method."]
    pairs = []
    errors: list[QueryError] = []
    for statement in parsed.statements:
        sides = []
        for expression in (statement.expression, statement.versus or ()):
            try:
                sides.append(_side(space, expression, protocol))
            except QueryError as error:
                errors.append(error)
        if len(sides) == 2:
            left, right = sides
            pairs.append((left, right, cosine(left.vector(), right.vector())))
    if not pairs:
        raise as_one_error(space, errors)
    questions = [question for left, right, _ in pairs for question in (left, right)]
    unknown = unknown_words(errors)
    remarks += dict.fromkeys(f"Left out: {error}" for error in errors if not isinstance(error, UnknownWord))
    remarks += remarks_on(space, questions, unknown)
    if not parsed.has_list:
        return _in_depth(space, text, protocol, k, *pairs[0], remarks, progress)
    chance = chance_for(space, questions, progress)
    pairings = []
    for left, right, value in sorted(pairs, key=lambda pair: -pair[2]):
        is_rare = _is_rare(space, left) or _is_rare(space, right)
        is_estimated = left.is_estimated or right.is_estimated
        pairings.append(Pairing(str(left), str(right), value, percentile(chance, value), is_rare, is_estimated))
    if threshold is None:
        threshold = round(float(chance[int(0.95 * len(chance))]), 2) if len(chance) else 0.0
        remarks.append("The threshold starts where 95% of random pairs lie below it.")
    missing = missing_from(questions, unknown)
    return Similarities(text, protocol, tuple(pairings), threshold, tuple(remarks), missing)


def _side(space: Space, expression: Expression, protocol: Protocol) -> Question:
    question = resolve(space, Statement(expression), protocol)
    # One word's cosine is the same at any length, and its stored values are the ones to check by hand.
    if len(question.terms) == 1:
        question = question.under(protocol.replace(normalize=False))
    # This refuses a sum of zero.
    question.vector()
    return question


def _word_row(question: Question) -> int | None:
    return question.matches[0].row if [term.weight for term in question.terms] == [1] else None


def _is_rare(space: Space, question: Question) -> bool:
    return any(match.row is not None and space.is_rare(match.row) for match in question.matches)


def _frequency(side: Side) -> str | None:
    if side.frequency_rank is None:
        return None
    return f"{side.frequency_rank:,}" + (" (rare)" if side.rare else "")


def _rank_request(space: Space, question: Question, other: Question, k: int) -> RankRequest:
    """Also tracks the other side, if that is one word."""
    row = _word_row(other)
    return RankRequest(space, question, k, [] if row is None else [row])


def _describe(space: Space, question: Question, own: Ranking, other: Ranking) -> Side:
    row = _word_row(question)
    return Side(
        expression=str(question),
        length=length(question.vector()),
        frequency_rank=None if row is None or space.is_model else space.frequency_rank(row),
        rare=_is_rare(space, question),
        rank_in_other=other.tracked[row].rank if row in other.tracked else None,
        neighbours=tuple(space.words[ranked.row] for ranked in own.answers),
        estimated=question.is_estimated,
    )


def _in_depth(
    space: Space,
    text: str,
    protocol: Protocol,
    k: int,
    left: Question,
    right: Question,
    value: float,
    remarks: list[str],
    progress: Progress,
) -> Similarity:
    requests = [_rank_request(space, left, right, k), _rank_request(space, right, left, k)]
    # A model's candidates take long to embed, and a cosine must not wait for them.
    left_ranking, right_ranking = [Ranking((), {})] * 2 if space.is_model else rank(space, requests, progress)
    right_words = {match.word for match in right.matches}
    common = [match.word for match in left.matches if match.word in right_words]
    if left.terms != right.terms and sorted(left.terms) == sorted(right.terms):
        remarks.append("Both sides hold the same words, and a sum does not know their order.")
    elif common:
        remarks.append(f"Both sides hold {listed(common)}, which by itself raises the cosine.")
    return Similarity(
        query=text,
        protocol=protocol,
        cosine=value,
        percentile=percentile(chance_for(space, [left, right], progress), value),
        left=_describe(space, left, left_ranking, right_ranking),
        right=_describe(space, right, right_ranking, left_ranking),
        rank_name=space.rank_name,
        worked=_worked(space, left, right),
        notes=tuple(remarks),
        missing=left.left_out + right.left_out,
    )


def _worked(space: Space, left: Question, right: Question) -> tuple[Product, ...]:
    values = zip(space.dimension_names, left.vector().tolist(), right.vector().tolist(), strict=False)
    products = [Product(*each) for each in values]
    if len(products) > _WORKED_DIMENSIONS:
        products = sorted(products, key=lambda each: -abs(each.left * each.right))[:_WORKED_DIMENSIONS]
    return tuple(products)
