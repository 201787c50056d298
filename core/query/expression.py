"""What a query means, once its brackets are gone."""

from typing import NamedTuple

from msgspec import Struct

from wordmap.core.quoting import as_typed


class Term(NamedTuple):
    weight: float
    word: str


Expression = tuple[Term, ...]


class Statement(Struct, frozen=True):
    """One question: an expression, with perhaps an expected answer or a second expression to compare it with."""

    expression: Expression
    expected: str | None = None
    versus: Expression | None = None


def analogy(a: str, a_star: str, b: str) -> Expression:
    """a : a* :: b : ?"""
    return Term(1.0, b), Term(-1.0, a), Term(1.0, a_star)


def is_analogy(expression: Expression) -> bool:
    return [term.weight for term in expression] == [1, -1, 1]


def written(expression: Expression) -> str:
    """The expression as it is echoed. It can be typed back in."""
    weights = {term.weight for term in expression}
    if len(expression) > 1 and weights == {1 / len(expression)}:
        return f"mean({', '.join(as_typed(term.word) for term in expression)})"
    text = " ".join(map(written_term, expression))
    return text.removeprefix("+ ") if text.startswith("+") else "−" + text.removeprefix("− ")


def written_term(term: Term) -> str:
    size = abs(term.weight)
    return f"{'−' if term.weight < 0 else '+'} {'' if size == 1 else f'{size:.6g}*'}{as_typed(term.word)}"
