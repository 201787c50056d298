"""Published vectors that `wordmap fetch` knows."""

import re

from msgspec import Struct

from wordmap.core.space.provenance import Provenance

FASTTEXT_NAME = "fasttext-cc-"
_GENSIM_DATA = "https://github.com/RaRe-Technologies/gensim-data/releases/download"
_STANFORD = "https://huggingface.co/stanfordnlp/glove/resolve/1db2080b2d94def6e5b0386a523102f9d8849e9d"
_STANFORD_2024 = "https://nlp.stanford.edu/data/wordvecs"
_FASTTEXT = "https://dl.fbaipublicfiles.com/fasttext/vectors-crawl"


class Download(Struct, frozen=True):
    name: str
    url: str
    size: int | None = None
    checksum: str | None = None
    """md5:… or sha256:…"""
    shape: str = ""
    provenance: Provenance = Provenance()
    rough_size: int | None = None
    """Where the publisher gives no exact one."""

    @property
    def stated_size(self) -> int | None:
        return self.size or self.rough_size


def _glove(corpus: str) -> Provenance:
    objective = "weighted least squares on log co-occurrence counts"
    return Provenance(origin="Stanford GloVe", licence="PDDL", corpus=corpus, objective=objective, order="frequency")


_WIKI = _glove("Wikipedia 2014 and Gigaword 5, uncased")
_TWITTER = _glove("tweets, uncased")
_WIKI_2024 = _glove("Wikipedia 2024 and Gigaword 5, uncased")
_NUMBERBATCH = Provenance(origin="ConceptNet Numberbatch 17.06", licence="CC BY-SA 4.0", order="arbitrary")
_WIKI_NEWS = Provenance(origin="fastText", licence="CC BY-SA 3.0", corpus="Wikipedia and news", order="frequency")
_NEWS = Provenance(origin="word2vec", licence="none stated", corpus="Google News, cased")
_RUSSIAN = Provenance(origin="word2vec", licence="CC BY 4.0", corpus="the Russian National Corpus")

# Name, words, dimensions, bytes, MD5.
_FROM_GENSIM = [
    ("glove-wiki-gigaword-50", 400000, 50, 69182535, "c289bc5d7f2f02c6dc9f2f9b67641813", _WIKI),
    ("glove-wiki-gigaword-100", 400000, 100, 134300434, "40ec481866001177b8cd4cb0df92924f", _WIKI),
    ("glove-wiki-gigaword-200", 400000, 200, 264336934, "59652db361b7a87ee73834a6c391dfc1", _WIKI),
    ("glove-wiki-gigaword-300", 400000, 300, 394362229, "29e9329ac2241937d55b852e8284e89b", _WIKI),
    ("glove-twitter-25", 1193514, 25, 109885004, "50db0211d7e7a2dcd362c6b774762793", _TWITTER),
    ("glove-twitter-50", 1193514, 50, 209216938, "c168f18641f8c8a00fe30984c4799b2b", _TWITTER),
    ("glove-twitter-100", 1193514, 100, 405932991, "b04f7bed38756d64cf55b58ce7e97b15", _TWITTER),
    ("glove-twitter-200", 1193514, 200, 795373100, "e52e8392d1860b95d5308a525817d8f9", _TWITTER),
    ("word2vec-google-news-300", 3000000, 300, 1743563840, "a5e5354d40acb95f9ec66d5977d140ef", _NEWS),
    ("word2vec-ruscorpora-300", 184973, 300, 208427381, "9bdebdc8ae6d17d20839dd9b5af10bc4", _RUSSIAN),
    ("fasttext-wiki-news-subwords-300", 999999, 300, 1005007116, "de2bb3a20c46ce65c9c131e1ad9a77af", _WIKI_NEWS),
    ("conceptnet-numberbatch-17-06-300", 1917247, 300, 1225497562, "fd642d457adcd0ea94da0cd21b150847", _NUMBERBATCH),
]
# Name, shape, bytes, SHA-256.
_FROM_STANFORD = [
    (
        "glove.6B",
        "400K × 50 to 300",
        862182753,
        "6471382cdd837544bf3ac72497a38715e845897d265b2b424b4761832009c837",
        _WIKI,
    ),
    (
        "glove.42B.300d",
        "1.9M × 300",
        1877802108,
        "357baac33090f645e71e253b3295ee1b767c98a0336e9a1d99c77e9e33b43c4a",
        _glove("Common Crawl, uncased"),
    ),
    (
        "glove.840B.300d",
        "2.2M × 300",
        2176768976,
        "f47355dd5b267bd10f08671e513790690233c76a9ffd73aa915d78f894a8912e",
        _glove("Common Crawl, cased"),
    ),
    (
        "glove.twitter.27B",
        "1.2M × 25 to 200",
        1520408741,
        "3123e7f5c3f6a30095d413b12fc3284bbf717acd2a9bed63d1c7c13bf5223352",
        _TWITTER,
    ),
]
# Name, dimensions, megabytes. No checksums are published.
_FROM_STANFORD_2024 = [
    ("glove.2024.wikigiga.50d", 50, 290, _WIKI_2024),
    ("glove.2024.wikigiga.100d", 100, 560, _WIKI_2024),
    ("glove.2024.wikigiga.200d", 200, 1100, _WIKI_2024),
    ("glove.2024.wikigiga.300d", 300, 1600, _WIKI_2024),
    ("glove.2024.dolma.300d", 300, 1600, _glove("Dolma, uncased")),
]
CATALOGUE = [
    Download(name, f"{_GENSIM_DATA}/{name}/{name}.gz", size, f"md5:{digest}", f"{words:,} × {dimensions}", provenance)
    for name, words, dimensions, size, digest, provenance in _FROM_GENSIM
]
CATALOGUE += [
    Download(name, f"{_STANFORD}/{name}.zip", size, f"sha256:{digest}", shape, provenance)
    for name, shape, size, digest, provenance in _FROM_STANFORD
]
CATALOGUE += [
    Download(name, f"{_STANFORD_2024}/{name}.zip", None, None, f"1.2M × {dimensions}", provenance, megabytes * 10**6)
    for name, dimensions, megabytes, provenance in _FROM_STANFORD_2024
]


def fasttext_entry(language: str) -> Download:
    corpus = "Common Crawl and Wikipedia, in 157 languages"
    provenance = Provenance(origin="fastText", licence="CC BY-SA 3.0", corpus=corpus, order="frequency")
    return Download(FASTTEXT_NAME + language, f"{_FASTTEXT}/cc.{language}.300.vec.gz", None, None, "× 300", provenance)


def entry_named(name: str) -> Download | None:
    if found := re.fullmatch(FASTTEXT_NAME + "([a-z]{2,3})", name):
        return fasttext_entry(found[1])
    return next((entry for entry in CATALOGUE if entry.name == name), None)
