"""Run the binary named by $GIRDER (default: `girder` on PATH) with a throwaway home."""

import atexit
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Json = dict[str, Any]

SCRATCH = Path(tempfile.mkdtemp(prefix="girder-measure-"))
atexit.register(shutil.rmtree, SCRATCH, ignore_errors=True)
(SCRATCH / "home").mkdir()
# MEASURE_HOME names a prepared GIRDER_HOME, such as one with an embedding model. Its indexes may be deleted.
STATE = Path(os.environ.get("MEASURE_HOME") or SCRATCH / "girder")
ENV = {"PATH": os.environ["PATH"], "HOME": str(SCRATCH / "home"), "GIRDER_HOME": str(STATE)}


def binary() -> str:
    found = shutil.which(os.environ.get("GIRDER", "girder"))
    return os.path.abspath(found) if found else sys.exit("no girder binary: build it and set GIRDER")


def environment(state: Path) -> dict[str, str]:
    return ENV | {"GIRDER_HOME": str(state)}


def girder(root: Path, *words: str, stdin: str = "", state: Path = STATE) -> subprocess.CompletedProcess[str]:
    command = [binary(), *words]
    return subprocess.run(command, cwd=root, env=environment(state), input=stdin, capture_output=True, text=True)


def git(root: Path, *words: str) -> None:
    command = ["git", "-c", "user.name=measure", "-c", "user.email=measure@example.com", "-c", "gc.auto=0", *words]
    subprocess.run(command, cwd=root, env=ENV, check=True, capture_output=True)


def json_lines(done: subprocess.CompletedProcess[str]) -> list[Json]:
    if not done.stdout.strip() and done.returncode:
        sys.exit(f"girder {' '.join(done.args[1:])} exited {done.returncode}: {done.stderr.strip()[-300:]}")
    return [json.loads(line) for line in done.stdout.split("\n") if line]


def call_sites(root: Path) -> list[Json]:
    return json_lines(girder(root, "export", "calls"))


def replay(root: Path, tool: str, requests: list[Json]) -> list[Json]:
    """One result per request; a request that failed gives {}."""
    text = "".join(json.dumps({"tool": tool, "params": params}) + "\n" for params in requests)
    envelopes = json_lines(girder(root, "tools", "replay", "--input", "-", "--json", stdin=text))
    if len(envelopes) != len(requests):
        sys.exit(f"{len(requests)} requests got {len(envelopes)} answers")
    return [envelope.get("result") or {} for envelope in envelopes]


def copy_of(root: Path) -> Path:
    return Path(shutil.copytree(root, Path(tempfile.mkdtemp(dir=SCRATCH)) / root.name, symlinks=True))


def repository_of(root: Path) -> Path:
    """A copy with all of its files committed."""
    copy = copy_of(root)
    git(copy, "init")
    git(copy, "checkout", "-B", "main")
    git(copy, "add", "--all")
    git(copy, "commit", "--allow-empty", "--message=Start")
    return copy


class Server:
    """A minimal MCP client on the stdio of `girder mcp`."""

    def __init__(self, root: Path, *flags: str, state: Path = STATE) -> None:
        self.process = subprocess.Popen(
            [binary(), "mcp", str(root), *flags],
            env=environment(state),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        atexit.register(self.process.kill)
        self.last_id = 0
        client = {"name": "measure", "version": "1"}
        self.hello = self.request("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
        self.send({"method": "notifications/initialized"})

    def send(self, message: Json) -> None:
        assert self.process.stdin
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}) + "\n")
        self.process.stdin.flush()

    def request(self, method: str, **params: Any) -> Json:
        assert self.process.stdout
        self.last_id += 1
        self.send({"id": self.last_id, "method": method, "params": params})
        for line in self.process.stdout:
            reply = json.loads(line)
            if reply.get("id") == self.last_id and "method" not in reply:
                return reply.get("result") or {"isError": True, "content": [{"text": json.dumps(reply)}]}
        sys.exit(f"the server ended during {method}")

    def call(self, tool: str, **arguments: Any) -> str:
        """The text that the model would read; an error's text starts with 'ERROR'."""
        result = self.request("tools/call", name=tool, arguments=arguments)
        text = "".join(part.get("text", "") for part in result["content"])
        return f"ERROR {text}" if result.get("isError") else text

    def catalog(self) -> str:
        """The tool list and the instructions, which a model reads in every conversation."""
        tools = json.dumps(self.request("tools/list")["tools"], separators=(",", ":"), ensure_ascii=False)
        return f"{tools}{self.hello['instructions']}"

    def close(self) -> int:
        assert self.process.stdin
        self.process.stdin.close()
        return self.process.wait(timeout=5)
