"""Opening and searching, beside gensim: python benchmarks/search.py TEXT_FILE BIG_BINARY_FILE"""

import sys
from pathlib import Path

from gensim.models import KeyedVectors
from harness import PYTHON, WORDMAP, fresh_home, heading, median_call, median_run, random_words, ratio, row, run, size

import wordmap

IMPORT = "import sys; from gensim.models import KeyedVectors as K; "
ANSWER_EACH_LINE = """
for line in sys.stdin:
    b, _, a, _, a_star = line.split()
    print(k.most_similar([b, a_star], [a]))
"""


def first_open(path: str, binary: bool) -> tuple[wordmap.Space, float]:
    with open(path, "rb") as file:
        has_header = len(file.readline().split()) == 2
        word = file.read(100).split()[0].decode()
    load = f"k = K.load_word2vec_format({path!r}, binary={binary}, no_header={not has_header}); "
    theirs = run([*PYTHON, IMPORT + load + f"k.most_similar({word!r})"])
    runs = []
    for _ in range(3):
        run([*WORDMAP, "cache", "clear", Path(path).name]) if runs else None
        runs.append(run([*WORDMAP, "query", "-v", path, f'"{word}"']))
    space = wordmap.load(path)
    ratio(
        f"First open of a {'binary' if binary else 'text'} file, {size(space)}", theirs.seconds, sorted(runs)[1].seconds
    )
    return space, max(each.mebibytes for each in runs)


def keyed(space: wordmap.Space) -> KeyedVectors:
    vectors = KeyedVectors(space.dimensions)
    vectors.vectors, vectors.index_to_key = space.rows.copy(), list(space.words)
    vectors.key_to_index = {word: index for index, word in enumerate(vectors.index_to_key)}
    return vectors


def processes(space: wordmap.Space, path: str, home: Path) -> None:
    keyed(space).save(saved := str(home / "vectors.kv"))
    theirs = [*PYTHON, IMPORT + f"k = K.load({saved!r}, mmap='r')" + ANSWER_EACH_LINE]
    lines = ["{} - {} + {}\n".format(*words) for words in random_words(space, 1000, 3)]
    ours = [*WORDMAP, "query", "-v", path]
    ratio(
        "A later process, to its first answer", median_run(theirs, lines[0]).seconds, median_run(ours, lines[0]).seconds
    )
    their_batch = median_run(theirs, "".join(lines), 3).seconds
    for form in ("table", "json", "json --rank-excluded"):
        ratio(
            f"1,000 queries on standard input, as {form}",
            their_batch,
            median_run([*ours, "--format", *form.split()], "".join(lines)).seconds,
        )


def single_queries(space: wordmap.Space, with_why: bool) -> None:
    vectors, words, mul = keyed(space), random_words(space, 31, 4), wordmap.Protocol(method="mul")
    similar = median_call(lambda w: vectors.most_similar([w[0], w[2]], [w[1]]), words)
    if with_why:
        why = median_call(lambda w: wordmap.explain(space, "{} - {} + {} = {}".format(*w)).blocks(), words)
        ratio("The whole Why pane, against five `most_similar` calls", 5 * similar, why)
        return
    cosmul = median_call(lambda w: vectors.most_similar_cosmul([w[0], w[2]], [w[1]]), words[:3])
    # A rank in gensim is every score, and a count.
    rank = median_call(
        lambda w: ((s := vectors.most_similar([w[0], w[2]], [w[1]], topn=None)) > s[vectors.key_to_index[w[3]]]).sum(),
        words,
    )
    for name, theirs, text, protocol in [
        (f"One exact query, {size(space)}", similar, "{} - {} + {}", None),
        ("The same by 3CosMul", cosmul, "{} - {} + {}", mul),
        ("The same with a deep rank", rank, "{} - {} + {} = {}", None),
    ]:
        ratio(name, theirs, median_call(lambda w: wordmap.query(space, text.format(*w), protocol), words))  # noqa: B023


def main(text: str, binary: str) -> None:
    heading("Work", "gensim", "wordmap", "Ratio")
    with fresh_home() as home:
        space, _ = first_open(text, binary=False)
        processes(space, text, home)
        single_queries(space, with_why=True)
        space, peak = first_open(binary, binary=True)
        single_queries(space, with_why=False)
        row("Private memory of that first open", "", f"{peak:.0f} MiB", "")


if __name__ == "__main__":
    main(*sys.argv[1:])
