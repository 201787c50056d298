"""Embeds words, phrases or sentences with a modern model."""

from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import Struct

from wordmap.core.errors import WordmapError
from wordmap.core.formats.write import check_target
from wordmap.core.progress import Progress
from wordmap.core.wording import counted, listed, quoted

from .marks import mark_in
from .scratch import Made, save_made, scratch_folder


class Embedding(Struct, frozen=True, kw_only=True):
    model: str
    endpoint: str | None = None
    marked: bool = False
    """Embed the [marked] word of a line, in its context, and not the whole line."""

    def __post_init__(self) -> None:
        if self.marked and self.is_remote:
            raise WordmapError("Only a local model can embed a marked word; leave out --marked.")

    @property
    def is_remote(self) -> bool:
        return bool(self.endpoint) or self.model.startswith("text-embedding-")


def _remarks_on_marks(texts: list[str], marked: bool) -> list[str]:
    if marked:
        plain = [quoted(text) for text in texts if not mark_in(text)]
        if len(plain) == len(texts):
            raise WordmapError("No line has a [marked] word; mark one a line, or leave out --marked.")
        return [f"Embedded whole, as no one word is marked in them: {listed(plain, 5)}."] if plain else []
    # A token such as [CLS] has no context, and so is no mark.
    seeming = [text for text in texts if (mark := mark_in(text)) and (mark.before or mark.after)]
    if not seeming:
        return []
    return [f"Lines such as {quoted(seeming[0])} were embedded whole; --marked takes the word in brackets alone."]


def embed(
    given: Sequence[str],
    origin: str,
    out: Path,
    settings: Embedding,
    overwrite: bool,
    progress: Progress,
    announce: Callable[[str], None],
) -> Made:
    """`origin` names the texts. `announce` hears what will be sent before anything is, and may raise to stop that."""
    check_target(out, overwrite)
    texts = list(dict.fromkeys(text for text in given if text.strip()))
    if not texts:
        raise WordmapError(f"There is nothing to embed in {origin}; give one word, phrase or sentence a line.")
    notes = _remarks_on_marks(texts, settings.marked)
    if len(texts) < len(given):
        notes.append(f"Left out {counted(len(given) - len(texts), 'repeated or blank line')}.")
    if settings.is_remote:
        from .remote import Endpoint

        reading = Endpoint(settings.endpoint, settings.model).read(texts, origin, progress, announce)
    else:
        from .encoder import Encoder

        reading = Encoder(settings.model, progress).read(texts, origin, progress, settings.marked)
    reading.notes += notes
    with scratch_folder() as folder:
        return save_made([reading], out, overwrite, folder, progress)
