"""Checks an entry of revision 1 (wordmap 0.1.0), whose recipe has no figures, by the answers and numbers in its text.

Each row and sentence is reduced to its numbers and its words of the space. Labels are left out, so they may change.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import zip_longest
from typing import Any

import msgspec
from msgspec import structs

from wordmap.core.analyses.explain.explanation import Explanation
from wordmap.core.analyses.explain.sweep import Outcome, SweepLine
from wordmap.core.analyses.features import read_request
from wordmap.core.analyses.neighbours import Neighbours
from wordmap.core.analyses.probes import Probed
from wordmap.core.analyses.relation import Relation, Skipped
from wordmap.core.blocks import Block, Row, Table, Text, table
from wordmap.core.errors import QueryError
from wordmap.core.figures import Mismatch
from wordmap.core.protocol import Protocol
from wordmap.core.query.tokens import with_spaced_minus
from wordmap.core.result import Request, Result
from wordmap.core.space.lookup import find
from wordmap.core.space.names import TAG
from wordmap.core.space.space import Space
from wordmap.core.wording import visible

_NUMBER = re.compile(r"([-+]?[0-9][0-9,]{0,20}(?:\.([0-9]{1,20}))?(?:e([-+][0-9]{1,2}))?)(%?)")
_PUNCTUATION = ',.;:()“”"'
_QUERY_FIELDS = ("query", "queries", "parsed", "expression", "left", "right")
_BETWEEN_CELLS = " | "
_REWORDED = frozenset(
    """
    all along among an answer answers any are arithmetic as backwards barred beats between built count direction
    directions excludes expected file for groups if in inputs into is it just list mean micro mislead more near nearer
    nearest neighbours no not offset opposite over pair pairs parallel place predicts query question questions right
    sections shared shows so spread start still subtraction sum the to tries which wins within word words would
    """.split()  # noqa: SIM905
)
"""Words that only the old labels have, or only the new. A result may hold them too, and they are then not checked."""


def migrated(fields: dict[str, Any], space: Space) -> Request:
    """In revision 1, a hyphen subtracted unless the whole word was stored."""
    request = read_request(fields)
    if isinstance(text := fields.get("text"), str):
        case = getattr(request, "protocol", Protocol()).case
        with suppress(QueryError):
            return read_request(fields | {"text": with_spaced_minus(text, lambda word: bool(find(space, word, case)))})
    return request


def compare_text(
    written: Sequence[Block], result: Result, spaces: Sequence[Space], changed_fields: Sequence[str]
) -> Iterator[Mismatch]:
    """A row or a sentence that rests on one of `changed_fields` may differ."""
    words = _words_of_the_spaces(msgspec.to_builtins(result), spaces) - _REWORDED
    blocks = _report_as_it_was(result)
    # What does not rest on those fields still reads the same when they are scrambled.
    scrambled = structs.replace(result, **{name: _scrambled(getattr(result, name)) for name in changed_fields})
    steady_blocks = _report_as_it_was(scrambled) if changed_fields else blocks
    steady_rows = {row for fresh in _tables(steady_blocks) for row in _rows(fresh)}
    unmatched = [_rows(fresh) for fresh in _tables(written)]
    for fresh in _tables(blocks):
        rows = _rows(fresh)
        if steady_rows.isdisjoint(rows):
            continue
        # People may have added tables of their own, so the one that fits best is taken.
        # In a list of facts, each row begins with a mere label.
        skipped = 0 if fresh.headed else 1
        best = min(unmatched, key=lambda theirs: len(_differing(theirs, rows, words, skipped)), default=[])
        if best:
            unmatched.remove(best)
        for old, new in _differing(best, rows, words, skipped):
            if not new or new in steady_rows:
                yield Mismatch(fresh.title or "a table", old or "missing", new or "no such row")
    # A field that is empty now cannot be scrambled, and any sentence may have rested on it.
    if not all(getattr(result, name) for name in changed_fields):
        return
    paragraphs = [_essence(block.text, words) for block in written if isinstance(block, Text)]
    steady_sentences = set(_sentences(steady_blocks))
    for sentence in filter(steady_sentences.__contains__, _sentences(blocks)):
        tokens = _essence(sentence, words)
        # 0 and 1 alone stand in sentences that explain a scale.
        has_figures = any(_NUMBER.fullmatch(token) and token not in ("0", "1") for token in tokens)
        if has_figures and not any(_holds(paragraph, tokens) for paragraph in paragraphs):
            yield Mismatch("a sentence", "missing, or with other figures", sentence)


def _report_as_it_was(result: Result) -> list[Block]:
    """With the rows of revision 1, where today's hold other figures or words."""
    match result:
        case Neighbours():
            return [_queries_as_they_were(result)]
        case Relation():
            # Of an item's unknown words, only the first was named.
            skipped = tuple(Skipped(each.query, re.split("”(?:,| and) “", each.reason)[0]) for each in result.skipped)
            return [_queries_as_they_were(structs.replace(result, skipped=skipped))]
        case Probed() if result.lean is not None:
            return [_probe_as_it_was(result)]
        case Explanation():
            return _explanation_as_it_was(result)
    return result.report()


def _queries_as_they_were(result: Neighbours | Relation) -> Table:
    """Without the columns after the rank."""
    queries = result.report()[0].as_table()
    return structs.replace(queries, columns=queries.columns[:5])


def _probe_as_it_was(result: Probed) -> Table:
    probes = result.report()[0].as_table()
    *unchanged, _, _ = probes.rows[0].cells
    ends_won = [end for end, each in zip(result.pair, result.directions, strict=True) if each.word_wins]
    itself = ends_won[0] if len(ends_won) == 1 else ""
    return structs.replace(probes, rows=(Row((*unchanged, itself, f"{result.lean:+.3f} {result.lean_pairs}")),))


def _explanation_as_it_was(result: Explanation) -> list[Block]:
    offsets = result.offsets and structs.replace(result.offsets, percentile_from_start=None)
    others = structs.replace(result, rules=(), limits=(), offsets=offsets).report()
    has_expected = result.answer.expected is not None
    return [*(_sweep_as_it_was(lines, has_expected) for lines in (result.rules, result.limits) if lines), *others]


def _sweep_as_it_was(lines: Sequence[SweepLine], has_expected: bool) -> Table:
    def cell(outcome: Outcome | None) -> str:
        if outcome is None:
            return ""
        return f"{outcome.answer or ''} {(has_expected and outcome.expected_rank) or ''}"

    return table("the scoring rules", ["", "", ""], [(e.name, cell(e.excluded), cell(e.allowed)) for e in lines])


def _scrambled(value: Any) -> Any:
    """The same shape, with every number and text changed."""
    match value:
        case None | bool() | Protocol():
            return value
        case int() | float():
            return value + 1
        case str():
            return value + "?"
        case tuple():
            return tuple(map(_scrambled, value))
        case dict():
            return {key: _scrambled(item) for key, item in value.items()}
    return structs.replace(value, **{name: _scrambled(item) for name, item in structs.asdict(value).items()})


def _tables(blocks: Sequence[Block]) -> list[Table]:
    return [block.as_table() for block in blocks if not isinstance(block, Text)]


def _rows(block: Table) -> list[str]:
    """Ranks were written without their "th"."""
    return [re.sub(r"(?<=[0-9])(?:st|nd|rd|th)\b", "", _BETWEEN_CELLS.join(cells)) for cells in block.texts()]


def _essence(text: str, words: set[str]) -> list[str]:
    """Its numbers, and those of its words that are `words`."""
    return [token for token in _tokens(text) if token in words or _NUMBER.fullmatch(token)]


def _differing(old_rows: list[str], new_rows: list[str], words: set[str], skipped: int) -> list[tuple[str, str]]:
    """The first `skipped` cells of each row do not count."""
    differing = []
    for old, new in zip_longest(old_rows, new_rows, fillvalue=""):
        if old != new:
            theirs = _essence(old.split(_BETWEEN_CELLS, skipped)[-1], words)
            ours = _essence(new.split(_BETWEEN_CELLS, skipped)[-1], words)
            if len(theirs) != len(ours) or not all(map(_same, theirs, ours)):
                differing.append((old, new))
    return differing


def _sentences(blocks: Sequence[Block]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Text) and block.tone != "code":
            yield block.text
        elif not isinstance(block, Text) and not block.as_table().shared:
            yield block.as_table().caption


def _tokens(text: str) -> list[str]:
    """A hyphen between letters parts two words, since a migrated query has blanks around it."""
    spaced = re.sub(r"(?<=[^\W\d])-(?=[^\W\d])|[{}]", " ", TAG.sub("", visible(text)))
    # A mean within a sum was written as its words, each with a fraction for its weight.
    spaced = re.sub(r"\bmean\(|\b0\.[0-9]+\*", "", spaced)
    return [stripped for token in spaced.split() if (stripped := token.strip(_PUNCTUATION))]


def _leaves(value: Any, field: str = "") -> Iterator[tuple[str, Any]]:
    """Each text and number in a result, with the name of its field. The keys of a dict may be words too."""
    if isinstance(value, dict):
        for key, item in value.items():
            if key not in ("protocol", "second_protocol", "provenance"):
                yield from _leaves(item, key)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _leaves(item, field)
    else:
        yield field, value


def _words_of_the_spaces(fields: dict[str, Any], spaces: Sequence[Space]) -> set[str]:
    texts = {(field, value) for field, value in _leaves(fields) if isinstance(value, str)}
    # Some results are keyed by word.
    texts |= {("", key) for value in fields.values() if isinstance(value, dict) for key in value}
    chosen = [text for field, text in texts if field in _QUERY_FIELDS or any(text in space for space in spaces)]
    return {token for text in chosen for token in _tokens(text) if any(map(str.isalnum, token))}


def _same(first: str, second: str) -> bool:
    """Numbers are compared with as many digits as the shorter has."""
    one = _NUMBER.fullmatch(first)
    other = _NUMBER.fullmatch(second)
    if not one or not other:
        return first == second
    values = []
    steps = []
    for number, decimals, exponent, percent in (one.groups(""), other.groups("")):
        scale = 0.01 if percent else 1.0
        values.append(float(number.replace(",", "")) * scale)
        steps.append(10.0 ** (int(exponent or 0) - len(decimals)) * scale)
    return abs(values[0] - values[1]) <= max(steps) * 0.501


def _holds(paragraph: list[str], tokens: list[str]) -> bool:
    """Whether all the tokens stand in the paragraph, in order."""
    remaining = iter(paragraph)
    return all(any(_same(token, other) for other in remaining) for token in tokens)
