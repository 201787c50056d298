"""The request for an atlas."""

from collections.abc import Sequence

from wordmap.core.errors import WordmapError
from wordmap.core.progress import SILENT, Progress
from wordmap.core.query.where import column_named
from wordmap.core.result import Request
from wordmap.core.space.space import Space
from wordmap.core.wording import counted

from . import findings
from .chart import Chart
from .charting import chart_of, has_frequencies
from .clusters import named_clusters
from .colouring import NO_VALUE, Values, agreement_on, values_of
from .result import Charted, MapPoint

MOST_WORDS = 500_000
"""The neighbours take time in the square of this."""


class Atlas(Request, frozen=True, tag="atlas"):
    top: int = 50_000
    colour: str | None = None
    """A column of the table; None colours by cluster."""

    def __post_init__(self) -> None:
        if not 2 <= self.top <= MOST_WORDS:
            raise WordmapError(f"An atlas takes from 2 to the limit of {MOST_WORDS:,} words, and not {self.top:,}.")

    @property
    def title(self) -> str:
        return f"Atlas, by {self.colour}" if self.colour else "Atlas"

    def run(self, spaces: Sequence[Space], progress: Progress = SILENT) -> Charted:
        space = spaces[0]
        # A misspelt column is refused before the long work.
        column = column_named(space, self.colour) if self.colour else None
        chart = chart_of(space, self.top, progress)
        values = values_of(space, chart, column) if column else None
        is_whole = self.top >= len(space)
        return Charted(
            space=space.name,
            words=len(space),
            chosen_by="all" if is_whole else "frequency" if has_frequencies(space) else "sample",
            neighbours=chart.k,
            neighbours_kept=chart.share_kept,
            clusters=named_clusters(space, chart),
            hubs=findings.hubs(space, chart),
            outliers=findings.outliers(space, chart),
            outlier_cosine=findings.outlier_cosine(chart),
            near_duplicates=findings.near_duplicates(space, chart),
            duplicate_cosine=findings.duplicate_cosine(chart),
            colour=agreement_on(space, chart, values) if values else None,
            points=_points(space, chart, values),
            notes=tuple(_notes(space, chart, self.top)),
        )


def _points(space: Space, chart: Chart, values: Values | None) -> tuple[MapPoint, ...]:
    words = space.words.take(chart.rows)
    xs, ys = chart.positions[chart.point_of].astype(float).round(4).T.tolist()
    clusters = chart.clusters[chart.point_of].tolist()
    if values is None:
        return tuple(map(MapPoint, words, xs, ys, clusters))
    names = [None if code == NO_VALUE else values.names[code] for code in values.codes.tolist()]
    return tuple(map(MapPoint, words, xs, ys, clusters, names))


def _notes(space: Space, chart: Chart, top: int) -> list[str]:
    sentences = []
    if zeros := min(top, len(space)) - len(chart.rows):
        sentences.append(f"Left out: {counted(zeros, 'row')} of zeros, with no direction.")
    if copies := len(chart.rows) - len(chart.positions):
        sentences.append(
            f"Identical rows share a dot, and count once as neighbours: {counted(copies, 'copy', 'copies')}."
        )
    if chart.mean_cosine > 0.95:
        sentences.append(f"The vectors nearly all point one way (mean cosine {chart.mean_cosine:.3f}); try #centre.")
    return sentences
