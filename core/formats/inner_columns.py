"""For sheets whose vector is not simply the last columns: cuts it out of each line, to be read a block at a time."""

import io
import re

from .columns import Columns, last_columns
from .layout import Layout

# The search for a line's last cells takes time in proportion to their number.
_MOST_CELLS_AFTER = 16


def inner_columns(block: bytes, layout: Layout) -> Columns | None:
    """Each head is a line with 0 in place of its vector. None if any line needs a closer look."""
    if not (pattern := _line_pattern(layout)):
        return None
    heads = []
    vectors = []
    lines = io.BytesIO(block).readlines()
    for line in lines:
        if found := pattern.fullmatch(line):
            heads.append(found[1] + b"0" + found[3])
            vectors.append(found[2])
        elif line not in (b"\n", b"\r\n"):
            return None
    delimiter = "," if layout.in_one_cell else layout.delimiter
    columns = last_columns(b"\n".join([*vectors, b""]), layout.dimensions, delimiter, has_heads=False)
    return columns and Columns(heads, columns.rows, len(lines))


def _line_pattern(layout: Layout) -> re.Pattern[bytes] | None:
    before = layout.columns[0]
    after = layout.width - layout.columns[-1] - 1
    if before + len(layout.columns) + after != layout.width or after > _MOST_CELLS_AFTER:
        return None
    gap = re.escape(layout.delimiter or "\t")
    vector = r"(.*[0-9.])"
    cell = rf'(?:"(?:[^"\r\n]|"")*+"|[^{gap}"\r\n]*+)' if layout.quoting else rf"[^{gap}\r\n]*+"
    if layout.in_one_cell:
        # A list needs quotes only if commas part the cells too.
        vector = rf'"\[{vector}\]"' if layout.delimiter == "," else rf"\[{vector}\]"
    return re.compile(rf"((?:{cell}{gap}){{{before}}}){vector}((?:{gap}{cell}){{{after}}})\r?\n".encode())
