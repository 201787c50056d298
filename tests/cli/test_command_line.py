import csv
import gzip
import io
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import examples
import naive
import pytest
from reading import tables

import wordmap
from wordmap.cli.main import COMMANDS
from wordmap.core.session import log

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


def test_the_four_formats_carry_the_answer_and_the_protocol(command):
    arguments = ["query", "king - man + woman = queen", "-k", "2", "--no-normalize", "--format"]
    (record,) = command(*arguments, "json").records()
    assert (record["protocol"]["normalize"], record["expected"]["rank"], record["neighbours"][0]["word"]) == (
        False,
        1,
        "queen",
    )
    assert [(each["word"], each["rank"] > 100) for each in record["excluded"]] == [
        ("king", False),
        ("woman", False),
        ("man", True),
    ]
    row = list(csv.DictReader(io.StringIO(command(*arguments, "csv").stdout)))[1]
    assert (row["word"], float(row["score"])) == ("queen", record["neighbours"][0]["score"]) and "raw" in row[
        "protocol"
    ]
    assert "raw vectors" in tables(command(*arguments, "markdown").stdout)[0][0]["Protocol"]
    assert "raw vectors" in command(*arguments, "table").stdout


def test_a_big_batch_names_the_excluded_inputs_that_it_does_not_rank(command, monkeypatch):
    pytest.importorskip("numkong", reason="NumKong has no release for this Python")
    monkeypatch.setattr("wordmap.core.space.codes.SMALLEST", 0)
    wordmap.convert(naive.hard_space("plain", 500, 64), "v.bin")
    quick, whole = (
        command("query", "-v", "v.bin", "--format", "json", *flags, given="w1 - w2 + w3").records()[0]
        for flags in ([], ["--rank-excluded"])
    )
    assert (quick["excluded"], quick["excluded_unranked"]) == (whole["excluded"][:2], ["w2"])
    assert (whole["excluded"][2]["rank"], whole["excluded_unranked"]) == (500, [])


def test_standard_input_goes_on_past_a_bad_line(command):
    result = command("query", "-v", "toy", "--format", "json", given="\ufeffking\r\n\nzebra\ndog ~ cat", status=1)
    assert [record["query"] for record in result.records()] == ["king", "dog ~ cat"]
    assert "line 3: “zebra” is not in toy" in result.stderr


@pytest.mark.parametrize(
    "content",
    ["queen\ndog\n", "queen, dog", "Animals\nid,Word\n1,queen\n2,dog\n", "word;n\r\nqueen;1\r\n\r\ndog;2\r\n"],
)
def test_candidates_are_read_from_a_file(command, content):
    Path("among.csv").write_bytes(content.encode())
    (record,) = command("query", "king", "-", "man", "--among", "among.csv", "--format", "json").records()
    assert {each["word"] for each in record["neighbours"]} == {"queen", "dog"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "needs a terminal"),
        (["query", "king -"], "stops after"),
        (["query", "king", "-k", "10001"], "10,000"),
        (["query", "king", "-v", "absent.txt"], "no file or folder"),
        (["query", "king", "-v", "."], "no file of vectors"),
        (["query", "king", "-o", "no/folder.md"], "Cannot write"),
        (["convert", "toy", "out.docx"], "names no format"),
        (["eval", "x" * 300], "name of a file"),
        (["export"], "no saved session"),
        (["eval", "absent"], "no set"),
        (["bias", "weat-11"], "weat-1 to weat-10"),
        (["replay", "absent.md"], "Cannot read"),
        (["fetch", "nonsense"], "neither in the catalogue"),
        (["lesson", "absent"], "no lesson"),
        (["train", "absent", "-o", "o.bin", "--window", "0"], "window"),
    ],
)
def test_bad_input_gets_one_line(command, arguments, cause):
    result = command(*arguments, status=1)
    assert result.stdout == "" and cause in result.stderr and result.stderr.count("\n") == 1


def test_bad_usage_is_explained_and_help_is_given(command):
    command("query", "--metric", "manhattan", status=2)
    assert all(f"\n  {name} " in command("--help").stdout for name in COMMANDS)


def test_the_fixed_keys_of_eval_and_compare(command):
    analogies, pairs = command("eval", "starter", "wordsim353", "--format", "json").records()
    assert {"set", "protocol", "total", "attempted", "correct", "accuracy", "sections"} <= analogies.keys()
    assert {"set", "total", "attempted", "spearman", "pearson"} <= pairs.keys()
    assert analogies["protocol"]["case"] == "fold"
    (comparison,) = command("compare", "toy", "sample", "--set", "starter", "--format", "json").records()
    assert comparison["protocol"] == analogies["protocol"] and "Retraining" in comparison["notes"][-1]


def test_a_query_imports_nothing_heavy():
    code = "import sys, wordmap.cli.main as m; m.cli(['query', 'king'], standalone_mode=False); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True, encoding="utf-8").split())
    assert "numpy" in loaded and not loaded & {"textual", "gensim", "pyarrow", "scipy", "requests", "markdown_it"}


def test_the_shell_can_complete_commands(process):
    words = {"_WORDMAP_COMPLETE": "bash_complete", "COMP_WORDS": "wordmap query --met", "COMP_CWORD": "2"}
    assert process(env=os.environ | words).communicate()[0].split() == ["plain,--metric", "plain,--method"]


def test_built_in_spaces_need_no_home_and_a_file_says_so(command, monkeypatch):
    Path("file").write_text("a 1 2\nb 3 4\n")
    monkeypatch.setenv("WORDMAP_HOME", "file/home")
    command("query", "king")
    assert "set WORDMAP_HOME" in command("query", "a", "-v", "file", status=1).stderr


def test_a_missing_package_names_its_remedy(command, monkeypatch):
    for name in ("annoy", "gensim", "onnxruntime", "sentence_transformers"):
        monkeypatch.setitem(sys.modules, name, None)
    assert '".[annoy]"' in command("index", "toy", status=1).stderr
    assert '".[embed]"' in command("embed", "toy", "-o", "o.npz", "--model", "m", status=1).stderr
    assert "Python 3.11 to 3.13" in command("train", "-", "-o", "o.npz", status=1).stderr


def test_a_long_session_exports(command):
    session, entry = log.Session(), examples.entries()[0]
    session.add(*(entry.remarked(note=f"note {number}") for number in range(5000)))
    assert command("export").stdout.count("| note ") == 5000


@posix
def test_a_closed_pipe_is_quiet(process):
    running = process("query", "king", "-k", "10000")
    running.stdout.readline()
    running.stdout.close()
    assert (running.stderr.read(), running.wait()) == ("", 0)


@posix
def test_a_full_disk_leaves_nothing_half_written(process, home):
    import resource

    wordmap.convert(naive.hard_space("plain", 2000, 50), "v.bin")
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))  # noqa: E731
    for arguments in (["query", "w1", "-v", "v.bin"], ["convert", "sample", "out.txt"]):
        running = process(*arguments, preexec_fn=limit, env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"})
        assert running.communicate()[1].startswith("wordmap: Cannot") and running.returncode == 1
    assert os.listdir() == ["v.bin"] and not [path for path in (home / "stores").iterdir() if path.is_dir()]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on private memory")
@pytest.mark.parametrize(
    ("content", "arguments", "limit"),
    [
        (b"", ["a" * 4001], "4,000 characters"),
        (b"", ["+".join("a" * 257)], "256 terms"),
        (b"", ["(" * 1000], "32 levels"),
        (b"", ["a", "-k", "10001"], "10,000"),
        (b"9 999999999\na \0\0\0\0", ["a"], "65,536"),
        (b"a" + b" 1" * 65_537, ["a"], "65,536"),
        (b"999999999999999 65536\na \0\0\0\0", ["a"], "incomplete"),
        (gzip.compress(b"1" * (1 << 22)) * 2000, ["a"], "4 MiB"),
        (gzip.compress(b"a 1 2\n") + gzip.compress((b" " * 9999 + b"\n") * 400) * 2000, ["a"], "200 times"),
        (b"\x80\x04Nr\xff\xff\xff\x7f.", ["a"], "pickle"),
    ],
    ids=range(10),
)
def test_each_limit_refuses_within_a_cap_on_memory_and_time(process, content, arguments, limit):
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    Path("v").write_bytes(content or b"a 1 2\n")
    running = process("query", *arguments, "-v", "v", preexec_fn=cap, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    assert limit in running.communicate()[1] and running.returncode == 1


@posix
def test_a_session_killed_while_saving_keeps_all_that_it_had_confirmed():
    code = (
        "import examples; from wordmap.core.session.log import Session\n"
        "session, entries = Session(), examples.entries()\n"
        "while True: session.add(entries[len(session) % 20]); print(len(session), flush=True)"
    )
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, env=environment) as saver:
        lines = [saver.stdout.readline() for _ in range(200)]
        saver.kill()
        confirmed = int([*lines, *saver.stdout][-1])
    assert len(log.latest_session().entries) >= confirmed >= 200


@posix
@pytest.mark.parametrize("interrupt", ["SIGKILL", "SIGINT"])
@pytest.mark.parametrize("job", ["convert", "train", "index", "fetch"])
def test_being_stopped_at_any_moment_spoils_nothing(process, serve, job, interrupt, command):
    from sample_files import CONTENT, flaky

    from wordmap.core.search.annoy_index import open_index

    space, draw = naive.hard_space("plain", 20_000 if job == "convert" else 3000, 20), random.Random(job + interrupt)
    wordmap.convert(space, "v.txt")
    Path("c.txt").write_text(" ".join(draw.choices(space.words[:300], k=100_000)))
    if job == "index":
        pytest.importorskip("annoy", reason='the index needs pip install ".[annoy]"')
    arguments = {
        "convert": ["convert", "v.txt", "out.vec", "--force"],
        "train": ["train", "c.txt", "-o", "out.vec", "--model", "counts", "--force"],
        "index": ["index", "v.txt"],
        "fetch": ["fetch", serve(flaky(most=20_000)) + "/out.vec"],
    }[job]
    for _ in range(3):
        running = process(*arguments)
        time.sleep(draw.uniform(0.25, 0.7))
        running.send_signal(getattr(signal, interrupt))
        assert "wordmap/core" not in running.communicate()[1]
        assert not Path("out.vec").exists() or len(wordmap.load("out.vec")) in (240, len(space))
    command(*arguments)
    assert wordmap.load("v.txt").ref.fingerprint == space.ref.fingerprint
    assert (
        open_index(space) if job == "index" else len(wordmap.load("out.vec")) in (240, len(space), CONTENT.count(b"\n"))
    )


def test_a_misspelt_command_is_named(command):
    assert "did you mean query?" in command("qeury", "king", "-k", "3", status=2).stderr
    assert "did you mean" not in command("sample", "king", status=2).stderr


@pytest.mark.parametrize("form", ["table", "json", "csv"])
def test_a_long_list_is_written_in_parts_that_add_up_to_the_whole(command, monkeypatch, form):
    arguments = [
        "query",
        "{king, unheardof, actor, boy} - man + woman = {queen, a, dog, girl}",
        "-k",
        9000,
        "--format",
        form,
    ]
    in_parts = command(*arguments).stdout
    monkeypatch.setattr("wordmap.cli.query._MANY_ANSWERS", 10_000)
    assert in_parts == command(*arguments).stdout


@pytest.mark.parametrize("ending", ["query king >&-", "query <&-", "train - -o x.npz <&-", "query unheardof 2>&-"])
def test_a_closed_stream_gives_no_traceback(ending):
    done = subprocess.run(f"'{sys.executable}' -m wordmap {ending}", shell=True, capture_output=True, text=True)
    assert done.returncode in (0, 1) and "Traceback" not in done.stderr


def test_the_api_takes_a_source_wherever_it_takes_a_space(toy):
    text = "king - man + woman"
    calls = [
        lambda space: wordmap.query(space, text),
        lambda space: wordmap.query_many(space, [text]),
        lambda space: wordmap.explain(space, text).rules,
        lambda space: wordmap.map_query(space, text),
        lambda space: wordmap.heatmap(space, "king, man"),
        wordmap.info,
        lambda space: wordmap.evaluate(space, "starter"),
        lambda space: wordmap.compare(space, space, set="starter", noise=space),
        lambda space: wordmap.compare(space, space, text),
        lambda space: wordmap.bias(space, "king"),
        lambda space: wordmap.debias(space).ref,
        lambda space: wordmap.replay(Path(__file__).parents[1] / "stored_files/report-v1.md", space),
    ]
    assert [call("toy") for call in calls] == [call(toy) for call in calls]
