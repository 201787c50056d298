import os
from pathlib import Path

import naive
import numpy as np
import pytest
from sample_files import CONTENT

import wordmap
from wordmap.core.errors import Cancelled
from wordmap.core.sources import source


def test_a_later_open_reads_only_the_store(monkeypatch):
    Path("v.txt").write_bytes(CONTENT)
    first = wordmap.load("v.txt")
    monkeypatch.setattr(source, "_read_file", lambda *_: pytest.fail("the source was read again"))
    assert wordmap.load("./v.txt").ref == first.ref
    assert os.listdir() == ["v.txt"]


@pytest.mark.skipif(os.name == "nt", reason="Windows keeps no time of the last change beside the one that can be set")
def test_a_change_is_noticed_even_with_the_same_size_and_time():
    (path := Path("v.txt")).write_text("a 1 2\nb 3 4\n")
    before, status = wordmap.load(path), path.stat()
    path.write_text("a 1 2\nb 3 5\n")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert wordmap.load(path).vector("b").tolist() == [3, 5]
    path.unlink()
    assert wordmap.query(before, "a").neighbours[0].word == "b"


@pytest.mark.parametrize("part", ["rows", "words", "hashes", "manifest.json"])
@pytest.mark.parametrize("harm", ["cut", "zeroed", "gone"])
def test_a_damaged_store_is_rebuilt(part, harm):
    Path("v.txt").write_text("a 1 2\nb 3 4\n")
    path = wordmap.load("v.txt").store / part
    content = path.read_bytes()
    path.unlink()
    if harm != "gone":
        path.write_bytes(content[:-4] if harm == "cut" else bytes(len(content)))
    assert wordmap.load("v.txt").vector("b").tolist() == [3, 4]


def test_processes_may_open_one_new_file_at_once(process, home):
    Path("v.txt").write_bytes(CONTENT)
    outputs = [each.communicate() for each in [process("query", "w5", "-v", "v.txt") for _ in range(3)]]
    assert len(set(outputs)) == 1 and "w6" in outputs[0][0]
    assert len([path for path in (home / "stores").iterdir() if path.is_dir()]) == 1


def test_cancelling_leaves_nothing(home):
    Path("v.txt").write_bytes(CONTENT)
    progress = wordmap.Progress(lambda label, share: progress.cancel() if "Checking" in label or share else None)
    with pytest.raises(Cancelled):
        wordmap.load("v.txt", progress=progress)
    assert not [path for path in (home / "stores").iterdir() if path.is_dir()]


def test_the_cache_is_listed_and_cleared_but_sessions_stay(command, home):
    Path("v.txt").write_bytes(CONTENT)
    wordmap.load("v.txt#centre")
    (home / "sessions").mkdir()
    assert {item["name"] for item in command("cache", "--format", "json").records()[0]["items"]} == {
        "v.txt",
        "v.txt#centre",
    }
    assert "Removed 1 item" in command("cache", "clear", "v.txt").stderr
    command("cache", "clear")
    assert "empty" in command("cache").stdout and (home / "sessions").exists()


def test_centring_and_all_but_the_top():
    space = naive.hard_space("dominant direction")
    wordmap.convert(space, "v.bin")
    centred = space.rows - space.rows.mean(axis=0, dtype=np.float64)
    top = np.linalg.svd(centred)[2][:2]
    assert wordmap.load("v.bin#center").rows == pytest.approx(centred, abs=1e-4)
    assert wordmap.load("v.bin#all-but-the-top=2").rows == pytest.approx(centred - centred @ top.T @ top, abs=1e-3)


def test_saving_clears_away_what_a_killed_save_left(toy):
    abandoned, others = ".out.bin.0123abcd.part", [".other.bin.0123abcd.part", ".out.bin.mine.part"]
    for name in (abandoned, *others):
        Path(name).touch()
        os.utime(name, (0, 0))
    Path(under_way := ".out.bin.4567abcd.part").touch()
    wordmap.convert(toy, "out.bin")
    assert {path.name for path in Path().glob(".*.part")} == {*others, under_way}


def test_a_store_of_earlier_readers_is_rebuilt_but_still_serves_a_replay(command, monkeypatch):
    Path("v.txt").write_bytes(CONTENT)
    with monkeypatch.context() as earlier:
        earlier.setattr("wordmap.core.space.store.READERS", 1)
        earlier.setattr("wordmap.core.space.store_writer.READERS", 1)
        command("query", "w1", "-v", "v.txt", "-o", "report.md")
    assert [(item["name"], item["state"]) for item in command("cache", "--format", "json").records()[0]["items"]] == [
        ("v.txt", "stale")
    ]
    assert "Reproduced" in command("replay", "report.md").stdout
    wordmap.load("v.txt")
    assert "ready" in command("cache").stdout


def test_only_the_very_same_word_is_a_duplicate():
    # Many of these fold alike, and some have the same bytes in another order.
    words = ["".join(letters) for letters in np.random.default_rng(0).choice([*"aAbB _éÉ", ""], (2000, 4))]
    space = wordmap.load(words, np.arange(1, 2001)[:, None])
    assert list(space.words) == list(dict.fromkeys(words))
    assert space.rows[:, 0].tolist() == [words.index(word) + 1 for word in space.words]
