#!/usr/bin/env python3
"""Check that, after `girder setup`, Girder's answers and advice reach the model in the real Claude Code and Codex."""

import argparse
import json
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


def converse(client: Client, girder: Path, scratch: Path, watch: bool) -> list[str]:
    """Set up a fresh home, run the client's script, and return what the model was sent on each turn."""
    home, project = scratch / "Zoë's home", scratch / "café shop"
    (home / client.folder).mkdir(parents=True)
    project.mkdir()
    for name, text in FILES.items():
        (project / name).write_text(text)
    setup = [str(girder), "setup", "--allow-tools", "--agents", client.name, *(["--watch"] if watch else [])]
    subprocess.run(setup, env={"HOME": str(home)}, cwd=home, check=True, stdout=subprocess.DEVNULL)
    script = client.script(project)
    drive = [sys.executable, str(HERE / "drive.py"), client.name, "--home", str(home), "--project", str(project)]
    run = subprocess.run(
        [*drive, "--script", json.dumps(script), "--", *client.arguments], capture_output=True, text=True, check=False
    )
    requests = map(json.loads, run.stdout.splitlines())
    turns = [json.dumps(request["body"], ensure_ascii=False) for request in requests if is_turn(request)]
    if run.returncode != 0 or len(turns) != len(script) + 1 or NEW not in (project / "cart.py").read_text():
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
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
