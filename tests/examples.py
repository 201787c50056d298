"""One request of every kind, with the spaces that it runs on."""

import wordmap
from wordmap.core.analyses.atlas.request import Atlas
from wordmap.core.analyses.bias.debias_report import Debias
from wordmap.core.analyses.bias.projection import Projection
from wordmap.core.analyses.bias.stability import Stability
from wordmap.core.analyses.bias.weat import Weat
from wordmap.core.analyses.bias.word_weat import WordWeat
from wordmap.core.analyses.evaluation.compare import Compare
from wordmap.core.analyses.evaluation.evaluate import Evaluate
from wordmap.core.analyses.evaluation.questions import Questions
from wordmap.core.analyses.explain.explanation import Explain
from wordmap.core.analyses.heatmap import Heatmap
from wordmap.core.analyses.info import Inspect
from wordmap.core.analyses.map import Map
from wordmap.core.analyses.movement import Contrast
from wordmap.core.analyses.probes import Probe
from wordmap.core.analyses.query import Query
from wordmap.core.analyses.reflection import Reflection
from wordmap.core.analyses.side_by_side import KeptRequest, SideBySide
from wordmap.core.analyses.vector import Vector
from wordmap.core.formats.datasets import Dataset, Section
from wordmap.core.formats.probe_files import Group, ProbeFile
from wordmap.core.quoting import as_typed
from wordmap.core.session.entry import Entry

TOY = ("king", "man", "woman", "queen", "boy", "girl", "dog", "crown")
FOR_MODELS = {"layers"}
"""The kinds that have no example here, since they need a model. tests/core/models takes them the same way."""


def requests(words=TOY):
    a, b, c, d, e, f, g, h = words
    text = "{} - {} + {} = {}".format(*map(as_typed, words))
    questions = Dataset("mine", (Section(a, ((b, c, a, d), (b, c, e, f), (e, f, a, d))),))
    pairs = Dataset("pairs", scored=((a, d, 8.0), (g, h, 1.0), (e, f, 7.5), (b, h, 2.0)))
    targets, attributes = (Group(a, (a, e)), Group(d, (d, f))), (Group("A", (b, h)), Group("B", (c, g)))
    return [
        Query(text),
        Query(text, wordmap.Protocol(exclude_inputs=False, method="mul", among=words), step=2),
        Query("{} : {} :: {{{}, {}, unheard}} : {{{}, {}, unheard}}".format(*map(as_typed, (b, c, a, e, d, f)))),
        Query(f"{as_typed(a)} ~ {as_typed(g)}"),
        Query(f"{as_typed(a)} ~ {{{as_typed(g)}, {as_typed(h)}}}", threshold=0.2),
        Probe(a, (c, b)),
        Inspect(),
        Explain(text, t=1.5),
        Map(text),
        Heatmap(((a, d), (g, h))),
        Evaluate(questions, detail="all"),
        Evaluate(pairs),
        Questions(questions),
        Questions(pairs),
        Compare(questions),
        Contrast(text),
        Stability(a, ((c, b), (f, e))),
        Projection("mine", (a, d, g), ((c, b), (f, e))),
        Weat("mine", targets, attributes),
        WordWeat("mine", (a, d), attributes),
        Debias(ProbeFile(name="mine", kind="debias", pairs=((c, b),), words=(a, d, g))),
        Vector(text),
        SideBySide((KeptRequest({"kind": "query", "text": text}, 0), KeptRequest({"kind": "info"}, 0))),
        Atlas(),
        Reflection(1),
    ]


def entries(source="toy", words=TOY):
    spaces = [wordmap.load(source), wordmap.load(f"{source}#centre")]
    return [Entry.of(each, own := spaces[: each.spaces_needed], each.run(own)) for each in requests(words)]
