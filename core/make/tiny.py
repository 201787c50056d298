"""Three small spaces, trained on a generated corpus when they are first opened."""

import random
from collections.abc import Iterator

from wordmap.core.progress import Progress
from wordmap.core.space.reading import Reading

from .scratch import scratch_folder
from .settings import Training
from .train import tables

_SKIPGRAM = {"dimensions": 24, "window": 3, "epochs": 15, "subsample": 0.0, "workers": 1}
_SETTINGS = {
    "tiny-counts": Training(model="counts", window=3, weighting="raw", svd=False),
    "tiny-skipgram": Training(**_SKIPGRAM),  # type: ignore[arg-type]
    "tiny-shuffled": Training(**_SKIPGRAM, shuffle=True),  # type: ignore[arg-type]
}
# Each person has a station and a sex, and each of those has its own company. That plants the analogies.
_PEOPLE = {
    "rules castle": ("king", "queen"),
    "rides pony": ("prince", "princess"),
    "works field": ("man", "woman"),
    "plays ball": ("boy", "girl"),
}
_PATTERNS = [
    "soup|tea|water|milk is|feels|gets hot|cold|warm today|again|now",
    "hot|cold|warm weather|day|wind comes|stays",
    "spicy|salty|sweet curry|sauce|soup tastes good|strong",
    "dog|cat|puppy|kitten eats|wants|smells meat|fish|milk",
    "car|bus|truck drives|stops|turns slowly|quickly outside",
]


def sentences(count: int = 4000) -> Iterator[str]:
    # Only random() is promised to give the same numbers in every version of Python.
    draw = random.Random(7).random

    def pick(choices: list[str]) -> str:
        return choices[int(draw() * len(choices))]

    for _ in range(count // 2):
        station, sex = pick(list(_PEOPLE)), int(draw() < 0.5)
        (verb, thing), pronouns = station.split(), (["he", "his", "him"], ["she", "her", "hers"])[sex]
        yield f"{pick(pronouns)} {_PEOPLE[station][sex]} {verb} {thing}\n"
        yield " ".join(pick(slot.split("|")) for slot in pick(_PATTERNS).split()) + "\n"


def read_tiny(name: str, progress: Progress) -> Reading:
    with scratch_folder() as folder:
        return tables(["".join(sentences())], "a generated corpus", _SETTINGS[name], folder, progress)[0]
