"""The API leaves its caller's process as it was, and mypy knows what it gives."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SETTINGS = "(dict(os.environ), gc.get_threshold(), sys.getswitchinterval(), numpy.getbufsize(), numpy.geterr())"


def test_importing_and_calling_changes_no_setting_of_the_process():
    code = f"""
import gc, os, sys, numpy
before = {SETTINGS}
import wordmap
wordmap.query("toy", "king"), wordmap.evaluate("sample", "starter")
wordmap.convert("toy", "v.txt"), wordmap.info("v.txt")
assert before == {SETTINGS}
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_mypy_knows_the_type_of_each_result():
    pytest.importorskip("mypy")
    Path("script.py").write_text("""
from typing import assert_type
import wordmap
assert_type(wordmap.evaluate("sample"), wordmap.Analogies)
assert_type(wordmap.evaluate("sample", "wordsim353"), wordmap.Correlation)
assert_type(wordmap.evaluate("sample", questions=True), wordmap.Answered)
assert_type(wordmap.bias("sample", "weat-6"), wordmap.Association)
assert_type(wordmap.compare("toy", "sample", "king"), wordmap.Contrasted)
assert_type(wordmap.info("toy"), wordmap.Inspection)
if isinstance(answer := wordmap.query("toy", "king"), wordmap.Neighbours):
    assert_type(answer.neighbours[0].word, str)
""")
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", "--ignore-missing-imports", "script.py"]
    done = subprocess.run(command, env=os.environ | {"MYPYPATH": str(ROOT)}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
