"""The atlas, on spaces in which its findings were planted."""

import csv
import io
import os
import subprocess
import sys
from pathlib import Path

import naive
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import wordmap
from wordmap.core.analyses.atlas import computing
from wordmap.core.analyses.atlas.caching import layout_of
from wordmap.core.analyses.atlas.locating import find_on_the_map
from wordmap.core.arrays import unit
from wordmap.core.errors import Cancelled
from wordmap.core.formats.word_lists import word_list_text
from wordmap.core.progress import SILENT

SIZES = (260, 200, 150, 100, 60)
TOPICS = np.repeat(np.arange(len(SIZES)), SIZES)
NAMES = [f"t{topic}n{number}" for number, topic in enumerate(TOPICS)]


def topics(dimensions=96):
    random = np.random.default_rng(0)
    return random.standard_normal((len(SIZES), dimensions))[TOPICS] + random.standard_normal((len(TOPICS), dimensions))


def atlas_of(rows, **options):
    return wordmap.atlas(wordmap.load([*NAMES, *naive.names(len(rows))][: len(rows)], rows), **options)


def catalogue(**columns):
    pq.write_table(
        pa.table({"word": NAMES, "vector": topics().astype(np.float32).tolist(), **columns}), "items.parquet"
    )
    return "items.parquet"


@pytest.fixture(scope="module")
def plain():
    return atlas_of(topics())


def test_planted_clusters_are_found_and_nothing_else(plain):
    assert [point.cluster - 1 for point in plain.points] == TOPICS.tolist()
    assert [cluster.size for cluster in plain.clusters] == list(SIZES)
    for topic, cluster in enumerate(plain.clusters):
        assert all(word.startswith(f"t{topic}") for word in (*cluster.typical, *cluster.label.split(", ")))
    assert plain.outliers == plain.near_duplicates == ()


def test_the_share_kept_is_what_the_points_show(plain):
    units = unit(topics())
    points = np.array([point.x + 1j * point.y for point in plain.points])
    true = np.argsort(-units @ units.T, axis=1)[:, 1:11]
    drawn = np.argsort(np.abs(points[:, None] - points), axis=1)[:, 1:11]
    kept = np.mean([len(set(a) & set(b)) / 10 for a, b in zip(true, drawn, strict=True)])
    assert plain.neighbours_kept == pytest.approx(kept, abs=0.002)
    assert (TOPICS[drawn] == TOPICS[:, None]).all()


def test_a_sheet_is_unrolled():
    across, up = np.random.default_rng(0).random((2, 1500))
    rows = np.stack([np.cos(4 * across), np.sin(4 * across), up - 0.5], axis=1)
    assert atlas_of(rows).neighbours_kept > 0.75


def test_a_planted_hub_leads_the_hubs():
    rows = topics()
    rows[7] = rows[TOPICS == 0].mean(axis=0)
    hub = atlas_of(rows).hubs[0]
    assert (hub.word, hub.neighbour_of) == (NAMES[7], SIZES[0] - 1)


def test_planted_outliers_are_the_outliers():
    rows = topics()
    rows[[3, 500]] = np.random.default_rng(1).standard_normal((2, rows.shape[1]))
    assert {each.word for each in atlas_of(rows).outliers} == {NAMES[3], NAMES[500]}


@pytest.mark.parametrize("shared", [0, 5], ids=["centred", "all cosines high"])
def test_planted_duplicates_are_the_duplicates(shared):
    rows = topics() + shared
    rows[400] = 3 * rows[300]
    rows[90] = rows[10] + 0.05 * np.random.default_rng(1).standard_normal(rows.shape[1])
    rows[91] = rows[11]
    found = atlas_of(rows).near_duplicates
    assert {(each.word, each.other) for each in found} == {
        (NAMES[a], NAMES[b]) for a, b in [(400, 300), (90, 10), (91, 11)]
    }
    assert found[-1].cosine == pytest.approx(unit(rows[90]) @ unit(rows[10]), abs=1e-5)


def test_swapped_labels_are_found():
    labels = [f"kind {topic}" for topic in TOPICS]
    labels[5], labels[700], labels[9] = labels[700], labels[5], None
    colour = wordmap.atlas(catalogue(kind=labels), colour="Kind").colour
    found = {(each.word, each.value, each.neighbours_value) for each in colour.disagreeing}
    assert found == {(NAMES[5], "kind 3", "kind 0"), (NAMES[700], "kind 0", "kind 3")}
    assert colour.rows == len(labels) - 1 and 0.98 < colour.agreement < 1
    assert colour.chance == pytest.approx(sum((size / len(labels)) ** 2 for size in SIZES), abs=0.01)


def test_numbers_are_coloured_in_bands():
    result = wordmap.atlas(catalogue(price=np.arange(len(NAMES)) / 2), colour="price")
    assert [each.rows for each in result.colour.values] == pytest.approx([len(NAMES) / 5] * 5, abs=1)
    assert result.points[0].value == result.colour.values[0].value == "0 to 76.5"


@pytest.mark.parametrize(
    ("values", "count"),
    [
        (1_700_000_000 + np.arange(770), 5),
        (np.arange(770).clip(669) - 669, 5),
        (np.arange(770) // 25, 31),
        (np.arange(770).astype("datetime64[D]"), 5),
        (np.where(TOPICS, TOPICS, np.nan), 4),
    ],
    ids=["timestamps", "mostly zeros", "classes", "dates", "not a number"],
)
def test_any_column_of_numbers_gets_distinct_values(values, count):
    colour = wordmap.atlas(catalogue(column=values), colour="column").colour
    assert len({each.value for each in colour.values}) == count
    names = [each.value for each in colour.values]
    assert all(abs(names.index(e.value) - names.index(e.neighbours_value)) > 1 for e in colour.disagreeing) or count > 5


@pytest.mark.parametrize("copies", [12, 200])
def test_many_near_copies_are_all_counted(copies):
    rows = np.repeat(topics()[::100], copies, axis=0)
    rows += 0.01 * np.random.default_rng(1).standard_normal(rows.shape)
    assert len(atlas_of(rows).near_duplicates) == 8 * (copies - 1)


def test_a_wrong_column_or_size_is_refused_before_the_work(monkeypatch):
    monkeypatch.delattr(computing, "compute_layout")
    with pytest.raises(wordmap.WordmapError, match="kind"):
        wordmap.atlas(catalogue(kind=TOPICS), colour="knd")
    with pytest.raises(wordmap.WordmapError, match="limit of 500,000"):
        wordmap.atlas("toy", top=500_001)


def test_top_takes_the_most_frequent_or_else_a_sample(sample):
    result = wordmap.atlas(sample, top=np.int64(300))
    assert [point.word for point in result.points] == sample.words[:300]
    assert result.coverage == "the 300 most frequent of 21,060 words"
    result = wordmap.atlas(catalogue(kind=TOPICS), top=100)
    assert result.coverage == "a random 100 of 770 words"
    assert {point.word[1] for point in result.points} == set("01234")


@pytest.mark.parametrize("count", [2, 3, 30])
def test_a_tiny_space_has_a_map(count):
    result = atlas_of(topics()[:: 770 // count][:count])
    assert len({(point.x, point.y) for point in result.points}) == count
    assert np.isfinite([(point.x, point.y) for point in result.points]).all()


def test_zero_rows_are_left_out_and_counted():
    rows = topics()
    rows[::10] = 0
    result = atlas_of(rows)
    assert len(result.points) == 693 and "77 rows of zeros" in result.notes[0]


def test_thousands_of_identical_rows_are_one_dot():
    result = atlas_of(np.vstack([topics(), np.tile(topics()[0], (5000, 1))]))
    assert len({(point.x, point.y) for point in result.points}) == 770
    assert len(result.near_duplicates) == 5000 and {each.other for each in result.near_duplicates} == {NAMES[0]}
    assert [cluster.size for cluster in result.clusters] == [5260, *SIZES[1:]]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (np.ones((50, 8)), "nothing to map"),
        (np.eye(3)[[0]], "fewer than two"),
        (1 + 2e-3 * naive.hard_rows("plain", 500, 8), "#centre"),
    ],
)
def test_a_collapsed_space_gets_a_message(rows, message):
    with pytest.raises(wordmap.WordmapError, match=message):
        atlas_of(rows)


def test_a_word_beyond_the_top_stands_among_its_neighbours():
    space = wordmap.load(NAMES, topics())
    layout = layout_of(space, 400, SILENT)
    mapped = set(layout.rows.tolist())
    for row in [row for row in range(460) if row not in mapped][::10]:
        found = find_on_the_map(space, layout, NAMES[row], wordmap.Protocol(), SILENT)
        (word,) = found.inputs
        nearest = np.argmin(np.linalg.norm(layout.positions - (word.x, word.y), axis=1))
        assert word.word_index is None and TOPICS[layout.rows[nearest]] == TOPICS[row]
        assert [each.word for each in found.neighbours] == [h.word for h in wordmap.query(space, NAMES[row]).neighbours]


def test_the_second_time_comes_from_the_cache_which_can_be_cleared(command, monkeypatch):
    source = catalogue(kind=TOPICS)
    first = command("atlas", "-v", source, "--format", "json").stdout
    with monkeypatch.context() as patch:
        patch.delattr(computing, "compute_layout")
        assert command("atlas", "-v", source, "--format", "json").stdout == first
    (saved,) = Path(os.environ["WORDMAP_HOME"]).rglob("arrays.npz")
    saved.write_bytes(saved.read_bytes()[:1000])
    assert command("atlas", "-v", source, "--format", "json").stdout == first
    command("cache", "clear", source)
    assert not saved.exists()


def test_cancelled_work_leaves_no_cache(home):
    progress = wordmap.Progress(lambda label, _: progress.cancel() if label.startswith("Laying") else None)
    with pytest.raises(Cancelled):
        wordmap.atlas(catalogue(), progress=progress)
    assert not list(home.rglob("arrays.npz"))


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs a way to take cores away")
def test_one_core_gives_the_same_map():
    program = "import wordmap; print(wordmap.atlas(wordmap.load(*sys.argv[1:]), top=5000).records())"
    outputs = [
        subprocess.check_output(
            [sys.executable, "-c", f"import os, sys; {setup}; {program}", "sample"],
            env=os.environ | {"WORDMAP_HOME": str(Path(f"home{number}").resolve())},
        )
        for number, setup in enumerate(["pass", "os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])"])
    ]
    assert hash(outputs[0]) == hash(outputs[1])


def test_the_command_gives_what_the_function_does(command):
    result = wordmap.atlas(source := catalogue(kind=TOPICS))
    (record,) = command("atlas", "-v", source, "--format", "json").records()
    assert record["points"][1] == {"word": NAMES[1], "x": result.points[1].x, "y": result.points[1].y, "cluster": 1}
    assert {"id", "label", "size"} <= record["clusters"][0].keys()
    assert {"neighbours_kept", "hubs", "outliers", "near_duplicates"} <= record.keys()
    rows = list(csv.DictReader(io.StringIO(command("atlas", "-v", source, "--format", "csv").stdout)))
    assert [(row["word"], float(row["x"])) for row in rows] == [(point.word, point.x) for point in result.points]
    assert "Far distances and cluster sizes mean little" in " ".join(command("atlas", "-v", source).stdout.split())


def test_replay_takes_another_layout_but_not_other_findings(command, monkeypatch):
    command("atlas", "-v", source := catalogue(kind=TOPICS), "--colour", "kind", "-o", "report.md")
    command("cache", "clear")
    start = computing.tsne.starting_points
    monkeypatch.setattr(computing.tsne, "starting_points", lambda units: start(units)[::-1].copy())
    assert wordmap.replay("report.md", source).reproduced
    monkeypatch.setattr("wordmap.core.analyses.atlas.findings.HUB_FROM", 2)
    assert not wordmap.replay("report.md", source).reproduced


@pytest.mark.parametrize(
    ("name", "words"),
    [("a.txt", ["word", "New York", "x"]), ("b.txt", ["New York"]), ("a.csv", ["a, b", "=1", 'c "d"'])],
)
def test_a_saved_list_limits_a_search(name, words, command):
    wordmap.convert(wordmap.load([*words, "other", "asked"], naive.hard_rows("plain", len(words) + 2, 4)), "v.npz")
    Path(name).write_text(word_list_text(words, Path(name)), encoding="utf-8")
    (record,) = command("query", "asked", "-v", "v.npz", "--among", name, "--format", "json").records()
    assert {each["word"] for each in record["neighbours"]} == set(words)
