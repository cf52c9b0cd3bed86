#!/usr/bin/env python3
"""Rename random definitions one at a time, and see whether the project's own compiler or tests still accept it."""

import argparse
import json
import random
import re
import sqlite3
import subprocess
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from corpus import checkout, run
from mutations import Flask, Gin, SerdeJson, Suite
from product import Json, copy_of, girder, git
from score import Figures, print_table

KINDS = [
    "function",
    "method",
    "property",
    "class",
    "struct",
    "enum",
    "interface",
    "trait",
    "alias",
    "constant",
    "field",
    "variant",
]
Place = tuple[str, int]


class Checker(NamedTuple):
    root: Path
    # Each fault is the places that its message names. Those of the untouched project are not counted.
    faults: Callable[[], list[frozenset[Place]]]


def places(text: str, pattern: str) -> frozenset[Place]:
    return frozenset((file.removeprefix("./"), int(line)) for file, line in re.findall(pattern, text, re.M))


def output(suite: Suite, *command: str | Path) -> str:
    done = subprocess.run(command, cwd=suite.root, env=suite.env, capture_output=True, errors="replace")
    return done.stdout + done.stderr if done.returncode else ""


def flask() -> Checker:
    suite = Flask()

    def faults() -> list[frozenset[Place]]:
        text = output(suite, suite.python, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", "--tb=short")
        reports = re.split(r"^_{3,} .* _{3,}$", text, flags=re.M)
        return [places(report, r"^(\S+\.py):(\d+): in") for report in reports[1:] or reports if report]

    return Checker(suite.root, faults)


def serde_json() -> Checker:
    suite = SerdeJson()
    suite.env["CARGO_TARGET_DIR"] = str(suite.work / "target")

    def faults() -> list[frozenset[Place]]:
        check = ["cargo", "check", "--locked", "--all-targets", "--keep-going", "--message-format=short"]
        text = output(suite, *check) + output(suite, *check, "--all-features")
        return [frozenset([place]) for place in places(text, r"^(\S+\.rs):(\d+):\d+: error")]

    return Checker(suite.root, faults)


def gin() -> Checker:
    suite = Gin()

    def faults() -> list[frozenset[Place]]:
        # `go vet` compiles the tests too, and with one analysis chosen it adds no opinions.
        text = output(suite, "go", "vet", "-atomic", "./...")
        return [frozenset([place]) for place in places(text, r"(\S+\.go):(\d+):\d+: ")]

    return Checker(suite.root, faults)


def rxjs() -> Checker:
    root = copy_of(checkout("rxjs"))
    run("npm", "install", "--no-audit", "--no-fund", "typescript@4.9", "tslib@2", cwd=root.parent)
    options = {"noEmit": True, "strict": True, "target": "es2018", "moduleResolution": "node", "types": []}
    settings = {"compilerOptions": options | {"lib": ["esnext", "dom"]}, "include": [root.name]}
    (root.parent / "tsconfig.json").write_text(json.dumps(settings))

    def faults() -> list[frozenset[Place]]:
        tsc = [str(root.parent / "node_modules/.bin/tsc"), "--project", ".."]
        text = subprocess.run(tsc, cwd=root, capture_output=True, text=True).stdout
        return [frozenset([place]) for place in places(text, r"^(\S+)\((\d+),\d+\): error")]

    return Checker(root, faults)


CHECKERS = {"flask": flask, "serde_json": serde_json, "rxjs": rxjs, "gin": gin}


def definitions(root: Path) -> list[tuple[str, str]]:
    database = root.parent / "graph.db"
    girder(root, "export", "sqlite", str(database)).check_returncode()
    query = """SELECT path || '::' || qualified, name, kind FROM symbols JOIN files ON files.id = file_id
        WHERE NOT files.is_test AND NOT symbols.is_test AND path NOT LIKE 'examples/%' ORDER BY 1"""
    with closing(sqlite3.connect(database)) as connection:
        return [(node, name) for node, name, kind in connection.execute(query) if kind in KINDS]


def measure(name: str, count: int, seed: int) -> Figures:
    """A refusal changes nothing, so it is counted apart and another definition is drawn."""
    root, faults = CHECKERS[name]()
    known, candidates = faults(), definitions(root)
    random.Random(seed).shuffle(candidates)
    figures = dict.fromkeys(["renames", "refused", "whole", "listed", "unlisted"], 0.0)
    while figures["renames"] < count:
        node, old = candidates.pop()
        new = old + ("_X" if old.isupper() else "_x" if old.islower() else "X")
        envelope: Json = json.loads(girder(root, "rename", node, new, "--apply", "--json").stdout)
        if not envelope["ok"]:
            figures["refused"] += 1
            print(f"{name}: {envelope['error']['message']}")
            continue
        result = envelope["result"]
        listed = {(row["file"], row["line"]) for row in result["unknown"] + result["mentions"]}
        new_faults = [fault for fault in faults() if fault not in known]
        unlisted = [fault for fault in new_faults if not fault & listed]
        verdict = "unlisted" if unlisted else "listed" if new_faults else "whole"
        figures["renames"] += 1
        figures[verdict] += 1
        print(f"{name}: {node}: {verdict}", *(sorted(fault)[:4] for fault in unlisted[:3]), flush=True)
        git(root, "checkout", "--", ".")
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="*", help=f"of {', '.join(CHECKERS)}; default: all")
    parser.add_argument("--count", type=int, default=10)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    print_table({name: measure(name, arguments.count, arguments.seed) for name in arguments.projects or CHECKERS})


if __name__ == "__main__":
    main()
