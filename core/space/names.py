"""Two spaces of one file name, such as 2020/v.txt and 2024/v.txt. Their folders must stay out of reports."""

import re
from collections.abc import Sequence

from msgspec import structs

from .space import Space, SpaceRef

TAG = re.compile(r" \([0-9a-f]{6}\)")


def distinct_names(refs: Sequence[SpaceRef]) -> list[str]:
    """A name that other vectors have too is followed by the start of its fingerprint, as in "v.txt (3fa9c1)"."""
    names = []
    for ref in refs:
        others = [other for other in refs if other.name == ref.name and other.fingerprint != ref.fingerprint]
        # A derived space's own fingerprint may depend on the processor.
        has_own_parent = ref.parent and all(other.parent != ref.parent for other in others)
        names.append(f"{ref.name} ({(ref.parent if has_own_parent else ref.fingerprint)[:6]})" if others else ref.name)
    return names


def told_apart(spaces: Sequence[Space]) -> list[Space]:
    names = distinct_names([space.ref for space in spaces])
    return [
        space if name == space.name else structs.replace(space, ref=structs.replace(space.ref, name=name))
        for space, name in zip(spaces, names, strict=True)
    ]
