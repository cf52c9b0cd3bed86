#!/usr/bin/env python3
"""Break random functions one at a time, and see whether the `observed` scope holds every test that then fails."""

import argparse
import ast
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from corpus import checkout, run
from product import ENV, SCRATCH, Json, binary, girder, json_lines
from score import Figures

OFFLINE = Path(__file__).resolve().parent / "recorders/offline.sh"
SUITE_SECONDS = 600


class Break(NamedTuple):
    """`text` goes in before line `line`, which makes the function `name` fail."""

    file: str
    name: str
    line: int
    text: str


class Suite(ABC):
    """A copy of a project, ready to be tested. A case is the least that its runner can run alone."""

    record_arguments: tuple[str, ...] = ()

    def __init__(self, name: str, folder: str = "") -> None:
        self.work = Path(tempfile.mkdtemp(dir=SCRATCH))
        self.root = Path(shutil.copytree(checkout(name), self.work / (folder or name), symlinks=True))
        self.env = dict(ENV)

    def offline(self, *command: str | Path, folder: str = ".") -> subprocess.CompletedProcess[str]:
        words = ["timeout", str(SUITE_SECONDS), OFFLINE, *command]
        return subprocess.run(words, cwd=self.root / folder, env=self.env, capture_output=True, errors="replace")

    @abstractmethod
    def breaks(self) -> Iterator[Break]:
        """One for each function outside the tests, found without girder."""

    @abstractmethod
    def passing(self, alone: str | None = None) -> set[str]:
        """Runs the whole suite, or one case, and gives the cases that passed."""

    @abstractmethod
    def node_of(self, case: str) -> str:
        """The test that a case belongs to, as `named` gives it."""

    def prepare(self, chosen: list[Break]) -> None:  # noqa: B027
        """Is told of every break before the first run."""

    def named(self, test: Json) -> str:
        """A test in girder's answer."""
        return re.sub(r"~\d+", "", test["node"])


class Flask(Suite):
    def __init__(self) -> None:
        super().__init__("flask")
        run(sys.executable, "-m", "venv", "venv", cwd=self.work)
        self.python = self.work / "venv/bin/python"
        needs = ["pytest==8.*", "coverage==7.*", "click==8.1.*", "asgiref", "greenlet", "python-dotenv"]
        run(self.python, "-m", "pip", "install", *needs, "--editable", self.root, cwd=self.work)
        self.env["VIRTUAL_ENV"] = str(self.work / "venv")

    def breaks(self) -> Iterator[Break]:
        for path in sorted(self.root.glob("src/**/*.py")):
            for node in ast.walk(ast.parse(path.read_text())):
                if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and ast.unparse(node.body[0]) != "...":
                    last = node.body[-1]
                    first = node.body[1] if ast.get_docstring(node) and len(node.body) > 1 else node.body[0]
                    line = min(part.lineno for part in [first, *getattr(first, "decorator_list", [])])
                    text = " " * last.col_offset + 'raise RuntimeError("broken")\n'
                    yield Break(str(path.relative_to(self.root)), node.name, line, text)

    def passing(self, alone: str | None = None) -> set[str]:
        options = ["-p", "no:cacheprovider", "--continue-on-collection-errors", "--tb=no", "-q", "-rpE"]
        output = self.offline(self.python, "-m", "pytest", *options, *filter(None, [alone])).stdout
        passed = set(re.findall(r"^PASSED (.+)", output, re.M))
        # A case whose teardown fails is listed as both.
        return passed - {row.split(" - ")[0] for row in re.findall(r"^ERROR (.+)", output, re.M)}

    def node_of(self, case: str) -> str:
        file, *names = case.split("[")[0].split("::")
        return f"{file}::{'.'.join(names)}"


class Gin(Suite):
    """Built in a GOPATH, against Debian's packages of its dependencies."""

    def __init__(self) -> None:
        super().__init__("gin", "src/github.com/gin-gonic/gin")
        libraries = Path("/usr/share/gocode")
        if not shutil.which("go") or not (libraries / "src/github.com/gin-contrib").is_dir():
            packages = ["golang-go", "golang-github-gin-gonic-gin-dev"]
            run("apt-get", "install", "--yes", "--no-install-recommends", *packages, cwd=self.work)
        self.env |= {"GO111MODULE": "off", "GOPATH": f"{self.work}:{libraries}"}
        self.folders = sorted({str(path.parent.relative_to(self.root)) for path in self.root.rglob("*_test.go")})

    def breaks(self) -> Iterator[Break]:
        for path in sorted(set(self.root.rglob("*.go")) - set(self.root.rglob("*_test.go"))):
            text = path.read_text()
            for found in re.finditer(r"^func (?:\(.*?\) )?(\w+)\(.*\{\n", text, re.M):
                line = text.count("\n", 0, found.end()) + 1
                yield Break(str(path.relative_to(self.root)), found[1], line, '\tpanic("broken")\n')

    def passing(self, alone: str | None = None) -> set[str]:
        passed = set()
        for folder in [alone.split("::")[0]] if alone else self.folders:
            program = self.work / "package.test"
            built = self.offline("go", "test", "-c", "-vet=off", "-o", program, folder=folder)
            if built.returncode:
                sys.exit(f"{folder} does not build:\n{built.stderr}")
            listing = self.offline(program, "-test.list=^Test", folder=folder).stdout
            pending = [alone.split("::")[1]] if alone else re.findall(r"^Test\w*$", listing, re.M)
            # A panic ends the process, so the suite goes on from the test after it.
            while pending:
                chosen = f"-test.run=^({'|'.join(pending)})$"
                output = self.offline(program, "-test.v", "-test.timeout=60s", chosen, folder=folder).stdout
                verdicts = {name: verdict for verdict, name in re.findall(r"--- (\w+): (\w+) \(", output)}
                passed |= {f"{folder}::{name}" for name, verdict in verdicts.items() if verdict == "PASS"}
                pending = [name for name in pending[1:] if name not in verdicts]
        return passed

    def node_of(self, case: str) -> str:
        return case

    def named(self, test: Json) -> str:
        return f"{os.path.dirname(test['file']) or '.'}::{test['name']}"


class Zod(Suite):
    """The whole suite runs with its modules shared between files, for speed. The record and lone cases do not."""

    def __init__(self) -> None:
        super().__init__("zod")
        needs = ["vitest@3.2", "typescript@5.6", "@web-std/file@3", "@standard-schema/spec@1"]
        (self.work / "package.json").write_text("{}")
        run("npm", "install", "--no-audit", "--no-fund", *needs, cwd=self.work)
        alias = f"{{find: /^zod(\\/.*)?$/, replacement: {json.dumps(f'{self.root}$1/index.ts')}}}"
        settings = f"resolve: {{alias: [{alias}]}}, test: {{includeTaskLocation: true, testTimeout: 60000}}"
        (self.work / "vitest.config.mjs").write_text(f"export default {{{settings}}};")

    def breaks(self) -> Iterator[Break]:
        files = [path.relative_to(self.root) for path in sorted(self.root.rglob("*.ts"))]
        files = [path for path in files if not {"tests", "benchmarks"} & set(path.parts)]
        listing = self.offline("node", Path(__file__).resolve().parent / "oracles/bodies.cjs", *files).stdout
        for file, name, line in map(json.loads, listing.splitlines()):
            yield Break(file, name, line, 'throw new Error("broken");\n')

    def passing(self, alone: str | None = None) -> set[str]:
        report = self.work / "report.json"
        report.unlink(missing_ok=True)
        choice = [self.node_of(alone)] if alone else ["--no-isolate", "--pool=threads", "--maxWorkers=1"]
        vitest = self.work / "node_modules/.bin/vitest"
        self.offline(vitest, "run", "--no-cache", "--silent", "--reporter=json", f"--outputFile={report}", *choice)
        return {
            f"{os.path.relpath(file['name'], self.root)}:{case['location']['line']} {case['fullName']}"
            for file in json.loads(report.read_text())["testResults"]
            for case in file["assertionResults"]
            if case["status"] == "passed"
        }

    def node_of(self, case: str) -> str:
        return case.split(" ")[0]

    def named(self, test: Json) -> str:
        return f"{test['file']}:{test['line']}"


class SerdeJson(Suite):
    """The tests are built once, from a copy in which a variable switches on any one of the breaks. No doc tests."""

    def __init__(self) -> None:
        super().__init__("serde_json")
        for variable, folder in [("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup")]:
            self.env[variable] = os.environ.get(variable, str(Path.home() / folder))
        self.env["CARGO_PROFILE_DEV_DEBUG"] = "0"
        run("cargo", "fetch", "--locked", cwd=self.root)
        self.chosen: list[Break] = []
        self.programs: dict[str, str] = {}

    def breaks(self) -> Iterator[Break]:
        for path in sorted(self.root.glob("src/**/*.rs")):
            text = path.read_text()
            for found in re.finditer(r"^ *(?:pub\S* )?(?:unsafe )?fn (\w+)(?:[^{;]|; \d)*\{\n", text, re.M):
                line = text.count("\n", 0, found.end()) + 1
                yield Break(str(path.relative_to(self.root)), found[1], line, 'panic!("broken");\n')

    def prepare(self, chosen: list[Break]) -> None:
        self.chosen = chosen
        copy = Path(shutil.copytree(self.root, self.work / "switched"))
        for broken in sorted(chosen, reverse=True, key=lambda one: one.line):
            lines = (copy / broken.file).read_text().splitlines(keepends=True)
            is_on = f'std::env::var("BROKEN").as_deref() == Ok("{chosen.index(broken)}")'
            lines.insert(broken.line - 1, f"{{ extern crate std; if {is_on} {{ {broken.text} }} }}\n")
            (copy / broken.file).write_text("".join(lines))
        built = self.offline("cargo", "test", "--no-run", "--message-format=json-render-diagnostics", folder=str(copy))
        if built.returncode:
            sys.exit(f"serde_json does not build:\n{built.stderr[-2000:]}")
        messages = map(json.loads, built.stdout.splitlines())
        self.programs = {one["target"]["name"]: one["executable"] for one in messages if one.get("executable")}

    def passing(self, alone: str | None = None) -> set[str]:
        def is_made(broken: Break) -> bool:
            return (self.root / broken.file).read_text().splitlines(keepends=True)[broken.line - 1] == broken.text

        switch = "BROKEN=" + "".join(str(number) for number, broken in enumerate(self.chosen) if is_made(broken))
        passed = set()
        for target in [alone.split(" ")[0]] if alone else self.programs:
            choice = ["--exact", alone.split(" ")[1]] if alone else []
            output = self.offline("env", switch, self.programs[target], *choice).stdout
            passed |= {f"{target} {name}" for name in re.findall(r"^test (\S+).* \.\.\. ok$", output, re.M)}
        return passed

    def node_of(self, case: str) -> str:
        target, *modules, name = re.split(" |::", case)
        files = [f"tests/{target}/{module}.rs" for module in modules] + [f"tests/{target}.rs"]
        return f"{next(file for file in files if (self.root / file).exists())}::{name}"

    def named(self, test: Json) -> str:
        return f"{test['file']}::{test['name']}"


SUITES: dict[str, Callable[[], Suite]] = {"flask": Flask, "gin": Gin, "zod": Zod, "serde_json": SerdeJson}


def measure(name: str, count: int, seed: int) -> Figures:
    suite = SUITES[name]()
    chosen = random.Random(seed).sample(list(suite.breaks()), count)
    suite.prepare(chosen)
    cases = suite.passing()
    tests = {suite.node_of(case) for case in cases}
    recorded = suite.offline(binary(), "record", *suite.record_arguments)
    if recorded.returncode or not cases:
        sys.exit(f"{name} cannot be run or recorded:\n{recorded.stderr[-2000:]}")
    print(f"{name}: {len(tests)} tests pass\n{recorded.stdout}", end="", flush=True)
    shares, caught, failures, lost = [], 0, 0, 0
    for broken in chosen:
        path = suite.root / broken.file
        before = path.read_bytes()
        lines = before.splitlines(keepends=True)
        path.write_bytes(b"".join([*lines[: broken.line - 1], broken.text.encode(), *lines[broken.line - 1 :]]))
        [answer] = json_lines(girder(suite.root, "tests", "--scope=observed", "--limit=0", "--json"))
        scope = {suite.named(test) for test in answer["result"]["tests"]}
        failed = cases - suite.passing()
        outside = sorted(case for case in failed if suite.node_of(case) not in scope)
        missed = [case for case in outside if case not in suite.passing(case)]
        path.write_bytes(before)
        failing = len({suite.node_of(case) for case in failed})
        shares.append(len(scope & tests) / len(tests))
        caught, failures, lost = caught + bool(failed), failures + failing, lost + len(missed)
        print(
            f"  {broken.file}:{broken.line} {broken.name}: {failing} fail, {len(scope & tests)} in scope,"
            f" {len(outside) - len(missed)} outside that pass alone, lost {missed}",
            flush=True,
        )
    return {"caught": caught, "failures": failures, "lost": lost, "scope": mean(shares)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="+", choices=SUITES)
    parser.add_argument("--count", type=int, default=25)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    for name in arguments.projects:
        print(name, json.dumps(measure(name, arguments.count, arguments.seed)))


if __name__ == "__main__":
    main()
