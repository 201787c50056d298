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
    from .results import *  # noqa: F403

__version__ = VERSION
_SUBPACKAGES = ("cli", "core", "sample_vectors", "tui")


def __getattr__(name: str) -> Any:
    # The command line starts in this package, and should not pay for the API's imports.
    modules = (import_module(module, __name__) for module in (".api", ".results"))
    if name == "__all__":
        return [public for module in modules for public in module.__all__]
    if not name.startswith("_") and name not in _SUBPACKAGES:
        for module in modules:
            if name in module.__all__:
                return getattr(module, name)
    raise AttributeError(f"module 'wordmap' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__getattr__("__all__"), "__version__"]
