#!/usr/bin/env python3
"""usage: GOPATH=DEPENDENCIES record_go.py PROJECT OUT"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import truth


def output(*command: str | Path, cwd: Path) -> str:
    return subprocess.run(command, cwd=cwd, check=True, text=True, stdout=subprocess.PIPE).stdout


def run(binary: Path, folder: str, pattern: str) -> tuple[subprocess.CompletedProcess[str], Counter[str]]:
    """The run's output and how often each block ran."""
    profile = binary.with_suffix(".cover")
    profile.write_text("")
    flags = ["-test.v", "-test.timeout=120s", f"-test.run={pattern}", f"-test.coverprofile={profile}"]
    done = subprocess.run([binary, *flags], cwd=folder, capture_output=True, errors="replace")
    counts: Counter[str] = Counter()
    for line in profile.read_text().splitlines()[1:]:
        block, _, count = line.rsplit(" ", 2)
        counts[block] += int(count)
    return done, counts


def record(project: Path, scratch: Path) -> Iterator[truth.Run]:
    module = re.findall(r"^module (\S+)", (project / "go.mod").read_text(), re.M)[0]
    root, binary, lister = scratch / "src" / module, scratch / "test", scratch / "gofuncs"
    shutil.copytree(project, root, symlinks=True)
    os.environ.update(GO111MODULE="off", GOPATH=f"{scratch}:{os.environ['GOPATH']}")
    output("go", "build", "-o", lister, Path(__file__).resolve().with_name("gofuncs.go"), cwd=root)
    listing = output("go", "list", "-json", "./...", cwd=root)
    packages = json.loads("[" + listing.replace("}\n{", "},{") + "]")

    def functions(package: dict[str, Any], *kinds: str) -> Iterator[tuple[truth.Function, range]]:
        folder = Path(package["Dir"]).relative_to(root)
        files = [folder / name for kind in kinds for name in package.get(kind, [])]
        for row in output(lister, *files, cwd=root).splitlines():
            file, first, last, name = row.split("\t")
            yield (file, int(first), name), range(int(first), int(last) + 1)

    owners = {
        f"{module}/{function[0]}:{line}": function
        for package in packages
        for function, lines in functions(package, "GoFiles")
        for line in lines
    }
    for package in packages:
        tests = {test[2]: test for test, _ in functions(package, "TestGoFiles", "XTestGoFiles")}
        if not tests:
            continue
        flags = ["-c", "-vet=off", "-covermode=count", f"-coverpkg={module}/...", "-o", str(binary)]
        output("go", "test", *flags, package["ImportPath"], cwd=root)
        # Counts are subtracted, so a function that runs at init and again in a test is kept.
        _, at_init = run(binary, package["Dir"], "^$")
        for name in output(binary, "-test.list=^(Test|Fuzz)", cwd=package["Dir"]).split():
            if name in tests:
                done, counts = run(binary, package["Dir"], f"^{name}$")
                outcome = "passed" if f"--- PASS: {name} " in done.stdout else "skipped"
                reached = {owners.get(block.rsplit(".", 2)[0]) for block in counts - at_init}
                yield tests[name], "failed" if done.returncode else outcome, set(filter(None, reached))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        truth.write(sys.argv[2], record(Path(sys.argv[1]), Path(folder)))
