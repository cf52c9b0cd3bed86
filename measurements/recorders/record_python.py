#!/usr/bin/env python3
"""usage: VENV/bin/python record_python.py PROJECT OUT   (PROJECT installed editable, code in src/)"""

import ast
import functools
import inspect
import os
import signal
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest
import pytrace
import truth
from _pytest.runner import runtestprotocol

ROOT: Path
OUTCOMES = ["passed", "failed", "skipped"]


@functools.cache
def definitions(file: str) -> dict[int, truth.Function]:
    """Map each line of a module-level function or method, decorators included, to that function."""
    owners = {}
    pending: list[ast.AST] = [ast.parse(Path(file).read_bytes())]
    for node in pending:
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            first = min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])
            for line in range(first, (node.end_lineno or first) + 1):
                owners[line] = (os.path.relpath(file, ROOT), node.lineno, node.name)
        else:
            pending.extend(ast.iter_child_nodes(node))
    return owners


def run_alone(item: pytest.Item) -> str:
    signal.alarm(120)
    trace = pytrace.start()
    outcomes = {report.outcome for report in runtestprotocol(item, log=False, nextitem=None)}
    if "failed" in outcomes or sys.gettrace() is not trace:
        return "failed"
    return "skipped" if "skipped" in outcomes else "passed"


class Recorder:
    """Runs each case in a fork, so no cache or shared fixture hides a call from a later test."""

    def __init__(self, log: Path) -> None:
        self.log = log
        self.runs: list[truth.Run] = []

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        os.environ.update(TRUTH_SOURCE=f"{ROOT}/src/", TRUTH_LOG=str(self.log))
        for item in (item for item in session.items if isinstance(item, pytest.Function)):
            code = inspect.unwrap(item.function).__code__
            test = definitions(code.co_filename).get(code.co_firstlineno)
            if not test or test[2] != item.originalname:
                print("left out, no name token:", item.nodeid)
                continue
            self.log.write_text("")
            if not (child := os.fork()):
                outcome = "failed"
                try:
                    outcome = run_alone(item)
                finally:
                    os._exit(OUTCOMES.index(outcome))
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            hits = (line.split("\t") for line in self.log.read_text().splitlines())
            functions = set(filter(None, (definitions(file).get(int(line)) for file, line in hits)))
            self.runs.append((test, OUTCOMES[status] if status >= 0 else "failed", functions))
        return True


if __name__ == "__main__":
    ROOT, out = (Path(argument).resolve() for argument in sys.argv[1:])
    if sys.prefix == sys.base_prefix:
        sys.exit(__doc__)
    os.chdir(ROOT)
    # Interpreters that a test starts are traced too.
    hook = Path(sysconfig.get_path("purelib"), "truth.pth")
    hook.write_text(f"{Path(pytrace.__file__).parent}\nimport pytrace; pytrace.start()\n")
    try:
        with tempfile.TemporaryDirectory() as scratch:
            recorder = Recorder(Path(scratch, "log"))
            pytest.main(["-q", "-p", "no:cacheprovider", f"--basetemp={scratch}/tmp"], [recorder])
    finally:
        hook.unlink()
    truth.write(out, recorder.runs)
