"""Benchmarks take the first rows for the most frequent words, as gensim does. Not every file is in that order."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wordmap.core.analyses.revisions import ROW_ORDER
from wordmap.core.progress import SILENT, Progress
from wordmap.core.protocol import BENCHMARK, Protocol
from wordmap.core.result import Change
from wordmap.core.sources.derive import in_frequency_order
from wordmap.core.space.lookup import is_cased
from wordmap.core.space.space import Space


class Fitted(NamedTuple):
    space: Space
    protocol: Protocol
    notes: list[str]


def for_benchmark(space: Space, protocol: Protocol, progress: Progress) -> Fitted:
    """The space in order of frequency if its counts are known; or else a protocol that needs no such order."""
    space.wait(progress)
    if space.knows_frequency:
        return Fitted(in_frequency_order(space, progress), protocol, [])
    consequences = []
    if protocol.limit and protocol.limit < len(space):
        if protocol.limit == BENCHMARK.limit:
            protocol = protocol.replace(limit=None)
            consequences.append(f"all {len(space):,} words are used")
        else:
            consequences.append(f"the first {protocol.limit:,} are not the most frequent")
    # The earliest row of any case is meant to be the commonest spelling, but here it may be KING.
    if protocol.case == "fold" and is_cased(space):
        protocol = protocol.replace(case="prefer-exact")
        consequences.append("a word's exact spelling is preferred")
    return Fitted(space, protocol, [unknown_frequency(space, " and ".join(consequences))] if consequences else [])


def unknown_frequency(space: Space, consequence: str) -> str:
    return f"Frequency is unknown in {space.name}, whose rows are in another order, so {consequence}."


def benchmark_changes(spaces: Sequence[Space], protocol: Protocol) -> Iterator[Change]:
    """Revision 1 took the first rows of any file for its most frequent words."""
    for space in spaces:
        fitted = for_benchmark(space, protocol, SILENT)
        if fitted.space is not space or fitted.protocol != protocol:
            yield Change(ROW_ORDER)
        elif fitted.notes:
            yield Change(ROW_ORDER, ("notes",))
