"""A bias request as lines of text that can be edited, and back."""

from collections.abc import Sequence

from msgspec import structs

from wordmap.core.errors import WordmapError
from wordmap.core.formats.probe_files import Group, Pair, split_pairs, split_words
from wordmap.core.result import Request

from .projection import Projection
from .stability import Stability
from .weat import Weat
from .word_weat import WordWeat


def _pairs(pairs: Sequence[Pair]) -> str:
    return ", ".join(map("/".join, pairs))


def _groups(names: str, groups: Sequence[Group]) -> dict[str, str]:
    return {name: f"{group.name}: {', '.join(group.words)}" for name, group in zip(names, groups, strict=True)}


def _group(letter: str, text: str) -> Group:
    name, colon, words = text.partition(":")
    return Group(name.strip() or letter, split_words(words)) if colon else Group(letter, split_words(text))


def as_fields(request: Request) -> dict[str, str]:
    match request:
        case Stability():
            return {"word": request.word, "pairs": _pairs(request.pairs)}
        case Projection():
            return {"words": ", ".join(request.words), "pairs": _pairs(request.pairs)}
        case Weat():
            return _groups("XYAB", (*request.targets, *request.attributes))
        case WordWeat():
            return {"words": ", ".join(request.words)} | _groups("AB", request.attributes)
    return {}


def edited(request: Request, texts: Sequence[str]) -> Request:
    """Once edited, lists no longer bear the name or the source of the published test."""
    if not all(text.strip() for text in texts[: len(as_fields(request))]):
        raise WordmapError("A list is empty; type its words, with commas between.")
    own = {"name": "your own lists", "source": ""}
    match request:
        case Stability():
            return structs.replace(request, word=texts[0].strip(), pairs=split_pairs(texts[1]))
        case Projection():
            return structs.replace(request, words=split_words(texts[0]), pairs=split_pairs(texts[1]), **own)
        case Weat():
            x, y, a, b = map(_group, "XYAB", texts)
            return structs.replace(request, targets=(x, y), attributes=(a, b), **own)
        case WordWeat():
            return structs.replace(
                request, words=split_words(texts[0]), attributes=tuple(map(_group, "AB", texts[1:])), **own
            )
    return request
