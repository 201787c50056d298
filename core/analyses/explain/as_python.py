"""The same query in gensim, or in numpy where gensim has no call for it. Words enter the code only through repr."""

from wordmap.core.protocol import Protocol
from wordmap.core.query.question import Question, candidates
from wordmap.core.search.scoring import EPSILON
from wordmap.core.space.space import Space

_PREAMBLE = "# vectors is a gensim KeyedVectors; wordmap convert writes files that it can load."
_SCORES = {
    "cosine": "unit @ query / np.linalg.norm(query)",
    "dot": "{rows} @ query",
    "euclidean": "np.linalg.norm({rows} - query, axis=1)",
}

_MOST_LISTED_ROWS = 1000


def as_python(space: Space, question: Question, k: int) -> str:
    if question.is_estimated:
        return "# No file holds an estimated word, so gensim cannot ask this. wordmap.vector gives its numbers."
    if any(match.is_made for match in question.matches):
        return "# An input has no row, so gensim cannot ask this. wordmap.vector gives its numbers."
    lines = _in_gensim(space, question, k) or _in_numpy(space, question, k)
    return "\n".join([_PREAMBLE, *lines])


def _sum(question: Question) -> str:
    """The statement that sets `query`, with one term a line."""
    norm = ", norm=True" if question.protocol.normalize else ""
    terms = []
    for weight, word in question.terms:
        sign = "-" if weight < 0 else "+"
        factor = "" if abs(weight) == 1 else f"{abs(weight)!r} * "
        terms.append(f"{sign} {factor}vectors.get_vector({word!r}{norm})")
    return "query = (\n    " + "\n    ".join(terms).removeprefix("+ ") + "\n)"


def _sides(question: Question) -> tuple[list[str], list[str]]:
    positive = [word for weight, word in question.terms if weight > 0]
    negative = [word for weight, word in question.terms if weight < 0]
    return positive, negative


def _in_gensim(space: Space, question: Question, k: int) -> list[str]:
    """No lines, if no call of gensim gives the same answer."""
    protocol = question.protocol
    # gensim scores a zero row as NaN, and may return it.
    if protocol.picks_candidates or len(space.zero_rows) or (protocol.exclude_inputs and protocol.exclude_variants):
        return []
    positive, negative = _sides(question)
    words = f"positive={positive!r}" + (f", negative={negative!r}" if negative else "")
    rest = f"topn={k}" + (f", restrict_vocab={protocol.limit}" if protocol.limit else "")
    if protocol.method == "mul" and protocol.exclude_inputs and not protocol.limit:
        return [f"result = vectors.most_similar_cosmul({words}, {rest})"]
    if (protocol.method, protocol.metric) != ("add", "cosine"):
        return []
    if not protocol.exclude_inputs:
        return [_sum(question), f"result = vectors.similar_by_vector(query, {rest})"]
    if any(abs(term.weight) != 1 for term in question.terms):
        words = f"positive={[(word, weight) for weight, word in question.terms]!r}"
    return [f"result = vectors.most_similar({words}, {rest})"] if protocol.normalize else []


def _scoring(question: Question) -> list[str]:
    protocol = question.protocol
    if protocol.method == "add":
        rows = "unit" if protocol.normalize else "rows"
        return [_sum(question), f"scores = {_SCORES[protocol.metric].format(rows=rows)}"]
    if protocol.method == "mul":
        positive, negative = _sides(question)
        return [
            "near = lambda words: np.prod([(1 + unit @ vectors.get_vector(w, norm=True)) / 2 for w in words], axis=0)",
            f"scores = near({positive!r}) / (near({negative!r}) + {EPSILON})",
        ]
    words = [match.word for match in question.matches]
    return [
        f"b, a, a_star = (vectors.get_vector(w, norm=True) for w in {words!r})",
        "moves, offset = unit - b, a_star - a",
        "scores = moves @ offset / np.maximum(np.linalg.norm(moves, axis=1) * np.linalg.norm(offset), 1e-6)",
    ]


def _candidate_tests(space: Space, question: Question) -> list[str]:
    """The conditions under which row `i` may be an answer."""
    protocol = question.protocol
    excluded = []
    if protocol.exclude_inputs:
        excluded += [space.words[row] for row in question.input_rows(space)]
    if protocol.method == "pair-direction":
        excluded.append(question.matches[0].word)
    tests = ["lengths[i] > 0"]
    if excluded:
        distinct = list(dict.fromkeys(excluded))
        tests.append(f"words[i] not in {distinct!r}")
    among = candidates(space, protocol)[0]
    if among is not None and protocol.where:
        # A condition may allow a million rows, which are not listed.
        tests.append("i in allowed")
    elif among is not None:
        allowed = [space.words[row] for row in among.tolist()]
        tests.append(f"words[i] in {allowed!r}")
    return tests


def _allowed_rows(space: Space, protocol: Protocol) -> list[str]:
    among = candidates(space, protocol)[0]
    if among is None or not protocol.where:
        return []
    if len(among) <= _MOST_LISTED_ROWS:
        return [f"allowed = set({among.tolist()!r})"]
    return [f"allowed = set(ROWS)  # The {len(among):,} row numbers that meet {protocol.where!r}"]


def _in_numpy(space: Space, question: Question, k: int) -> list[str]:
    protocol = question.protocol
    tests = " and ".join(_candidate_tests(space, question))
    first_rows = f"[:{protocol.limit}]" if protocol.limit else ""
    sign = "" if protocol.score_name == "distance" else "-"
    return [
        "import numpy as np",
        f"words, rows = vectors.index_to_key, vectors.vectors{first_rows}",
        "lengths = np.linalg.norm(rows, axis=1)",
        "unit = rows / np.where(lengths > 0, lengths, 1)[:, None]",
        *_allowed_rows(space, question.protocol),
        *_scoring(question),
        f"order = [i for i in np.argsort({sign}scores, kind='stable') if {tests}]",
        f"result = [(words[i], float(scores[i])) for i in order[:{k}]]",
    ]
