"""Small files, and a server of them, that the tests of several folders use."""

import hashlib
import io
import zipfile
from http.server import BaseHTTPRequestHandler

import numpy as np

CONTENT = "".join(f"w{i} {i} 1 2\n" for i in range(30_000)).encode()


WORDS = ["fern", "moss", "null", "007", "élan", "reed"]
ROWS = np.round(np.random.default_rng(0).uniform(-1, 1, (6, 3)), 4)


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def flaky(content=CONTENT, most=10**9, ranges=True):
    class Handler(BaseHTTPRequestHandler):
        starts, body = list(), content  # noqa: C408

        def do_GET(self):
            tag = f'"{hashlib.md5(self.body).hexdigest()}"'
            resumes = ranges and "Range" in self.headers and self.headers.get("If-Range", tag) == tag
            self.starts.append(start := int(self.headers["Range"][6:-1]) if resumes else 0)
            self.send_response(404 if "missing" in self.path else 206 if resumes else 200)
            self.send_header("Content-Length", len(self.body) - start)
            self.send_header("Content-Range", f"bytes {start}-{len(self.body) - 1}/{len(self.body)}")
            self.send_header("ETag", tag)
            self.end_headers()
            self.wfile.write(self.body[start : start + most])

    return Handler


def lines(form, separator=" ", words=WORDS, decimal="."):
    numbers = [separator.join(f"{value:.4f}".replace(".", decimal) for value in row) for row in ROWS]
    return "".join(
        form.format(w=word, v=values, i=i) for i, (word, values) in enumerate(zip(words, numbers, strict=True))
    )


PLAIN = lines("{w} {v}\n")
