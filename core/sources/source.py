"""A SOURCE, and how it becomes a space.

It is a location, then any number of #option=value and #step parts: glove.6B.zip#member=glove.6B.50d.txt#centre.
"""

import os
import re
from functools import partial
from pathlib import Path

from msgspec import Struct, structs

from wordmap.core.errors import DownloadNeeded, WordmapError
from wordmap.core.files import real_path, user_path
from wordmap.core.formats.options import Options
from wordmap.core.models.backend import is_remote
from wordmap.core.progress import SILENT, Progress
from wordmap.core.space.reading import Reading
from wordmap.core.space.space import Space
from wordmap.core.space.stored import stored
from wordmap.core.wording import quoted, visible

from .built_in import BUILT_IN, built_in
from .derive import summed
from .steps import STEPS, derive

_OPTIONS = {name.removesuffix("_column").replace("_", "-"): name for name in Options.__struct_fields__}
_MODEL_OPTIONS = ("model", "endpoint", "layer")
_PART = re.compile(rf"(?s)(.+)#({'|'.join([*_OPTIONS, *_MODEL_OPTIONS, *STEPS, 'center'])})(?:=(.*))?")


class Source(Struct, frozen=True):
    location: str
    options: Options = Options()
    steps: tuple[str, ...] = ()
    model: str | None = None
    """The one that made a file's vectors."""
    endpoint: str | None = None
    layer: str | None = None
    is_typed: bool = True
    """By the user, in this run. Only then may it use the network."""

    @classmethod
    def parse(cls, text: str, **options: str | None) -> "Source":
        given = {name: value for name, value in options.items() if value is not None}
        steps: list[str] = []
        while not _exists(text) and (part := _PART.fullmatch(text)):
            text, name, value = part.groups()
            if name in _OPTIONS or name in _MODEL_OPTIONS:
                given.setdefault(_OPTIONS.get(name, name), value or "")
            else:
                # A session must find the probe again from any folder.
                is_file = name == "debias" and value and os.path.isfile(user_path(value))
                value = str(user_path(value)) if is_file else value
                steps.insert(0, name.replace("center", "centre") + (f"={value}" if value else ""))
        if _is_a_model(text):
            text = "model:" + _whole_if_a_folder(text.removeprefix("model:"))
            if own_list := given.pop("labels", None) or given.get("words_column"):
                given["words_column"] = str(user_path(own_list))
        if given.get("labels"):
            given["labels"] = str(user_path(given["labels"]))
        model, endpoint, layer = (given.pop(name, None) for name in _MODEL_OPTIONS)
        return cls(text, Options(**given), tuple(steps), model and _whole_if_a_folder(model), endpoint, layer)

    @classmethod
    def named_by_a_file(cls, text: str) -> "Source":
        """By a session or a lesson, which must neither start a download nor send anything."""
        source = cls.parse(text)
        return structs.replace(source, model=source._local_model, endpoint=None, is_typed=False)

    @property
    def is_model(self) -> bool:
        return _is_a_model(self.location)

    @property
    def _local_model(self) -> str | None:
        return None if self.model and is_remote(self.model, self.endpoint) else self.model

    def _suffix(self, public: bool) -> str:
        values = {key: getattr(self.options, name) for key, name in _OPTIONS.items()} | {"layer": self.layer}
        if public and self.options.labels:
            values["labels"] = Path(self.options.labels).name
        if public and self.is_model and self.options.words_column:
            values["words"] = Path(self.options.words_column).name
        return "".join(f"#{key}={value}" for key, value in values.items() if value)

    def with_options(self, **changes: str | None) -> "Source":
        return structs.replace(self, options=structs.replace(self.options, **changes))

    def with_choice(self, option: str, value: str) -> "Source":
        """As if #option=value had been typed."""
        return self.with_options(**{_OPTIONS[option]: value})

    @property
    def _model_suffix(self) -> str:
        """An endpoint is never written down, so that no session can bring it back."""
        return f"#model={self._local_model}" if self._local_model else ""

    def __str__(self) -> str:
        steps = "".join(f"#{step}" for step in self.steps)
        return self.location + self._suffix(public=False) + self._model_suffix + steps

    def open(self, progress: Progress = SILENT) -> Space:
        space = self._open_model(progress) if self.is_model else self._with_its_model(progress)
        for step in self.steps:
            space = derive(space, step, progress)
        return space

    def _open_model(self, progress: Progress) -> Space:
        from .model_space import open_model

        model = self.location.removeprefix("model:")
        own_list = self.options.words_column
        if self.endpoint or is_remote(model, None):
            raise WordmapError("model: runs on this machine; for an endpoint, run wordmap embed and open its file.")
        if self.model or self.options != Options(words_column=own_list):
            raise WordmapError("A model takes only #layer=N and #words=FILE; leave out the other options.")
        if self.layer is not None and not (self.layer.isdecimal() and self.layer.isascii() and len(self.layer) < 5):
            raise WordmapError(f"There is no layer {quoted(self.layer)}; give a number, with 0 for the embeddings.")
        layer = None if self.layer is None else int(self.layer)
        source = self.location + self._suffix(public=False)
        name = visible(f"model:{Path(model).name if os.path.isabs(model) else model}{self._suffix(public=True)}")
        return open_model(model, layer, Path(own_list) if own_list else None, source, name, self.is_typed, progress)

    def _with_its_model(self, progress: Progress) -> Space:
        if self.layer is not None:
            raise WordmapError("Only a model has layers; open one as model:OWNER/MODEL#layer=N.")
        space = self._open_underived(progress)
        if not (self.model or self.endpoint or space.provenance.model):
            return space
        from .live_model import with_named_model, with_recorded_model

        if not (self.model or self.endpoint):
            return with_recorded_model(space, space.provenance.model)
        space = with_named_model(space, self.model, self.endpoint, self.is_typed, progress)
        return structs.replace(space, ref=structs.replace(space.ref, source=space.ref.source + self._model_suffix))

    def _open_underived(self, progress: Progress) -> Space:
        location = self.location
        options = self.options
        if location in BUILT_IN:
            if options != Options():
                raise WordmapError(f"{location} is built in and takes no reading options; leave them out.")
            return built_in(location)
        if options.table == "sum":
            inputs, outputs = (self.with_options(table=table)._open_underived(progress) for table in (None, "output"))
            return summed(inputs, outputs, progress)
        if location.startswith("hf:"):
            name = location
            read = partial(self._read_hub, progress)
        else:
            path, name, location = _locate(location)
            read = partial(_read_file, path, location, options, progress)
        source = location + self._suffix(public=False)
        return stored(source, visible(name + self._suffix(public=True)), read, progress)

    def _read_hub(self, progress: Progress) -> Reading:
        from wordmap.core.formats.hub import download_table
        from wordmap.core.formats.read import read_path

        if not self.is_typed:
            raise DownloadNeeded(self.location + self._suffix(public=False))
        path, origin = download_table(self.location.removeprefix("hf:"), self.options, progress)
        reading = read_path(path, self.options, progress)
        # The store stays at its revision, and outlives the hub client's own cache.
        provenance = structs.replace(reading.provenance, origin=origin)
        return structs.replace(reading, provenance=provenance, files=[], searches=[])


def open_source(text: str | os.PathLike[str], progress: Progress = SILENT, **options: str | None) -> Space:
    """A Path that exists is that file, even if it is named like a built-in space."""
    is_file = not isinstance(text, str) and os.path.exists(text)
    return Source.parse(str(user_path(text)) if is_file else os.fspath(text), **options).open(progress)


def _is_a_model(location: str) -> bool:
    return location.startswith("model:") and not _exists(location)


def _whole_if_a_folder(model: str) -> str:
    """A session must find it again from any other folder."""
    return str(real_path(user_path(model))) if model and os.path.isdir(user_path(model)) else model


def _exists(location: str) -> bool:
    return os.path.exists(location) or ("\0" not in location and os.path.exists(os.path.expanduser(location)))


def _locate(location: str) -> tuple[Path, str, str]:
    """The file, the name to show, and a location that finds it from any folder."""
    if not location or "\0" in location:
        raise WordmapError("The source is empty or not a name; give a file, a folder, sample or toy.")
    if os.path.exists(user_path(location)):
        path = real_path(user_path(location))
        return path, path.name, str(path)
    from .catalogue import entry_named
    from .downloads import downloaded

    if fetched := downloaded(location):
        return fetched, location, location
    if entry_named(location) or re.match("https?://", location):
        raise WordmapError(f"{location} has not been downloaded; run wordmap fetch {location} first.")
    raise WordmapError(f"There is no file or folder {location}; check the path, or see wordmap fetch for vectors.")


def _read_file(path: Path, location: str, options: Options, progress: Progress) -> Reading:
    from wordmap.core.formats.read import read_path

    from .catalogue import entry_named

    reading = read_path(path, options, progress)
    if entry := entry_named(location):
        reading.provenance = structs.replace(entry.provenance, format=reading.provenance.format)
    return reading
