#!/usr/bin/env python3
"""Time girder beside its yardsticks in one run. README.md defines every figure."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from corpus import CACHE, checkout, projects
from product import ENV, STATE, Json, Server, binary, copy_of, girder, replay
from score import Figures, truth

GRAMMARS = {
    "python": ("language", ["*.py"]),
    "rust": ("language", ["*.rs"]),
    "typescript": ("language_typescript", ["*.ts"]),
    "go": ("language", ["*.go"]),
    "java": ("language", ["*.java"]),
    "c": ("language", ["*.c", "*.h"]),
}
CALLS: dict[str, Callable[[Json], Json]] = {
    "find_definition": lambda row: {"name": row["name"]},
    "get_source": lambda row: {"nodes": [f"{row['file']}:{row['line']}"]},
    "ask_codebase": lambda row: {"relation": "callers", "node": f"{row['file']}:{row['line']}"},
    "search_code": lambda row: {"query": row["query"]},
    "orient": lambda row: {"nodes": [f"{row['file']}:{row['line']}"]},
}
BARE_PARSE = """
import importlib, sys, time, tree_sitter
grammar = getattr(importlib.import_module("tree_sitter_" + sys.argv[1]), sys.argv[2])()
parser = tree_sitter.Parser(tree_sitter.Language(grammar))
start = time.process_time()
for path in sys.stdin.read().splitlines():
    parser.parse(open(path, "rb").read())
print(time.process_time() - start)
"""


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def command_seconds(root: Path, *command: str) -> float:
    def once() -> None:
        subprocess.run(command, cwd=root, env=ENV, capture_output=True, check=True)

    return median(seconds(once) for _ in range(11))


def sources(root: Path, language: str) -> list[Path]:
    files = [path for pattern in GRAMMARS[language][1] for path in root.rglob(pattern) if path.is_file()]
    return [path for path in files if path.stat().st_size <= 1 << 20]


def bare_parse_seconds(files: list[Path], language: str) -> float:
    """What parsing alone would take, spread perfectly over every core."""
    venv = CACHE / ".parsers"
    if not (venv / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        wheels = ["tree-sitter", *(f"tree-sitter-{name}" for name in GRAMMARS)]
        subprocess.run([venv / "bin/pip", "install", "-q", *wheels], check=True)
        (venv / "ready").touch()
    command = [str(venv / "bin/python"), "-c", BARE_PARSE, language, GRAMMARS[language][0]]
    cpu = subprocess.check_output(command, input="\n".join(map(str, files)), text=True)
    return float(cpu) / len(os.sched_getaffinity(0))


def cold_index(root: Path) -> tuple[float, float]:
    """Wall seconds from no index to the first search and callers, and the indexer's peak megabytes."""
    shutil.rmtree(STATE / "projects", ignore_errors=True)
    start = time.perf_counter()
    process = subprocess.Popen([binary(), "index"], cwd=root, env=ENV, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"girder index failed in {root}")
    [found] = replay(root, "search_code", [{"query": "read value", "limit": 1}])
    if not (
        found.get("hits")
        and replay(root, "ask_codebase", [{"relation": "callers", "node": found["hits"][0]["node"]}])[0]
    ):
        sys.exit(f"the new index of {root} gave no answer")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def stored_bytes() -> float:
    return sum(path.stat().st_size for path in (STATE / "projects").rglob("*") if path.is_file())


def measure_cold(name: str, peer: str | None = None, runs: int = 3) -> Figures:
    root, language = checkout(name), projects()[name].language
    files = sources(root, language)
    wall, peak = map(median, zip(*(cold_index(root) for _ in range(runs)), strict=False))
    figures = {
        "source_mb": sum(path.stat().st_size for path in files) / 2**20,
        "index_s": wall,
        "peak_mb": peak,
        "disk_mb": stored_bytes() / 2**20,
        "index / bare parse": wall / bare_parse_seconds(files, language),
    }
    if peer:
        command = [str(Path(__file__).with_name("peers.sh")), "index", peer, str(root)]
        report = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        figures[f"{peer} / index"] = json.loads(report)["wall_s"] / wall
    return figures


def ask(server: Server, tool: str, **arguments: object) -> str:
    text = server.call(tool, **arguments)
    return sys.exit(f"{tool} {arguments}: {text[:200]}") if text.startswith("ERROR") else text


def known_definitions(name: str) -> list[Json]:
    return [row["answers"][0] | {"query": row["query"]} for row in truth(name, "search.jsonl")]


def empty_function(language: str, name: str) -> str:
    forms = {"python": f"def {name}(): pass", "rust": f"fn {name}() {{}}", "go": f"func {name}() {{}}"}
    return "\n" + forms.get(language, f"function {name}() {{}}") + "\n"


def measure_warm(name: str) -> Figures:
    root, language = copy_of(checkout(name)), projects()[name].language
    rows = known_definitions(name)
    cold, _ = cold_index(root)
    status = command_seconds(root, "git", "status", "--porcelain")
    ripgrep = command_seconds(root, "rg", "-nw", rows[0]["name"], ".")
    node = command_seconds(root, "node", "-e", "0")

    def latency(server: Server, tool: str) -> float:
        return median(seconds(partial(ask, server, tool, **CALLS[tool](row))) for row in rows)

    figures = {"rg_ms": ripgrep * 1e3, "git_status_ms": status * 1e3, "node_start_ms": node * 1e3}
    watching = Server(root, "--watch")
    ask(watching, "orient", **CALLS["orient"](rows[0]))
    figures |= {f"watch {tool} / rg": latency(watching, tool) / ripgrep for tool in CALLS}
    watching.close()

    plain = Server(root)
    figures["plain find_definition / git status"] = latency(plain, "find_definition") / status
    edits = []
    for number, row in enumerate(rows):
        with open(root / row["file"], "a") as file:
            file.write(empty_function(language, f"added_{number}"))
        start = time.perf_counter()
        if row["file"] not in ask(plain, "find_definition", name=f"added_{number}"):
            sys.exit(f"stale: added_{number} was not found right after it was written")
        edits.append(time.perf_counter() - start)
    plain.close()
    figures["edit to answer / cold index"] = median(edits) / cold

    path = root / rows[0]["file"]
    before, old = path.read_text(), rows[0]["name"]
    path.write_text(before.replace(old, old + "_renamed"))
    change = {"old_string": old, "new_string": old + "_renamed", "replace_all": True}
    for event, tool, more in [("PreToolUse", "Read", {}), ("PostToolUse", "Edit", change)]:
        payload = {
            "cwd": str(root),
            "hook_event_name": event,
            "tool_name": tool,
            "tool_input": {"file_path": str(path), **more},
            "tool_response": {"originalFile": before},
        }
        timings = []
        for number in range(11):
            start = time.perf_counter()
            said = girder(root, "hook", stdin=json.dumps(payload | {"session_id": f"s{number}"})).stdout
            timings.append(time.perf_counter() - start)
        if event == "PostToolUse" and old not in said:
            sys.exit(f"the hook said nothing of renaming {old}")
        figures[f"{event} hook / node start"] = median(timings) / node
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["cold", "warm"])
    parser.add_argument("names", nargs="+")
    parser.add_argument("--peer", help="also time a cold index by this peer (see peers.sh)")
    parser.add_argument("--runs", type=int, default=3, help="cold indexes to take the median of")
    arguments = parser.parse_args()
    for name in arguments.names:
        print(name)
        cold = arguments.kind == "cold"
        figures = measure_cold(name, arguments.peer, arguments.runs) if cold else measure_warm(name)
        for key, value in figures.items():
            print(f"  {key:38}{value:10.3f}")


if __name__ == "__main__":
    main()
