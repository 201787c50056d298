"""Independent answers: the definitions, written out in float64 with no regard for speed; and hard data."""

import itertools

import numpy as np

import wordmap

RULES = [
    *({"normalize": n, "metric": m} for n in (True, False) for m in ("cosine", "dot", "euclidean")),
    {"method": "mul"},
    {"method": "pair-direction"},
]
SHAPES = ["plain", "near-duplicates", "dominant direction", "huge dimensions", "unequal lengths", "ties and zeros"]


def hard_rows(shape, count, dimensions, seed=0):
    random = np.random.default_rng(seed)
    rows = random.standard_normal((count, dimensions))
    if shape == "near-duplicates":
        rows = rows[random.integers(count // 20, size=count)] + 1e-4 * random.standard_normal(rows.shape)
    elif shape == "dominant direction":
        rows += 30 * random.standard_normal(dimensions)
    elif shape == "huge dimensions":
        rows[:, :3] *= 200
    elif shape == "unequal lengths":
        rows *= 10 ** random.uniform(-3, 3, (count, 1))
    elif shape == "ties and zeros":
        rows = rows[random.integers(count // 3, size=count)]
        rows[random.integers(60, count, size=20)] = 0
    return rows.astype(np.float32)


def names(count):
    """Every fifth word is the one before it, in capitals."""
    return [f"W{i - 1}" if i % 5 == 4 else f"w{i}" for i in range(count)]


def hard_space(shape, count=300, dimensions=12, seed=0):
    return wordmap.load(names(count), hard_rows(shape, count, dimensions, seed))


def scores(space, terms, protocol):
    rows = space.rows.astype(np.float64)
    lengths = np.sqrt((rows**2).sum(axis=1))
    units = rows / np.where(lengths > 0, lengths, 1)[:, None]
    places = [space.words.row(word) for _, word in terms]

    def dot(table, vector):
        return (table * vector).sum(axis=1)

    if protocol.method == "mul":
        near = [((1 + dot(units, units[i])) / 2, weight) for i, (weight, _) in zip(places, terms, strict=True)]
        return np.prod([h for h, w in near if w > 0], axis=0) / (np.prod([h for h, w in near if w < 0], axis=0) + 1e-6)
    if protocol.method == "pair-direction":
        b, a, a_star = units[places]
        distances = np.sqrt(((units - b) ** 2).sum(axis=1))
        along = dot(units - b, a_star - a) / np.linalg.norm(a_star - a)
        return np.where(distances > 1e-6, along / np.maximum(distances, 1e-6), 0)
    table = units if protocol.normalize else rows
    query = sum(weight * table[i] for i, (weight, _) in zip(places, terms, strict=True))
    if protocol.metric == "euclidean":
        return np.sqrt(((table - query) ** 2).sum(axis=1))
    return dot(table, query) if protocol.metric == "dot" else dot(units, query) / np.linalg.norm(query)


def ranking(space, terms, protocol):
    """Every candidate in order, as (word, score, is excluded)."""
    values, words, inputs = scores(space, terms, protocol), list(space.words), [word for _, word in terms]
    sign = 1 if protocol.method == "add" and protocol.metric == "euclidean" else -1
    same = str.upper if protocol.exclude_variants else str
    barred, usable = set(map(same, inputs)), space.rows.any(axis=1)
    return [
        (words[i], values[i], protocol.exclude_inputs and same(words[i]) in barred)
        for i in np.argsort(sign * values, kind="stable")
        if usable[i]
        and i < (protocol.limit or len(words))
        and (protocol.among is None or words[i] in protocol.among)
        and not (protocol.method == "pair-direction" and words[i] == inputs[0])
    ]


def protocols(count):
    views = [(True, False), (True, True), (False, False)]
    restrictions = [{}, {"limit": count // 2}, {"among": names(count)[::3]}]
    for rule, (inputs, variants), restriction in itertools.product(RULES, views, restrictions):
        yield wordmap.Protocol(exclude_inputs=inputs, exclude_variants=variants, **rule, **restriction)
