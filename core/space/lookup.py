"""How a typed word finds its vector.

`find` and `find_strictly` give stored rows alone, and `find_or_estimate` an estimated word too. making.py adds the
vectors that are made on the spot.
"""

import re
from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np
from msgspec import Struct

from wordmap.core.arrays import Floats, unit
from wordmap.core.errors import QueryError
from wordmap.core.protocol import Case
from wordmap.core.wording import listed, quoted, shortened, visible

from .space import Space
from .vocabulary import Vocabulary, caseless, fold, one_form

How = Literal[
    "exact",
    "Unicode form",
    "letter case",
    "underscore",
    "key convention",
    "id",
    "row",
    "subwords",
    "estimated",
    "live",
    "context",
    "pieces",
]

_LONG_TEXT = 40
_MOST_GUESSED = 5
_MODEL_ADVICE = "to embed it, name the model that made these vectors, with --model NAME or SOURCE#model=NAME."
_ENDPOINT_ADVICE = "to send it to the model that made these vectors, add --endpoint URL, or open SOURCE#endpoint=URL."
_ROW_NUMBER = re.compile("#[1-9][0-9]{0,9}")
_LANGUAGE_PREFIX = re.compile(r"/c/\w+/|/en/")
_TAG_SUFFIX = re.compile(r"(?<=[^A-Z])[_|][A-Z]{1,5}$")


def _with_underscores(word: str) -> str:
    return one_form(word).replace(" ", "_")


# For each setting of `case`, the forms in which a typed word is compared with the stored ones, in the order tried.
_RULES: dict[Case, list[tuple[How, Callable[[str], str]]]] = {
    "exact": [("Unicode form", one_form), ("underscore", _with_underscores)],
    "prefer-exact": [
        ("Unicode form", one_form),
        ("letter case", caseless),
        ("underscore", _with_underscores),
        ("underscore", fold),
    ],
    "fold": [("letter case", str.upper), ("letter case", caseless), ("underscore", fold)],
}


class Match(Struct, frozen=True, eq=False):
    typed: str
    word: str
    vector: Floats
    """As stored, in float64."""
    row: int | None
    how: How
    piece_rows: tuple[int, ...] = ()
    remark: str = ""
    """For pieces, which they are. For a live text, a warning if the model did not read all of it."""

    @property
    def is_made(self) -> bool:
        """By the space's own model, or of its own tokens, and so as good as a stored word."""
        return self.how in ("live", "context", "pieces")

    @property
    def unit(self) -> Floats:
        return unit(self.vector)

    @property
    def is_estimated(self) -> bool:
        return self.how == "estimated"

    @property
    def label(self) -> str:
        return f"{self.word} ({self.remark})" if self.piece_rows else marked(self.word, self.is_estimated)


def marked(text: str, is_estimated: bool) -> str:
    """For a word, or an expression that holds one."""
    return f"{text} (estimated)" if is_estimated else text


class UnknownWord(QueryError):
    """One or several. Suggestions take a pass over the vocabulary, so they wait until the message is read."""

    def __init__(self, space: Space, *words: str, in_query: bool = False) -> None:
        super().__init__(*words)
        self.space = space
        self.words = words
        parts = words[0].split("-")
        could_subtract = in_query and len(parts) > 1 and all(parts)
        self._offer = f" To subtract, type {shortened(visible(' - '.join(parts)))}." if could_subtract else ""

    def __reduce__(self) -> tuple[type[QueryError], tuple[str]]:
        """A copy keeps the message, and not the space."""
        return QueryError, (str(self),)

    @property
    def brief(self) -> str:
        return f"{not_there(self.space, self.words)}.{self._offer}"

    def __str__(self) -> str:
        from .suggest import suggestions

        if _were_estimated(self.space, self.words):
            return f"{not_there(self.space, self.words)}; use another word, or sample itself."
        record = self.space.provenance.model
        if record and record.place == "endpoint" and not (self.space.live or self.space.ref.steps):
            return f"{not_there(self.space, self.words)}; {_ENDPOINT_ADVICE}"
        if self.space.has_texts and " " in self.words[0] and not self.space.ref.steps:
            return f"{not_there(self.space, self.words)}; {_MODEL_ADVICE}"
        if len(self.words) == 1:
            guesses = listed(suggestions(self.space, self.words[0]), last="or")
        else:
            guesses = listed(guess for word in self.words[:_MOST_GUESSED] for guess in suggestions(self.space, word, 1))
        advice = [f"did you mean {guesses}?"] if guesses else []
        is_built_in = self.space.ref.source.split("#")[0] in ("sample", "sample-raw", "toy")
        if is_built_in:
            bigger = "wordmap fetch glove-wiki-gigaword-100"
            advice.append(f"For more words, run {bigger}." if guesses else f"for more words, run {bigger}.")
        hint = " ".join(advice) or "check the spelling."
        return f"{not_there(self.space, self.words)}; {hint}{self._offer}"


def not_there(space: Space, words: Sequence[str]) -> str:
    sentence = f"{listed(map(quoted, words))} {'is' if len(words) == 1 else 'are'} not {space.where_words_are}"
    return f"{sentence}, which has no estimated words" if _were_estimated(space, words) else sentence


def _were_estimated(space: Space, words: Sequence[str]) -> bool:
    lost = space.lost_estimates
    return lost is not None and any(lost.words.spellings(word) for word in words)


def find(space: Space, typed: str, case: Case = "prefer-exact") -> Match | None:
    """The stored word that `typed` means, if there is one."""
    found = locate(space, typed, case)
    return at_row(space, found[0], typed, found[1]) if found else None


def row_of(space: Space, typed: str, case: Case) -> int | None:
    found = locate(space, typed, case)
    return found[0] if found else None


def whole_word(space: Space, typed: str, case: Case) -> tuple[int, How] | None:
    """The row that can stand for `typed` in a test: one that is not zero, nor a tokenizer's ##piece, nor an id."""
    if not (found := locate(space, typed, case, by_id=False)):
        return None
    row, how = found
    is_piece = how == "key convention" and space.words[row].startswith("##")
    return None if is_piece or not space.are_not_zero(row) else found


def find_or_estimate(space: Space, typed: str, case: Case = "prefer-exact") -> Match | None:
    """For a word that the user explores. Measurements use `find`, since an estimate carries another model's ideas."""
    match = find(space, typed, case)
    if match and (match.how == "exact" or case == "fold"):
        return match
    # The estimate of carpenter comes before the stored name Carpenter.
    return (find_estimate(space, typed, "exact") or match) if match else find_estimate(space, typed, case)


def is_known(space: Space, case: Case, typed: str) -> bool:
    """Whether it is stored or estimated. No vector is read."""
    return bool(locate(space, typed, case) or (space.estimates and _spelling(space.estimates.words, typed, case)))


def find_estimate(space: Space, typed: str, case: Case) -> Match | None:
    if space.estimates and (found := _spelling(space.estimates.words, typed, case)):
        index, _ = found
        return Match(typed, space.estimates.words[index], space.estimates.vector(index), None, "estimated")
    return None


def find_strictly(space: Space, typed: str) -> Match | None:
    """For the word lists of bias tests: exact case in a cased space, lest the flower daisy become the name Daisy."""
    found = whole_word(space, typed, "exact" if is_cased(space) else "prefer-exact")
    return at_row(space, found[0], typed, found[1]) if found else None


def at_row(space: Space, row: int, typed: str | None = None, how: How = "exact") -> Match:
    word = space.words[row]
    return Match(word if typed is None else typed, word, space.gather(row).astype(np.float64), row, how)


def namesakes_note(space: Space, match: Match) -> str | None:
    """Says so if later rows have the same text, unless this one was asked for by its id."""
    columns = space.columns
    if not columns or not columns.ids or match.row is None or match.how == "id":
        return None
    later = columns.later_rows(match.row)
    if not later:
        return None
    ids = [quoted(columns.ids.text(row) or "") for row in later[:3]] + [f"{len(later) - 3:,} more"] * (len(later) > 3)
    others = "another row has" if len(later) == 1 else f"{len(later):,} other rows have"
    return f"{quoted(match.word)} is the first row with this text; {others} it too, by id {listed(ids)}."


def to_type(space: Space, row: int) -> str:
    """What finds this row again: its word or, if that is long or has several lines, its id or its number."""
    word = space.words[row]
    if len(word) <= _LONG_TEXT and word.isprintable():
        return word
    own_id = space.columns.ids.text(row) if space.columns and space.columns.ids else None
    shorter = filter(None, [own_id, f"#{row + 1}"])
    return next((each for each in shorter if row_of(space, each, "prefer-exact") == row), word)


def is_cased(space: Space) -> bool:
    """Whether the vocabulary mixes letter cases. Markers such as [PAD] or UNK do not count."""

    def judge() -> bool:
        # A sorted file may begin with 30,000 words in capitals.
        some = space.words[:30_000] if space.is_in_frequency_order else space.words[:: len(space) // 30_000 + 1]
        some = " ".join(some[:3000]).split() if space.has_texts else some
        words = [word for word in some if word.isalpha() and word.lower() != word.upper()]
        capitalised = sum(not word.islower() and not word.isupper() for word in words)
        return capitalised > len(words) / 2000 and any(word.islower() for word in words)

    return space.remembered("cased", judge)


def locate(space: Space, typed: str, case: Case, by_id: bool = True) -> tuple[int, How] | None:
    found = _spelling(space.words, typed, case)
    if found and found[1] == "exact":
        return found
    row = space.columns.row_of_id(typed) if space.columns and by_id else None
    if row is not None:
        return row, "id"
    if found:
        return found
    if by_id and space.has_texts and _ROW_NUMBER.fullmatch(typed) and int(typed[1:]) <= len(space):
        return int(typed[1:]) - 1, "row"
    prefixes, suffixes = space.remembered("key conventions", lambda: _conventions(space))
    keys = [prefix + typed for prefix in prefixes] + [typed + suffix for suffix in suffixes]
    rows = [found[0] for key in keys if (found := _spelling(space.words, key, case))]
    if not rows:
        return None
    # Prefixes are tried in order of preference; of tagged forms the most frequent wins.
    return rows[0] if prefixes else min(rows), "key convention"


def _spelling(words: Vocabulary, typed: str, case: Case) -> tuple[int, How] | None:
    spellings = words.spellings(typed)
    if not spellings:
        return None
    if typed in spellings and (case != "fold" or len(spellings) == 1):
        return spellings[typed], "exact"
    for how, form in _RULES[case]:
        for stored, row in spellings.items():
            if form(stored) == form(typed):
                return row, "exact" if stored == typed else how
    return None


def _conventions(space: Space) -> tuple[list[str], list[str]]:
    """The prefixes (/c/en/cat) and suffixes (cat_NOUN) that most of this space's keys carry."""
    spread = space.words[:: max(len(space) // 500, 1)]
    prefixes = [found[0] for word in spread if (found := _LANGUAGE_PREFIX.match(word))]
    suffixes = [found[0] for word in spread + space.words[:500] if (found := _TAG_SUFFIX.search(word))]
    common_suffixes = list(dict.fromkeys(suffixes)) if len(suffixes) > len(spread) / 2 else []
    if len(prefixes) > len(spread) / 2:
        return list(dict.fromkeys(["/c/en/", *prefixes])), common_suffixes
    # In scripts without spaces, a tokenizer holds most words only as ##pieces.
    has_pieces = sum(word.startswith("##") for word in spread) > len(spread) / 20
    return ["##"] if has_pieces else [], common_suffixes
