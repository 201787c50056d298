"""Embeds words, phrases or sentences with a modern model."""

from collections.abc import Callable, Sequence
from pathlib import Path

from wordmap.core.errors import WordmapError
from wordmap.core.files import user_path
from wordmap.core.formats.rows import is_number, lines_of, read_lines
from wordmap.core.formats.write import check_target
from wordmap.core.progress import Progress
from wordmap.core.space.source import open_source
from wordmap.core.wording import counted

from .scratch import Made, save_made, scratch_folder

_SNIFFED_BYTES = 1 << 16


def read_texts(source: str, progress: Progress) -> tuple[Sequence[str], str]:
    """The lines of a list, or the vocabulary of a space; and which of the two it was."""
    path = user_path(source)
    if not (path.is_file() and _is_list(path)):
        space = open_source(source, progress)
        return space.words, f"the vocabulary of {space.name}"
    return read_lines(path), f"the lines of {path.name}"


def _is_list(path: Path) -> bool:
    """A file of vectors is binary, or has lines that end in numbers."""
    with path.open("rb") as file:
        head = file.read(_SNIFFED_BYTES)
    if b"\0" in head[:2000] and not head.startswith((b"\xff\xfe", b"\xfe\xff")):
        return False
    lines = [line.replace(",", " ").replace(";", " ").split() for line in lines_of(head.decode(errors="replace"))[:50]]
    numeric = [len(fields) > 2 and all(map(is_number, fields[-3:-1])) for fields in lines if fields]
    return not numeric or sum(numeric) < len(numeric) / 2


def embed(
    words: str | Sequence[str],
    out: Path,
    model: str,
    endpoint: str | None,
    overwrite: bool,
    progress: Progress,
    announce: Callable[[str], None],
) -> Made:
    """`announce` hears what will be sent, and where, before anything is; it may raise to stop that."""
    check_target(out, overwrite)
    given, origin = read_texts(words, progress) if isinstance(words, str) else (words, "a list")
    texts = list(dict.fromkeys(text for text in given if text.strip()))
    if not texts:
        raise WordmapError(f"There is nothing to embed in {origin}; give one word, phrase or sentence a line.")
    if endpoint or model.startswith("text-embedding-"):
        from .remote import Endpoint

        reading = Endpoint(endpoint, model).read(texts, origin, progress, announce)
    else:
        from .encoder import Encoder

        reading = Encoder(model, progress).read(texts, origin, progress, marks=not origin.startswith("the vocab"))
    if len(texts) < len(given):
        reading.notes.append(f"Left out {counted(len(given) - len(texts), 'repeated or blank line')}.")
    with scratch_folder() as folder:
        return save_made([reading], out, overwrite, folder, progress)
