"""Errors that a user can act on. Each message gives the cause and the next step."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager


class WordmapError(Exception):
    """Bad input, or a fault of the surroundings. The message is written for the user."""

    @property
    def brief(self) -> str:
        """The message, without any advice that takes work to find."""
        return str(self)


class QueryError(WordmapError):
    """A query that cannot be read or answered."""


class ChoiceNeeded(WordmapError):
    """A source that can be read in several ways. `choices` are the values that its `option` may take."""

    def __init__(self, name: str, choices: Sequence[str], option: str = "member") -> None:
        self.subject = "tables" if option == "member" else f"columns that could be the {option}"
        listed = ", ".join(choices[:20]) + (", …" if len(choices) > 20 else "")
        super().__init__(
            f"{name} holds several {self.subject} ({listed}); choose one, as in {name}#{option}={choices[0]}."
        )
        self.choices = tuple(choices)
        self.option = option


class DownloadNeeded(WordmapError):
    """Only a file asked for this model, and that is no reason to use the network."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.name = source.partition(":")[2].partition("@")[0].partition("#")[0]
        command = f"wordmap fetch {shlex.quote(source)}"
        super().__init__(
            f"This needs the model {self.name}, which is not on this machine; to download it, run {command}"
        )

    def __reduce__(self) -> tuple[type["DownloadNeeded"], tuple[str]]:
        return DownloadNeeded, (self.source,)

    @property
    def question(self) -> str:
        return f"This needs the model {self.name}. Download it from huggingface.co?"


class Cancelled(Exception):
    """Raised inside work that is no longer wanted."""


@contextmanager
def wrap_os_errors(action: str, advice: str) -> Iterator[None]:
    """Turn an operating-system failure into "Cannot <action>: <cause>; <advice>."."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = error.strerror or str(error)
        raise WordmapError(f"Cannot {action}: {cause[:1].lower()}{cause[1:]}; {advice}.") from error


@contextmanager
def needs(package: str, feature: str) -> Iterator[None]:
    """Around the import of a package that may be absent: name the remedy."""
    try:
        yield
    except ImportError as error:
        remedy = (
            "run wordmap on Python 3.11 to 3.13, the versions that gensim supports"
            if package == "gensim"
            else f'run pip install ".[{package}]" in your clone of wordmap'
        )
        raise WordmapError(f"{feature} needs {error.name or package}, which is not installed; {remedy}.") from error
