"""Just enough of a language-server client to ask where names are defined."""

import json
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlparse

Json = dict[str, Any]

CONTENT_MODIFIED = -32801


class Spot(NamedTuple):
    path: Path
    line: int  # from 0
    column: int  # in UTF-16 units


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def place(root: Path, spot: Spot) -> Json:
    return {"file": str(spot.path.relative_to(root)), "line": spot.line + 1}


class Server:
    def __init__(self, command: list[str], root: Path, settings: Json) -> None:
        self.process = subprocess.Popen(command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.settings, self.requests = settings, 0
        capabilities = {"workspace": {"configuration": True}, "experimental": {"serverStatusNotification": True}}
        folders = [{"uri": root.as_uri(), "name": root.name}]
        self.request(
            "initialize",
            processId=None,
            rootUri=root.as_uri(),
            workspaceFolders=folders,
            capabilities=capabilities,
            initializationOptions=settings.get("rust-analyzer"),
        )
        self.send(method="initialized", params={})

    def send(self, **message: object) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def wait_for(self, wanted: Callable[[Json], object]) -> Json:
        assert self.process.stdout
        while True:
            headers = dict(line.split(b":", 1) for line in iter(self.process.stdout.readline, b"\r\n"))
            message: Json = json.loads(self.process.stdout.read(int(headers[b"Content-Length"])))
            if "method" in message and "id" in message:
                items = (message.get("params") or {}).get("items", [])
                self.send(id=message["id"], result=[self.settings.get(item.get("section")) for item in items] or None)
            elif wanted(message):
                return message

    def request(self, method: str, **params: object) -> Any:
        self.requests += 1
        self.send(id=self.requests, method=method, params=params)
        reply = self.wait_for(lambda message: message.get("id") == self.requests)
        if reply.get("error", {}).get("code") == CONTENT_MODIFIED:
            return self.request(method, **params)
        return reply.get("result")

    def find(self, what: str, spot: Spot) -> list[Spot]:
        """`what` is definition, declaration or implementation."""
        found = (
            self.request(
                f"textDocument/{what}",
                textDocument={"uri": spot.path.as_uri()},
                position={"line": spot.line, "character": spot.column},
            )
            or []
        )
        return [
            Spot(
                Path(unquote(urlparse(one["uri"]).path)),
                one["range"]["start"]["line"],
                one["range"]["start"]["character"],
            )
            for one in (found if isinstance(found, list) else [found])
        ]

    def close(self) -> None:
        self.request("shutdown")
        self.send(method="exit")
        self.process.wait()
