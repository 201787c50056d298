"""Many entries may have one long list of candidates (`among`). A session or a report holds it once, under a key."""

from typing import Any

import msgspec
import xxhash

Words = tuple[str, ...]


def _among(request: dict[str, Any]) -> Any:
    protocol = request.get("protocol")
    return protocol.get("among") if isinstance(protocol, dict) else None


def with_among(request: dict[str, Any], among: Any) -> dict[str, Any]:
    return request | {"protocol": request["protocol"] | {"among": among}}


def with_key(request: dict[str, Any], lists: dict[str, Words]) -> dict[str, Any]:
    """The request as it is saved. Its list is added to `lists`."""
    among = _among(request)
    if not isinstance(among, tuple):
        return request
    key = next((key for key, words in lists.items() if words == among), None)
    key = key or xxhash.xxh3_64_hexdigest(msgspec.json.encode(among))
    lists[key] = among
    return with_among(request, key)


def with_words(request: dict[str, Any], lists: dict[str, Words]) -> dict[str, Any]:
    """The request as it is used. Format 1 has the words in place. Raises KeyError if the list is missing."""
    among = _among(request)
    if isinstance(among, str | list):
        return with_among(request, lists[among] if isinstance(among, str) else tuple(among))
    return request
