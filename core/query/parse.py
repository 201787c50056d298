"""The query language, by recursive descent. Nothing in a query is ever evaluated as code."""

from collections.abc import Callable

from msgspec import Struct

from wordmap.core import limits
from wordmap.core.errors import QueryError
from wordmap.core.quoting import as_typed, in_context
from wordmap.core.wording import quoted

from .expression import Expression, Mean, Statement, Term, analogy, terms_of
from .sentences import as_proportion, with_signs
from .tokens import Token, join_lone_hyphenated, tokenize

_END = Token("end", "")
_AT = Token("word", "@")
_WORDS = ("word", "quoted")
_LARGEST_WEIGHT = 1e9


class Parsed(Struct, frozen=True):
    statements: tuple[Statement, ...]
    """One for each item of the lists in braces; without braces, just one."""
    has_list: bool


def parse(text: str, is_stored: Callable[[str], bool] = lambda word: False, hyphens_subtract: bool = False) -> Parsed:
    tokens = list(tokenize(text, is_stored))
    tokens = tokens if hyphens_subtract else join_lone_hyphenated(tokens)
    if not tokens:
        raise QueryError("The query is empty; type a word, or an expression such as king - man + woman.")
    # "c++ - java" would otherwise pass for c - java.
    _ask_for_quotes([piece for piece in text.split() if piece.endswith("++")], is_stored)
    tokens = as_proportion(with_signs(tokens, is_stored), is_stored)
    has_list = any(token.kind == "{" for token in tokens)
    try:
        variants = _expand(tokens) if has_list else [tokens]
        return Parsed(tuple(_Parser(variant, is_stored).statement() for variant in variants), has_list)
    except QueryError:
        # A lone sign, or a word before a comma, is far more often a half-typed query.
        _ask_for_quotes([piece for piece in text.split() if len(piece) > 1 and piece[-1] != ","], is_stored)
        raise


def _ask_for_quotes(pieces: list[str], is_stored: Callable[[str], bool]) -> None:
    """Refuses a stored word whose signs are being read as operators."""
    for piece in pieces:
        if as_typed(piece) != piece and "-" not in piece and is_stored(piece):
            raise QueryError(f"{quoted(piece)} holds an operator; to mean the word, quote it: {as_typed(piece)}.")


def parse_expression(text: str, is_stored: Callable[[str], bool]) -> Expression:
    """For the axis of a map, where woman-man is the usual thing."""
    parsed = parse(text, is_stored, hyphens_subtract=True)
    first = parsed.statements[0]
    if parsed.has_list or first.versus or first.expected:
        raise QueryError(f"{quoted(text)} is more than an expression; give one such as woman - man.")
    return first.expression


def _expand(tokens: list[Token]) -> list[list[Token]]:
    """Write the query out once for each item. Several lists advance together."""
    pieces: list[list[list[Token]]] = []
    stream = iter(tokens)
    for token in stream:
        if token.kind != "{":
            pieces.append([[token]])
            continue
        items: list[list[Token]] = [[]]
        depth = 0
        while (token := next(stream, _END)).kind != "}":
            if token.kind in ("end", "{"):
                raise QueryError("A list is not closed; end it with } before anything else begins.")
            depth += (token.kind == "(") - (token.kind == ")")
            if token.kind == "," and not depth:
                items.append([])
            else:
                items[-1].append(token)
        if not any(items):
            raise QueryError("A list is empty; put words in it, as in {king, actor}.")
        pieces.append([[Token("(", "{"), *item, Token(")", "}")] for item in items if item])
    sizes = sorted({len(piece) for piece in pieces if piece[0][0].text == "{" and piece[0][0].kind == "("})
    if len(sizes) > 1:
        raise QueryError(f"One list has {sizes[0]} items and another {sizes[-1]}; give them the same number.")
    if sizes[0] > limits.QUERY_TERMS:
        raise QueryError(f"A list is past the limit of {limits.QUERY_TERMS} terms; shorten it.")
    return [[token for piece in pieces for token in piece[index % len(piece)]] for index in range(sizes[0])]


class _Parser:
    def __init__(self, tokens: list[Token], is_stored: Callable[[str], bool]) -> None:
        self._is_stored = is_stored
        self._tokens = [*tokens, _END, _END]
        self._position = self._depth = self._terms = 0

    def statement(self) -> Statement:
        first = self._sum()
        if self._accept(":"):
            result = self._proportion(first)
        elif self._accept("~"):
            result = Statement(first, versus=self._sum())
        else:
            result = Statement(first, self._expected() if self._accept("=") else None)
        self._accept("?")
        if self._next.kind != "end":
            raise self._unexpected("an operator or the end")
        return result

    @property
    def _next(self) -> Token:
        return self._tokens[self._position]

    def _accept(self, *kinds: str) -> Token | None:
        token = self._next
        if token.kind not in kinds:
            return None
        self._position += 1
        return token

    def _unexpected(self, wanted: str) -> QueryError:
        token = self._next
        before = self._tokens[self._position - 1]
        if token.kind == "end":
            return QueryError(f"The query stops after {quoted(before.text)}; add {wanted}.")
        if token.kind == "*":
            return QueryError("A word can be multiplied only by a number; write it as in 2*king or king*2.")
        if token.kind == ",":
            return QueryError(
                "Found a comma outside a list; write a list as {cat, dog}, or an average as mean(cat, dog)."
            )
        advice = "put + or - before it" if token.kind in (*_WORDS, "weight") else "to use it in a word, quote the word"
        return QueryError(f"Found {quoted(token.text)} where {wanted} should be; {advice}.")

    def _proportion(self, first: Expression) -> Statement:
        words = [_single(first)]
        for separator in ("::", ":"):
            words.append(_single(self._sum()))
            if not self._accept(separator):
                raise self._unexpected(f"“{separator}” (the form is man : woman :: king : ?)")
        return Statement(analogy(*words), self._expected())

    def _expected(self) -> str | None:
        if self._next.kind == "end":
            raise self._unexpected("the expected word, or ?")
        return None if self._accept("?") else _single(self._sum())

    def _sum(self) -> Expression:
        terms = self._product()
        while self._next.kind in ("+", "-"):
            terms += self._product()
        return terms

    def _product(self) -> Expression:
        weight = 1.0
        while token := self._accept("+", "-", "weight"):
            weight *= float(token.text if token.kind == "weight" else token.kind + "1")
        atom = self._atom()
        while token := self._accept("times", "divided"):
            number = float(token.text)
            if token.kind == "times":
                weight *= number
            elif number == 0:
                raise QueryError("The query divides by zero; give another number.")
            elif _is_average(atom, number):
                atom = (Mean(1.0, tuple((part,) for part in atom)),)
            else:
                weight /= number
        return _scaled(atom, weight)

    def _atom(self) -> Expression:
        is_mean = self._next.kind == "word" and self._next.text.lower() == "mean"
        if is_mean and self._tokens[self._position + 1].kind == "(":
            self._position += 2
            return self._bracket(is_mean=True)
        if self._accept("("):
            return self._bracket(is_mean=False)
        words = []
        while token := self._accept(*_WORDS):
            words.append(token)
        if not words:
            raise self._unexpected("a word")
        self._terms += 1
        if self._terms > limits.QUERY_TERMS:
            raise QueryError(f"The query is past the limit of {limits.QUERY_TERMS} terms; shorten it.")
        return (Term(1.0, self._phrase(words)),)

    def _phrase(self, words: list[Token]) -> str:
        """Words in a row are one phrase. With an @ among them, what follows is the context of what went before."""
        texts = [token.text for token in words]
        whole = " ".join(texts)
        if _AT not in words[1:] or self._is_stored(whole):
            return whole
        at = words.index(_AT, 1)
        if at == len(words) - 1:
            raise QueryError('The query stops after “@”; add a context, as in bank @ "a loan from the bank".')
        return in_context(" ".join(texts[:at]), " ".join(texts[at + 1 :]))

    def _bracket(self, is_mean: bool) -> Expression:
        self._depth += 1
        if self._depth > limits.QUERY_NESTING:
            raise QueryError(f"The query is past the limit of {limits.QUERY_NESTING} levels of brackets; flatten it.")
        items = [self._sum()]
        while is_mean and self._accept(","):
            items.append(self._sum())
        if not self._accept(")"):
            raise self._unexpected("“)”")
        self._depth -= 1
        return items[0] if len(items) == 1 else (Mean(1.0, tuple(items)),)


def _is_average(expression: Expression, divisor: float) -> bool:
    """As (cat + dog)/2 is."""
    return divisor > 1 and divisor == len(expression) and all(part.weight == 1 for part in expression)


def _scaled(expression: Expression, weight: float) -> Expression:
    scaled = tuple(part._replace(weight=weight * part.weight) for part in expression)
    sizes = [abs(term.weight) for term in terms_of(scaled)]
    if not all(size == 0 or 1 / _LARGEST_WEIGHT <= size <= _LARGEST_WEIGHT for size in sizes):
        raise QueryError("A weight is out of range; keep its size between 1e-9 and 1e9.")
    return scaled


def _single(expression: Expression) -> str:
    terms = terms_of(expression)
    if [term.weight for term in terms] != [1]:
        raise QueryError("A proportion or an expected answer takes single words; to compare expressions, use ~.")
    return terms[0].word
