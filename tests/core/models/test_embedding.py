import base64
import json
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import numpy as np
import pytest
import tiny_model
from driving import driven

import wordmap
from wordmap.core.models import endpoint as remote
from wordmap.core.session.lessons import load_lesson


@pytest.fixture
def endpoint(serve):
    pytest.importorskip("openai", reason='an endpoint needs pip install ".[embed]"')

    class Handler(BaseHTTPRequestHandler):
        statuses, answered, requests, keys = list(), list(), list(), set()  # noqa: C408
        most, code = 10_000, None

        def do_POST(self):
            texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
            status = self.statuses.pop(0) if self.statuses else 200
            status = 413 if len(texts) > self.most else 400 if max(map(len, texts)) > 100 else status
            self.requests.append(texts)
            self.keys.add(self.headers["Authorization"])
            self.answered.extend(texts if status == 200 else [])
            encoded = [base64.b64encode(np.float32([len(text), 1]).tobytes()).decode() for text in texts]
            data = [{"embedding": each} | ({"index": i} if i else {}) for i, each in enumerate(encoded)][::-1]
            error = {"message": self.headers["Authorization"], "code": self.code}
            body = json.dumps({"data": data} if status == 200 else {"error": error}).encode()
            self.send_response(status)
            for name, value in {
                "Content-Type": "application/json",
                "Content-Length": len(body),
                "retry-after-ms": 5,
            }.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    Handler.address = serve(Handler) + "/v1"
    return Handler


def test_an_endpoint_is_announced_retried_and_never_paid_twice(endpoint, command, monkeypatch, tmp_path):
    monkeypatch.setenv("WORDMAP_API_KEY", "sk-very-secret")
    monkeypatch.setattr(remote, "MOST_INPUTS", 2)
    Path("words.txt").write_text("a\nbb\nc c\n\ndddd\na\neeeee\n")
    arguments = ["embed", "words.txt", "-o", "out.npz", "--model", "m", "--endpoint", endpoint.address]
    endpoint.statuses += [429, 200, 404]
    failed = command(*arguments, status=1)
    assert "Sending 5 texts to m at 127.0.0.1" in failed.stderr and not Path("out.npz").exists()
    assert "Sending 3 texts" in command(*arguments).stderr
    assert endpoint.answered == list(wordmap.load("out.npz").words) == ["a", "bb", "c c", "dddd", "eeeee"]
    assert wordmap.load("out.npz").rows[:, 0].tolist() == [1, 2, 3, 4, 5]
    assert endpoint.keys == {"Bearer sk-very-secret"} and "secret" not in failed.output
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and b"secret" in path.read_bytes()]


def test_openais_key_does_not_go_to_another_server(endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-openai")
    assert len(wordmap.embed("toy", "out.npz", "m", endpoint=endpoint.address)) == 31
    assert endpoint.keys == {"Bearer none"}


@pytest.mark.hub
def test_a_local_model_knows_word_order_and_senses(hub):
    pytest.importorskip("onnxruntime", reason='a local model needs pip install ".[embed]"')
    banks = [
        "the river [bank]",
        "fishing from the muddy [bank]",
        "the [bank] raised its rates",
        "a loan from the [bank]",
    ]
    space = wordmap.embed(
        ["cat bites dog", "dog bites cat", "hello world", *banks], "out.npz", "Xenova/all-MiniLM-L6-v2", marked=True
    )
    # As sentence-transformers gives it.
    assert space.vector("hello world")[:3] == pytest.approx([-0.034477, 0.031023, 0.006735], abs=1e-5)
    assert 0.8 < wordmap.query(space, '"cat bites dog" ~ "dog bites cat"').cosine < 0.999
    cosines = np.array(wordmap.heatmap(space, banks).cosines)
    assert min(cosines[0, 1], cosines[2, 3]) > cosines[:2, 2:].max()


def test_a_servers_limit_is_learned_and_a_text_that_is_too_long_is_named(endpoint):
    endpoint.most, texts = 32, [f"text {number}" for number in range(1000)]
    texts[500] = "long " * 30
    space = wordmap.embed(texts, "out.npz", "m", endpoint=endpoint.address)
    assert space.rows[:, 0].tolist() == [len(text) * (len(text) < 100) for text in texts]
    assert "refused 1 text: “long long" in space.notes[1] and len(endpoint.requests) < 50


@pytest.mark.parametrize(
    ("status", "code", "cause", "most_requests"),
    [(429, "insufficient_quota", "add credit", 1), (403, None, "may use the model m", 1), (400, None, "no text", 12)],
)
def test_a_failure_that_no_retry_mends_is_named_at_once(endpoint, status, code, cause, most_requests):
    endpoint.statuses, endpoint.code = [status] * 1000, code
    with pytest.raises(wordmap.WordmapError, match=cause):
        wordmap.embed(list(map(str, range(500))), "out.npz", "m", endpoint=endpoint.address)
    assert len(endpoint.requests) <= most_requests


def mean_of(*tokens):
    return pytest.approx(tiny_model.states(*tokens)[0].mean(axis=0), abs=1e-6)


@pytest.fixture
def model():
    return tiny_model.make


def test_a_line_is_taken_as_it_is_unless_it_is_said_to_be_marked(model):
    lines = ["mouse [used]", "sofa [used]"]
    whole = wordmap.embed(lines, "whole.npz", folder := model())
    assert whole.rows[0] == mean_of("[CLS]", "mouse", "[", "used", "]", "[SEP]") and "--marked" in whole.notes[1]
    assert wordmap.embed(lines, "marked.npz", folder, marked=True).rows[1] == mean_of("used")


def test_texts_that_the_model_cannot_read_are_named_and_never_ranked(model):
    space = wordmap.embed(["🍕", "ครับ .", "mouse 🍕", "sofa", "."], "out.npz", model())
    assert space.rows.any(axis=1).tolist() == [False, False, True, True, True]
    assert "cannot read 2 texts: “🍕” and “ครับ .”" in space.notes[1] and "“mouse 🍕”" in space.notes[2]


def test_a_models_own_sentence_vector_is_used(model):
    layers = [{"type": f"models.{name}", "path": ""} for name in ("Transformer", "Dense")]
    space = wordmap.embed(["sofa"], "out.npz", model(pools=True, modules=layers))
    assert space.rows[0].tolist() == tiny_model.TABLE[[1, 5, 2]].max(axis=0).tolist()


@pytest.mark.parametrize("included", [True, False])
def test_the_default_prompt_comes_first(model, included):
    prompts = {"prompts": {"q": "query "}, "default_prompt_name": "q"}
    folder = model(config_sentence_transformers=prompts, pooling={"pooling_mode": "mean", "include_prompt": included})
    assert wordmap.embed(["sofa"], "out.npz", folder).rows[0] == mean_of(
        *["[CLS]", "query"] * included, "sofa", "[SEP]"
    )


def test_a_decoders_cache_and_an_endless_length_do_no_harm(model):
    folder = model(past=True, tokenizer_config={"model_max_length": 10**30})
    assert wordmap.embed(["sofa"], "out.npz", folder).rows[0] == mean_of("[CLS]", "sofa", "[SEP]")


@pytest.mark.parametrize(
    ("content", "wanted"),
    [
        ("Oak shelf 80 x 30 cm\nPine board 18 200 mm\n", "lines"),
        ("Oak shelf 80 30\nPine board 18 200\nCopper pipe 15 2.5\n", "lines"),
        ("iPhone 15\nWindows 11\n1984\n", "lines"),
        ("Gaming laptop 15 1,299\nOffice chair 2 1,099\n", "lines"),
        ("Oslo in winter -3 -7\nRiga in winter -2 -6\n", "lines"),
        ("12 345 678\n98 765 432\n", "lines"),
        ("2 2\nshelf 80 30\nboard 18 200\n", ["shelf", "board"]),
        ("new york 0.25 -0.5\nparis -0.125 1.0\n", ["new york", "paris"]),
        ("shelf 80 30\nboard 18 200\n", None),
        ("shelf 51.507 -0.128\nboard 48.857 2.352\n", None),
    ],
)
def test_a_file_is_read_as_lines_or_as_vectors_or_refused(endpoint, command, content, wanted):
    Path("in.txt").write_text(content)
    arguments = ["embed", "in.txt", "-o", "out.npz", "--model", "m", "--endpoint", endpoint.address, "--force"]
    if wanted is None:
        assert "--read-as" in command(*arguments, status=1).stderr
        command(*arguments, "--read-as", "vectors")
        assert list(wordmap.load("out.npz").words) == ["shelf", "board"]
        arguments += ["--read-as", "lines"]
    command(*arguments)
    assert list(wordmap.load("out.npz").words) == (wanted if isinstance(wanted, list) else content.splitlines())


def test_a_server_that_stops_taking_texts_leaves_the_earlier_file(endpoint):
    before = wordmap.embed(["a", "b"], "out.npz", "m", endpoint=endpoint.address)
    endpoint.statuses = [400] * 100
    with pytest.raises(wordmap.WordmapError, match="takes no text"):
        wordmap.embed(["a", "b", "c"], "out.npz", "m", endpoint=endpoint.address, overwrite=True)
    assert wordmap.load("out.npz").ref == before.ref


def test_a_sheet_gives_its_column_of_texts_and_no_line_is_cut_at_a_comma(endpoint):
    def embedded(content, **settings):
        Path("in.csv").write_text(content)
        return list(
            wordmap.embed("in.csv", "out.npz", "m", endpoint=endpoint.address, overwrite=True, **settings).words
        )

    assert embedded('id,text\n1,"Hello, you"\n2,Bye\n') == embedded('"Hello, you"\nBye\n') == ["Hello, you", "Bye"]
    assert embedded("Hello, you\nBye\n", read_as="lines") == ["Hello, you", "Bye"]
    with pytest.raises(wordmap.WordmapError, match="--read-as lines"):
        embedded("Hello, you\nBye\n")
    with pytest.raises(wordmap.WordmapError, match="--read-as lines"):
        embedded("Well, I like it a lot\nNo, that is not for me\n")


def test_a_table_keeps_its_other_columns_and_each_text_is_sent_once(endpoint, command):
    Path("in.csv").write_text(
        "sku,about,kind,kb\na,a red mug,cup,7\nb,a tall vase too,pot,8\nc,a red mug,cup,9\nd,,x,1\n"
    )
    for out in ("out.npz", "out.parquet", "out.tsv"):
        space = wordmap.embed("in.csv", out, "m", endpoint=endpoint.address)
        assert list(space.words) == ["a red mug", "a tall vase too", "a red mug (c)"]
        assert space.record("c") == {"sku": "c", "kind": "cup", "kb": 9}
        assert space.rows[:, 0].tolist() == [9, 15, 9]
        assert "1 row with no text" in " ".join(space.notes)
    assert sorted(endpoint.answered) == ["a red mug", "a tall vase too"]
    command(
        "embed", "out.parquet", "--column", "kind", "-o", "kinds.npz", "--model", "m", "--endpoint", endpoint.address
    )
    assert wordmap.load("kinds.npz").record("b") == {"about": "a tall vase too", "sku": "b", "kb": 8}


def test_only_an_endpoint_that_is_named_in_this_run_gets_typed_text(endpoint, command):
    wordmap.embed(["a", "bbb", "cccccc"], "out.npz", "m", endpoint=endpoint.address)
    endpoint.requests.clear()
    assert "--endpoint" in command("query", "xy", "-v", "out.npz", status=1).stderr
    Path("lesson.toml").write_text(f'space = "out.npz#endpoint={endpoint.address}"\n[[step]]\nquery = "xy"')
    command("lesson", "--check", "lesson.toml", status=1)
    assert not endpoint.requests
    command("query", "xy", "-v", "out.npz", "--endpoint", endpoint.address, "-o", "report.md")
    assert endpoint.requests == [["xy"]] and "bbb 0.99" in Path("report.md").read_text(encoding="utf-8")
    assert "endpoint=" not in wordmap.load(f"out.npz#model=m#endpoint={endpoint.address}").ref.source
    assert not wordmap.replay("report.md").reproduced
    assert wordmap.replay("report.md", f"out.npz#endpoint={endpoint.address}").reproduced


async def test_a_lesson_or_a_report_cannot_use_the_endpoint_that_is_open(endpoint, command):
    source = f"out.npz#endpoint={endpoint.address}"
    wordmap.embed(["a", "bbb", "cccccc"], "out.npz", "m", endpoint=endpoint.address)
    command("query", "from a report", "-v", source, "-o", "report.md")
    command("cache", "clear", "embeddings")
    Path("lesson.toml").write_text('[[step]]\nquery = "from a lesson"')
    async with driven(source, report="report.md", lesson=load_lesson("lesson.toml")) as app:
        await app.settle()
        assert "cannot run here" in app.text()
    assert [text for text in endpoint.answered if text.startswith("from")] == ["from a report"]
