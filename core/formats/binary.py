"""word2vec binary: a header line, then each word, a space, and its float32 values."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from wordmap.core import limits
from wordmap.core.space.provenance import Provenance
from wordmap.core.space.reading import Chunk, Reading, check_dimensions

from .decoding import BLOCK_BYTES, Decoder
from .dropped import count_note
from .item import Item, incomplete
from .options import Options

HEADER = re.compile(rb"\s*(\d{1,18})[ \t]+(\d{1,9})[ \t\r]*\n")


def read_binary(item: Item, options: Options) -> Reading:
    notes: list[str] = []
    chunks = _chunks(item, Decoder(item.name, options.encoding), notes)
    return Reading(chunks=chunks, provenance=Provenance(format="word2vec binary"), notes=notes)


def _chunks(item: Item, decoder: Decoder, notes: list[str]) -> Iterator[Chunk]:
    header = HEADER.match(item.head)
    assert header
    check_dimensions(int(header[2]), item.name)
    size = 4 * int(header[2])
    count = 0
    rest = b""
    # The regex engine jumps over each vector. The last branch takes what is left of a block, and captures nothing.
    row = re.compile(rb"(\n*+(?: (?= )|[^ ]*+) ).{%d}|.+" % size, re.DOTALL)
    with item.open() as stream:
        stream.read(header.end())
        while piece := stream.read(BLOCK_BYTES):
            block = rest + piece
            heads = list(filter(None, row.findall(block)))
            ends = np.cumsum(np.fromiter(map(len, heads), np.intp, len(heads)) + size)
            rest = block[ends[-1] :] if heads else block
            if len(rest) > limits.LINE_BYTES:
                raise incomplete(item.name, f"word {count + 1:,} is past the limit of {limits.LINE_BYTES >> 20} MiB")
            if heads:
                count += len(heads)
                rows = sliding_window_view(np.frombuffer(block, np.uint8), size)[ends - size].view("<f4")
                yield Chunk(decoder.words([head[:-1].lstrip(b"\n") for head in heads]), rows)
    if rest.strip(b"\r\n"):
        raise incomplete(item.name, f"it stops inside row {count + 1:,} of {int(header[1]):,}")
    notes += [*count_note(int(header[1]), count), *decoder.notes()]
