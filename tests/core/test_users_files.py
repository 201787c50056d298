"""wordmap deletes and replaces only what it made, and never an input."""

import os
import shutil
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import wordmap

TEXT = "the tea is hot today\nthe soup is cold again\n" * 20
COUNTS = ["--model", "counts", "--dimensions", "2"]
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs permission bits and links")


def write(name, text):
    (path := Path(name)).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def cached(command):
    return [(item["name"], item["state"]) for item in command("cache", "--format", "json").records()[0]["items"]]


@pytest.mark.parametrize("names", [[], ["stores", "downloads", "indexes", "embeddings"], ["v.txt"]])
def test_clearing_the_cache_leaves_all_that_wordmap_did_not_make(command, home, names):
    store = wordmap.load(write("v.txt", "a 1 2\nb 3 4\n")).store
    theirs = [
        write(home / name, "mine")
        for name in (
            *("downloads/v.txt", "downloads/film.part", "downloads/.film.part", "downloads/glove.6B/notes.txt"),
            *("stores/0123456789abcdef/manifest.json", "stores/shop/rows", f"indexes/{'a' * 32}/mine.faiss"),
            *("embeddings/mine.npy", f"stores/{store.name}/note.txt"),
        )
    ]
    assert cached(command) == [("v.txt", "ready")]
    assert "Removed 1 item" in command("cache", "clear", *names).stderr
    assert all(path.read_text() == "mine" for path in theirs) and cached(command) == []


def test_what_a_killed_training_left_is_listed_with_its_size(command, home):
    write(home / "stores/work-0123abcd.part/0/rows", "x" * 5000)
    assert "unfinished" in (listing := command("cache").stdout) and "5 kB" in listing
    command("cache", "clear")
    assert cached(command) == []


@pytest.mark.parametrize(
    "arguments",
    [
        ["train", "corpus.txt", "-o", "corpus.txt", *COUNTS],
        ["train", "books", "-o", "books/a.txt", *COUNTS],
        ["train", "b.output.txt", "-o", "b.txt", *COUNTS],
        ["train", "c_metadata.tsv", "-o", "c.tsv", *COUNTS],
        ["convert", "v.txt", "v.txt"],
        ["convert", "v.txt#centre", "books/../v.txt"],
        ["convert", "m.npy", "vocab.txt"],
        ["convert", "model.npz", "model.output.npz"],
        ["convert", "model.npz#table=output", "model.npz"],
        ["debias", "v.txt", "-o", "v.txt"],
        ["query", "king", "-v", "v.txt", "-o", "v.txt"],
        ["query", "king", "-v", "v.txt", "-o", "v.txt.wordmap.json"],
        ["query", "king", "--among", "vocab.txt", "-o", "vocab.txt"],
        ["eval", "set.txt", "-o", "set.txt"],
        ["replay", "report.md", "-o", "report.md"],
    ],
    ids=" ".join,
)
def test_no_command_replaces_its_input(command, arguments):
    for name in ("corpus.txt", "books/a.txt", "b.output.txt", "c_metadata.tsv"):
        write(name, TEXT)
    write("vocab.txt", "queen\nboy\n"), write("set.txt", "man woman king queen\n"), np.save("m.npy", np.eye(2))
    command("train", "corpus.txt", "-o", "model.npz", *COUNTS)
    command("convert", "toy", "v.txt"), command("query", "king", "-v", "v.txt", "-o", "report.md")
    before = snapshot()
    assert "is one of the inputs" in command(*arguments, "--force", status=1).stderr
    assert snapshot() == before


@posix
def test_an_input_is_known_through_a_link_on_standard_input_and_in_the_api(process):
    write("corpus.txt", TEXT), os.symlink("corpus.txt", "link.txt"), wordmap.convert("toy", "v.txt")
    before = snapshot()
    with open("corpus.txt") as given:
        assert "inputs" in process("train", "-", "-o", "corpus.txt", "--force", *COUNTS, stdin=given).communicate()[1]
    with pytest.raises(wordmap.WordmapError, match="inputs"):
        wordmap.train("corpus.txt", "link.txt", model="counts", overwrite=True)
    with pytest.raises(wordmap.WordmapError, match="inputs"):
        wordmap.convert(wordmap.load("v.txt"), "v.txt", overwrite=True)
    assert snapshot() == before
    assert wordmap.convert("sample", "v.txt", overwrite=True) == []


@pytest.mark.parametrize(
    "side", ["out.tsv.wordmap.json", "out_metadata.tsv", "out.output.tsv", "out.output_metadata.tsv"]
)
def test_a_side_file_is_not_replaced_unasked(command, side):
    write("corpus.txt", TEXT), write(side, "mine")
    before = snapshot()
    assert f"{side} already exists" in command("train", "corpus.txt", "-o", "out.tsv", *COUNTS, status=1).stderr
    assert snapshot() == before


@posix
def test_a_replaced_file_keeps_its_permissions_and_passes_them_to_its_side_files(command):
    write("corpus.txt", TEXT), write("out.txt", "old").chmod(0o600), write("map.md", "old").chmod(0o640)
    command("train", "corpus.txt", "-o", "out.txt", "--force", *COUNTS)
    command("map", "king", "-o", "map.md", "--force")
    assert [path.stat().st_mode & 0o777 for path in Path().glob("out*")] == [0o600] * 4
    assert [path.stat().st_mode & 0o777 for path in Path().glob("map*")] == [0o640] * 2


@posix
def test_the_cache_is_private(home):
    wordmap.load(f"{write('v.txt', 'a 1 2')}#centre")
    kept = [path for folder in (home / "stores").iterdir() if folder.is_dir() for path in (folder, *folder.iterdir())]
    assert len(kept) > 10 and not any(path.stat().st_mode & 0o077 for path in kept)


def test_a_vocabulary_that_appears_later_is_noticed_and_other_files_are_not():
    np.save("m.npy", np.eye(2)), write("vocab.txt", "a\nb\n"), write("t.tsv", "1\t2\t3\n4\t5\t6\n")
    first = wordmap.load("m.npy")
    assert list(wordmap.load("t.tsv").words) == ["1", "4"]
    write("notes.md", "Nothing of it.")
    assert wordmap.load("m.npy").store == first.store
    write("m_vocab.txt", "c\nd\n"), write("t_metadata.tsv", "e\nf\n")
    assert [list(wordmap.load(name).words) for name in ("m.npy", "m.npy#centre", "t.tsv")] == [
        *[["c", "d"]] * 2,
        ["e", "f"],
    ]


def test_derived_stores_follow_their_source_and_do_not_pile_up(command):
    held = []
    for version in range(1, 4):
        write("v.txt", f"a 2 0\nb 0 {2 * version}\n")
        held += [wordmap.load("v.txt#centre"), wordmap.load("v.txt#centre#centre")]
    assert [space.vector("b")[1] for space in held] == [1, 1, 2, 2, 3, 3]
    if sys.platform != "win32":
        assert sorted(cached(command)) == [(f"v.txt{'#centre' * n}", "ready") for n in range(3)]
        wordmap.load(write("v.txt", "a 1 1\n"))
        assert cached(command) == [("v.txt", "ready")]


@posix
def test_a_path_means_what_it_means_to_the_shell(command):
    write("real/v.txt", "real 1 0\n"), write("v.txt", "here 1 0\n"), write("toy", "mine 1 0\n")
    Path("real/inner").mkdir(), Path("link").symlink_to("real/inner")
    sources = ["link/../v.txt", "real/../v.txt", "./toy", Path("toy")]
    assert [wordmap.load(source).words[0] for source in sources] == ["real", "here", "mine", "mine"]
    for source in ("absent/../v.txt", "v.txt/"):
        command("info", source, status=1)
    command("query", "king", "-o", "absent/", status=1)
    assert not Path("absent").exists()


@pytest.mark.parametrize(
    "arguments",
    [
        ["map", "king", "-o", "out.jpg"],
        ["map", "king", "-o", "out.pdf", "--format", "svg"],
        ["query", "king", "-o", "out.csv", "--format", "json"],
        ["query", "king", "-o", "out.svg"],
        ["info", "-o", "out.xlsx"],
        ["fetch", "glove.6B", "-o", "out.txt"],
    ],
    ids=" ".join,
)
def test_a_suffix_that_cannot_be_honoured_is_refused(command, arguments):
    command(*arguments, status=1)
    assert not os.listdir()


@pytest.mark.parametrize("suffix", [".npz", ".bin"])
def test_a_model_finds_its_own_output_table_under_any_name(suffix):
    def train(text):
        wordmap.train(write("corpus.txt", text), f"model{suffix}", model="counts", dimensions=2, overwrite=True)

    train(TEXT)
    wanted = wordmap.load(f"model{suffix}#table=output").rows.copy()
    for path in list(Path().glob("model*")):
        shutil.copy(path, path.name.replace("model.output", "contexts").replace("model", "old"))
    train(TEXT + "the tea is cold\n" * 9)
    assert np.array_equal(wordmap.load(f"old{suffix}#table=output").rows, wanted)
    os.replace(f"model.output{suffix}", f"contexts{suffix}")
    with pytest.raises(wordmap.WordmapError, match="not beside it"):
        wordmap.load(f"old{suffix}#table=sum")


def test_a_model_of_version_1_opens_its_own_output_table_or_none():
    def save(name, value, table, seed):
        output = '"output_file": "model.output.npz", ' * (table == "input")
        np.savez(name, words=["a", "b"], vectors=np.full((2, 2), value))
        with zipfile.ZipFile(name, "a") as archive:
            provenance = f'{{"table": "{table}", "recipe": ["seed {seed}"]}}'
            archive.writestr("wordmap.json", f'{{"version": 1, {output}"provenance": {provenance}}}')

    save("old.npz", 1, "input", 1), save("model.output.npz", 2, "output", 1)
    assert wordmap.load("old.npz#table=output").rows[0, 0] == 2
    save("model.npz", 3, "input", 1), save("model.output.npz", 4, "output", 1)
    with pytest.raises(wordmap.WordmapError, match="not beside it"):
        wordmap.load("old.npz#table=output")
    save("old.output.npz", 2, "output", 1)
    assert [wordmap.load(f"{name}.npz#table=output").rows[0, 0] for name in ("old", "model")] == [2, 4]


def test_long_names_that_begin_alike_do_not_take_each_others_drafts_for_abandoned(monkeypatch):
    monkeypatch.setattr("wordmap.core.saving._ABANDONED_SECONDS", -1)
    assert len(wordmap.train(write("corpus.txt", TEXT), f"{'long' * 20}.txt", model="counts", dimensions=2)) == 8


def test_the_next_training_removes_what_a_killed_one_left(command, home):
    left = write(home / "stores/work-0123abcd.part/tokens", "x")
    command("train", write("corpus.txt", TEXT), "-o", "out.npz", *COUNTS)
    assert not left.parent.exists()


def test_a_dash_as_the_output_is_standard_output(command):
    assert "queen" in command("query", "king", "-o", "-").stdout and not Path("-").exists()
