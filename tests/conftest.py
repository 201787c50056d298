import json
import subprocess
import sys
import threading
from http.server import ThreadingHTTPServer

import pytest
from click.testing import CliRunner

import wordmap
from wordmap.cli.main import cli


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Each test has its own home and its own working folder."""
    monkeypatch.setenv("WORDMAP_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("GENSIM_DATA_DIR", str(tmp_path / "gensim-data"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "WORDMAP_API_KEY", "NO_COLOR", "TERM_PROGRAM"):
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    return tmp_path / "home"


@pytest.fixture(scope="session")
def sample():
    return wordmap.load("sample")


@pytest.fixture(scope="session")
def toy():
    return wordmap.load("toy")


@pytest.fixture(scope="session")
def gensim():
    pytest.importorskip("gensim", reason="gensim has no release for this Python")
    import gensim.models

    return gensim


@pytest.fixture(scope="session")
def keyed(gensim):
    def convert(space):
        vectors = gensim.models.KeyedVectors(space.dimensions)
        vectors.add_vectors(list(space.words), space.rows.copy())
        return vectors

    return convert


@pytest.fixture
def command():
    def run(*arguments, given=None, status=0):
        result = CliRunner().invoke(cli, list(map(str, arguments)), input=given, catch_exceptions=False)
        assert result.exit_code == status, result.output
        result.records = lambda: [json.loads(line) for line in result.stdout.splitlines()]
        return result

    return run


@pytest.fixture
def process():
    """Starts the real command, and ends whatever is still running afterwards."""
    started = []

    def start(*arguments, **settings):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen([sys.executable, "-m", "wordmap", *map(str, arguments)], **pipes | settings))
        return started[-1]

    yield start
    for each in started:
        each.kill()
        each.wait()


@pytest.fixture
def serve():
    """Serves a handler on loopback, and gives its address."""
    servers = []

    def start(handler):
        handler.log_message = lambda *_: None
        servers.append(server := ThreadingHTTPServer(("127.0.0.1", 0), handler))
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return f"http://127.0.0.1:{server.server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture(scope="session")
def hub():
    from huggingface_hub import HfApi

    try:
        HfApi().model_info("Xenova/all-MiniLM-L6-v2", timeout=10)
    except Exception:
        pytest.skip("huggingface.co cannot be reached")
