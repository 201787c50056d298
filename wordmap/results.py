"""The types that the API's functions give. They are imported when one of them is first named."""

from .core.analyses.atlas.result import AtlasResult
from .core.analyses.bias.debias_report import DebiasReport
from .core.analyses.bias.projection import Projected
from .core.analyses.bias.stability import Stable
from .core.analyses.bias.weat import Association
from .core.analyses.bias.word_weat import WordEffects
from .core.analyses.evaluation.compare import Comparison
from .core.analyses.evaluation.pairs import Correlation
from .core.analyses.evaluation.questions import Answered
from .core.analyses.evaluation.scores import Analogies
from .core.analyses.explain.explanation import Explanation
from .core.analyses.heatmap import Cosines
from .core.analyses.info import Inspection
from .core.analyses.layers import Layered
from .core.analyses.map import Mapped
from .core.analyses.movement import Contrasted
from .core.analyses.neighbours import Neighbours
from .core.analyses.relation import Relation
from .core.analyses.similarity import Similarities, Similarity
from .core.analyses.vector import Numbers
from .core.report.marking import Marks
from .core.report.replay import Replayed

__all__ = [
    "Analogies",
    "Answered",
    "Association",
    "AtlasResult",
    "Comparison",
    "Contrasted",
    "Correlation",
    "Cosines",
    "DebiasReport",
    "Explanation",
    "Inspection",
    "Layered",
    "Mapped",
    "Marks",
    "Neighbours",
    "Numbers",
    "Projected",
    "Relation",
    "Replayed",
    "Similarities",
    "Similarity",
    "Stable",
    "WordEffects",
]
