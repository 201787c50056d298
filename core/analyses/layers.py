"""A query at every layer of a model, beside the cosine that random words have there."""

from collections.abc import Sequence

from msgspec import Struct

from wordmap.core.arrays import cosine
from wordmap.core.blocks import Block, Cell, Column, Line, Plot, Point, Table, Text, Tone, notes, table
from wordmap.core.errors import QueryError
from wordmap.core.figures import Figures, FirstAnswers, rank_figure
from wordmap.core.progress import SILENT, Progress
from wordmap.core.protocol import Protocol
from wordmap.core.query.expression import Statement
from wordmap.core.query.parse import Parsed
from wordmap.core.query.question import Question, read_query, remarks_on, resolve
from wordmap.core.result import LessonView, Request, Result
from wordmap.core.sources.model_space import at_every_layer
from wordmap.core.space.lookup import at_row
from wordmap.core.space.space import Space
from wordmap.core.wording import shortened

from .chance import chance_for
from .neighbours import answer, prepare

_MOST_PAIRS = 6
_CROWDED = 0.98
_TONES: tuple[Tone, ...] = ("strong", "heading", "warning", "plain")
_LETTERS = "ABCDEF"


class AtLayer(Struct, frozen=True):
    layer: int
    """0 is the embeddings."""
    cosines: tuple[float, ...]
    """For each of the pairs."""
    random: float
    """The mean cosine of random words."""
    first: str | None = None
    """The first answer, where the query asks for one."""
    rank: int | None = None
    """Of the expected word."""


class Layered(Result, frozen=True):
    query: str
    protocol: Protocol
    pairs: tuple[str, ...]
    """What each cosine is between."""
    layers: tuple[AtLayer, ...]
    in_contexts: bool
    notes: tuple[str, ...]

    @property
    def headline(self) -> str:
        first, *_, last = self.layers
        cosines = f"cosine {first.cosines[0]:.3f} at layer 0 and {last.cosines[0]:.3f} at layer {last.layer}"
        return f"{cosines}, where random words have {first.random:.3f} and {last.random:.3f}"

    def _table(self) -> Table:
        is_single = len(self.pairs) == 1
        columns = [Column("layer")]
        columns += (
            [Column("cosine", bar=1)] if is_single else [Column(letter) for letter in _LETTERS[: len(self.pairs)]]
        )
        columns.append(Column("random words"))
        rows: list[list[Cell]] = [[each.layer, *each.cosines, each.random] for each in self.layers]
        more: dict[str, list[Cell]] = {
            "above random": [
                each.cosines[0] - each.random if is_single and not each.first else None for each in self.layers
            ],
            "first answer": [each.first and shortened(each.first) for each in self.layers],
            "rank of expected": [each.rank for each in self.layers],
        }
        for name, cells in more.items():
            if any(cell is not None for cell in cells):
                columns.append(Column(name, clips=name == "first answer"))
                rows = [[*row, cell] for row, cell in zip(rows, cells, strict=True)]
        return table("", columns, list(map(tuple, rows)))

    def _plot(self) -> Plot:
        names = ["cosine"] if len(self.pairs) == 1 else list(_LETTERS[: len(self.pairs)])
        curves: list[tuple[str, Tone, list[float]]] = [
            (name, _TONES[place % len(_TONES)], [each.cosines[place] for each in self.layers])
            for place, name in enumerate(names)
        ]
        curves.append(("random words", "note", [each.random for each in self.layers]))
        points: list[Point] = []
        lines = []
        for name, tone, values in curves:
            lines += [Line(len(points) + layer, len(points) + layer + 1) for layer in range(len(values) - 1)]
            points += [Point(name, layer, y, tone, labelled=layer == len(values) - 1) for layer, y in enumerate(values)]
        return Plot(f"By layer: {shortened(self.query, 90)}", "layer", "cosine", tuple(points), tuple(lines))

    def blocks(self) -> list[Block]:
        lettered = [f"{letter}: {pair}" for letter, pair in zip(_LETTERS, self.pairs, strict=False)]
        random = "words of unrelated sentences" if self.in_contexts else "random rows"
        caption = f"Layer 0 is the embeddings. “Random words” is the mean cosine of {random}: the layer's own crowding."
        return [
            *notes(lettered if self.pairs[1:] else self.pairs, "heading"),
            self._table(),
            self._plot(),
            Text(str(self.protocol), "note", "protocol"),
            *notes([caption, *self.notes]),
        ]

    def data(self) -> Table:
        rows = [
            (pair, each.layer, value, each.random, each.first, each.rank, str(self.protocol))
            for each in self.layers
            for pair, value in zip(self.pairs, each.cosines, strict=True)
        ]
        return table("", ["pair", "layer", "cosine", "random", "first", "rank", "protocol"], rows)

    def figures(self) -> Figures:
        figures: Figures = {"layers/first": FirstAnswers(tuple(each.first or "" for each in self.layers))}
        for each in self.layers:
            figures[f"layers/{each.layer}"] = (*each.cosines, each.random)
            figures[f"layers/{each.layer}/rank"] = rank_figure(each.rank)
        return figures


class Layers(Request, frozen=True, tag="layers"):
    text: str
    protocol: Protocol = Protocol()

    @classmethod
    def from_lesson(cls, view: LessonView) -> "Layers":
        return cls(view.text, view.protocol or Protocol())

    @property
    def title(self) -> str:
        return f"Layers: {self.text}"

    def run(self, spaces: Sequence[Space], progress: Progress = SILENT) -> Layered:
        layers = at_every_layer(spaces[0], progress)
        parsed = read_query(layers[0], self.text, self.protocol, progress)
        if parsed.statements[0].versus:
            return self._cosines(layers, parsed, progress)
        if parsed.has_list:
            raise QueryError("Layers take a list only with ~; give one query, such as king - man + woman = queen.")
        return self._answers(layers, parsed.statements[0], progress)

    def _cosines(self, layers: list[Space], parsed: Parsed, progress: Progress) -> Layered:
        if len(parsed.statements) > _MOST_PAIRS:
            raise QueryError(f"Layers have a limit of {_MOST_PAIRS} pairs; shorten the list.")
        protocol = self.protocol.replace(metric="cosine", method="add")
        sides = [Statement(side) for each in parsed.statements for side in (each.expression, each.versus or ())]
        found = []
        for number, space in enumerate(layers):
            questions = [resolve(space, side, protocol) for side in sides]
            pairs = list(zip(questions[::2], questions[1::2], strict=True))
            cosines = tuple(cosine(left.vector(), right.vector()) for left, right in pairs)
            found.append(AtLayer(number, cosines, _crowding(space, questions, progress)))
        names = tuple(f"{left} ~ {right}" for left, right in pairs)
        in_contexts = all(question.is_in_contexts for question in questions)
        remarks = remarks_on(space, questions)
        if not in_contexts and any(each.random > _CROWDED for each in found):
            remarks.append('At some layers, all lone words are alike. Give each a context: cat @ "I fed the cat".')
        return Layered(self.text, protocol, names, tuple(found), in_contexts, tuple(remarks))

    def _answers(self, layers: list[Space], statement: Statement, progress: Progress) -> Layered:
        found = []
        for number, space in enumerate(layers):
            question = resolve(space, statement, self.protocol)
            (ranked,) = answer(space, [prepare(space, self.text, question, k=1)], progress)
            first = ranked.neighbours[0].word if ranked.neighbours else None
            row = space.words.row(first) if first else None
            other = question.expected or (None if row is None else at_row(space, row))
            if other is None:
                raise QueryError("No candidate is left to be an answer; allow more.")
            rank = ranked.expected and (ranked.expected.best_rank or ranked.expected.would_rank)
            cosines = (cosine(question.vector(), other.vector),)
            found.append(AtLayer(number, cosines, _crowding(space, [], progress), first, rank or None))
        name = f"{question} ~ {question.expected.word if question.expected else 'its first answer'}"
        return Layered(self.text, self.protocol, (name,), tuple(found), False, tuple(remarks_on(space, [question])))


def _crowding(space: Space, questions: list[Question], progress: Progress) -> float:
    chance = chance_for(space, questions, progress)
    return float(chance.mean()) if len(chance) else 0.0
