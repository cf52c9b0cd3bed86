#!/usr/bin/env python3
"""usage: record_rust.py PROJECT OUT   (after cargo fetch; llvm-cov and llvm-profdata match rustc -vV)"""

import functools
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import truth

NOT_CODE = re.compile(r"""//[^\n]*|/\*.*?\*/|\bb?r(#*)".*?"\1|"(?:\\.|[^"\\])*"|'(?:\\.[^']*|[^'\\])'""", re.S)
TOKEN = re.compile(r"\bfn\s+(?P<name>\$?\w+)|(?P<test>#\[(?:test|cfg\(test\))\])|[][(){};]")


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE).stdout


@functools.cache
def definitions(file: str) -> dict[int, tuple[truth.Function, bool]]:
    """Map each line of an outermost `fn` to ((file, line, name), whether it is test code)."""
    if not file.endswith(".rs") or file.startswith(".."):
        return {}
    text = NOT_CODE.sub(lambda found: "\n" * found[0].count("\n"), Path(file).read_text())
    owners: dict[int, tuple[truth.Function, bool]] = {}
    outer: list[tuple[bool, bool]] = []
    function, marked = None, False
    in_test = file.startswith("tests/") or file.endswith("/tests.rs")
    for token in TOKEN.finditer(text):
        line = text.count("\n", 0, token.end()) + 1
        if token["name"]:
            if not function:
                function, depth = (file, line, token["name"]), len(outer)
        elif token["test"]:
            marked = True
        elif token[0] in "([{":
            outer.append((in_test, marked and token[0] != "{"))
            in_test, marked = in_test or marked, False
        else:
            is_test = in_test
            in_test, marked = (in_test, False) if token[0] == ";" else outer.pop()
            if function and len(outer) == depth and token[0] in "};":
                if token[0] == "}" and "$" not in function[2]:
                    owners.update(dict.fromkeys(range(function[1], line + 1), (function, is_test)))
                function = None
    return owners


def record(scratch: Path) -> Iterator[truth.Run]:
    wrapper, raw, merged = scratch / "rustc", scratch / "run.profraw", scratch / "run.profdata"
    wrapper.write_text('#!/bin/sh\nexec "$@" -Cinstrument-coverage\n')
    wrapper.chmod(0o755)
    os.environ.update(RUSTC_WORKSPACE_WRAPPER=str(wrapper), LLVM_PROFILE_FILE=str(raw))
    built = output("cargo", "test", "--offline", "--no-run", "--tests", "--message-format=json")
    for binary in filter(None, (json.loads(line).get("executable") for line in built.splitlines())):
        names = re.findall(r"^(\S+): test$", output(binary, "--list"), re.M)
        output("llvm-profdata", "merge", raw, "-o", merged)
        report = json.loads(output("llvm-cov", "export", binary, f"-instr-profile={merged}"))["data"][0]
        owners = {}
        for symbol in report["functions"]:
            line, *_, file, _, _ = symbol["regions"][0]
            owners[symbol["name"]] = definitions(os.path.relpath(symbol["filenames"][file])).get(line)
        files = {os.path.relpath(file["filename"]) for file in report["files"]}
        test_code = {f for file in files for f, is_test in definitions(file).values() if is_test}
        for name in names:
            raw.unlink()
            done = subprocess.run([binary, "--exact", name], capture_output=True, errors="replace")
            outcome = "failed" if done.returncode else "passed" if " 1 passed" in done.stdout else "skipped"
            counted = output("llvm-profdata", "merge", "--sparse", "--text", raw, "-o", "-")
            ran = set(filter(None, map(owners.get, counted.splitlines())))
            found = [f for f in test_code if f[2] == name.split("::")[-1]]
            if len(found) > 1:
                found = [f for f in found if (f, True) in ran]
            if len(found) == 1:
                yield found[0], outcome, {f for f, is_test in ran if not is_test}
            else:
                print("left out, no name token:", name)


if __name__ == "__main__":
    out = Path(sys.argv[2]).resolve()
    os.chdir(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        truth.write(out, record(Path(folder)))
