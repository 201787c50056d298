"""An OpenAI-compatible embeddings endpoint. Every answer is kept at once, so nothing is paid for twice."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from wordmap.core.errors import WordmapError, needs, wrap_os_errors
from wordmap.core.files import HOME_ADVICE, cache_folder, make_private_folder
from wordmap.core.jobs import spans
from wordmap.core.progress import Progress
from wordmap.core.wording import counted, quoted, shortened

from .backend import Flaw, Passage, Vectors, whole_texts

ANSWERS_FILE = "answers.sqlite"
OPENAI = "https://api.openai.com/v1"
MOST_INPUTS = 2048
# The limit is 300,000 tokens a request, and no token is shorter than a byte.
MOST_BYTES = 300_000
RETRIES = 6
_NO_QUOTA = "insufficient_quota"
_CONTROL_TEXT = "test"
_REFUSALS = (400, 413, 422)
"""What servers answer to too many texts at once, and to one that is too long."""


class _Refused(Exception):
    """The server will not take these texts, but may take others."""


class Endpoint:
    def __init__(self, url: str | None, model: str) -> None:
        with needs("embed", "An embeddings endpoint"):
            import openai

        configured = os.environ.get("OPENAI_BASE_URL") or OPENAI
        self._url = (url or configured).rstrip("/").removesuffix("/embeddings")
        self._model = model
        self._openai = openai
        try:
            address = urlsplit(self._url)
            is_address = address.scheme in ("http", "https") and address.hostname and address.port != 0
        except ValueError:
            is_address = False
        if not is_address or not self._url.isprintable():
            raise WordmapError("The endpoint is not a web address; give one such as http://localhost:11434/v1.")
        self.host = address.netloc.rpartition("@")[2]
        # OpenAI's key goes only where the environment says that it belongs.
        is_its_home = address[:2] == urlsplit(configured)[:2]
        self._key = os.environ.get("WORDMAP_API_KEY") or (os.environ.get("OPENAI_API_KEY") if is_its_home else None)
        if not self._key and self._url == OPENAI:
            raise WordmapError("OpenAI needs a key; set OPENAI_API_KEY in the environment.")
        self._most_inputs = MOST_INPUTS
        self._refused: dict[str, str] = {}
        self._size = 0
        """Of one vector, in bytes."""

    @property
    def first_cause(self) -> str:
        """Why a text was refused, if one was."""
        return next(iter(self._refused.values()), "")

    def send(self, texts: Sequence[str], progress: Progress, announce: Callable[[str], None]) -> None:
        """Those that have no answer yet. `announce` hears of them first, and may raise to stop that."""
        with self._answers_kept() as kept:
            waiting = [text for text in texts if text not in self._refused and _kept(kept, text) is None]
            earlier = f"; {len(texts) - len(waiting):,} were answered before" if len(waiting) < len(texts) else ""
            if waiting:
                announce(f"Sending {counted(len(waiting), 'text')} to {self._model} at {self.host}{earlier}.")
                self._send(waiting, kept, progress)
            self._size = self._size or len(next(filter(None, (_kept(kept, text) for text in texts)), b""))
        if not self._size:
            text = next(iter(self._refused))
            raise WordmapError(
                f"{self.host} refused every text, first {quoted(text)} ({self.first_cause}); shorten them."
            )

    def embed(self, passages: Sequence[Passage], prompt: str, progress: Progress) -> Vectors:
        texts = whole_texts(passages, "An endpoint")
        self.send(texts, progress, lambda _: None)
        with self._answers_kept() as kept:
            vectors = [_kept(kept, text) or bytes(self._size) for text in texts]
        if {len(vector) for vector in vectors} != {self._size}:
            raise WordmapError("The endpoint's vectors differ in size; run wordmap cache clear embeddings.")
        flaws: dict[int, Flaw] = {place: "refused" for place, text in enumerate(texts) if text in self._refused}
        return Vectors(np.frombuffer(b"".join(vectors), "<f4").reshape(len(texts), 1, -1), flaws)

    @contextmanager
    def _answers_kept(self) -> Iterator[sqlite3.Connection]:
        name = hashlib.sha256(f"{self._url} {self._model}".encode()).hexdigest()[:16]
        folder = cache_folder("embeddings") / name
        with wrap_os_errors(f"keep the answers in {folder}", HOME_ADVICE):
            make_private_folder(folder)
            (folder / ANSWERS_FILE).touch(0o600)
            (folder / "name").write_text(f"{self._model} at {self.host}", encoding="utf-8")
        try:
            with closing(sqlite3.connect(folder / ANSWERS_FILE, timeout=60)) as kept:
                kept.execute("create table if not exists answers (text blob primary key, vector blob)")
                yield kept
        except sqlite3.Error as error:
            raise WordmapError(f"Cannot keep the answers ({error}); {HOME_ADVICE}.") from None

    def _send(self, texts: list[str], kept: sqlite3.Connection, progress: Progress) -> None:
        # The client waits and retries on rate limits, as long as the server's Retry-After says.
        connection = self._openai.DefaultHttpxClient(event_hooks={"response": [_give_up_without_quota]})
        settings: dict[str, Any] = {"base_url": self._url, "api_key": self._key or "none", "max_retries": RETRIES}
        done = 0
        with self._openai.OpenAI(**settings, http_client=connection) as client:
            for batch in _batches(texts):
                progress.update(f"Embedding at {self.host}", done, len(texts))
                for answered, vectors in self._answers(client, batch):
                    with kept:
                        rows = zip(map(_digest, answered), vectors, strict=True)
                        kept.executemany("replace into answers values (?, ?)", rows)
                    done += len(answered)
                    progress.update(f"Embedding at {self.host}", done, len(texts))

    def _answers(self, client: Any, batch: list[str]) -> Iterator[tuple[list[str], list[bytes]]]:
        """Texts with their vectors, a request at a time.

        A refused batch is halved. That ends either in a size that the server takes, or in the text that is to blame.
        """
        if len(batch) > self._most_inputs:
            for span in spans(len(batch), self._most_inputs):
                yield from self._answers(client, batch[span])
            return
        try:
            yield batch, self._ask(client, batch)
        except _Refused as refusal:
            if len(batch) == 1:
                self._set_aside(client, batch[0], str(refusal))
                return
            refused_before = len(self._refused)
            half = (len(batch) + 1) // 2
            yield from self._answers(client, batch[:half])
            yield from self._answers(client, batch[half:])
            if len(self._refused) == refused_before:
                self._most_inputs = min(self._most_inputs, half)

    def _set_aside(self, client: Any, text: str, cause: str) -> None:
        """A text is to blame only if the server takes another."""
        try:
            self._ask(client, [_CONTROL_TEXT])
        except _Refused:
            raise WordmapError(f"{self.host} takes no text ({cause}); check the model and the account.") from None
        self._refused[text] = cause

    def _ask(self, client: Any, batch: list[str]) -> list[bytes]:
        try:
            answers = client.embeddings.create(model=self._model, input=batch).data
            # Gemini leaves out an index that is 0.
            vectors = {each.index or 0: np.array(each.embedding, "<f4") for each in answers}
            if len(answers) != len(batch) or not all(len(vector) for vector in vectors.values()):
                raise ValueError("not one vector a text")
            return [vectors[index].tobytes() for index in range(len(batch))]
        except self._openai.OpenAIError as error:
            raise self._failure(error) from None
        except (ValueError, TypeError, AttributeError, KeyError):
            raise WordmapError(f"The answer of {self.host} is not a list of embeddings; check the address.") from None

    def _failure(self, error: Any) -> Exception:
        status = getattr(error, "status_code", None)
        # A refusal may quote the key; one of status 401 may quote a part of it.
        said = shortened(str(error).replace(self._key, "…") if self._key else str(error), 200).rstrip(".")
        if status in _REFUSALS:
            return _Refused(said)
        if status == 401:
            said = "it refused the key"
            advice = "check OPENAI_API_KEY or WORDMAP_API_KEY"
        elif status == 403:
            advice = f"check that you may use the model {self._model}"
        elif status == 404:
            advice = "check the address and the model's name"
        elif getattr(error, "code", None) == _NO_QUOTA:
            said = "the account's quota is used up"
            advice = "add credit, and run the same command again to resume"
        else:
            advice = "run the same command again to resume"
        return WordmapError(f"The endpoint at {self.host} failed ({said}); {advice}.")


def _give_up_without_quota(response: Any) -> None:
    """That has the status of a rate limit, but no waiting helps."""
    if response.status_code == 429 and _NO_QUOTA.encode() in response.read():
        response.headers["x-should-retry"] = "false"


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="replace")).digest()


def _kept(kept: sqlite3.Connection, text: str) -> bytes | None:
    found = kept.execute("select vector from answers where text = ?", [_digest(text)]).fetchone()
    return bytes(found[0]) if found else None


def _batches(texts: list[str]) -> Iterator[list[str]]:
    batch = list[str]()
    size = 0
    for text in texts:
        length = len(text.encode(errors="replace"))
        if batch and (len(batch) == MOST_INPUTS or size + length > MOST_BYTES):
            yield batch
            batch = []
            size = 0
        batch.append(text)
        size += length
    yield batch
