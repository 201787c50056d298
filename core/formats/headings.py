"""A spreadsheet's heading says which columns hold the words, and in what order."""

import re

from .rows import Record, is_number

_LETTER = re.compile(r"(?:word[ _]?)?([a-dxy])[ _]?(\*|'|′|star|prime|\d)?")
_NUMBERED = re.compile(r"(?:w|word|wort|mot|term)[ _]?([1-4]|one|two)?|source|question")
_ANSWER = re.compile("answers?|expected|target")
_SECTION = re.compile("section|category|relation|type|group")
_SCORE = re.compile(r"score|sim|human|mean|rating|gold|value")


def _place(name: str) -> tuple[int, str, str] | None:
    """Sorts the names of the word columns."""
    if letter := _LETTER.fullmatch(name):
        return 0, letter[1], letter[2] or ""
    if numbered := _NUMBERED.fullmatch(name):
        return 0, "", numbered[1] or ""
    return (1, "", "") if _ANSWER.fullmatch(name) else None


def by_heading(lines: list[Record]) -> tuple[list[Record], list[Record]] | None:
    """The titles above a heading; and the lines below it as the section if any, the words, and the score if any."""
    for position, heading in enumerate(lines[:4]):
        names = [cell.casefold() for cell in heading.cells]
        places = {column: place for column, name in enumerate(names) if (place := _place(name))}
        below = [line for line in lines[position + 1 :] if line.cells != heading.cells]
        # "a b c d" under a section line is a question.
        if heading.cells[0].startswith(":"):
            return None
        if len(places) not in (2, 4) or any(map(is_number, names)) or not below:
            continue
        columns = sorted(places, key=places.__getitem__)
        if len(places) == 4:
            columns = [column for column, name in enumerate(names) if _SECTION.fullmatch(name)][:1] + columns
        else:
            columns += _score_column(names, columns, below)
        if columns == list(range(len(names))):
            return lines[:position], below
        size = max(columns) + 1
        picked = [
            Record(n, [cells[i] for i in columns] if size <= len(cells) <= len(names) else cells[:1])
            for n, cells in below
        ]
        return lines[:position], picked
    return None


def _score_column(names: list[str], words: list[int], lines: list[Record]) -> list[int]:
    """Of the columns of numbers, the one named as a score, or else the first after the words."""
    numeric = [
        column
        for column in range(len(names))
        if column not in words
        and any(is_number(cell) for line in lines[:20] for cell in line.cells[column : column + 1])
    ]
    return ([column for column in numeric if _SCORE.match(names[column])] or [c for c in numeric if c > max(words)])[:1]
