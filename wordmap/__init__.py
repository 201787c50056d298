"""Explore word vectors, and see how the protocol decides the answer.

>>> import wordmap
>>> wordmap.query(wordmap.load("sample"), "Paris - France + Japan").neighbours[0].word
'Tokyo'
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .core.version import VERSION

if TYPE_CHECKING:
    from .api import *  # noqa: F403

__version__ = VERSION


def __getattr__(name: str) -> Any:
    # The command line starts in this package, and should not pay for the API's imports.
    if name == "__all__" or not name.startswith("_"):
        api = import_module(".api", __name__)
        if name == "__all__" or name in api.__all__:
            return getattr(api, name)
    raise AttributeError(f"module 'wordmap' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__getattr__("__all__"), "__version__"]
