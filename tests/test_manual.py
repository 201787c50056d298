import doctest
import re
import shlex
import tomllib
from pathlib import Path

import pytest
from reading import tree

import wordmap
import wordmap.api

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def fences(page):
    return [node for node in tree(page.read_text(encoding="utf-8")).children if node.type == "fence"]


def examples():
    for page in PAGES:
        for number, fence in enumerate(fences(page)):
            kind, *needs = fence.info.split() or [""]
            if kind in ("console", "pycon"):
                marks = [pytest.mark.hub] * ("hub" in needs)
                yield pytest.param(page, kind, needs, fence.content, id=f"{page.stem}-{number}", marks=marks)


@pytest.mark.parametrize(("page", "kind", "needs", "content"), list(examples()))
def test_the_examples_run(page, kind, needs, content, command, request):
    for need in needs:
        request.getfixturevalue(need)
    if "hub" in needs:
        pytest.importorskip("onnxruntime", reason='a local model needs pip install ".[embed]"')
    for fence in fences(page):
        if named := re.match(r"# (\w+\.\w+)\n", fence.content):
            Path(named[1]).write_text(fence.content[named.end() :], encoding="utf-8")
    if kind == "pycon":
        assert (
            not doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(content, {}, page.name, None, 0)).failed
        )
        return
    for line in content.splitlines():
        if line.startswith("$ wordmap"):
            output = " ".join(command(*shlex.split(line)[2:]).stdout.split())
        else:
            assert line in output


@pytest.mark.parametrize("module", [wordmap, wordmap.api])
def test_the_docstrings_run(module):
    failed, attempted = doctest.testmod(module)
    assert attempted and not failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for node in tree(page.read_text(encoding="utf-8")).walk():
        if node.type in ("link", "image") and "://" not in (address := node.attrs.get("href") or node.attrs["src"]):
            name, _, anchor = address.partition("#")
            target = page.parent / name if name else page
            assert target.exists()
            if anchor:
                headings = re.findall("(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
                assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_package_and_the_program_have_one_version():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    assert project["project"]["version"] == wordmap.__version__
