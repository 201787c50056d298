"""One file over HTTP, resumed after every break."""

import re
import time
from contextlib import suppress
from pathlib import Path

import msgspec
import requests
import urllib3
from msgspec import Struct

from wordmap.core.errors import WordmapError
from wordmap.core.progress import Progress
from wordmap.core.wording import byte_size

from .catalogue import Download

_ATTEMPTS = 4
_BLOCK = 1 << 16
_LONGEST_WAIT = 120
_CONTENT_RANGE = re.compile(r"bytes (?:(\d+)-\d+|\*)/(?:(\d+)|\*)")


class _Version(Struct, frozen=True):
    """Which file the bytes so far belong to. Halves of two files must never be joined."""

    address: str
    etag: str = ""
    modified: str = ""
    size: int | None = None

    @property
    def if_range(self) -> str:
        """A server must ignore the range if this is a weak tag (RFC 9110, 13.1.5)."""
        if self.etag.startswith("W/"):
            return ""
        return self.etag or self.modified

    def contradicts(self, other: "_Version") -> bool:
        pairs = ((self.etag, other.etag), (self.modified, other.modified), (self.size, other.size))
        return any(ours and theirs and ours != theirs for ours, theirs in pairs)


def download(entry: Download, address: str, part: Path, progress: Progress) -> None:
    """Fill `part`. Attempts that bring new bytes are free; after a few that bring none, give up and keep the rest."""
    failures = furthest = 0
    while True:
        wait = 0.0
        try:
            if _continue(entry, address, part, progress):
                return
            cause = "the server sent only a part"
        except requests.HTTPError as error:
            assert error.response is not None
            cause = f"the server answered {error.response.status_code}"
            wait = _asked_wait(error.response)
            if error.response.status_code < 500 and error.response.status_code not in (408, 429):
                raise WordmapError(f"Cannot download {entry.name}: {cause}; check the address.") from None
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            cause = f"the connection failed: {type(error).__name__}"
        except ValueError:
            raise WordmapError(f"The server of {entry.name} points to no valid address; check the link.") from None
        if wait > _LONGEST_WAIT:
            raise WordmapError(f"The server of {entry.name} is busy; fetch it again in {wait / 60:.0f} minutes.")
        size = part.stat().st_size if part.exists() else 0
        failures = 0 if size > furthest else failures + 1
        furthest = max(size, furthest)
        if failures >= _ATTEMPTS:
            raise WordmapError(f"Cannot download {entry.name} ({cause}); check the network and fetch again to resume.")
        until = time.monotonic() + max(wait, 0.2 * failures)
        while time.monotonic() < until:
            progress.update(f"Waiting to try {entry.name} again")
            time.sleep(0.05)


def _asked_wait(response: requests.Response) -> float:
    """The seconds that Retry-After asks for."""
    with suppress(urllib3.exceptions.InvalidHeader, OverflowError, ValueError):
        return urllib3.Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
    return 0


def _known_version(path: Path, address: str) -> _Version:
    with suppress(OSError, msgspec.DecodeError):
        known = msgspec.json.decode(path.read_bytes(), type=_Version)
        if known.address == address:
            return known
    return _Version(address)


def _continue(entry: Download, address: str, part: Path, progress: Progress) -> bool:
    """One request for what is missing. Gives whether the file is then whole."""
    version_file = part.with_suffix(".version")
    known = _known_version(version_file, address)
    # With no tag, date or checksum, nothing would show that the file has changed meanwhile.
    can_resume = part.exists() and (known.etag or known.modified or entry.checksum)
    start = part.stat().st_size if can_resume else 0
    headers = {"Accept-Encoding": "identity"}
    if start:
        headers |= {"Range": f"bytes={start}-"} | ({"If-Range": known.if_range} if known.if_range else {})
    with requests.get(entry.url, headers=headers, stream=True, timeout=30) as response:
        first_byte, size = _extent(response)
        sent = _Version(address, response.headers.get("ETag", ""), response.headers.get("Last-Modified", ""), size)
        if start and response.status_code == 416:
            # Nothing lies past our last byte: either we have it all, or the file has shrunk.
            if start == (size or known.size or entry.size) and not known.contradicts(sent):
                return True
            part.unlink()
            return False
        response.raise_for_status()
        if response.status_code != 206:
            start = 0
        elif first_byte != start or (start and known.contradicts(sent)):
            part.unlink(missing_ok=True)
            return False
        total = size or entry.size or 0
        label = f"Downloading {entry.name}" + (f" ({byte_size(total)})" if total else "")
        part.touch(0o600)
        with part.open("ab" if start else "wb") as file:
            if not start:
                version_file.write_bytes(msgspec.json.encode(sent))
            # As sent: a server that calls a .gz file "gzip-encoded" must not change its checksum.
            while block := response.raw.read1(_BLOCK, decode_content=False):
                file.write(block)
                progress.update(label, file.tell(), total)
            # Of a part whose whole is not stated, only a further request can tell.
            return response.status_code != 206 or file.tell() == (size or known.size)


def _extent(response: requests.Response) -> tuple[int | None, int | None]:
    """Where the reply's bytes begin, and the size of the whole file, as far as it says."""
    if response.status_code not in (206, 416):
        length = response.headers.get("Content-Length", "")
        return 0, int(length) if length.isdecimal() else None
    found = _CONTENT_RANGE.fullmatch(response.headers.get("Content-Range", ""))
    first_byte, size = found.groups() if found else (None, None)
    return int(first_byte) if first_byte else None, int(size) if size else None
