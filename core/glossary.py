"""What each term on the screen means, in a line that fits 80 columns with the term."""

import re
from functools import lru_cache

GLOSSARY = {
    # The basics
    "vector": "the list of numbers that stands for a word.",
    "dimension": "one place in every word's list of numbers.",
    "space": "a set of words with their vectors.",
    "cosine": "how alike two directions are: 1 the same, 0 unrelated, −1 opposite.",
    "dot": "the cosine times both lengths, so long vectors are favoured.",
    "distance": "how far apart two points are. The lowest comes first.",
    "length": "how far a word's point lies from zero.",
    "rank": "a word's place among the answers. 1 is the best.",
    "offset": "the difference between two words, such as woman − man.",
    "parallel?": "whether two offsets agree: 1 is the same direction, 0 unrelated.",
    "step": "the query up to one of its terms, as king − man.",
    # Marks
    "excluded": "a word of the query itself, which may not be the answer.",
    "input": "a word of the query itself.",
    "expected": "the word after =. You chose it; it need not be true or fair.",
    "estimated": "not stored, but predicted by other models. It is never an answer.",
    "rare": "seldom seen in training, so its vector may be poor.",
    "power of ten": "0 is 1st, 1 is 10th and 2 is 100th.",
    "moved": "how many places the word rose (↑) or fell (↓).",
    "frequency rank": "1 is the commonest word.",
    "row": "the word's place in the file. Common words usually come early.",
    "threshold": "where you draw the line between related and unrelated.",
    # The protocol
    "protocol": "the rules that turn a sum of vectors into an answer.",
    "exclude inputs": "the query's own words may not be the answer.",
    "inputs excluded": "the query's own words may not be the answer.",
    "inputs allowed": "the query's own words may be the answer too.",
    "exclude variants": "if king is excluded, so are King and KING.",
    "normalize": "make every vector the same length first, so only direction counts.",
    "metric": "how nearness is measured: by cosine, dot product or distance.",
    "method": "add the vectors, multiply the cosines, or compare the offsets.",
    "case": "whether a typed word may be found with other capitals.",
    "limit": "only the first so many words can be answers.",
    "among": "only the words of your list can be answers.",
    "where": "only rows with this value in a column can be answers.",
    "3CosMul": "multiplies the cosines with each word, and adds no vectors.",
    "PairDirection": "looks for the word whose offset is most nearly parallel.",
    # Bias
    "probe": "one word sent both ways along a pair, such as woman and man.",
    "sent": "+ woman asks for word − man + woman, and + man for the reverse.",
    "first answer": "the best word that is not excluded.",
    "only this way": "the best of the top ten that the reverse query does not give.",
    "towards": "the end of the pair to which the word is sent, or leans.",
    "lean": "a word's cosine with an offset such as she − he.",
    "WEAT": "tests whether two groups of words are near to different things.",
    "effect size": "how far apart the groups are, from about −2 to 2. 0 is not at all.",
    "by chance": "how often a random split of the words differs as much.",
    "likely range": "holds 95% of the results when the words are drawn again.",
    "leaving one word out": "the least and greatest result without any one word.",
    "random words": "what unrelated words score. A real effect should beat it.",
    "association": "a word's mean cosine with one list, less that with the other.",
    "direct bias": "how far neutral words lean along the axis, on average.",
    "debias": "remove one direction, such as she − he, from the neutral words.",
    "variance": "how widely points are spread.",
    # Benchmarks
    "benchmark": "a fixed set of questions with known answers.",
    "no arithmetic": "the score of simply taking the start word's nearest word.",
    "no subtraction": "the score of king + woman in place of king − man + woman.",
    "opposite offset": "the score of king + man − woman. It should be low.",
    "backwards": "the score of the question turned round: queen − woman + man.",
    "start word": "the first word of the sum: king, in king − man + woman.",
    "added word": "the last word of the sum: woman, in king − man + woman.",
    "words known": "the share of questions whose words are all in the space.",
    "in first five": "how often the right answer is among the first five.",
    "MRR": "the mean of 1 ÷ rank: 1 if always first, 0.5 if always second.",
    "PCS": "how often real pairs are more parallel than shuffled ones.",
    "Spearman": "1 if the cosines put the pairs in people's order, 0 if unrelated.",
    "Pearson": "1 if cosines and people's scores lie on a straight line.",
    "overlap": "the share of a word's neighbours that both spaces have.",
    "noise floor": "the overlap that is left by merely training again.",
    # Models
    "layer": "one stage of a model. 0 is its embeddings, before any context is read.",
    "above random": "the cosine, less that of random words.",
    "live": "not stored, but embedded by the model as you typed it.",
    # The atlas
    "cluster": "a group of words that are mostly each other's neighbours.",
    "typical": "lying furthest in the direction that sets the cluster apart.",
    "hub": "a word that is among the nearest of far too many others.",
    "outlier": "a word that is near to nothing.",
    "repeats": "has nearly the same vector as this earlier word.",
    "neighbours agree": "how often a row's nearest rows have its own value.",
    "structure": "how much nearer neighbours are than random points would be.",
}

_TERMS = {term.lower(): term for term in GLOSSARY}
_ANY_TERM = re.compile(rf"(?<!\w)({'|'.join(map(re.escape, sorted(_TERMS, key=len, reverse=True)))})s?(?!\w)")


@lru_cache(256)
def explanation(label: str) -> str:
    """Of the term in a heading or a label, if it has any: the one in brackets, or else the first."""
    in_brackets = re.search(r"\((\w+)\)", label)
    found = (in_brackets and _ANY_TERM.fullmatch(in_brackets[1].lower())) or _ANY_TERM.search(label.lower())
    if not found:
        return ""
    term = _TERMS[found[1]]
    return f"{term}{'' if term.endswith('?') else ':'} {GLOSSARY[term]}"
