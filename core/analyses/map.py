"""A query's words and answers on two axes: principal components, expressions, or named dimensions."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct, structs

from wordmap.core.arrays import Floats, cosine, principal_axes, unit
from wordmap.core.blocks import Block, Line, Plot, Point, Text, Tone, notes
from wordmap.core.errors import WordmapError
from wordmap.core.figures import Best, Figures
from wordmap.core.progress import SILENT, Progress
from wordmap.core.protocol import Protocol
from wordmap.core.query.question import (
    Question,
    missing_from,
    read_query,
    remarks_on,
    resolve_expression,
    resolve_sides,
)
from wordmap.core.result import Change, LessonView, Request, Result
from wordmap.core.search.ranking import RankRequest, rank
from wordmap.core.space.lookup import Match, at_row, marked
from wordmap.core.space.space import Space
from wordmap.core.wording import listed

from .links import Word
from .revisions import by_unknown_words

MOST_NEIGHBOURS = 200
_TONES: dict[str, Tone] = {"input": "heading", "computed": "note", "answer": "strong", "neighbour": "plain"}


class Spot(Struct, frozen=True):
    label: str
    role: str
    x: float
    y: float
    cosine: float | None
    """With the query, in all dimensions."""
    estimated: bool = False


def _point(spot: Spot) -> Point:
    link = None if spot.role == "computed" else Word(spot.label)
    return Point(marked(spot.label, spot.estimated), spot.x, spot.y, _TONES[spot.role], spot.cosine, link)


class Mapped(Result, frozen=True, kw_only=True):
    query: str
    protocol: Protocol
    axes: tuple[str, str]
    variance_shown: float | None
    points: tuple[Spot, ...]
    lines: tuple[Line, ...]
    notes: tuple[str, ...]
    missing: tuple[str, ...] = ()

    @property
    def headline(self) -> str:
        found = [spot.label for spot in self.points if spot.role in ("answer", "neighbour")]
        return listed(found or [spot.label for spot in self.points], 4)

    def blocks(self) -> list[Block]:
        points = tuple(_point(spot) for spot in self.points)
        caption = ""
        if self.variance_shown is not None:
            caption += f"The picture shows {self.variance_shown:.0%} of these points' spread (variance). "
        if points[0].value is not None:
            caption += "It can mislead, so trust the cosines."
        ends = [self.points[line.end].label for line in self.lines if line.arrow]
        arrows = [f"An arrow leads from the sum ∘ to its first answer ◆, {listed(ends, 8)}."] if ends else []
        plot = Plot(f"Map of {self.query}", *self.axes, points, self.lines, "cosine", caption.strip())
        return [plot, *notes(arrows), Text(str(self.protocol), "note"), *notes(self.notes)]

    def figures(self) -> Figures:
        """Not the places of the points: where two components are equally strong, they may turn in their plane."""
        cosines = {spot.label: spot.cosine for spot in self.points if spot.cosine is not None}
        nearest_first = dict(sorted(cosines.items(), key=lambda item: -item[1]))
        return {"variance_shown": self.variance_shown, "points": Best(nearest_first)}


class _Scene:
    """The points to draw, the most important first, and the lines between them."""

    def __init__(self, stored_values: bool) -> None:
        self.stored_values = stored_values
        self.points: dict[str, tuple[str, Floats]] = {}
        """The role and the vector of each label."""
        self.estimated: set[str] = set()
        self.edges: list[tuple[str, str, bool]] = []
        """Two labels, and whether the line between them is an arrow."""

    def add_word(self, question: Question, match: Match, role: str) -> str:
        """Returns its label. A word keeps its first role."""
        vector = match.vector if self.stored_values else question.scaled(match)
        self.points.setdefault(match.word, (role, vector))
        if match.is_estimated:
            self.estimated.add(match.word)
        return match.word

    def add_question(self, question: Question, answers: list[Match]) -> None:
        inputs = [self.add_word(question, match, "input") for match in question.matches]
        if len(inputs) == 1:
            return
        point = f"({question})"
        vectors = np.array([self.points[word][1] for word in inputs])
        self.points[point] = ("computed", question.weights @ vectors)
        if question.is_analogy:
            b, a, a_star = inputs
            self.edges += [(a, a_star, False), (a, b, False), (b, point, False), (a_star, point, False)]
        if answers:
            self.edges.append((point, self.add_word(question, answers[0], "answer"), True))
        if question.expected:
            self.add_word(question, question.expected, "neighbour")


class Map(Request, frozen=True, tag="map"):
    text: str
    protocol: Protocol = Protocol()
    k: int = 8
    axes: tuple[str, str] | None = None
    """Each is a dimension's name or an expression; None for principal components."""

    def __post_init__(self) -> None:
        if not 1 <= self.k <= MOST_NEIGHBOURS:
            raise WordmapError(f"k is {self.k:,}; a map takes from 1 to the limit of {MOST_NEIGHBOURS} neighbours.")

    @classmethod
    def from_lesson(cls, view: LessonView) -> "Map":
        return cls(view.text, view.protocol or Protocol(), axes=view.axes)

    @property
    def title(self) -> str:
        return f"Map: {self.text}"

    def run(self, spaces: Sequence[Space], progress: Progress = SILENT) -> Mapped:
        space = spaces[0]
        parsed = read_query(space, self.text, self.protocol)
        protocol = self.protocol.replace(method="add") if parsed.statements[0].versus else self.protocol
        questions, unknown = resolve_sides(space, parsed, protocol)
        scene = _Scene(stored_values=any(_dimension(space, axis) is not None for axis in self.axes or ()))
        count = 1 if parsed.has_list else max(self.k // len(questions), 1)
        asked = [each for each in questions if len(each.matches) > 1 or not parsed.has_list]
        rankings = rank(space, [RankRequest(space, each, count) for each in asked], progress)
        answers = {
            each: [at_row(space, ranked.row) for ranked in ranking.answers]
            for each, ranking in zip(asked, rankings, strict=True)
        }
        for question in questions:
            scene.add_question(question, answers.get(question, []))
        for question, found in answers.items():
            for match in found:
                scene.add_word(question, match, "neighbour")
        is_one_query = not parsed.has_list or parsed.statements[0].versus
        # The words of an axis may be unknown or estimated too.
        on_axes = [resolve_expression(space, a, self.protocol) for a in self.axes or () if _dimension(space, a) is None]
        remarks = remarks_on(space, questions + on_axes, unknown)
        if scene.stored_values:
            remarks.append("On named dimensions the points are the stored values.")
        mapped = self._projected(space, scene, questions[0].vector() if is_one_query else None, remarks)
        return structs.replace(mapped, missing=missing_from(questions + on_axes, unknown))

    def _projected(self, space: Space, scene: _Scene, query: Floats | None, remarks: list[str]) -> Mapped:
        """The scene's vectors (points, d) on two axes (2, d). Only for principal components are they centred."""
        vectors = np.array([vector for _, vector in scene.points.values()])
        centred = vectors - vectors.mean(axis=0)
        if self.axes:
            x_name, x_axis = _axis(space, self.axes[0], self.protocol)
            y_name, y_axis = _axis(space, self.axes[1], self.protocol)
            axes = np.array([x_axis, y_axis])
            coordinates = vectors @ axes.T
        else:
            x_name = "widest spread (first component)"
            y_name = "next widest (second component)"
            axes, _ = principal_axes(centred, 2)
            # There may be fewer than two components.
            axes = np.vstack([axes, np.zeros((2 - len(axes), space.dimensions))])
            coordinates = centred @ axes.T
        spots = []
        for (label, (role, vector)), (x, y) in zip(scene.points.items(), coordinates.tolist(), strict=True):
            with_query = None if query is None or role == "computed" else cosine(query, vector)
            spots.append(Spot(label, role, x, y, with_query, label in scene.estimated))
        index = list(scene.points).index
        return Mapped(
            query=self.text,
            protocol=self.protocol,
            axes=(x_name, y_name),
            variance_shown=_variance_shown(centred, axes),
            points=tuple(spots),
            lines=tuple(Line(index(start), index(end), arrow) for start, end, arrow in dict.fromkeys(scene.edges)),
            notes=tuple(dict.fromkeys(remarks)),
        )

    def changes_since(self, revision: int, spaces: Sequence[Space]) -> Iterator[Change]:
        if revision == 1:
            yield from by_unknown_words(spaces, self.text, self.protocol)


def _variance_shown(centred: Floats, axes: Floats) -> float | None:
    """The share of the variance of `centred` (points, d) in the plane of `axes` (2, d), orthogonal or not."""
    total = float(np.sum(centred**2))
    if not total:
        return None
    in_plane = centred @ np.linalg.pinv(axes) @ axes
    return float(np.sum(in_plane**2)) / total


def _dimension(space: Space, axis: str) -> int | None:
    names = space.dimension_names
    return next((names.index(name) for name in (axis.strip(), axis.strip().lower()) if name in names), None)


def _axis(space: Space, axis: str, protocol: Protocol) -> tuple[str, Floats]:
    if (dimension := _dimension(space, axis)) is not None:
        return space.dimension_names[dimension], np.eye(1, space.dimensions, dimension)[0]
    question = resolve_expression(space, axis, protocol)
    return question.label, unit(question.vector())
