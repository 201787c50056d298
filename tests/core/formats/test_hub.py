"""hf: sources, against a stand-in for the hub on loopback."""

import json
import os
import shutil
import subprocess
import sys
from http.server import BaseHTTPRequestHandler

import numpy as np
import pytest
from safetensors.numpy import save

FILES = {
    "config.json": b"{}",
    "vocab.txt": "".join(f"w{row}\n" for row in range(30_000)).encode(),
    "model.safetensors": save({"wte.weight": np.ones((30_000, 200), np.float32)}),
}


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        content = FILES.get(self.path.rpartition("/")[2], b"")
        status, headers = 200, {"X-Repo-Commit": "a" * 40, "ETag": f'"{len(content):064x}"'}
        if self.path.startswith("/api/models/") and "xet" not in self.path:
            content = json.dumps({"id": "o/m", "sha": "a" * 40, "siblings": [{"rfilename": n} for n in FILES]}).encode()
        elif "gated" in self.path:
            status, headers = 401, {"X-Error-Code": "GatedRepo"}
        elif self.path.endswith("safetensors"):
            # As the real hub does, it offers the weights through Xet too.
            headers |= {"X-Xet-Hash": "b" * 64, "X-Xet-Refresh-Route": f"http://{self.headers['Host']}/api/xet"}
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(content)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content if self.command == "GET" else b"")

    do_HEAD = do_GET


@pytest.fixture
def python(serve, tmp_path):
    """The client reads its settings when it is imported, so each use is a process."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment |= {"HF_ENDPOINT": serve(Hub), "HF_HOME": str(tmp_path / "hf"), "HF_HUB_DISABLE_TELEMETRY": "1"}
    environment["HF_HUB_DISABLE_XET"] = "1"

    def run(code, **changes):
        command = [sys.executable, "-c", f"import wordmap\n{code}"]
        settings = {name: value for name, value in (environment | changes).items() if value is not None}
        done = subprocess.run(command, env=settings, capture_output=True, text=True, timeout=60)
        return done.stdout + done.stderr

    return run


def test_a_gated_model_says_how_to_get_in(python):
    assert "accept its licence" in python("wordmap.load('hf:owner/gated')")


def test_the_command_downloads_without_xet_which_cannot_be_cancelled(python):
    command = "import sys, wordmap.cli.main as cli; sys.argv[1:] = ['info', 'hf:owner/model']; cli.main()"
    assert "30,000 words" in python(command, HF_HUB_DISABLE_XET=None)


def test_a_download_states_its_size_first_and_can_be_cancelled(python, tmp_path):
    listener = "lambda label, share: 'safetensors' in label and (print(label, share), share and progress.cancel())"
    said = python(f"progress = wordmap.Progress({listener})\nwordmap.load('hf:owner/model', progress=progress)")
    assert said.startswith("Downloading model.safetensors (24 MB) 0.0") and "Cancelled" in said
    assert not list(tmp_path.rglob("model.safetensors"))


def test_a_store_outlives_the_clients_cache(python, tmp_path):
    assert python("print(len(wordmap.load('hf:owner/model')))") == "30000\n"
    shutil.rmtree(tmp_path / "hf")
    assert python("print(len(wordmap.load('hf:owner/model')))", HF_HUB_OFFLINE="1") == "30000\n"
