"""A cluster or a box as a list of words: to read, save, search among or test for bias."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from wordmap.core.analyses.bias.editing import OWN_LISTS
from wordmap.core.analyses.bias.projection import Projection
from wordmap.core.analyses.bias.word_weat import WordWeat
from wordmap.core.analyses.links import Word
from wordmap.core.blocks import Block, Column, Row, Table, Text, notes
from wordmap.core.errors import WordmapError
from wordmap.core.formats.probe_files import MOST_WORDS, probe_named
from wordmap.core.formats.word_lists import word_list_text
from wordmap.core.progress import Progress
from wordmap.core.saving import write_document
from wordmap.core.wording import counted, listed, shortened

from ..links import Choice
from ..widgets.saving import ask_and_write, free_name
from ..wiring import Wired

_MOST_SHOWN = 2000


class WordList(NamedTuple):
    title: str
    words: tuple[str, ...]
    """The most frequent first."""
    typical: tuple[str, ...] = ()


def word_list_blocks(wired: Wired, chosen: WordList) -> list[Block]:
    actions: dict[str, Callable[[], object]] = {
        "Save the list…": partial(_save, wired, chosen),
        "Search among these": partial(_search_among, wired, chosen),
        "Bias: on an axis": partial(_test_on_an_axis, wired, chosen),
        "Bias: word by word": partial(_test_word_by_word, wired, chosen),
    }
    ways = tuple(Row((f"› {label}",), "code", Choice(take)) for label, take in actions.items())
    words = tuple(Row((word,), link=Word(word)) for word in chosen.words[:_MOST_SHOWN])
    rest = f"The first {len(words):,} are shown; a saved list has all." if len(words) < len(chosen.words) else ""
    column = (Column("", clips=True),)
    return [
        Text(f"{chosen.title}: {counted(len(chosen.words), 'word')}", "heading"),
        *notes([f"Most typical: {listed(map(shortened, chosen.typical), 5)}."] if chosen.typical else []),
        Table("", column, ways),
        Table("", column, words, rest, keeps_columns=True),
    ]


def _save(wired: Wired, chosen: WordList) -> None:
    def write(path: Path, overwrite: bool, _: Progress) -> list[Path]:
        write_document(path, word_list_text(chosen.words, path), overwrite)
        return [path]

    are_plain = all(word.isalnum() for word in chosen.words)
    name = free_name("wordmap-words", ".txt" if are_plain else ".csv")
    ask_and_write(wired, "Save the list", name, "As .txt or .csv. --among reads either.", write)


def _search_among(wired: Wired, chosen: WordList) -> None:
    wired.state.set(protocol=wired.state.protocol.replace(among=chosen.words), tab="Explore")


def _for_a_test(chosen: WordList) -> tuple[str, ...]:
    if len(chosen.words) > MOST_WORDS:
        raise WordmapError(f"A bias test takes up to {MOST_WORDS:,} words; choose a smaller part of the map.")
    return chosen.words


def _test_on_an_axis(wired: Wired, chosen: WordList) -> None:
    wired.state.link_chosen.emit(Projection(OWN_LISTS, _for_a_test(chosen), probe_named("occupations").pairs))


def _test_word_by_word(wired: Wired, chosen: WordList) -> None:
    first, second = probe_named("word-weat").attributes
    wired.state.link_chosen.emit(WordWeat(OWN_LISTS, _for_a_test(chosen), (first, second)))
