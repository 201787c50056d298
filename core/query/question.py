"""A statement whose words have been found in a space, and whose protocol has been checked against it."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from msgspec import Struct, structs

from wordmap.core.arrays import Floats, Ints, cosine, length, unit
from wordmap.core.errors import QueryError
from wordmap.core.progress import SILENT, Progress
from wordmap.core.protocol import METHOD_NAMES, Protocol
from wordmap.core.space.lookup import (
    Match,
    UnknownWord,
    is_known,
    marked,
    namesakes_note,
    row_of,
)
from wordmap.core.space.making import embed_ahead, find_input
from wordmap.core.space.space import Space
from wordmap.core.space.substitutions import left_out_notes, substitution_notes
from wordmap.core.wording import counted, listed, quoted

from .expression import Expression, Statement, Term, respelled, terms_of, written
from .free_text import with_sentences_quoted
from .parse import Parsed, parse, parse_expression
from .where import rows_where

ZERO = 1e-6


class Question(Struct, frozen=True, eq=False):
    expression: Expression
    """With the words as they are stored."""
    terms: tuple[Term, ...]
    """The same, with its means written out."""
    matches: tuple[Match, ...]
    """One a term."""
    protocol: Protocol
    expected: Match | None = None
    left_out: tuple[str, ...] = ()
    """The unknown words that a mean does without."""

    @classmethod
    def of(cls, terms: list[tuple[float, Match]], protocol: Protocol, expected: Match | None = None) -> "Question":
        expression = tuple(Term(weight, match.word) for weight, match in terms)
        return cls(expression, expression, tuple(match for _, match in terms), protocol, expected)

    def __str__(self) -> str:
        return written(self.expression)

    @property
    def is_estimated(self) -> bool:
        return any(match.is_estimated for match in self.matches)

    @property
    def is_in_contexts(self) -> bool:
        return all(match.how == "context" for match in self.matches)

    @property
    def label(self) -> str:
        return marked(str(self), self.is_estimated)

    def under(self, protocol: Protocol) -> "Question":
        return structs.replace(self, protocol=protocol)

    def step(self, count: int | None) -> "Question":
        """The first `count` parts, or all. A step on the way that the method cannot score is added instead."""
        if count is None or count >= len(self.expression):
            return self
        expression = self.expression[:count]
        terms = terms_of(expression)
        part = structs.replace(self, expression=expression, terms=terms, matches=self.matches[: len(terms)])
        return part.under(self.protocol.replace(method="add")) if part.refusal else part

    @property
    def is_analogy(self) -> bool:
        return [term.weight for term in self.terms] == [1, -1, 1]

    @property
    def offset_name(self) -> str | None:
        return written((self.terms[2], self.terms[1])) if self.is_analogy else None

    @property
    def weights(self) -> Floats:
        return np.array([term.weight for term in self.terms])

    def scaled(self, match: Match) -> Floats:
        return self._scaled(match.vector)

    def _scaled(self, vectors: Floats) -> Floats:
        return unit(vectors) if self.protocol.normalize or self.protocol.method != "add" else vectors

    @property
    def vectors(self) -> Floats:
        """One a term, scaled as the protocol says, without the weights."""
        return self._scaled(np.array([match.vector for match in self.matches]))

    @property
    def part_vectors(self) -> Floats:
        """One for each part of the expression, with its weight. They add up to `vector()`."""
        sizes = [len(terms_of((part,))) for part in self.expression]
        starts = np.cumsum([0, *sizes[:-1]])
        return np.add.reduceat(self.weights[:, None] * self.vectors, starts)

    def vector(self) -> Floats:
        """The weighted sum, never rescaled."""
        weights = self.weights
        vectors = self.vectors
        total = weights @ vectors
        if length(total) <= ZERO * (np.abs(weights) @ np.sqrt(np.vecdot(vectors, vectors))):
            raise QueryError(f"{quoted(str(self))} is the zero vector, which has no direction; change a term.")
        return total

    def offset_consistency(self, answer: Match) -> float | None:
        """For a : a* :: b : answer, the cosine of a* − a with answer − b."""
        if not self.is_analogy:
            return None
        b, a, a_star = self.vectors
        given = a_star - a
        found = self.scaled(answer) - b
        return cosine(given, found) if given.any() and found.any() else None

    @property
    def refusal(self) -> str | None:
        """Why the protocol's method cannot score this, if it cannot."""
        method = self.protocol.method
        weights = {term.weight for term in self.terms}
        if method == "mul" and not (1 in weights and weights <= {1, -1}):
            need = "weights of 1 or −1 and a positive term"
        elif method == "pair-direction" and not self.is_analogy:
            need = "an analogy, x - y + z"
        elif method != "add" and not all(match.vector.any() for match in self.matches):
            need = "vectors that are not zero"
        else:
            return None
        return f"{METHOD_NAMES[method]} needs {need}; change the query, or set the method to add."

    def input_rows(self, space: Space) -> list[int]:
        """The rows that exclusion bars, whether or not it is on."""
        rows = [match.row for match in self.matches if match.row is not None]
        rows += [row for match in self.matches for row in match.piece_rows]
        if self.protocol.exclude_variants:
            rows += [row for match in self.matches for row in space.words.case_variants(match.word)]
        return list(dict.fromkeys(rows))


def missing_from(questions: Sequence[Question], unknown: Sequence[str] = ()) -> tuple[str, ...]:
    """The `unknown` words of a list's other items, and those that the questions' means do without."""
    return tuple(dict.fromkeys([*unknown, *(word for question in questions for word in question.left_out)]))


def remarks_on(space: Space, questions: Sequence[Question], unknown: Sequence[str] = ()) -> list[str]:
    """Every way in which these are not quite what was typed, or might be taken for something else."""
    inputs = [match for question in questions for match in question.matches]
    matches = inputs + [question.expected for question in questions if question.expected]
    remarks = left_out_notes(space, missing_from(questions, unknown))
    remarks += substitution_notes(matches)
    remarks += [f"The vector of {quoted(match.word)} is zero." for match in matches if not match.vector.any()]
    remarks += filter(None, (namesakes_note(space, match) for match in matches))
    lower = dict.fromkeys(match.word.lower() for match in inputs if match.word != match.word.lower())
    if offered := [quoted(word) for word in lower if word in space.words]:
        remarks.append(f"Also stored in lower case: {listed(offered)}.")
    protocol = questions[0].protocol
    if protocol.among is not None and (missing := candidates(space, protocol)[1]):
        names = [*map(quoted, missing[:5]), *([f"{len(missing) - 5:,} more"] if len(missing) > 5 else [])]
        remarks.append(f"{counted(len(missing), 'candidate')} not found: {listed(names)}.")
        remarks += ["To embed a list of your own, open model:MODEL#words=FILE."] * space.is_model
    return list(dict.fromkeys(remarks))


def read_query(space: Space, text: str, protocol: Protocol, progress: Progress = SILENT) -> Parsed:
    """Where the space has a live model, the query's new texts are embedded now."""
    parsed = parse(with_sentences_quoted(text) if space.live else text, partial(is_known, space, protocol.case))
    embed_ahead(space, (word for each in parsed.statements for word in each.words), protocol.case, progress)
    return parsed


def resolve(space: Space, statement: Statement, protocol: Protocol) -> Question:
    """Raises UnknownWord, with all such words, unless only items of a mean are unknown."""
    found = {word: find_input(space, word, protocol.case) for word in statement.words}
    matches = {word: match for word, match in found.items() if match}
    unknown = tuple(word for word in found if word not in matches)
    known = respelled(statement.expression, lambda word: word if word in matches else None)
    if known is None or statement.expected in unknown:
        raise UnknownWord(space, *unknown, in_query=True)
    expression = respelled(known, lambda word: matches[word].word) or ()
    inputs = tuple(matches[term.word] for term in terms_of(known))
    expected = None if statement.expected is None else matches[statement.expected]
    for match in matches.values():
        if match.is_made and not match.vector.any():
            raise QueryError(match.remark or f"The vector of {quoted(match.word)} is zero.")
    return Question(expression, terms_of(expression), inputs, protocol, expected, unknown)


def resolve_sides(space: Space, parsed: Parsed, protocol: Protocol) -> tuple[list[Question], list[str]]:
    """For a picture of a query: each distinct item of its lists and side of its ~, and the words that are unknown."""
    sides = []
    for statement in parsed.statements:
        sides.append(Statement(statement.expression, statement.expected))
        sides += [Statement(statement.versus)] if statement.versus else []
    questions = []
    errors = []
    for side in dict.fromkeys(sides):
        try:
            questions.append(resolve(space, side, protocol))
        except UnknownWord as error:
            errors.append(error)
    if errors and not (questions and parsed.has_list):
        raise as_one_error(space, errors)
    return questions, unknown_words(errors)


def unknown_words(errors: Sequence[QueryError]) -> list[str]:
    return list(dict.fromkeys(word for error in errors if isinstance(error, UnknownWord) for word in error.words))


def as_one_error(space: Space, errors: Sequence[QueryError]) -> QueryError:
    """For a list of which no item can be answered."""
    words = unknown_words(errors)
    return UnknownWord(space, *words, in_query=True) if words else errors[0]


def resolve_expression(space: Space, text: str, protocol: Protocol) -> Question:
    expression = parse_expression(text, partial(is_known, space, protocol.case))
    return resolve(space, Statement(expression), protocol)


def single_question(space: Space, text: str, protocol: Protocol, feature: str) -> Question:
    """For features that take neither a list nor ~."""
    parsed = read_query(space, text, protocol)
    if parsed.has_list or parsed.statements[0].versus:
        raise QueryError(f"{feature} does not apply to a list or to ~; give one query, such as king - man + woman.")
    return resolve(space, parsed.statements[0], protocol)


def candidates(space: Space, protocol: Protocol) -> tuple[Ints | None, list[str]]:
    """The sorted rows that `among` and `where` allow within the limit, or None without them; and the missing words."""
    if not protocol.picks_candidates:
        return None, []

    def look_up() -> tuple[Ints, list[str]]:
        found = {word: row_of(space, word, protocol.case) for word in protocol.among or ()}
        rows: Ints = np.array(sorted({row for row in found.values() if row is not None}), np.intp)
        if protocol.where:
            meeting = rows_where(space, protocol.where)
            rows = meeting if protocol.among is None else np.intersect1d(rows, meeting, assume_unique=True)
        within_limit = rows[: np.searchsorted(rows, protocol.limit or len(space))]
        return within_limit, [word for word, row in found.items() if row is None]

    # A tuple equals itself at once, where hashing it would take a pass over all its words for every query.
    key = (protocol.among, protocol.where)
    rows, missing = space.recent(f"candidates {protocol.case} {protocol.limit}", key, look_up)
    if not len(rows):
        within = f"the first {protocol.limit:,} words of {space.name}" if protocol.limit else space.name
        if protocol.where:
            raise QueryError(f"No candidate in {within} has {listed(map(quoted, protocol.where))}; allow more.")
        raise QueryError(f"None of the candidates to choose among is in {within}; change that list.")
    return rows, missing
