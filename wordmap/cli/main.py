"""The `wordmap` command. Each subcommand is imported only when it is run."""

import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from wordmap.core.errors import Cancelled, DownloadNeeded, WordmapError
from wordmap.core.inputs import tracking_inputs
from wordmap.core.version import VERSION
from wordmap.core.wording import quoted, visible

COMMANDS = {
    "app": "app",
    "lesson": "app",
    "query": "query",
    "explain": "views",
    "map": "views",
    "heatmap": "views",
    "vector": "views",
    "layers": "views",
    "atlas": "views",
    "eval": "measure",
    "compare": "measure",
    "bias": "measure",
    "export": "reports",
    "replay": "reports",
    "info": "spaces",
    "convert": "spaces",
    "index": "spaces",
    "fetch": "spaces",
    "cache": "spaces",
    "debias": "make",
    "train": "make",
    "embed": "make",
}
_NO_COMMAND = "wordmap.first_word"
_ARGUMENTS = "wordmap.arguments"


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f".{COMMANDS[cmd_name]}", __package__), f"{cmd_name}_command")
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[_ARGUMENTS] = list(args)
        names_command = args and (args[0] in COMMANDS or args[0] in ("-h", "--help", "--version"))
        ctx.meta[_NO_COMMAND] = "" if names_command else "".join(args[:1])
        return super().parse_args(ctx, args if names_command or ctx.resilient_parsing else ["app", *args])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            try:
                with tracking_inputs():
                    super().invoke(ctx)
            except DownloadNeeded as needed:
                _download_if_allowed(needed)
                # The command stopped before it wrote any file, so it can simply start again.
                self.main(ctx.meta[_ARGUMENTS], ctx.info_name)
            sys.stdout.flush()
        except click.UsageError:
            _suggest_command(ctx, ctx.meta[_NO_COMMAND])
            raise
        except WordmapError as error:
            complain(str(error))
            ctx.exit(1)
        except MemoryError:
            complain("There is not enough memory for this; close other programs, or use a smaller input.")
            ctx.exit(1)
        except (KeyboardInterrupt, Cancelled):
            ctx.exit(130)
        except OSError as error:
            # What is still buffered would fail again at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if not isinstance(error, BrokenPipeError):
                complain(f"Cannot go on: {error}; check the disk and try again.")
            ctx.exit(0 if isinstance(error, BrokenPipeError) else 1)


def _download_if_allowed(needed: DownloadNeeded) -> None:
    if not (sys.stdin.isatty() and sys.stderr.isatty() and click.confirm(visible(needed.question), err=True)):
        raise needed
    from wordmap.core.sources.fetch import fetch

    from .output import progress_line

    with progress_line() as progress:
        fetch(needed.source, None, progress)


def _suggest_command(ctx: click.Context, word: str) -> None:
    """A misspelt command has been taken for the app's SOURCE, and the app's complaint would mislead."""
    from difflib import get_close_matches

    if not os.path.exists(word) and (close := get_close_matches(word, COMMANDS, 1)):
        ctx.fail(f"There is no command {quoted(word)}; did you mean {close[0]}?")


def complain(message: str) -> None:
    click.echo(f"wordmap: {visible(message)}", err=True)


@click.group(
    cls=_Commands,
    subcommand_metavar="[SOURCE | COMMAND [ARGS]...]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(VERSION, prog_name="wordmap")
def cli() -> None:
    """Explore word vectors, and see how the protocol decides the answer.

    With no command, the app opens on SOURCE: a file, a folder, sample (the default), toy, a fetched name,
    model:OWNER/MODEL for a model that embeds what you type, or hf:OWNER/MODEL for its table of tokens.
    """


def _tune_the_process() -> None:
    """Only the command may do this. A program that calls the API keeps its own settings."""
    # OpenBLAS's idle threads spin for some 30 ms after every call, on the cores that wordmap's own threads need.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "18")
    # Xet, the hub client's default transfer, ignores what its progress callback raises, and so cannot be cancelled.
    os.environ.setdefault("HF_HUB_DISABLE_XET", "1")
    # Imports and batches make many objects and little garbage, so the collector need not look so often.
    gc.set_threshold(100_000)
    # glibc hands memory back to the system unless it has once freed a larger block, and work done block by block then
    # spends a third of its time on page faults. This block is never touched.
    bytes(30 << 20)


def main() -> None:
    _tune_the_process()
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        # A stream that the shell has closed, as with >&-, is None.
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        cli(prog_name="wordmap")
    except Exception as error:
        if os.environ.get("WORDMAP_DEBUG"):
            raise
        complain(f"This is a fault in wordmap itself ({error!r}); set WORDMAP_DEBUG=1 to see where, and report it.")
        sys.exit(70)
    finally:
        # The last collection would walk every object, only for the process to end.
        gc.freeze()
