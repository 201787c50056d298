"""The real process, in a real pseudo-terminal."""

import os
import select
import time

import pytest

from wordmap.core.session import log

pty = pytest.importorskip("pty", reason="needs a POSIX terminal")


@pytest.fixture
def terminal(process):
    class Terminal:
        def __init__(self, *arguments):
            self.fd, child = pty.openpty()
            size = {"COLUMNS": "100", "LINES": "30", "TERM": "xterm-256color"}
            self.process = process(*arguments, stdin=child, stdout=child, stderr=child, env=os.environ | size)
            os.close(child)

        def until(self, text, send=""):
            os.write(self.fd, send.encode())
            seen, deadline = b"", time.monotonic() + 30
            while text.encode() not in seen:
                assert time.monotonic() < deadline, seen[-2000:]
                seen += os.read(self.fd, 1 << 16) if select.select([self.fd], [], [], 0.1)[0] else b""
            return seen.decode(errors="replace")

    return Terminal


@pytest.mark.parametrize("ending", ["killed", "terminal closed"])
def test_what_was_kept_outlives_the_app(terminal, ending):
    app = terminal("toy")
    app.until("exact")
    app.until("report: dog", send="\x15dog\r")
    app.process.kill() if ending == "killed" else os.close(app.fd)
    app.process.wait(10)
    assert [entry.title for entry in log.latest_session().entries] == ["dog"]


def test_markdown_is_printed_as_plain_text_and_the_app_comes_back(terminal):
    app = terminal("toy")
    app.until("exact")
    app.until("Lessons", send="\x10")
    app.until("to select", send="print the mark")
    time.sleep(0.7)
    assert "| 1 | king − man + woman | inputs excluded" in app.until("press Enter to go back", send="\r")
    app.until("Bias probes", send="\n")
    app.until("\x1b[?1049l", send="\x11")
    assert app.process.wait(10) == 0


def test_a_source_that_cannot_be_opened_ends_with_one_sentence(terminal):
    app = terminal("absent.txt")
    assert "Traceback" not in app.until("wordmap: There is no file or folder absent.txt")
    assert app.process.wait(10) == 1
