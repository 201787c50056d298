"""The reply to a learner's guess."""

import re

from wordmap.core.analyses.explain.explanation import Explanation
from wordmap.core.analyses.neighbours import Neighbours
from wordmap.core.analyses.probes import Probed
from wordmap.core.analyses.query import Query
from wordmap.core.analyses.relation import Relation
from wordmap.core.analyses.similarity import Similarities
from wordmap.core.errors import WordmapError
from wordmap.core.protocol import Protocol
from wordmap.core.quoting import as_typed
from wordmap.core.result import Result
from wordmap.core.space.lookup import find_or_estimate
from wordmap.core.space.space import Space
from wordmap.core.wording import ordinal

_PUNCTUATION = " .,!?\"'“”‘’"


def reply(guess: str, result: Result, space: Space) -> str:
    """Where the guessed word ranked or, if no word was asked for, what came out."""
    word = _word_meant(guess, space)
    answer = result.answer if isinstance(result, Explanation) else result
    if isinstance(answer, Neighbours):
        return _rank_of(word, answer.parsed, answer.protocol, space)
    if isinstance(result, Probed):
        return _rank_of(word, result.directions[0].query, result.protocol, space)
    if isinstance(result, Similarities):
        return _place_among(guess, result)
    if isinstance(result, Relation):
        return result.summary
    return result.headline and f"The result: {result.headline.removesuffix('.')}."


def _word_meant(guess: str, space: Space) -> str:
    """The whole guess if the space knows it, and otherwise its last word, as in "I think the queen"."""
    whole = guess.strip(_PUNCTUATION)
    return whole if find_or_estimate(space, whole) else whole.rpartition(" ")[2].strip(_PUNCTUATION)


def _rank_of(word: str, query: str, protocol: Protocol, space: Space) -> str:
    try:
        ranked = Query(f"{query} = {as_typed(word)}", protocol, k=1).run([space])
    except WordmapError as error:
        return error.brief
    assert isinstance(ranked, Neighbours)
    # No tick or cross: a guess at a stereotype is neither right nor wrong.
    is_first = ranked.expected is not None and ranked.expected.rank == 1
    first = f"; {ranked.neighbours[0].word} is 1st" if ranked.neighbours and not is_first else ""
    return f"{ranked.expected}{first}."


def _place_among(guess: str, result: Similarities) -> str:
    names = [pair.right for pair in result.pairs]
    guessed = [name for name in names if re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", guess)]
    places = [f"{name} is {ordinal(names.index(name) + 1)}" for name in dict.fromkeys([*guessed, names[0]])]
    return f"Of {len(names)}, {'; '.join(places)}."
