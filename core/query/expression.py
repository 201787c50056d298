"""What a query means, once its brackets are gone."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec import Struct

from wordmap.core.quoting import as_typed


class Term(NamedTuple):
    weight: float
    word: str


class Mean(NamedTuple):
    """It stays whole, so that it is one step and keeps its name."""

    weight: float
    items: tuple["Expression", ...]


Expression = tuple[Term | Mean, ...]
"""A sum. Each of its parts is one step."""


class Statement(Struct, frozen=True):
    """One question: an expression, with perhaps an expected answer or a second expression to compare it with."""

    expression: Expression
    expected: str | None = None
    versus: Expression | None = None

    @property
    def words(self) -> list[str]:
        words = [term.word for term in terms_of(self.expression + (self.versus or ()))]
        return words if self.expected is None else [*words, self.expected]


def analogy(a: str, a_star: str, b: str) -> Expression:
    """a : a* :: b : ?"""
    return Term(1.0, b), Term(-1.0, a), Term(1.0, a_star)


def terms_of(expression: Expression) -> tuple[Term, ...]:
    """Every word with its full weight, in order."""
    terms = []
    for part in expression:
        if isinstance(part, Term):
            terms.append(part)
            continue
        share = part.weight / len(part.items)
        terms += [Term(share * term.weight, term.word) for item in part.items for term in terms_of(item)]
    return tuple(terms)


def respelled(expression: Expression, spelling: Callable[[str], str | None]) -> Expression | None:
    """With each word as `spelling` gives it. A mean drops an item with a word that has none; a sum cannot."""
    parts: list[Term | Mean] = []
    for part in expression:
        if isinstance(part, Mean):
            items = tuple(filter(None, (respelled(item, spelling) for item in part.items)))
            if not items:
                return None
            parts.append(Mean(part.weight, items))
        elif (word := spelling(part.word)) is not None:
            parts.append(Term(part.weight, word))
        else:
            return None
    return tuple(parts)


def written(expression: Expression) -> str:
    """The expression as it is echoed. It can be typed back in."""
    text = " ".join(map(written_part, expression))
    return text.removeprefix("+ ") if text.startswith("+") else "−" + text.removeprefix("− ")


def written_part(part: Term | Mean) -> str:
    sign = "−" if part.weight < 0 else "+"
    factor = "" if abs(part.weight) == 1 else f"{abs(part.weight):.6g}*"
    name = as_typed(part.word) if isinstance(part, Term) else f"mean({', '.join(map(written, part.items))})"
    return f"{sign} {factor}{name}"
