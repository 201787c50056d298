"""An OpenAI-compatible embeddings endpoint. Every answer is kept at once, so nothing is paid for twice."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from wordmap.core.errors import WordmapError, explained, needs
from wordmap.core.files import HOME_ADVICE, cache_folder, make_private_folder
from wordmap.core.jobs import spans
from wordmap.core.progress import Progress
from wordmap.core.space.provenance import Provenance
from wordmap.core.space.reading import Chunk, Reading
from wordmap.core.wording import counted, quoted, shortened

from .encoder import MARKED

OPENAI = "https://api.openai.com/v1"
MOST_INPUTS = 2048
# The limit is 300,000 tokens a request, and no token is shorter than a byte.
MOST_BYTES = 300_000
RETRIES = 6


class Endpoint:
    def __init__(self, url: str | None, model: str) -> None:
        with needs("embed", "An embeddings endpoint"):
            import openai

        configured = os.environ.get("OPENAI_BASE_URL") or OPENAI
        self._url, self._model, self._openai = (
            (url or configured).rstrip("/").removesuffix("/embeddings"),
            model,
            openai,
        )
        address = urlsplit(self._url)
        if address.scheme not in ("http", "https") or not address.hostname:
            raise WordmapError("The endpoint is not a web address; give one such as http://localhost:11434/v1.")
        self._host = address.netloc.rpartition("@")[2]
        # OpenAI's key goes only where the environment says that it belongs.
        is_its_home = address[:2] == urlsplit(configured)[:2]
        self._key = os.environ.get("WORDMAP_API_KEY") or (os.environ.get("OPENAI_API_KEY") if is_its_home else None)
        if not self._key and self._url == OPENAI:
            raise WordmapError("OpenAI needs a key; set OPENAI_API_KEY in the environment.")

    def read(self, texts: Sequence[str], origin: str, progress: Progress, announce: Callable[[str], None]) -> Reading:
        marked = [text for text in texts if (mark := MARKED.fullmatch(text)) and (mark[1] or mark[3])]
        notes = (
            [f"Only a local model can embed a marked word, so {quoted(marked[0])} was sent as it is."] if marked else []
        )
        recipe = f"Embedded {origin} through the endpoint at {self._host}."
        provenance = Provenance(origin=f"the model {self._model}", order="arbitrary", recipe=(recipe,))
        return Reading(chunks=self._chunks(texts, progress, announce), provenance=provenance, notes=notes)

    def _chunks(self, texts: Sequence[str], progress: Progress, announce: Callable[[str], None]) -> Iterator[Chunk]:
        name = hashlib.sha256(f"{self._url} {self._model}".encode()).hexdigest()[:16]
        folder = cache_folder("embeddings") / name
        with explained(f"keep the answers in {folder}", HOME_ADVICE):
            make_private_folder(folder)
            (folder / "answers.sqlite").touch(0o600)
            (folder / "name").write_text(f"{self._model} at {self._host}", encoding="utf-8")
        try:
            with closing(sqlite3.connect(folder / "answers.sqlite", timeout=60)) as kept:
                kept.execute("create table if not exists answers (text blob primary key, vector blob)")
                waiting = [text for text in texts if _kept(kept, text) is None]
                earlier = f"; {len(texts) - len(waiting):,} were answered before" if len(waiting) < len(texts) else ""
                if waiting:
                    announce(f"Sending {counted(len(waiting), 'text')} to {self._model} at {self._host}{earlier}.")
                    self._send(waiting, kept, progress)
                size = len(_kept(kept, texts[0]) or b"")
                for span in spans(len(texts), 1024):
                    vectors = [_kept(kept, text) or b"" for text in texts[span]]
                    if {len(vector) for vector in vectors} != {size}:
                        raise WordmapError("The endpoint's vectors differ in size; run wordmap cache clear embeddings.")
                    yield Chunk(texts[span], np.frombuffer(b"".join(vectors), "<f4").reshape(len(vectors), -1))
        except sqlite3.Error as error:
            raise WordmapError(f"Cannot keep the answers ({error}); {HOME_ADVICE}.") from None

    def _send(self, texts: list[str], kept: sqlite3.Connection, progress: Progress) -> None:
        # The client waits and retries on rate limits, as long as the server's Retry-After says.
        with self._openai.OpenAI(base_url=self._url, api_key=self._key or "none", max_retries=RETRIES) as client:
            done = 0
            for batch in _batches(texts):
                progress.update(f"Embedding at {self._host}", done, len(texts))
                with kept:
                    kept.executemany(
                        "replace into answers values (?, ?)",
                        zip(map(_digest, batch), self._ask(client, batch), strict=True),
                    )
                done += len(batch)

    def _ask(self, client: Any, batch: list[str]) -> list[bytes]:
        try:
            answers = sorted(client.embeddings.create(model=self._model, input=batch).data, key=lambda each: each.index)
            if [each.index for each in answers] != list(range(len(batch))) or not all(
                each.embedding for each in answers
            ):
                raise ValueError("not one vector a text")
            return [np.array(each.embedding, "<f4").tobytes() for each in answers]
        except self._openai.OpenAIError as error:
            status = getattr(error, "status_code", None)
            # A refusal may quote the key, or a part of it.
            said = str(error).replace(self._key, "…") if self._key else str(error)
            cause = "it refused the key" if status in (401, 403) else shortened(said, 200).rstrip(".")
        except (ValueError, TypeError, AttributeError):
            cause = "its answer is not a list of embeddings"
        raise WordmapError(f"The endpoint at {self._host} failed ({cause}); run the same command again to resume.")


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="replace")).digest()


def _kept(kept: sqlite3.Connection, text: str) -> bytes | None:
    found = kept.execute("select vector from answers where text = ?", [_digest(text)]).fetchone()
    return bytes(found[0]) if found else None


def _batches(texts: list[str]) -> Iterator[list[str]]:
    batch, size = list[str](), 0
    for text in texts:
        length = len(text.encode(errors="replace"))
        if batch and (len(batch) == MOST_INPUTS or size + length > MOST_BYTES):
            yield batch
            batch, size = [], 0
        batch.append(text)
        size += length
    yield batch
