import hashlib
import time
from http.server import BaseHTTPRequestHandler

import pytest
from msgspec import structs
from sample_files import CONTENT, flaky

import wordmap
from wordmap.core.errors import Cancelled
from wordmap.core.sources import catalogue, downloads


def test_a_download_resumes_and_opens_by_name(serve, command, monkeypatch):
    address = serve(handler := flaky(most=200_000))
    entry = structs.replace(
        catalogue.CATALOGUE[0], url=f"{address}/x", checksum=f"md5:{hashlib.md5(CONTENT).hexdigest()}"
    )
    monkeypatch.setattr(catalogue, "CATALOGUE", [entry])
    with pytest.raises(wordmap.WordmapError, match="run wordmap fetch"):
        wordmap.load(entry.name)
    assert command("fetch", entry.name).stdout == f"{entry.name}\n"
    command("fetch", entry.name)
    assert handler.starts == [0, 200_000, 400_000]
    assert (len(wordmap.load(entry.name)), wordmap.load(entry.name).provenance.licence) == (30_000, "PDDL")


def test_halves_of_two_versions_are_never_joined(serve):
    address = serve(handler := flaky()) + "/v.txt"
    progress = wordmap.Progress(lambda *_: progress.cancel())
    with pytest.raises(Cancelled):
        wordmap.fetch(address, progress=progress)
    handler.body = CONTENT.replace(b"w", b"x")
    assert downloads.downloaded(wordmap.fetch(address)).read_bytes() == handler.body


def test_two_addresses_with_one_ending_stay_apart(serve):
    names = [wordmap.fetch(serve(flaky(content)) + "/v.txt?key=secret") for content in (b"a 1 2\n", b"b 1 2\n")]
    assert [wordmap.load(name).words[0] for name in names] == ["a", "b"]


class Misdirecting(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(302)
        self.send_header("Location", "http://[127.0.0.1/v.txt")
        self.end_headers()


@pytest.mark.parametrize(
    ("handler", "path", "checksum", "cause"),
    [
        (flaky(), "/v.txt", "0" * 64, "fails its checksum"),
        (flaky(), "/missing", None, "404"),
        (Misdirecting, "/v.txt", None, "no valid address"),
        (flaky(b"<!DOCTYPE html>"), "/v.txt", None, "web page"),
        (flaky(most=1000, ranges=False), "/v.txt", None, "connection failed"),
    ],
)
def test_a_bad_download_is_not_kept(serve, handler, path, checksum, cause):
    with pytest.raises(wordmap.WordmapError, match=cause):
        wordmap.fetch(serve(handler) + path, checksum)
    assert downloads.downloaded(path[1:]) is None


def test_the_catalogue_is_listed(command):
    assert "glove-wiki-gigaword-50 400,000 × 50 69 MB PDDL" in " ".join(command("fetch").stdout.split())


def ranged(most=10**9, tag='"v1"', refusals=()):
    """Follows RFC 9110, and sends at most so many bytes of a range. It breaks off a whole file after 100,000."""

    class Handler(BaseHTTPRequestHandler):
        starts, waiting, whole = list(), list(refusals), False  # noqa: C408

        def do_GET(self):
            condition = self.headers.get("If-Range")
            resumes = "Range" in self.headers and (condition is None or (condition == tag and tag[:2] != "W/"))
            self.starts.append(start := int(self.headers["Range"][6:-1]) if resumes else 0)
            body, headers = CONTENT[start : start + most] if resumes else CONTENT, {"ETag": tag}
            status = 206 if resumes else 200
            if self.waiting:
                status, body, headers = 429, b"", {"Retry-After": self.waiting.pop()}
            elif start >= len(CONTENT):
                status, headers["Content-Range"] = 416, f"bytes */{len(CONTENT)}"
            elif resumes:
                headers["Content-Range"] = f"bytes {start}-{start + len(body) - 1}/{len(CONTENT)}"
            self.send_response(status)
            for name, value in {**headers, "Content-Length": len(body)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body if resumes or self.whole else body[:100_000])

    return Handler


def fetched(address):
    return downloads.downloaded(wordmap.fetch(address)).read_bytes()


def test_a_range_that_is_shorter_than_the_rest_is_continued(serve):
    assert fetched(serve(handler := ranged(most=150_000)) + "/v.txt") == CONTENT
    assert handler.starts == [0, 100_000, 250_000, 400_000]


def test_a_weak_tag_resumes_too(serve):
    assert fetched(serve(handler := ranged(tag='W/"v1"')) + "/v.txt") == CONTENT
    assert handler.starts == [0, 100_000]


def test_a_part_that_is_already_whole_is_kept(serve):
    address = serve(handler := ranged()) + "/v.txt"
    progress = wordmap.Progress(lambda label, share: (share == 1 and progress.cancel()) or progress.check())
    with pytest.raises(Cancelled):
        wordmap.fetch(address, progress=progress)
    assert fetched(address) == CONTENT
    assert handler.starts == [0, 100_000, len(CONTENT)]


def test_a_server_that_asks_for_a_pause_gets_it(serve):
    started = time.monotonic()
    assert fetched(serve(ranged(refusals=["1"])) + "/v.txt") == CONTENT
    assert time.monotonic() - started >= 1
    with pytest.raises(wordmap.WordmapError, match="again in 60 minutes"):
        wordmap.fetch(serve(ranged(refusals=["3600"])) + "/w.txt")


def test_the_users_own_download_is_neither_taken_nor_replaced_nor_cleared(serve, home, command):
    (theirs := home / "downloads" / "v.txt").parent.mkdir(parents=True)
    theirs.write_text("mine 1 2\n")
    name = wordmap.fetch(serve(flaky()) + "/v.txt")
    assert len(wordmap.load(name)) == 30_000
    command("cache", "clear", "v.txt", status=1)
    command("cache", "clear")
    assert theirs.read_text() == "mine 1 2\n" and downloads.downloaded(name) is None


def test_a_file_that_took_a_downloads_name_is_not_cleared(serve, command):
    path = downloads.downloaded(wordmap.fetch(serve(flaky()) + "/v.txt"))
    path.write_text("edited 1 2\n")
    command("cache", "clear", "downloads")
    assert path.exists()


def test_a_file_that_is_only_named_like_a_download_is_not_cleared(serve, command, home):
    wordmap.fetch(serve(flaky()) + "/v.txt")
    theirs = [home / "downloads" / name for name in ("202401-v.txt", "fasttext-cc-fr", "glove.2024.dolma.300d")]
    for path in theirs:
        path.write_text("mine")
    assert "Removed 1 item" in command("cache", "clear").stderr and all(path.exists() for path in theirs)
