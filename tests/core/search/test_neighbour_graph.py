import naive
import numpy as np
import pytest

from wordmap.core.arrays import unit
from wordmap.core.progress import SILENT
from wordmap.core.search import neighbour_graph as module


@pytest.mark.parametrize("shape", ["plain", "near-duplicates", "dominant direction", "huge dimensions"])
@pytest.mark.parametrize("count", [16, 700, 3500])
def test_the_graph_has_the_best_cosines_of_the_whole_table(shape, count, monkeypatch):
    monkeypatch.setattr(module, "_TILE", 256)
    monkeypatch.setattr(module, "_PAIRS_A_MERGE", 20)
    units = unit(naive.hard_rows(shape, max(count, 20), 12)[:count])
    graph = module.neighbour_graph(units, 15, SILENT)
    cosines = units.astype(float) @ units.astype(float).T
    np.fill_diagonal(cosines, -np.inf)
    best = -np.sort(-cosines, axis=1)[:, :15]
    assert graph.cosines == pytest.approx(best, abs=1e-6)
    assert np.take_along_axis(cosines, graph.indexes, axis=1) == pytest.approx(best, abs=1e-6)
    assert all(len(set(row)) == 15 for row in graph.indexes.tolist())
