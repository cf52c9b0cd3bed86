#!/usr/bin/env python3
"""What grows with a project's size, and with a server's age. README.md defines every figure."""

import argparse
import random
import shutil
import sys
from functools import partial
from pathlib import Path
from statistics import median

from corpus import checkout, projects
from product import SCRATCH, Json, Server, copy_of
from score import Figures
from speed import CALLS, ask, cold_index, empty_function, known_definitions, seconds, stored_bytes

COPIES = 10
EDITS = 1_000
CALLS_PER_EDIT = 10
LOOKUPS = ("find_definition", "get_source", "ask_codebase")


def lookup_seconds(root: Path, rows: list[Json]) -> Figures:
    server = Server(root, "--watch")
    ask(server, "orient", **CALLS["orient"](rows[0]))
    timed = {tool: [seconds(partial(ask, server, tool, **CALLS[tool](row))) for row in rows] for tool in LOOKUPS}
    server.close()
    return {tool: median(timings) for tool, timings in timed.items()}


def costs(name: str, copies: int, runs: int) -> Figures:
    root = SCRATCH / f"{name}-times-{copies}"
    for number in range(copies):
        shutil.copytree(checkout(name), root / f"copy{number}", symlinks=True)
    figures = {"index": median(cold_index(root)[0] for _ in range(runs)), "disk": stored_bytes()}
    rows = [row | {"file": f"copy0/{row['file']}"} for row in known_definitions(name)]
    lookups = [lookup_seconds(root, rows) for _ in range(5)]
    shutil.rmtree(root)
    return figures | {tool: median(run[tool] for run in lookups) for tool in LOOKUPS}


def measure_copies(name: str, runs: int = 3) -> Figures:
    one, many = costs(name, 1, runs), costs(name, COPIES, runs)
    return {f"{figure} / one copy": many[figure] / one[figure] for figure in one}


def memory_mb(server: Server, field: str) -> float:
    lines = Path(f"/proc/{server.process.pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(f"{field}:")) / 1024


def measure_soak(name: str) -> Figures:
    root, language, rows = copy_of(checkout(name)), projects()[name].language, known_definitions(name)
    cold_index(root)
    server, chance, resident = Server(root, "--watch"), random.Random(1), []
    for number in range(EDITS):
        edited = chance.choice(rows)["file"]
        with open(root / edited, "a") as file:
            file.write(empty_function(language, f"added_{number}"))
        if edited not in ask(server, "find_definition", name=f"added_{number}"):
            sys.exit(f"stale: added_{number} was not found right after it was written")
        for tool in chance.choices(list(CALLS), k=CALLS_PER_EDIT - 1):
            ask(server, tool, **CALLS[tool](chance.choice(rows)))
        resident.append(memory_mb(server, "VmRSS"))
    peak, fifth = memory_mb(server, "VmHWM"), EDITS // 5
    server.close()
    early, late = median(resident[fifth : 2 * fifth]), median(resident[-fifth:])
    return {"peak_mb": peak, "late_mb": late, "late / early": late / early}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["copies", "soak"])
    parser.add_argument("name")
    arguments = parser.parse_args()
    measure = measure_copies if arguments.kind == "copies" else measure_soak
    for key, value in measure(arguments.name).items():
        print(f"  {key:38}{value:10.3f}")


if __name__ == "__main__":
    main()
