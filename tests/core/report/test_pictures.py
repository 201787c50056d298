import struct
import sys
from pathlib import Path

import pytest

import wordmap

PICTURES = [("atlas", "-v", "toy"), ("map", "king - man + woman"), ("heatmap", "king queen dog"), ("vector", "king")]


@pytest.mark.parametrize("arguments", PICTURES, ids=lambda each: each[0])
def test_every_picture_is_a_png_of_the_svgs_shape(arguments, command):
    for name in ("a.svg", "a.png"):
        command(*arguments, "-o", name)
    png = Path("a.png").read_bytes()
    width, height = struct.unpack(">II", png[16:24])
    _, _, svg_width, svg_height = Path("a.svg").read_text(encoding="utf-8").split('viewBox="')[1].split('"')[0].split()
    assert png.startswith(b"\x89PNG") and width > 2 * int(svg_width)
    assert width / height == pytest.approx(int(svg_width) / int(svg_height), rel=0.01)


def test_a_pdf_is_written_once():
    pytest.importorskip("vl_convert", reason='a PDF needs pip install ".[pdf]"')
    wordmap.save(result := wordmap.atlas("toy"), "a.pdf")
    assert Path("a.pdf").read_bytes().startswith(b"%PDF")
    with pytest.raises(wordmap.WordmapError, match="exists"):
        wordmap.save(result, "a.pdf")


def test_what_cannot_be_saved_says_why(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "vl_convert", None)
    assert '".[pdf]"' in command("atlas", "-v", "toy", "-o", "a.pdf", status=1).stderr
    assert "add -o FILE.png" in command("atlas", "-v", "toy", "--format", "png", status=1).stderr
    assert "no picture" in command("query", "king", "-v", "toy", "-o", "a.png", status=1).stderr
    assert not list(Path().iterdir())
