#!/usr/bin/env python3
"""Check that, after `girder setup`, Girder's answers, advice and notes reach the model in Claude Code and Codex."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from mock_model import Json

HERE = Path(__file__).resolve().parent
OLD, NEW = "def total(prices):", "def total(prices, tax):"
# No script and no tool call mentions these two, so each can only come from Girder.
IN_THE_ANSWER = "Adds up what is in the basket"
BROKEN_CALLER = "settle_invoice"
FILES = {
    "cart.py": f'{OLD}\n    """{IN_THE_ANSWER}."""\n    return sum(prices)\n\n\n'
    f'def weigh(items):\n    """{IN_THE_ANSWER}, by weight."""\n    return len(items)\n',
    "billing.py": f"from cart import total\n\n\ndef {BROKEN_CALLER}(prices):\n    return total(prices)\n",
}
QUESTION = {"nodes": ["weigh"]}
NOTE, PERSONA = "Weights are in grams", "Marigold"


@dataclass
class Client:
    name: str
    folder: str
    arguments: list[str]
    script: Callable[[Path], list[Json]]
    """Steps that begin with the tool call and end with the edit."""


def claude_script(project: Path) -> list[Json]:
    file = str(project / "cart.py")
    return [
        {"tool": "mcp__girder__get_source", "input": QUESTION},
        {"tool": "Read", "input": {"file_path": file}},
        {"tool": "Edit", "input": {"file_path": file, "old_string": OLD, "new_string": NEW}},
    ]


def codex_script(_: Path) -> list[Json]:
    patch = f"*** Begin Patch\n*** Update File: cart.py\n@@\n-{OLD}\n+{NEW}\n*** End Patch\n"
    return [
        {"tool": "exec", "input": f"text(await tools.mcp__girder__get_source({json.dumps(QUESTION)}))"},
        {"tool": "exec", "input": f"text(await tools.apply_patch({json.dumps(patch)}))"},
    ]


CLIENTS = [
    # The tool call is approved by `setup --allow-tools` alone.
    Client("claude", ".claude", ["--allowedTools", "Edit"], claude_script),
    # Nobody is there to trust the hooks.
    Client("codex", ".codex", ["-s", "workspace-write", "--dangerously-bypass-hook-trust"], codex_script),
]


def prepare(scratch: Path, clients: list[Client]) -> tuple[Path, Path]:
    """Make a home in which the clients are detected, and a project."""
    home, project = scratch / "Zoë's home", scratch / "café shop"
    for client in clients:
        (home / client.folder).mkdir(parents=True)
    project.mkdir()
    for name, text in FILES.items():
        (project / name).write_text(text)
    return home, project


def converse(client: Client, girder: Path, scratch: Path, watch: bool) -> list[str]:
    """Set up a fresh home, run the client's script, and return what the model was sent on each turn."""
    home, project = prepare(scratch, [client])
    setup = [str(girder), "setup", "--allow-tools", "--agents", client.name, *(["--watch"] if watch else [])]
    subprocess.run(setup, env={"HOME": str(home)}, cwd=home, check=True, stdout=subprocess.DEVNULL)
    turns = run_script(client, home, project, client.script(project), client.arguments)
    if NEW not in (project / "cart.py").read_text():
        sys.exit(f"{client.name} did not make its edit")
    return turns


def share_a_note(girder: Path, scratch: Path) -> list[tuple[str, bool]]:
    """Have Claude Code write a note and Codex read it, in one home."""
    home, project = prepare(scratch, CLIENTS)
    init = [str(girder), "memory", "init", "--yes", "--name", PERSONA, "--agents", "claude,codex"]
    subprocess.run(init, env={"HOME": str(home), "PATH": os.defpath}, cwd=home, check=True, stdout=subprocess.DEVNULL)
    claude, codex = CLIENTS
    note = {"page": "weights", "title": "Weights", "content": NOTE, "pins": ["weigh"]}
    write: Json = {"tool": "mcp__girder__memory_ingest", "input": note}
    read: Json = {"tool": "exec", "input": 'text(await tools.mcp__girder__memory_read({page: "weights"}))'}
    writing = run_script(claude, home, project, [write], ["--allowedTools", "mcp__girder"])
    reading = run_script(codex, home, project, [read], codex.arguments)
    return [
        ("claude: the persona reaches the model", first_turn_with(PERSONA, writing) == 0),
        ("codex: the persona reaches the model", first_turn_with(PERSONA, reading) == 0),
        ("codex: it reads the note that claude wrote", first_turn_with(NOTE, reading) == 1),
    ]


def run_script(client: Client, home: Path, project: Path, script: list[Json], arguments: list[str]) -> list[str]:
    drive = [sys.executable, str(HERE / "drive.py"), client.name, "--home", str(home), "--project", str(project)]
    run = subprocess.run(
        [*drive, "--script", json.dumps(script), "--", *arguments], capture_output=True, text=True, check=False
    )
    requests = map(json.loads, run.stdout.splitlines())
    turns = [json.dumps(request["body"], ensure_ascii=False) for request in requests if is_turn(request)]
    if run.returncode != 0 or len(turns) != len(script) + 1:
        sys.exit(f"{client.name} did not carry out its script (status {run.returncode}):\n{run.stderr}")
    return turns


def is_turn(request: Json) -> bool:
    return request["path"] == "/v1/responses" or (request["path"] == "/v1/messages" and "tools" in request["body"])


def first_turn_with(text: str, turns: list[str]) -> int | None:
    return next((number for number, turn in enumerate(turns) if text in turn), None)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--girder", type=Path, default=HERE.parents[1] / "target/debug/girder", help="the binary")
    parser.add_argument("--watch", action="store_true", help="set up watching servers")
    arguments = parser.parse_args()
    girder = arguments.girder.resolve()
    if not girder.is_file():
        parser.error(f"there is no {girder}; run `cargo build`")
    failed = False
    for client in CLIENTS:
        with tempfile.TemporaryDirectory() as scratch:
            turns = converse(client, girder, Path(scratch).resolve(), arguments.watch)
        for claim, holds in (
            ("the tool's answer reaches the model", first_turn_with(IN_THE_ANSWER, turns) == 1),
            ("the request after the edit names the caller", first_turn_with(BROKEN_CALLER, turns) == len(turns) - 1),
        ):
            print(f"{'ok' if holds else 'FAILED':7}{client.name}: {claim}", flush=True)
            failed |= not holds
    with tempfile.TemporaryDirectory() as scratch:
        for claim, holds in share_a_note(girder, Path(scratch).resolve()):
            print(f"{'ok' if holds else 'FAILED':7}{claim}", flush=True)
            failed |= not holds
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
