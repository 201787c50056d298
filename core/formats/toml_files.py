"""The TOML files that people write for wordmap: probes and lessons. A mistake is reported with its line."""

import re
import tomllib
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from wordmap.core.errors import WordmapError
from wordmap.core.files import read_document

Content = TypeVar("Content")


class TomlFile:
    def __init__(self, path: Path) -> None:
        self.name = path.name
        self._text = read_document(path)
        try:
            self.fields: dict[str, Any] = lower_keys(tomllib.loads(self._text))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            hint = "use straight quotes" if re.search("[=[,] *[“”‘’]", self._text) else "put each word in quotes"
            raise WordmapError(f"{self.name} is not valid TOML: {error}; mend that line, and {hint}.") from None

    def fault(self, message: str, *keys: str, step: int | None = None) -> WordmapError:
        """At the last of `keys` that can be found, each after the one before, within the step if there is one."""
        steps = [found.start() for found in re.finditer(r"(?im)^[ \t]*\[\[", self._text)]
        position = steps[step] if step is not None and step < len(steps) else 0
        for key in keys:
            pattern = re.compile(rf"""(?im)^[ \t]*\[?["']?{re.escape(key)}["']?[ \t]*[]=]""")
            position = found.start() if (found := pattern.search(self._text, position)) else position
        return WordmapError(f"{self.name}, line {self._text.count(chr(10), 0, position) + 1}: {message}.")

    def convert(
        self, fields: dict[str, Any], shape: type[Content], step: int | None = None, other_keys: tuple[str, ...] = ()
    ) -> Content:
        """`other_keys` are allowed too, and have been taken out of `fields` already."""
        try:
            return msgspec.convert(fields, shape)
        except msgspec.ValidationError as error:
            what, _, where = str(error).partition(" - at ")
            keys = re.findall(r"\.(\w+)", where) + re.findall(r"unknown field `(.+)`", what)
            allowed = getattr(shape, "__struct_fields__", ()) + other_keys
            known = f"; the fields are {', '.join(allowed)}" if "unknown" in what else ""
            place = f" in {keys[0]}" if where else ""
            raise self.fault(f"{what[0].lower()}{what[1:]}{place}{'' if where else known}", *keys, step=step) from None


def lower_keys(fields: dict[str, Any]) -> dict[str, Any]:
    return {key.lower().replace("-", "_").replace("license", "licence"): value for key, value in fields.items()}
