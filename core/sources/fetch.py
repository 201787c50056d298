"""Fetches a name of the catalogue or an address into the cache, and checks it."""

import hashlib
import os
import re
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from msgspec import Struct, structs

from wordmap.core.blocks import Block, table
from wordmap.core.errors import WordmapError, wrap_os_errors
from wordmap.core.files import HOME_ADVICE, locked
from wordmap.core.formats.sniff import sniff
from wordmap.core.progress import SILENT, Progress
from wordmap.core.result import Result
from wordmap.core.wording import byte_size, quoted

from .built_in import BUILT_IN
from .catalogue import CATALOGUE, Download, entry_named, fasttext_entry
from .downloads import download_path, downloaded, is_download, side_file, write_receipt
from .transfer import download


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
            Offer(
                e.name,
                e.shape,
                e.stated_size,
                e.provenance.licence,
                e.provenance.corpus,
                downloaded(e.name) is not None,
            )
            for e in (*CATALOGUE, fasttext_entry("LANG"))
        )
    )


def fetch(name_or_url: str, checksum: str | None = None, progress: Progress = SILENT) -> str:
    """Download unless that has been done. Gives the name that opens the file."""
    if name_or_url.startswith(("model:", "hf:")):
        return _fetch_a_model(name_or_url, progress)
    listed = entry_named(name_or_url)
    entry = listed or _entry_for(name_or_url)
    entry = structs.replace(entry, checksum=_normal(checksum) if checksum else entry.checksum)
    # Only a digest is kept, since an address can hold a key.
    address = hashlib.sha256(entry.url.encode(errors="replace")).hexdigest()
    names = [entry.name] if listed else _names_for(entry.name, address)
    with wrap_os_errors(f"keep the download in {download_path('')}", HOME_ADVICE):
        for name in names:
            with locked(
                side_file(name, "download"), partial(progress.update, f"Waiting for another download of {name}")
            ):
                if _fetch_as(structs.replace(entry, name=name), address, progress):
                    return name
    raise WordmapError(f"{download_path(names[-1])} is in the way, and wordmap did not make it; move it.")


def _fetch_a_model(text: str, progress: Progress) -> str:
    """For model:, the hub is asked anew, so this also brings a newer revision."""
    from wordmap.core.models.files import ask_the_hub

    from .source import Source

    source = Source.parse(text)
    model = source.location.removeprefix("model:")
    if source.is_model and not os.path.isdir(model):
        ask_the_hub(model, progress)
    if live := source.open(progress).live:
        live.embed(["a"], False, progress)
    return text


def _fetch_as(entry: Download, address: str, progress: Progress) -> bool:
    """False if another file has this name."""
    target = download_path(entry.name)
    part = side_file(entry.name, "part")
    # Other names are just the ending of an address, which another address may share.
    is_own_name = entry_named(entry.name) or entry.name.startswith(f"{address[:6]}-")
    is_ours = is_download(entry.name, None if is_own_name else address)
    done = downloaded(entry.name) if is_ours or is_own_name else None
    if done and _matches(done, entry.checksum, progress):
        return True
    if os.path.lexists(target) and not is_ours:
        return False
    download(entry, address, part, progress)
    try:
        _verify(entry, part, progress)
    except WordmapError:
        part.unlink()
        raise
    part.replace(target)
    write_receipt(entry.name, address)
    side_file(entry.name, "version").unlink(missing_ok=True)
    return True


def _entry_for(url: str) -> Download:
    try:
        parts = urlsplit(url)
        is_address = parts.scheme in ("http", "https") and bool(parts.hostname)
    except ValueError:
        is_address = False
    if not is_address:
        raise WordmapError(
            f"{quoted(url)} is neither in the catalogue nor a web address; run wordmap fetch to list it."
        )
    name = re.sub(r"[^\w.-]", "_", unquote(parts.path).rpartition("/")[2])[-100:].lstrip(".-")
    return Download(name or "download", url)


def _names_for(ending: str, address: str) -> list[str]:
    """An address is named by its ending, unless that is taken: two addresses may end alike."""
    distinct = f"{address[:6]}-{ending}"
    is_taken = entry_named(ending) or ending in BUILT_IN or is_download(distinct, address)
    return [distinct] if is_taken else [ending, distinct]


def _normal(checksum: str) -> str:
    found = re.fullmatch(r"(?:md5:)?([0-9a-f]{32})|(?:sha256:)?([0-9a-f]{64})", checksum.lower())
    if not found:
        raise WordmapError(f"{quoted(checksum)} is not a checksum; give an MD5 or SHA-256 digest in hexadecimal.")
    return f"md5:{found[1]}" if found[1] else f"sha256:{found[2]}"


def _matches(path: Path, checksum: str | None, progress: Progress) -> bool:
    if checksum is None:
        return True
    algorithm, wanted = checksum.split(":")
    digest = hashlib.new(algorithm, usedforsecurity=False)
    size = path.stat().st_size
    with path.open("rb") as file:
        while block := file.read(1 << 22):
            progress.update("Checking the download", file.tell(), size)
            digest.update(block)
    return digest.hexdigest() == wanted


def _verify(entry: Download, part: Path, progress: Progress) -> None:
    with part.open("rb") as file:
        sniff(file.read(4096), f"What was sent for {entry.name}")
    if not _matches(part, entry.checksum, progress):
        raise WordmapError(f"The download of {entry.name} fails its checksum and was removed; fetch it again.")
