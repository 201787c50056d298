"""Sizes past which input is refused at once."""

QUERY_CHARACTERS = 4_000
QUERY_TERMS = 256
QUERY_NESTING = 32
NEIGHBOURS = 10_000
ATLAS_WORDS = 500_000
"""Their neighbours take time in the square of this."""
ATLAS_USUAL = 50_000
DIMENSIONS = 65_536
COLUMNS = 256
"""That a space keeps, beside its words and vectors."""
LINE_BYTES = 4 << 20
DOCUMENT_BYTES = 256 << 20
"""Files that are read whole: reports, probes, lessons, word lists and benchmark sets."""
EXPANSION = 200
"""How many times its own size a compressed file may unpack to, beyond its first 64 MiB."""
