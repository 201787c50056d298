"""Whatever a word holds, it stays text."""

import csv
import io
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import examples
import numpy as np
import pytest
from driving import driven
from reading import tables, tree
from rich.cells import cell_len

import wordmap
from wordmap.core.report import document
from wordmap.core.report.markdown import Writer, escaped
from wordmap.core.report.outputs import as_text
from wordmap.core.wording import visible
from wordmap.tui.blocks.draw import draw
from wordmap.tui.keeping import keep

WORDS = [
    *("|", "<b>", "@name", "*", "[/s]", "=1+1", "\x1b[31m\x1b]0;x\x07", "国王"),
    *(":smile:", "`", "a\\|b", "[x](http://y)", "שלום\u202e", "👩‍👩‍👧", "w" * 1000, "line\nbreak"),
    *("&amp;", "#12", "$x$", "_a_", "~~a~~", "```", "</details>", "\x9b0m"),
]
CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")
EIGHTS = [WORDS[:8], WORDS[8:16], WORDS[16:]]


@pytest.fixture
def source():
    wordmap.convert(wordmap.load(WORDS, np.random.default_rng(0).standard_normal((len(WORDS), 6))), "hostile.npz")
    return "hostile.npz"


@pytest.mark.parametrize(
    "word", [*WORDS, "# x", "1. x", "- x", "> x", "a  b", "www.x.org", "\\", "![a](b)"], ids=lambda w: ascii(w[:12])
)
def test_markdown_shows_a_word_as_it_is(word):
    (writer := Writer()).grid(["word"], [[word]])
    assert tables(writer.markdown) == [[{"word": visible(word)}]]
    nodes = list(tree(escaped(word)).walk())
    assert {node.type for node in nodes} <= {"root", "paragraph", "inline", "text", "code_inline"}
    assert not any(re.search("@|#1|:smile:|[$]|://", node.content) for node in nodes if node.type == "text")


@pytest.mark.parametrize("words", EIGHTS, ids="abc")
def test_every_result_in_every_format(source, words):
    spaces = [wordmap.load(source), wordmap.load(f"{source}#centre")]
    for request in examples.requests(words)[:-1]:
        result = request.run(spaces[: request.spaces_needed])
        texts = [as_text(result, form) for form in ("json", "csv", "markdown")] + [
            result._repr_html_(),
            draw(result.blocks(), 76).text(),
        ]
        assert not any(map(CONTROLS.search, texts))
        assert all(map(json.loads, texts[0].splitlines()))
        assert not [cell for row in csv.reader(io.StringIO(texts[1])) for cell in row if re.match(r"[=+@]|-\D", cell)]
        assert "b" not in {element.tag for element in ElementTree.fromstring(texts[3]).iter()}
        assert max(map(cell_len, texts[4].splitlines())) <= 76


@pytest.mark.parametrize("words", EIGHTS, ids="abc")
def test_a_report_of_them_replays(source, words):
    entries = [entry.remarked(note=" ".join(words)) for entry in examples.entries(source, words)]
    paths = document.export(entries, Path("report.md"))
    assert wordmap.replay("report.md").differences == ()
    html = [node.content for node in tree(paths[0].read_text(encoding="utf-8")).walk() if node.type.startswith("html")]
    # A note's own line breaks are the only other HTML.
    assert [text.split()[0] for text in html if text != "<br>"] == ["<details>", "</details>"]
    assert all(ElementTree.parse(path).getroot().tag.endswith("svg") for path in paths[1:])


@pytest.mark.parametrize("words", EIGHTS, ids="abc")
async def test_every_view_of_the_app(source, words):
    async with driven(source, size=(100, 30)) as app:
        app.state.set(other=wordmap.load(f"{source}#centre"))
        for request in examples.requests(words):
            app.state.link_chosen.emit(request)
            keep(app, request)
            await app.settle()
            assert not CONTROLS.search(app.text())
            if len(app.screen_stack) > 1:
                await app.keys("escape")
        await app.keys("f8")
        assert len(app.state.session) >= 21 and visible(words[1]) in app.text()
