"""Which words and phrases get an estimated vector."""

import re
from collections.abc import Iterator, Sequence

from wordmap.core.formats.benchmark_sets import load_set
from wordmap.core.formats.probe_files import OCCUPATIONS, probe_named

from .dictionaries import PartOfSpeech, Scowl, WordNet
from .models import minilm_words
from .whole_words import left_out, word_list

_WORKERS = [("worker", 1), ("professional", 1), ("scientist", 1), ("creator", 2), ("entertainer", 1), ("expert", 1)]
_PLACES = [("country", 2), ("national_capital", 1), ("american_state", 1), ("state_capital", 1), ("continent", 1)]
_EVERYDAY = [("animal", 1), ("food", 1), ("food", 2), ("clothing", 1), ("vehicle", 1), ("relative", 1), ("sport", 1)]
_ENDINGS: dict[PartOfSpeech, tuple[str, ...]] = {"noun": ("s",), "verb": ("s", "ed", "ing"), "adj": ("er", "est")}
_FEWEST_USES_OF_A_PHRASE = 3
_FEWEST_USES_TO_INFLECT = 5
_INHABITANTS = [("inhabitant", 1)]


def extra_words(sample: Sequence[str], scowl: Scowl, wordnet: WordNet) -> list[str]:
    """Only those of added.txt may hide a word of the sample in another letter case, as carpenter does Carpenter."""
    common = scowl.words(35, "words")
    known = scowl.words(50, "words")
    names = scowl.words(50, "upper")
    in_minilm = minilm_words()
    workers = [name for name in wordnet.names_under(_WORKERS) if name in known]
    things = [name for name in wordnet.names_under(_EVERYDAY) if name in common]
    # Of two spellings that differ in case, the first is taken.
    groups = [
        word_list("added.txt"),
        [name for place in wordnet.senses_under(_PLACES) for name in place.names[:2] if _is_usual_name(name)],
        scowl.words(20, "words"),
        [word for word in common if word in in_minilm],
        [form for form in _inflections(wordnet) if form in common],
        workers + things,
        [plural for noun in workers + things if (plural := _inflected(noun, "s")) in common and noun in in_minilm],
        [name for name in wordnet.names_under(_INHABITANTS) if name in names],
        [phrase for phrase in _phrases(wordnet) if all(word in common or word.istitle() for word in phrase.split())],
        _words_of_the_built_in_tests(),
        [name for name in scowl.words(40, "upper") if name.lower() in in_minilm],
    ]
    unwanted = left_out()
    taken = {word.lower() for word in sample} | unwanted
    chosen = [word for word in word_list("added.txt") if word.lower() in taken and word not in sample]
    for group in groups:
        for word in sorted(group):
            is_plain = re.fullmatch("[A-Za-z][A-Za-z -]+[A-Za-z]", word)
            if is_plain and word.lower() not in taken:
                taken.add(word.lower())
                chosen.append(word)
    return sorted(chosen)


def _is_usual_name(place: str) -> bool:
    """Not a title or a description, as are Republic of Chad, Badger State and Dutch capital."""
    return place[0].isupper() and not re.search(r" (of|State|capital|country|nation)\b", place)


def _inflections(wordnet: WordNet) -> Iterator[str]:
    """The words in use, and the forms of the frequent ones. Some are misspelt, and are in no dictionary."""
    for part, endings in _ENDINGS.items():
        counts = wordnet.counts(part)
        yield from (form for form, base in wordnet.irregular_forms(part).items() if counts[base])
        for word, count in counts.items():
            yield word
            if count >= _FEWEST_USES_TO_INFLECT:
                yield from (_inflected(word, ending) for ending in endings)


def _inflected(word: str, ending: str) -> str:
    if ending != "ing" and re.search("[^aeiou]y$", word):
        return word[:-1] + ("ies" if ending == "s" else "i" + ending)
    if ending == "s":
        return word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s")
    return word.removesuffix("e") + ending


def _phrases(wordnet: WordNet) -> list[str]:
    counts = wordnet.counts("noun")
    return [wordnet.spelling(noun) for noun in counts if " " in noun and counts[noun] >= _FEWEST_USES_OF_A_PHRASE]


def _words_of_the_built_in_tests() -> list[str]:
    """So that any of their questions can be typed as a query."""
    words = [*OCCUPATIONS, *probe_named("occupations").words]
    for section in load_set("google").sections:
        words += [word for a, a_star, b, answers in section.items() for word in (a, a_star, b, *answers)]
    for number in range(1, 11):
        weat = probe_named(f"weat-{number}")
        words += [word for group in (*weat.targets, *weat.attributes) for word in group.words]
    return [word.replace("_", " ") for word in words]
