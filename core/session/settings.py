"""Conveniences that last between sittings. Losing them costs nothing, so no failure here reaches the user."""

from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct, structs

from wordmap.core.errors import WordmapError
from wordmap.core.files import data_folder
from wordmap.core.saving import replacing

_MOST_REMEMBERED = 200


class Settings(Struct, frozen=True):
    theme: str = "wordmap-dark"
    history: tuple[str, ...] = ()
    """Oldest first, as are the other lists."""
    spaces: tuple[str, ...] = ()
    probe_words: tuple[str, ...] = ()


def load_settings() -> Settings:
    with suppress(OSError, msgspec.DecodeError, UnicodeError):
        return msgspec.json.decode(data_folder("settings.json").read_bytes(), type=Settings)
    return Settings()


def change_settings(**changes: Any) -> None:
    with suppress(OSError, WordmapError, UnicodeError):
        data_folder("").mkdir(parents=True, exist_ok=True)
        with replacing(data_folder("settings.json"), overwrite=True, private=True) as draft:
            draft.write_bytes(msgspec.json.encode(structs.replace(load_settings(), **changes)))


def remember(name: str, *values: str) -> None:
    """Put values at the end of one of the lists."""
    earlier = [value for value in getattr(load_settings(), name) if value not in values]
    change_settings(**{name: (*earlier, *values)[-_MOST_REMEMBERED:]})
