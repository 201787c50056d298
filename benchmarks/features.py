"""Every feature through the API, the command line and the app: python benchmarks/features.py SOURCE...

A cell gives API / CLI / app. The CLI is a whole process. The app is headless, and is timed from the action until no
work is left, with its pauses for typing. Memory is the peak private memory of each process.
"""

import asyncio
import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness import WORDMAP, duration, fresh_home, heading, random_words, row, run, size

import wordmap
from wordmap.core.analyses.bias.requests import requests_for
from wordmap.core.analyses.evaluation.compare import Compare
from wordmap.core.analyses.evaluation.evaluate import Evaluate
from wordmap.core.analyses.explain.explanation import Explain
from wordmap.core.analyses.info import Inspect
from wordmap.core.analyses.map import Map
from wordmap.core.analyses.probes import Probe
from wordmap.core.analyses.query import Query
from wordmap.core.formats.benchmark_sets import read_set
from wordmap.core.formats.probe_files import read_probe
from wordmap.core.report.document import export
from wordmap.core.result import Request
from wordmap.core.session.entry import Entry
from wordmap.core.sources.source import Source
from wordmap.core.space.suggest import complete, suggestions

PROTOCOLS = {
    "query": ([], {}),
    "query, raw dot": (["--no-normalize", "--metric", "dot"], {"normalize": False, "metric": "dot"}),
    "query, raw euclidean": (["--no-normalize", "--metric", "euclidean"], {"normalize": False, "metric": "euclidean"}),
    "query, mul": (["--method", "mul"], {"method": "mul"}),
    "query, pair-direction": (["--method", "pair-direction"], {"method": "pair-direction"}),
}


def write_inputs(source: str, home: Path) -> None:
    words = random_words(wordmap.load(source), 1, 800)[0]
    (home / "words.json").write_text(json.dumps(words))
    pairs = [f"{a}\t{b}\n" for a, b in zip(words[:400], words[400:], strict=True)]
    (home / "set.txt").write_text(
        "".join(f": part {start}\n" + "".join(pairs[start : start + 40]) for start in range(0, 400, 40))
    )
    lists = [json.dumps(words[start : start + 25]) for start in range(0, 100, 25)]
    (home / "weat.toml").write_text("[targets]\nx = {}\ny = {}\n[attributes]\na = {}\nb = {}\n".format(*lists))


def features(source: str, home: Path) -> dict[str, tuple[Request, list[str]]]:
    words = json.loads((home / "words.json").read_text())
    text, questions = "{} - {} + {}".format(*words), read_set(home / "set.txt", "set.txt")
    found: dict[str, tuple[Request, list[str]]] = {
        name: (Query(text, wordmap.Protocol(**fields)), ["query", text, *flags])
        for name, (flags, fields) in PROTOCOLS.items()
    }
    found |= {
        "rank of an expected word": (Query(f"{text} = {words[3]}"), ["query", f"{text} = {words[3]}"]),
        "step": (Query(text, step=2), []),
        "similarity": (Query(f"{words[4]} ~ {words[5]}"), ["query", f"{words[4]} ~ {words[5]}"]),
        "probe": (Probe(words[6], (words[7], words[8])), []),
        "explain": (Explain(text), ["explain", text]),
        "map": (Map(text), ["map", text]),
        "WEAT": (
            requests_for(read_probe(home / "weat.toml"), wordmap.Protocol())[0],
            ["bias", str(home / "weat.toml")],
        ),
        "eval, 15,600 questions": (
            Evaluate(questions, detail="score"),
            ["eval", str(home / "set.txt"), "--detail", "score"],
        ),
    }
    found = {name: (request, command and [*command, "-v", source]) for name, (request, command) in found.items()}
    return found | {
        "info": (Inspect(), ["info", source]),
        "compare with its centred form": (
            Compare(questions),
            ["compare", source, f"{source}#centre", "--set", str(home / "set.txt")],
        ),
    }


def timed(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def through_api(source: str, home: Path) -> dict[str, float]:
    times = {"open": timed(lambda: wordmap.load(source))}
    spaces, entries = [wordmap.load(source), wordmap.load(f"{source}#centre")], []
    word = spaces[0].words[len(spaces[0]) - 1]
    times |= {
        "complete": timed(lambda: complete(spaces[0], word + "q")),
        "suggest": timed(lambda: suggestions(spaces[0], "qalimo")),
    }
    wordmap.query(spaces[0], json.loads((home / "words.json").read_text())[-1])
    for name, (request, _) in features(source, home).items():
        started, own = time.perf_counter(), spaces[: request.spaces_needed]
        entries.append(Entry.of(request, own, request.run(own)))
        times[name] = time.perf_counter() - started
    times["export of all those"] = timed(lambda: export(entries, home / "report.md", overwrite=True))
    return times | {"replay of all those": timed(lambda: wordmap.replay(home / "report.md"))}


async def through_app(source: str, home: Path) -> dict[str, float]:
    from wordmap.tui.app import WordmapApp
    from wordmap.tui.launch import favour_the_screen
    from wordmap.tui.start import Start

    app, stall, started = WordmapApp(Start(Source.parse(source))), 0.0, time.perf_counter()
    favour_the_screen()

    async def settle(since: float) -> float:
        nonlocal stall
        quiet = 0
        while quiet < 5:
            before = time.perf_counter()
            await asyncio.sleep(0.002)
            stall, quiet = max(stall, time.perf_counter() - before), quiet + 1 if app.runner.is_idle else 0
        return time.perf_counter() - since

    async with app.run_test(size=(140, 40)):
        times = {"open": await settle(started)}
        app.state.set(other=wordmap.load(f"{source}#centre"))
        for name, (request, _) in features(source, home).items():
            app.state.set(side="Previous step", text="")
            await settle(0)
            started = time.perf_counter()
            app.call_later(app.state.link_chosen.emit, request)
            if isinstance(request, Query):
                while not app.state.answer:
                    await asyncio.sleep(0.001)
                times[name] = time.perf_counter() - started
            times.setdefault(name, await settle(started))
            while len(app.screen_stack) > 1:
                await app.pop_screen()
    return times | {"longest hold of the screen": stall}


def measure(source: str, home: Path) -> dict[str, str]:
    write_inputs(source, home)
    wordmap.load(f"{source}#centre")
    api, app = (run([sys.executable, __file__, "--child", name, source]) for name in ("api", "app"))
    commands = {name: command for name, (_, command) in features(source, home).items() if command}
    commands["export of all those"] = ["export", "-o", str(home / "again.md"), "--force"]
    commands["replay of all those"] = ["replay", str(home / "report.md")]
    runs = {name: run([*WORDMAP, *command]) for name, command in commands.items()}
    columns: list[dict[str, Any]] = [
        json.loads(api.output),
        {name: each.seconds for name, each in runs.items()},
        json.loads(app.output),
    ]
    cells = {
        name: " / ".join(duration(c[name]) if name in c else "–" for c in columns) for name in columns[0] | columns[2]
    }
    peaks = (api.mebibytes, max(each.mebibytes for each in runs.values()), app.mebibytes)
    return cells | {"peak private memory, MiB": " / ".join(f"{peak:.0f}" for peak in peaks)}


def main(sources: list[str]) -> None:
    names, columns = [], []
    for source in sources:
        with fresh_home() as home:
            columns.append(measure(source, home))
            names.append(size(wordmap.load(source)))
    heading("Feature: API / CLI / app", *names)
    for feature in columns[0]:
        row(feature, *(column[feature] for column in columns))


if __name__ == "__main__":
    if sys.argv[1] != "--child":
        main(sys.argv[1:])
    else:
        arguments = (sys.argv[3], Path(os.environ["WORDMAP_HOME"]))
        print(json.dumps(through_api(*arguments) if sys.argv[2] == "api" else asyncio.run(through_app(*arguments))))
