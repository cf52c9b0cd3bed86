#!/usr/bin/env python3
"""Turn an oracle's rows (stdin) into a truth file. A row with null targets is a site it gave up on.

usage: ORACLE ... | pack.py NAME.calls.jsonl.gz
"""

import gzip
import json
import sys
from collections import defaultdict
from pathlib import Path

from lsp import Json

Places = tuple[tuple[str, int], ...]


def places(found: list[Json] | None) -> Places:
    return tuple(sorted({(place["file"], place["line"]) for place in found or []}))


def spelled(found: Places) -> list[Json]:
    return [{"file": file, "line": line} for file, line in found]


answers: dict[tuple[str, int, str], set[tuple[Places, Places] | None]] = defaultdict(set)
for row in map(json.loads, sys.stdin):
    targets = places(row["targets"])
    overrides = tuple(place for place in places(row.get("overrides")) if place not in targets)
    answers[row["file"], row["line"], row["name"]].add(None if row["targets"] is None else (targets, overrides))

rows = []
for (file, line, name), (answer, *others) in sorted(answers.items()):
    if answer and not others:
        row = {"file": file, "line": line, "name": name, "targets": spelled(answer[0])}
        rows.append(row | {"overrides": spelled(answer[1])} if answer[1] else row)
if not rows:
    sys.exit("the oracle resolved nothing")
Path(sys.argv[1]).write_bytes(gzip.compress("".join(json.dumps(row) + "\n" for row in rows).encode(), mtime=0))
inside = sum(bool(row["targets"]) for row in rows)
omitted = len(answers) - len(rows)
overridden = sum("overrides" in row for row in rows)
print(f"{inside} in-project, {len(rows) - inside} external, {overridden} with overrides, {omitted} omitted")
