#!/usr/bin/env python3
"""Kill girder while it indexes, and crowd it during edits. Exits 1 on a wrong answer or an error."""

import argparse
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

from corpus import checkout
from editor import Editor
from edits import calls, mismatch
from product import SCRATCH, Json, Server, binary, environment, girder, repository_of

VICTIMS = [["index"], ["mcp"], ["mcp", "--watch"], ["index", "--watch"]]
EDITS_PER_KILL = 3


def start(root: Path, state: Path, words: list[str]) -> subprocess.Popen[bytes]:
    quiet = subprocess.DEVNULL
    command = [binary(), *words]
    return subprocess.Popen(
        command, cwd=root, env=environment(state), stdin=subprocess.PIPE, stdout=quiet, stderr=quiet
    )


def index(root: Path, state: Path) -> tuple[float, Json]:
    """How long a refresh takes from the process's start, and what it did."""
    started = time.monotonic()
    done = girder(root, "index", "--json", state=state)
    if done.returncode:
        sys.exit(f"girder index exited {done.returncode}: {done.stdout}{done.stderr}")
    return time.monotonic() - started, json.loads(done.stdout)["result"]


def kills(name: str, wanted: int, seed: int) -> list[str]:
    """Only a kill that left work undone counts towards `wanted`, though the answer after each is checked."""
    root, chance = repository_of(checkout(name)), random.Random(seed)
    editor, landed, attempts = Editor(root, seed), Counter[str](), 0
    state, twin, cold, probe = (SCRATCH / f"kills-{part}" for part in ("state", "twin", "cold", "probe"))
    seconds = {"cold": index(root, state)[0]}
    seconds["incremental"] = seconds["cold"] / 4
    index(root, twin)
    while landed.total() < wanted:
        attempts += 1
        if attempts > 10 * wanted:
            return [f"only {landed.total()} of {attempts} kills came before the work was done"]
        words, phase = chance.choice(VICTIMS), chance.choice(list(seconds))
        if phase == "cold":
            shutil.rmtree(state)
        is_following = phase == "incremental" and "--watch" in words
        if is_following:
            victim = start(root, state, words)
            time.sleep(seconds["cold"] / 2)
        for _ in range(EDITS_PER_KILL):
            editor.change()
        if not is_following:
            victim = start(root, state, words)
        time.sleep(chance.uniform(0, seconds[phase]))
        victim.kill()
        victim.communicate()

        # Asking the state itself what is left to do would mend it before the query.
        shutil.rmtree(probe, ignore_errors=True)
        if state.exists():
            shutil.copytree(state, probe)
        found = calls(root, state)
        left = index(root, probe)[1]
        shutil.rmtree(cold, ignore_errors=True)
        seconds = {"cold": index(root, cold)[0], "incremental": index(root, twin)[0]}
        case = f"{phase} `{' '.join(words)}`"
        if wrong := list(mismatch(f"after kill {attempts}, of {case}, the calls", found, calls(root, cold))):
            return wrong
        landed[case] += bool(left["parsed"] or left["resolved"] or left["removed"])
    tally = ", ".join(f"{count} {case}" for case, count in sorted(landed.items()))
    print(f"kills: {attempts} in {name}, no wrong answer; {wanted} left work undone ({tally})")
    return []


class Relay:
    """A file that is replaced whole, again and again, so that an answer shows which version it is from.

    Version N calls `relay_target` from `relay_N`, below N % 7 blank lines. The target lies in a file that stays, and
    has a parameter too many for the call, which gives hooks something to report.
    """

    TARGET = "def relay_target(value, unit):\n    return value\n"

    def __init__(self, root: Path) -> None:
        self.root, self.begun, self.finished = root, 0, 0
        (root / "relay_base.py").write_text(self.TARGET)
        self.advance()

    def advance(self) -> None:
        self.begun += 1
        body = f"def relay_{self.begun}():\n    return relay_target({self.begun})\n"
        draft = self.root / ".relay.tmp"
        draft.write_text("from relay_base import relay_target\n" + "\n" * (self.begun % 7) + body)
        draft.replace(self.root / "relay.py")
        self.finished = self.begun

    def fault(self, ask: Callable[[], str]) -> str | None:
        """The answer must be that of one version that was on disk during the call."""
        earliest = self.finished
        answer = ask()
        latest = self.begun
        for version in range(earliest, latest + 1):
            row = f"{version % 7 + 3} relay_{version}: return relay_target({version})"
            if answer.split("\n")[1:4] == ["callers: 1 certain", "relay.py", f"  {row}"]:
                return None
        return f"with versions {earliest} to {latest} on disk: {answer}"

    def hook_fault(self, state: Path) -> str | None:
        """A hook answers from what was last saved, so it may be behind; it must not mix versions, fail or be mute."""
        path, header = self.root / "relay_base.py", self.TARGET.split("\n")[0]
        event = {
            "session_id": "crowd",
            "cwd": str(self.root),
            "hook_event_name": "PostToolUse",
            "tool_name": "Edit",
            "tool_input": {"file_path": str(path), "old_string": "def relay_target(value):", "new_string": header},
            "tool_response": {},
        }
        done = girder(self.root, "hook", stdin=json.dumps(event), state=state)
        versions = set(re.findall(r"relay_(?:target\()?(\d+)", done.stdout))
        is_right = "relay.py" in done.stdout and len(versions) <= 1 and not done.returncode and not done.stderr
        return None if is_right else f"exit {done.returncode}: {done.stdout}{done.stderr}"


def crowd(name: str, seconds: float, pause: float, seed: int) -> list[str]:
    root, state = repository_of(checkout(name)), Path(tempfile.mkdtemp(dir=SCRATCH))
    editor, chance = Editor(root, seed), random.Random(seed)
    others, relay, stop, is_saved = editor.files(), Relay(root), Event(), Event()
    question = "who calls relay_target?"

    def command() -> str:
        done = girder(root, "ask", question, state=state)
        return f"ERROR {done.stderr}" if done.returncode else done.stdout

    def work(role: str) -> tuple[int, list[str]]:
        server = Server(root, *role.split()[1:], state=state) if role.startswith("mcp") else None
        ask = (lambda: server.call("ask_codebase", question=question)) if server else command
        outcomes = []
        while not stop.is_set():
            if role != "hook":
                outcomes.append(relay.fault(ask))
                is_saved.set()
            elif is_saved.wait(1):
                outcomes.append(relay.hook_fault(state))
        if server:
            server.close()
        return len(outcomes), [f"{role}: {fault}" for fault in outcomes if fault]

    roles = ["mcp", "mcp --watch", "command", "hook"] * 2
    with ThreadPoolExecutor(len(roles)) as pool:
        workers = [pool.submit(work, role) for role in roles]
        deadline = time.monotonic() + seconds
        try:
            while time.monotonic() < deadline:
                relay.advance()
                if chance.random() < 0.3:
                    editor.write(chance.choice(others))
                time.sleep(chance.expovariate(1 / pause))
        finally:
            stop.set()
    asked, found = Counter[str](), []
    for role, worker in zip(roles, workers, strict=True):
        count, faults = worker.result()
        asked[role] += count
        found += faults if count else [f"{role}: it never answered"]
    with tempfile.TemporaryDirectory(dir=SCRATCH) as cold:
        found += mismatch("at the end, the calls", calls(root, state), calls(root, Path(cold)))
    tally = ", ".join(f"{count} {role}" for role, count in asked.items())
    print(f"crowd: {len(found)} faults in {asked.total()} answers ({tally}) during {relay.finished} versions in {name}")
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("campaign", choices=["kills", "crowd"])
    parser.add_argument("name", nargs="?", default="tokio")
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seconds", type=float, default=60, help="how long the crowd runs")
    parser.add_argument("--pause", type=float, default=0.1, help="mean seconds between the crowd's edits")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    if arguments.campaign == "kills":
        found = kills(arguments.name, arguments.kills, arguments.seed)
    else:
        found = crowd(arguments.name, arguments.seconds, arguments.pause, arguments.seed)
    for fault in found[:10]:
        print(fault)
    sys.exit(bool(found))


if __name__ == "__main__":
    main()
