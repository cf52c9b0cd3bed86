#!/usr/bin/env python3
"""Write NAME.tests.json.gz files. As a command, print how much of its suite a function reaches.

usage: truth.py NAME.tests.json.gz...
       truth.py --write OUT <RUNS      (one JSON run a line)
"""

import gzip
import json
import statistics
import sys
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Function = tuple[str, int, str]
Run = tuple[Function, str, Iterable[Function]]


def write(out: str | Path, runs: Iterable[Run]) -> None:
    """A run is (test, outcome, functions); tests and functions are (file, line, name).

    Runs of one test merge. A test is kept if one of them passed and none failed.
    """
    ran: dict[Function, set[Any]] = defaultdict(set)
    seen, failed = set(), set()
    for (file, line, name), outcome, functions in runs:
        seen.add(test := (file, line, name))
        if outcome == "passed":
            ran[test].update(map(tuple, functions))
        elif outcome == "failed":
            failed.add(test)
    tests = sorted(ran.keys() - failed)
    reached = defaultdict(list)
    for index, test in enumerate(tests):
        for function in ran[test]:
            reached[function].append(index)
    keys = ("file", "line", "name")
    data = {
        "tests": [dict(zip(keys, test, strict=False)) for test in tests],
        "functions": [dict(zip(keys, f, strict=False), tests=reached[f]) for f in sorted(reached)],
    }
    Path(out).write_bytes(gzip.compress(json.dumps(data, separators=(",", ":")).encode(), mtime=0))
    for test in sorted(seen - set(tests)):
        print("left out,", "failed:" if test in failed else "skipped:", *test)
    summarise(out)


def summarise(path: str | Path) -> None:
    data = json.loads(gzip.decompress(Path(path).read_bytes()))
    shares = [len(f["tests"]) / len(data["tests"]) for f in data["functions"]]
    print(
        f"{Path(path).name.split('.')[0]}: {len(data['tests'])} tests, {len(shares)} functions,",
        f"median {statistics.median(shares):.1%}, mean {statistics.mean(shares):.1%},",
        f"{statistics.mean(share < 0.1 for share in shares):.1%} of functions under 10%",
    )


if __name__ == "__main__":
    if sys.argv[1:2] == ["--write"]:
        write(sys.argv[2], map(json.loads, sys.stdin))
    else:
        for argument in sys.argv[1:] or sys.exit(__doc__):
            summarise(argument)
