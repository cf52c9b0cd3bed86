"""Runs a suite under coverage.py, and writes which lines each test needs to SCRATCH/report.json.

usage: driver.py pytest|unittest ROOT SCRATCH [ARGUMENT...]

Each test has a coverage context. So has each piece of work that is done once for many tests: importing a module,
collecting a file, and a fixture that outlives its test. The tests that need such a piece are those that ask for it,
whether or not they were the first.
"""

from __future__ import annotations

import ast
import builtins
import importlib
import inspect
import json
import os
import sys
import threading
import tokenize
import unittest
from collections import defaultdict
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from multiprocessing.process import BaseProcess
from typing import Any

import coverage

# What runs outside every other context, which all tests need.
SESSION = "session"
PROCESS_EVENTS = {"subprocess.Popen", "os.system", "os.fork", "os.forkpty", "os.posix_spawn", "os.spawn"}

Places = tuple[tuple[str, str], ...]
Lines = dict[int, list[int]]
Wrapper = Generator[None, Any, None]


class Trace:
    def __init__(self, root: str, scratch: str) -> None:
        self.root = os.path.join(root, "")
        # Of coverage.py's tracers, the one that newer Pythons default to keeps no contexts.
        os.environ["COVERAGE_CORE"] = "ctrace"
        self.coverage = coverage.Coverage(
            data_file=os.path.join(scratch, "coverage"),
            config_file=False,
            source=[root],
            omit=["*/site-packages/*"],
            concurrency=["thread", "greenlet"] if find_spec("greenlet") else ["thread"],
        )
        self.coverage.set_option("run:disable_warnings", ["no-data-collected", "already-imported", "no-ctracer"])
        self.process = os.getpid()
        self.lock = threading.RLock()
        self.open = [SESSION]
        self.tests: dict[Places, str] = {}
        self.needs: defaultdict[str, set[str]] = defaultdict(set)
        self.doubts: dict[str, str] = {}

    def start(self) -> None:
        self.coverage.start()
        self.coverage.switch_context(SESSION)
        self.watch_imports()
        self.watch_processes()

    def enter(self, context: str) -> None:
        with self.lock:
            self.open.append(context)
            self.switch()

    def leave(self, context: str) -> None:
        with self.lock, suppress(ValueError):
            self.open.remove(context)
            self.switch()

    def switch(self) -> None:
        # A forked child must keep out of its parent's database.
        if os.getpid() == self.process:
            self.coverage.switch_context(self.open[-1])

    @contextmanager
    def inside(self, context: str) -> Iterator[None]:
        tracer = sys.gettrace()
        self.enter(context)
        try:
            yield
        finally:
            if sys.gettrace() is not tracer:
                self.doubts.setdefault(context, "replaced the tracer")
                sys.settrace(tracer)
            self.leave(context)

    def test(self, owner: Any, name: str) -> str:
        """The context of a module's or class's test, which its parametrised and inherited cases share."""
        places = []
        if inspect.isclass(owner):
            holder = next((base for base in owner.__mro__ if name in vars(base)), owner)
            file = getattr(sys.modules.get(holder.__module__), "__file__", None)
            places.append((file, f"{holder.__qualname__}.{name}"))
        else:
            places.append((getattr(owner, "__file__", None), name))
        function = inspect.unwrap(getattr(owner, name, self.test))
        if inspect.isfunction(function):
            places.append((function.__code__.co_filename, function.__qualname__))
        key = tuple((os.path.abspath(file), qualified) for file, qualified in places if file)
        return self.tests.setdefault(key, f"test {len(self.tests)}")

    def watch_imports(self) -> None:
        # No public hook sees the import of a module that is loaded already.
        machinery: Any = vars(importlib)["_bootstrap"]
        load, by_name, by_statement = machinery._load_unlocked, machinery._gcd_import, builtins.__import__

        def need(module: object, members: Any = ()) -> None:
            if isinstance(module, str):
                parts = module.split(".")
                names = [".".join(parts[: end + 1]) for end in range(len(parts))]
                names += [f"{module}.{member}" for member in members]
                self.needs[self.open[-1]].update(f"import {name}" for name in names)

        def watched_load(spec: Any) -> Any:
            origin = os.path.realpath(spec.origin) if spec.has_location else ""
            if not origin.startswith(self.root) or "site-packages" in origin:
                return load(spec)
            need(spec.name)
            with self.inside(f"import {spec.name}"):
                return load(spec)

        def watched_name(name: str, package: str | None = None, level: int = 0) -> Any:
            module = by_name(name, package, level)
            need(getattr(module, "__name__", None) if level else name)
            return module

        def watched_statement(
            name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
        ) -> Any:
            try:
                module = by_statement(name, globals, locals, fromlist, level)
            except ImportError as error:
                # Callers tell a missing module from a broken one by the depth of the traceback.
                error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
                raise
            need(getattr(module, "__name__", None) if level else name, fromlist or ())
            return module

        # Tracebacks and warnings pass over the frames of the import system, which they know by this name.
        for watcher in (watched_load, watched_name, watched_statement):
            watcher.__code__ = watcher.__code__.replace(co_filename=load.__code__.co_filename)
        machinery._load_unlocked, machinery._gcd_import = watched_load, watched_name
        vars(builtins)["__import__"] = watched_statement

    def watch_processes(self) -> None:
        def started() -> None:
            # Libraries run `uname` and the like as they load, which says nothing about any test.
            if self.open[-1].startswith(("test ", "fixture ")):
                self.doubts.setdefault(self.open[-1], "started a process")

        start = BaseProcess.start

        def watched_start(process: BaseProcess) -> None:
            started()
            start(process)

        sys.addaudithook(lambda event, _: started() if event in PROCESS_EVENTS else None)
        # Its `spawn` and `forkserver` methods raise no audit event.
        BaseProcess.start = watched_start  # type: ignore[method-assign,assignment]

    def needed_by(self, test: str) -> set[str]:
        found, pending = set(), [test, SESSION]
        while pending:
            if (context := pending.pop()) not in found:
                found.add(context)
                pending += self.needs.get(context, ())
        return found

    def report(self) -> dict[str, Any]:
        self.coverage.stop()
        data = self.coverage.get_data()
        files: list[str] = []
        blind: Lines = {}
        lines: defaultdict[str, Lines] = defaultdict(lambda: defaultdict(list))
        for file in sorted(data.measured_files()):
            contexts = data.contexts_by_lineno(file)
            # A file that was never loaded may run somewhere else, and one that does not parse is no Python.
            with suppress(SyntaxError, OSError, ValueError):
                if contexts:
                    headers, blind[len(files)] = declarations(file)
                    for line in contexts.keys() - headers:
                        for context in contexts[line]:
                            lines[context][len(files)].append(line)
                    files.append(file)
        # Most of what is imported is not the project's.
        for needs in self.needs.values():
            needs &= lines.keys() | self.needs.keys() | self.doubts.keys()
        tests, users = [], defaultdict(list)
        for position, (places, test) in enumerate(self.tests.items()):
            shared = sorted(self.needed_by(test) - {test})
            for context in shared:
                users[context].append(position)
            doubt = next((self.doubts[context] for context in [test, *shared] if context in self.doubts), None)
            tests.append({"places": places, "doubt": doubt, "lines": lines[test]})
        pieces = [{"tests": users[context], "lines": lines[context]} for context in users if context in lines]
        return {"files": files, "blind": blind, "tests": tests, "shared": pieces}


def declarations(file: str) -> tuple[set[int], list[int]]:
    """The lines that run when a function is only defined, and the functions whose body has no line that runs."""
    with tokenize.open(file) as source:
        text = source.read()
    rows = text.split("\n")
    headers: set[int] = set()
    empty = []
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            first = node.body[0]
            headers.update(range(node.lineno, first.lineno))
            is_only_doc = len(node.body) == 1 and ast.get_docstring(node) is not None
            shares_header = rows[first.lineno - 1].encode()[: first.col_offset].strip()
            if is_only_doc or shares_header:
                empty.append(node.lineno)
    return headers, empty


def run_pytest(trace: Trace, scratch: str, arguments: list[str]) -> bool:
    import pytest

    wide_fixtures: defaultdict[str, set[str]] = defaultdict(set)

    def context_of(item: Any) -> str:
        owner = getattr(item, "cls", None) or getattr(item, "module", None)
        return trace.test(owner, getattr(item, "originalname", None) or item.name)

    class Plugin:
        def pytest_load_initial_conftests(self, early_config: Any, args: list[str]) -> Wrapper:
            # Both would take the tests out of this tracer's sight.
            options = early_config.known_args_namespace
            if hasattr(options, "no_cov"):
                options.no_cov = True
                args.append("--no-cov")
            if hasattr(options, "numprocesses"):
                args.append("--numprocesses=0")
            yield

        def pytest_make_collect_report(self, collector: Any) -> Wrapper:
            with trace.inside(f"collect {collector.nodeid}"):
                yield

        def pytest_fixture_setup(self, fixturedef: Any) -> Wrapper:
            if fixturedef.scope == "function":
                yield
                return
            context = f"fixture {fixturedef.baseid} {fixturedef.argname}"
            wide_fixtures[fixturedef.argname].add(fixturedef.baseid)
            # Finalizers run last to first, so these two enclose the fixture's own.
            fixturedef.addfinalizer(lambda: trace.leave(context))
            with trace.inside(context):
                yield
            fixturedef.addfinalizer(lambda: trace.enter(context))

        def pytest_runtest_protocol(self, item: Any) -> Wrapper:
            test, request = context_of(item), getattr(item, "_request", None)
            with trace.inside(test):
                yield
            trace.needs[test].update(f"collect {node.nodeid}" for node in item.listchain())
            # Unlike the item, its request knows of the fixtures that were asked for at run time.
            for name in getattr(request or item, "fixturenames", ()):
                bases = [base for base in wide_fixtures[name] if item.nodeid.startswith(base) or base == "."]
                trace.needs[test].update(f"fixture {base} {name}" for base in bases)

        def pytest_runtest_makereport(self, item: Any) -> Wrapper:
            report = (yield).get_result()
            if not report.passed:
                trace.doubts.setdefault(context_of(item), report.outcome)

        def pytest_deselected(self, items: list[Any]) -> Wrapper:
            for item in items:
                trace.doubts.setdefault(context_of(item), "not run")
            yield

    for name, hook in vars(Plugin).items():
        if name.startswith("pytest_"):
            pytest.hookimpl(hookwrapper=True, tryfirst=True)(hook)
    fixed = ["--continue-on-collection-errors", "--maxfail=0", "-o", f"cache_dir={os.path.join(scratch, 'cache')}"]
    status = pytest.main([*fixed, *arguments], plugins=[Plugin()])
    return status not in (pytest.ExitCode.INTERRUPTED, pytest.ExitCode.INTERNAL_ERROR)


def run_unittest(trace: Trace, arguments: list[str]) -> bool:
    def context_of(case: Any) -> str:
        case = getattr(case, "test_case", case)
        return trace.test(type(case), getattr(case, "_testMethodName", ""))

    class Result(unittest.TextTestResult):
        def startTest(self, test: unittest.TestCase) -> None:
            super().startTest(test)
            trace.enter(context_of(test))

        def stopTest(self, test: unittest.TestCase) -> None:
            trace.leave(context_of(test))
            super().stopTest(test)

    runner: Any = unittest.TextTestRunner()
    runner.resultclass = Result
    result = unittest.main(module=None, argv=["unittest", *arguments], testRunner=runner, exit=False).result
    for why, cases in [
        ("failed", result.errors + result.failures + result.expectedFailures),
        ("skipped", result.skipped),
    ]:
        for case, _ in cases:
            trace.doubts.setdefault(context_of(case), why)
    return not result.shouldStop


def main() -> None:
    runner, root, scratch, *arguments = sys.argv[1:]
    os.mkdir(scratch)
    # As `python -m` does.
    sys.path[0] = os.getcwd()
    trace = Trace(root, scratch)
    trace.start()
    if not (run_pytest(trace, scratch, arguments) if runner == "pytest" else run_unittest(trace, arguments)):
        sys.exit(1)
    with open(os.path.join(scratch, "report.json"), "w", encoding="utf-8") as out:
        json.dump(trace.report(), out)


if __name__ == "__main__":
    main()
