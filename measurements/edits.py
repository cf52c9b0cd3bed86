#!/usr/bin/env python3
"""Edit real projects at random, and compare the index that followed the edits with a cold one."""

import argparse
import json
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from corpus import checkout
from editor import Editor
from product import SCRATCH, Json, Server, girder, repository_of


def calls(root: Path, state: Path) -> str:
    done = girder(root, "export", "calls", state=state)
    return f"ERROR {done.stderr}" if done.returncode else done.stdout


def answers(server: Server, path: Path) -> str:
    """Questions that read no text come first: finding other bytes on disk would cover for a missed event."""
    questions: list[tuple[str, Json]] = [
        ("find_definition", {"name": path.as_posix()}),
        ("ask_codebase", {"relation": "imports", "node": path.as_posix(), "limit": 0}),
        ("ask_codebase", {"relation": "importers", "node": path.as_posix(), "limit": 0}),
        ("get_source", {"nodes": [path.as_posix()]}),
        ("search_code", {"query": "return", "mode": "text"}),
    ]
    return "\n".join(server.call(tool, **arguments) for tool, arguments in questions)


def mismatch(subject: str, found: str, cold: str) -> Iterator[str]:
    if found != cold:
        lines = sorted(set(found.split("\n")) ^ set(cold.split("\n")))
        yield "\n  ".join([f"{subject} differ from a cold index, as in", *lines[:4]])


def faults(root: Path, state: Path, watcher: Server | None, path: Path) -> Iterator[str]:
    with tempfile.TemporaryDirectory(dir=SCRATCH) as cold:
        if watcher:
            followed = answers(watcher, path)
            work = json.loads(girder(root, "index", "--json", state=state).stdout)["result"]
            if undone := {step: work[step] for step in ("parsed", "resolved", "removed") if work[step]}:
                yield f"the watcher had answered without saving: another process {undone}"
            fresh = Server(root, state=Path(cold))
            yield from mismatch("the watcher's answers", followed, answers(fresh, path))
            fresh.close()
        expected = calls(root, Path(cold))
        if expected.startswith("ERROR"):
            yield f"a cold index fails: {expected}"
        yield from mismatch("the saved calls", calls(root, state), expected)


def differences(name: str, edits: int, seed: int, watch: bool) -> int:
    root, state = repository_of(checkout(name)), Path(tempfile.mkdtemp(dir=SCRATCH))
    editor, kinds = Editor(root, seed), Counter[str]()
    watcher = Server(root, "--watch", state=state) if watch else None
    if watcher:
        watcher.call("search_code", query="ready")
    else:
        calls(root, state)
    for number in range(1, edits + 1):
        kind, path = editor.change()
        kinds[kind] += 1
        if found := list(faults(root, state, watcher, path)):
            print(f"{name}: after edit {number} ({kind} {path})", *found, sep="\n  ", flush=True)
            return 1
    if watcher:
        watcher.close()
    tally = ", ".join(f"{count} {kind}" for kind, count in kinds.most_common())
    print(f"{name}: {edits} edits, no difference ({tally})", flush=True)
    return 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["flask", "tokio", "zod", "gin"])
    parser.add_argument("--edits", type=int, default=125, help="for each project")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--watch", action="store_true", help="ask one watching server straight after each write")
    arguments = parser.parse_args()
    sys.exit(sum(differences(name, arguments.edits, arguments.seed, arguments.watch) for name in arguments.names))


if __name__ == "__main__":
    main()
