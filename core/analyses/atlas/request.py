"""The request for an atlas."""

from collections.abc import Sequence

from wordmap.core import limits
from wordmap.core.errors import WordmapError
from wordmap.core.progress import SILENT, Progress
from wordmap.core.query.where import column_named
from wordmap.core.result import Request
from wordmap.core.space.space import Space
from wordmap.core.wording import counted

from . import findings
from .caching import has_frequencies, layout_of
from .clusters import named_clusters
from .colouring import NO_VALUE, Values, agreement_on, values_of
from .layout import Layout
from .result import AtlasResult, MapPoint


class Atlas(Request, frozen=True, tag="atlas"):
    top: int = limits.ATLAS_USUAL
    colour: str | None = None
    """A column of the table; None colours by cluster."""

    def __post_init__(self) -> None:
        if not 2 <= self.top <= limits.ATLAS_WORDS:
            raise WordmapError(
                f"An atlas takes from 2 words to the limit of {limits.ATLAS_WORDS:,}, and not {self.top:,}."
            )

    @property
    def title(self) -> str:
        return f"Atlas, by {self.colour}" if self.colour else "Atlas"

    def run(self, spaces: Sequence[Space], progress: Progress = SILENT) -> AtlasResult:
        space = spaces[0]
        # A misspelt column is refused before the long work.
        column = column_named(space, self.colour) if self.colour else None
        layout = layout_of(space, self.top, progress)
        values = values_of(space, layout, column) if column else None
        is_whole = self.top >= len(space)
        return AtlasResult(
            space=space.name,
            words=len(space),
            chosen_by="all" if is_whole else "frequency" if has_frequencies(space) else "sample",
            neighbours=layout.k,
            neighbours_kept=float(layout.share_kept),
            clusters=named_clusters(space, layout),
            hubs=findings.hubs(space, layout),
            outliers=findings.outliers(space, layout),
            outlier_cosine=findings.outlier_cosine(layout),
            near_duplicates=findings.near_duplicates(space, layout),
            duplicate_cosine=findings.duplicate_cosine(layout),
            colour=agreement_on(space, layout, values) if values else None,
            points=_points(space, layout, values),
            notes=tuple(_notes(space, layout, self.top)),
        )


def _points(space: Space, layout: Layout, values: Values | None) -> tuple[MapPoint, ...]:
    words = space.words.take(layout.rows)
    xs, ys = layout.positions[layout.inverse].astype(float).round(4).T.tolist()
    clusters = layout.clusters[layout.inverse].tolist()
    if values is None:
        return tuple(map(MapPoint, words, xs, ys, clusters))
    names = [None if code == NO_VALUE else values.names[code] for code in values.codes.tolist()]
    return tuple(map(MapPoint, words, xs, ys, clusters, names))


def _notes(space: Space, layout: Layout, top: int) -> list[str]:
    sentences = []
    if zeros := min(top, len(space)) - len(layout.rows):
        sentences.append(f"Left out: {counted(zeros, 'row')} of zeros, with no direction.")
    if copies := len(layout.rows) - len(layout.positions):
        sentences.append(
            f"Identical rows share a dot, and count once as neighbours: {counted(copies, 'copy', 'copies')}."
        )
    return sentences
