"""A block read at once must give what the line-by-line readers give."""

import random

import numpy as np
import pytest

import wordmap
from wordmap.core.formats import columns, decoding, spreadsheet, text
from wordmap.core.formats.layout import find_layout

NUMBERS = ["0.25", "-1e-3", "-0", "7", "+.5", "2.", "1E2", "-0.123456789"]
WORDS = ["fern", "at home", "-", "-lrb-", "7", "a 1", "élan"]
JUNK = [*(bytes([byte]) for byte in b' \t\n\r\x00\x0c,;|-+e_"[]\xff'), b"", b"\n\n", b"nan", b"9e99", b"0x", b" 0.125"]
# A heading, a line, what parts its numbers, and the decimal mark.
SHAPES = {
    "word2vec": ("", "{w} {v} \n", " ", "."),
    "windows": ("", "{w} {v} \r\n", " ", "."),
    "tabs": ("", "{w}\t{v}\n", "\t", "."),
    "numbers alone": ("", "{v}\n", " ", "."),
    "csv": ("", "{w},{v}\n", ",", "."),
    "csv with spaces": ("", "{w}, {v}\n", ", ", "."),
    "pandas": (",word,0,1,2\n", '{i},"{w}",{v}\r\n', ",", "."),
    "semicolons": ("Wort;a;b;c\n", "{w};{v};\n", ";", ","),
    "tsv": ("\tword\t0\t1\t2\n", "{i}\t{w}\t{v}\n", "\t", "."),
    "pipes": ("", "{w}|{v}\n", "|", "."),
    "csv of numbers alone": ("", "{v}\n", ",", "."),
    "word last": ("", "{v},{w}\n", ",", "."),
    "word last, with decimal commas": ("", '{v};"{w}"\r\n', ";", ","),
    "a count at the end": ("word,a,b,c,count\n", "{w},{v},1{i}\n", ",", "."),
    "one cell": (",word,vector\n", '{i},{w},"[{v}]"\n', ", ", "."),
    "one cell of a tsv": ("", "[{v}]\t{w}\n", ", ", "."),
}


def line(shape, index, word, numbers):
    _, form, separator, decimal = SHAPES[shape]
    return form.format(i=index, w=word, v=separator.join(numbers).replace(".", decimal))


def outcome(blocks, layout):
    read, notes = spreadsheet.read_spreadsheet if layout.delimiter else text.read_text, []
    try:
        chunks = list(read(blocks, layout, "file", decoding.Decoder("file", "utf-8"), notes))
    except wordmap.WordmapError as error:
        return str(error)
    words = [word for chunk in chunks for word in chunk.words]
    rows = b"".join(chunk.rows.tobytes() for chunk in chunks)
    return len(words) if layout.word_column is None else words, rows, sorted(notes)


@pytest.mark.parametrize("shape", SHAPES)
def test_damaged_blocks_read_alike_either_way(shape, monkeypatch):
    chance, heading, taken = random.Random(0), SHAPES[shape][0], []
    layout = find_layout(
        [*filter(None, [heading]), *(line(shape, i, f"w{i}", ["0.5", "1.5", "2.5"]) for i in range(9))]
    )
    assert layout.dimensions == 3

    def counting(work, items):
        for block, parsed in map(work, items):
            taken.append(parsed is not None)
            yield block, parsed

    monkeypatch.setattr(columns, "in_parallel", counting)
    for _ in range(300):
        lines = [line(shape, i, chance.choice(WORDS), chance.choices(NUMBERS, k=3)) for i in range(8)]
        content = bytearray("".join([heading, *lines]).encode())
        for place in chance.sample(range(len(content) - 1), chance.randrange(4)):
            content[place : place + chance.randrange(2)] = chance.choice(JUNK)
        pieces = [each + b"\n" for each in bytes(content).removesuffix(b"\n").split(b"\n")]
        monkeypatch.setattr(columns, "_WORTH_ARROW", 1 << 30)
        slow = outcome([b"".join(pieces)], layout)
        monkeypatch.setattr(columns, "_WORTH_ARROW", 0)
        assert outcome([b"".join(pieces[i : i + 3]) for i in range(0, len(pieces), 3)], layout) == slow, content
    assert 300 < sum(taken) < 900


def test_a_quoted_word_may_run_over_blocks_of_lines_that_look_like_rows(monkeypatch):
    monkeypatch.setattr(columns, "_WORTH_ARROW", 0)
    blocks = [b"a,1,2\n", b'b,3,4\n"c\n', b"d,5,6\n", b'e",7,8\nx,1\n', b"f,9,0\n", b"y,1\n"]
    words, rows, notes = outcome(blocks, find_layout(["a,1.5,2.5\n", "b,1.5,2.5\n"]))
    assert (words, np.frombuffer(rows, np.float32).tolist()) == (
        ["a", "b", "c\nd,5,6\ne", "f"],
        [1, 2, 3, 4, 7, 8, 9, 0],
    )
    assert notes == ["Dropped 2 rows with too few numbers: line 6, line 8."]


@pytest.mark.parametrize(
    "block", [b"\n\n", b" \n \n", b"   \r\n", b"a\n", b"a 1\n\n", b"a 1 -\n", b"a 1 -+2\n", b"a 1 --0\n"]
)
@pytest.mark.parametrize("delimiter", [None, ","])
def test_a_block_without_whole_rows_is_left_to_the_reader(block, delimiter):
    assert columns.last_columns(block.replace(b" ", (delimiter or " ").encode()), 2, delimiter, True) is None


def test_a_last_block_may_be_one_empty_line():
    assert columns.last_columns(b"\n", 1, None, False) is None


def test_long_numbers_are_rounded_as_gensim_rounds_them():
    # Just above the middle of two float32 values, by less than a float64 can tell.
    number = "1.00000005960464477539062500001"
    assert columns.last_columns(f"w {number} -{number}\n".encode(), 2, None, True).rows.tolist() == [
        [np.float32(number), -1]
    ]
