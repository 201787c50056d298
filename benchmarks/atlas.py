"""The atlas against two t-SNE libraries: python benchmarks/atlas.py PEER_PYTHON VECTORS BIG_VECTORS

PEER_PYTHON has openTSNE and manifolds-rs. All of VECTORS is mapped, and 26,000 and 100,000 words of BIG_VECTORS.
"""

import shutil
import statistics
import sys
import time
from pathlib import Path

import numpy as np
from harness import WORDMAP, Run, duration, fresh_home, heading, median_run, row, run, size
from scipy.spatial import KDTree
from typing_and_launch import Terminal

import wordmap

PEERS = {
    "openTSNE, defaults": "import openTSNE; points = openTSNE.TSNE().fit(rows)",
    "openTSNE, on all cores": "import openTSNE; points = openTSNE.TSNE(n_jobs=-1).fit(rows)",
    "manifolds-rs": "from manifolds_rs import TSNE; "
    "points = TSNE(approx='qd', perplexity=7.0, n_epochs=500, ann='exhaustive').fit_transform(rows)",
}
KEYS = {"in": "\x1b[5~", "out": "\x1b[6~", "up": "\x1b[A", "down": "\x1b[B", "right": "\x1b[C", "left": "\x1b[D"}
TOUR = ["in", "right", "left", "in", "up", "down", "in", "left", "in", "right", "out", "out", "out", "out"]


def share_kept(units: np.ndarray, points: np.ndarray) -> float:
    _, drawn = KDTree(points).query(points, 11)
    kept = 0
    for start in range(0, len(units), 1000):
        cosines = units[start : start + 1000] @ units.T
        np.fill_diagonal(cosines[:, start:], -2)
        true = np.argpartition(cosines, -10)[:, -10:]
        kept += (true[:, :, None] == drawn[start : start + 1000, None, :]).sum()
    return kept / (10 * len(units))


def first_time(home: Path, *arguments: str) -> Run:
    runs = []
    for _ in range(3):
        for folder in home.rglob("computed"):
            shutil.rmtree(folder)
        runs.append(run([*WORDMAP, "atlas", *arguments]))
    return sorted(runs)[1]


def against_the_peers(home: Path, peer_python: str, source: str) -> None:
    space = wordmap.load(source)
    ours = first_time(home, "-v", source)
    cached = median_run([*WORDMAP, "atlas", "-v", source])
    points = wordmap.atlas(source).points
    rows = np.array([space.vector(point.word) for point in points])
    units = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    np.save(home / "rows.npy", units)
    heading(size(space), "Time", "Ratio", "Neighbours kept")
    row("wordmap", duration(ours.seconds), "", f"{share_kept(units, np.array([(p.x, p.y) for p in points])):.3f}")
    for name, program in PEERS.items():
        whole = f"import sys, numpy; rows = numpy.load(sys.argv[1]); {program}; numpy.save(sys.argv[2], points)"
        seconds = run([peer_python, "-c", whole, home / "rows.npy", home / "points.npy"]).seconds
        kept = share_kept(units, np.load(home / "points.npy"))
        row(name, duration(seconds), f"{seconds / ours.seconds:.1f}×", f"{kept:.3f}")
    row("wordmap, from its cache", duration(cached.seconds), f"1/{ours.seconds / cached.seconds:.0f}", "")


def growth(home: Path, source: str) -> None:
    heading(f"Words of {size(wordmap.load(source))}", "Time", "Multiple", "Private memory")
    runs = {top: first_time(home, "-v", source, "--top", str(top)) for top in (26_000, 100_000)}
    for top, each in runs.items():
        multiple = each.seconds / runs[26_000].seconds
        row(f"{top:,}", duration(each.seconds), f"{multiple:.1f}", f"{each.mebibytes:.0f} MiB")


def moving(source: str) -> None:
    terminal = Terminal(source)
    terminal.watch("exact ·")
    terminal.send("\x19")
    terminal.watch("mean little", seconds=300)
    terminal.watch(seconds=1)
    delays = []
    for name in TOUR * 8:
        pressed = time.perf_counter()
        terminal.send(KEYS[name])
        # The map's last line, to which the cursor is sent.
        delays += [each - pressed for each in terminal.watch(r"\x1b\[36;\d+H")]
        terminal.watch(seconds=0.15)
    terminal.close()
    row(source, duration(statistics.median(delays)), duration(statistics.quantiles(delays, n=20)[-1]))


if __name__ == "__main__":
    peer_python, vectors, big_vectors = sys.argv[1:]
    with fresh_home() as home:
        against_the_peers(home, peer_python, vectors)
        growth(home, big_vectors)
        heading("A pan or zoom to its paint", "Median", "95th percentile")
        moving(vectors)
        moving(big_vectors)
