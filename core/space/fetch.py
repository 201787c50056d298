"""Downloads, with progress, resume and checksum."""

import hashlib
import re
import time
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import requests
import urllib3
from msgspec import Struct, structs

from wordmap.core.analyses.registry import Result
from wordmap.core.errors import WordmapError, explained
from wordmap.core.files import HOME_ADVICE, locked
from wordmap.core.progress import SILENT, Progress
from wordmap.core.report.blocks import Block, table
from wordmap.core.wording import byte_size, quoted

from .catalogue import CATALOGUE, Entry, download_path, downloaded, entry_named, fasttext_entry
from .memory import BUILT_IN

_ATTEMPTS = 4
_BLOCK = 1 << 16


class Offer(Struct, frozen=True):
    name: str
    shape: str
    size: int | None
    licence: str
    corpus: str
    downloaded: bool


class Catalogue(Result, frozen=True):
    offers: tuple[Offer, ...]

    def blocks(self) -> list[Block]:
        rows = [
            (
                e.name,
                e.shape,
                byte_size(e.size) if e.size else "varies",
                e.licence,
                e.corpus,
                "yes" if e.downloaded else "",
            )
            for e in self.offers
        ]
        caption = "wordmap fetch NAME downloads one. For fastText, put a language code such as fr in place of LANG."
        return [table("", ["name", "words × dimensions", "size", "licence", "corpus", "here"], rows, caption)]

    def records(self) -> list[dict[str, Any]]:
        return [structs.asdict(offer) for offer in self.offers]


def listing() -> Catalogue:
    return Catalogue(
        tuple(
            Offer(e.name, e.shape, e.size, e.provenance.licence, e.provenance.corpus, downloaded(e.name) is not None)
            for e in (*CATALOGUE, fasttext_entry("LANG"))
        )
    )


def fetch(name_or_url: str, checksum: str | None = None, progress: Progress = SILENT) -> str:
    """Download unless that has been done. Gives the name that opens the file."""
    entry = entry_named(name_or_url) or _entry_for(name_or_url)
    checksum = _normal(checksum) if checksum else entry.checksum
    target = download_path(entry.name)
    with (
        explained(f"keep the download in {target.parent}", HOME_ADVICE),
        locked(_beside(target, "download"), lambda: progress.update(f"Waiting for another download of {entry.name}")),
    ):
        if (done := downloaded(entry.name)) and _matches(done, checksum, progress):
            return entry.name
        part = _beside(target, "part")
        _download(entry, part, progress)
        try:
            _verify(entry, part, checksum, progress)
            part.replace(target)
        except WordmapError:
            part.unlink()
            raise
        _beside(target, "version").unlink(missing_ok=True)
    return entry.name


def _beside(target: Path, suffix: str) -> Path:
    """Hidden, so that it is never taken for a finished download."""
    return target.with_name(f".{target.name.lstrip('.').removesuffix('.part')}.{suffix}")


def _entry_for(url: str) -> Entry:
    if not re.match(r"https?://[^/\s\[\]]|https?://\[[0-9a-f:]+\]", url):
        raise WordmapError(
            f"{quoted(url)} is neither in the catalogue nor a web address; run wordmap fetch to list it."
        )
    name = re.sub(r"[^\w.-]", "_", unquote(urlsplit(url).path).rpartition("/")[2])[-100:].lstrip(".-") or "download"
    # Two addresses may end alike. Only a digest is kept, since an address can hold a key.
    digest = hashlib.sha256(url.encode(errors="replace")).hexdigest()
    owner = _beside(download_path(name), "address")
    with explained(f"keep the download in {owner.parent}", HOME_ADVICE):
        if entry_named(name) or name in BUILT_IN or (owner.exists() and owner.read_text() != digest):
            return Entry(f"{digest[:6]}-{name}", url)
        owner.parent.mkdir(parents=True, exist_ok=True)
        owner.write_text(digest)
    return Entry(name, url)


def _normal(checksum: str) -> str:
    found = re.fullmatch(r"(?:md5:)?([0-9a-f]{32})|(?:sha256:)?([0-9a-f]{64})", checksum.lower())
    if not found:
        raise WordmapError(f"{quoted(checksum)} is not a checksum; give an MD5 or SHA-256 digest in hexadecimal.")
    return f"md5:{found[1]}" if found[1] else f"sha256:{found[2]}"


def _matches(path: Path, checksum: str | None, progress: Progress) -> bool:
    if checksum is None:
        return True
    algorithm, wanted = checksum.split(":")
    digest, size = hashlib.new(algorithm, usedforsecurity=False), path.stat().st_size
    with path.open("rb") as file:
        while block := file.read(1 << 22):
            progress.update("Checking the download", file.tell(), size)
            digest.update(block)
    return digest.hexdigest() == wanted


def _verify(entry: Entry, part: Path, checksum: str | None, progress: Progress) -> None:
    from wordmap.core.formats.sniff import sniff

    with part.open("rb") as file:
        sniff(file.read(4096), f"What was sent for {entry.name}")
    if not _matches(part, checksum, progress):
        raise WordmapError(f"The download of {entry.name} fails its checksum and was removed; fetch it again.")


def _download(entry: Entry, part: Path, progress: Progress) -> None:
    """Attempts that bring new bytes are free; after a few that bring none, give up and keep what there is."""
    failures = furthest = 0
    while True:
        try:
            return _continue(entry, part, progress)
        except requests.HTTPError as error:
            status = error.response.status_code if error.response is not None else 0
            cause = f"the server answered {status}"
            if status < 500 and status != 429:
                raise WordmapError(f"Cannot download {entry.name}: {cause}; check the address.") from None
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            cause = f"the connection failed: {type(error).__name__}"
        size = part.stat().st_size if part.exists() else 0
        failures, furthest = (0, size) if size > furthest else (failures + 1, furthest)
        if failures >= _ATTEMPTS:
            raise WordmapError(f"Cannot download {entry.name} ({cause}); check the network and fetch again to resume.")
        progress.update(f"Trying {entry.name} again")
        time.sleep(0.2 * failures)


def _continue(entry: Entry, part: Path, progress: Progress) -> None:
    version = _beside(part, "version")
    known = version.read_text() if version.exists() else ""
    # With neither a validator nor a checksum, nothing would show that the two halves are of different files.
    start = part.stat().st_size if part.exists() and (known or entry.checksum) else 0
    headers = {"Accept-Encoding": "identity"}
    if start:
        headers |= {"Range": f"bytes={start}-"} | ({"If-Range": known} if known else {})
    with requests.get(entry.url, headers=headers, stream=True, timeout=30) as response:
        is_rest = response.headers.get("Content-Range", "").startswith(f"bytes {start}-")
        if start and (response.status_code == 416 or (response.status_code == 206 and not is_rest)):
            part.unlink()
            return _continue(entry, part, progress)
        response.raise_for_status()
        start = start if response.status_code == 206 else 0
        sent = response.headers.get("Content-Length", "")
        total = start + int(sent) if sent.isdecimal() else entry.size or 0
        label = f"Downloading {entry.name}" + (f" ({byte_size(total)})" if total else "")
        with part.open("ab" if start else "wb") as file:
            version.write_text(response.headers.get("ETag") or response.headers.get("Last-Modified") or "")
            # As sent: a server that calls a .gz file "gzip-encoded" must not change its checksum.
            while block := response.raw.read1(_BLOCK, decode_content=False):
                file.write(block)
                progress.update(label, file.tell(), total)
    return None
