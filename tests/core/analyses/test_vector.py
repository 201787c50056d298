import numpy as np
import pytest

import wordmap
from wordmap import Protocol
from wordmap.core.blocks import Bars, Strips
from wordmap.tui.blocks.draw import draw


def test_a_word_gives_its_stored_numbers(sample, toy):
    assert wordmap.vector(sample, "king").values == tuple(sample.vector("king").tolist())
    (bars, _) = wordmap.vector(toy, "puppy").blocks()
    assert isinstance(bars, Bars) and {bar.label: bar.value for bar in bars.bars}["animal"] == 4


@pytest.mark.parametrize("normalize", [True, False])
def test_the_terms_add_up_to_gensims_sum(sample, keyed, normalize):
    vectors = keyed(sample)
    king, man, boy, woman = (vectors.get_vector(word, norm=normalize) for word in ("king", "man", "boy", "woman"))
    result = wordmap.vector(sample, "king - mean(man, boy) + woman", Protocol(normalize=normalize))
    assert [each.role for each in result.vectors] == ["term", "term", "term", "sum", "answer"]
    assert np.allclose(result.values, king - (man + boy) / 2 + woman, atol=1e-6)
    assert np.allclose(np.sum([each.values for each in result.vectors[:3]], axis=0), result.values)
    assert np.allclose(result.vectors[-1].values, vectors.get_vector("queen", norm=normalize), atol=1e-6)


def test_strips_show_every_number_within_the_width():
    lines = draw([Strips("", ("up", "down"), ((-1.0, 0.0, 1.0) * 10, (1.0, 0.0, -1.0) * 10))], 25).text().splitlines()
    assert "".join(line[5:] for line in lines if line.startswith("up")) == "▁▅█" * 10
    assert max(map(len, lines)) <= 25


def test_the_command_gives_all_the_numbers_as_data(command, sample):
    (record,) = command("vector", "king - man", "--format", "json").records()
    assert len(record["values"]) == 256
    rows = command("vector", "king", "--format", "csv").stdout.splitlines()
    assert list(map(float, rows[1].split(",")[2:])) == sample.vector("king").tolist()
