#!/usr/bin/env python3
"""Call sites as pyright binds them. Writes pyrightconfig.json into FOLDER.

usage: python.py FOLDER PYTHON_THAT_HAS_THE_DEPENDENCIES
"""

import ast
import json
import re
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

from lsp import Server, Spot, place, utf16_length

# A syntax node with the `spot` and `parent` that `index` adds, which its own class does not declare.
Node = Any

FUNCTIONS: tuple[type[Node], ...] = (ast.FunctionDef, ast.AsyncFunctionDef)
NAMES: tuple[type[Node], ...] = (ast.Name, ast.Attribute)
DEFINITIONS: tuple[type[Node], ...] = (*FUNCTIONS, ast.ClassDef)
CONSTRUCTORS = ("__init__", "__new__")

root = Path(sys.argv[1]).resolve()
files = sorted(root.rglob("*.py"))
(root / "pyrightconfig.json").write_text(
    json.dumps({"extraPaths": ["src"], "pythonPlatform": "All", "typeCheckingMode": "off"})
)
server = Server(["pyright-langserver", "--stdio"], root, {"python": {"pythonPath": sys.argv[2]}})


def inside(node: Node) -> bool:
    spot: Spot = node.spot
    return spot.path.is_relative_to(root)


def name_of(node: Node) -> str:
    return getattr(node, "id", None) or getattr(node, "attr", None) or str(node.name)


@cache
def index(path: Path) -> dict[Spot, Node]:
    """A file's named nodes by the spot of their name token; each gains `spot` and `parent`."""
    lines = path.read_bytes().split(b"\n")
    nodes = {}
    node: Node
    for parent in ast.walk(ast.parse(path.read_bytes())):
        for node in ast.iter_child_nodes(parent):
            node.parent = parent
            if isinstance(node, NAMES):
                line, offset = node.end_lineno - 1, node.end_col_offset - len(name_of(node).encode())
            elif isinstance(node, DEFINITIONS):
                line = node.lineno - 1
                offset = next(re.finditer(rb"\b(def|class)\s+", lines[line])).end()
            else:
                continue
            node.spot = Spot(path, line, utf16_length(lines[line][:offset].decode(errors="replace")))
            nodes[node.spot] = node
    return nodes


def scope(node: Node) -> Node:
    node = node.parent
    return node if isinstance(node, (*DEFINITIONS, ast.Module)) else scope(node)


def definitions(name: Node, depth: int = 0) -> list[Node] | None:
    """The definitions behind a name, or None when it is unknown or only a value that holds some callable."""
    spots = server.find("definition", name.spot) if depth < 8 else []
    found = [definition(index(spot.path).get(spot), depth + 1) if spot.path.is_file() else None for spot in spots]
    return None if not found or None in found else [node for nodes in found for node in nodes or []]


def definition(node: Node, depth: int) -> list[Node] | None:
    if node is None:
        return None
    if isinstance(node, FUNCTIONS):
        is_property = any(re.search(r"property$|\.setter$", ast.unparse(one)) for one in node.decorator_list)
        return None if is_property else [node]
    if isinstance(node, ast.ClassDef) or not inside(node):
        return [node]
    parent = node.parent
    if not isinstance(node, ast.Name) or not isinstance(parent, ast.Assign):
        return None
    value = parent.value
    if isinstance(value, ast.Lambda):
        return [node]
    if not isinstance(value, NAMES) or isinstance(scope(node), FUNCTIONS):
        return None
    found = definitions(value, depth)
    is_setting = isinstance(scope(node), ast.ClassDef) and any(isinstance(one, ast.ClassDef) for one in found or [])
    return None if is_setting else found


@cache
def lineage(node: Node) -> list[Node]:
    """A class and its ancestors, each before its own bases."""
    order = [node]
    for base in node.bases:
        base = base.value if isinstance(base, ast.Subscript) else base
        for found in (isinstance(base, NAMES) and definitions(base)) or []:
            if isinstance(found, ast.ClassDef) and found is not node:
                order += lineage(found)
    return list(dict.fromkeys(reversed(order)))[::-1]


@cache
def methods(node: Node) -> dict[str, list[Node]]:
    found = defaultdict(list)
    for one in index(node.spot.path).values():
        if isinstance(one, FUNCTIONS) and scope(one) is node:
            found[one.name].append(one)
    return dict(found)


def nearest(node: Node, name: str) -> list[Node]:
    return next((methods(one)[name] for one in lineage(node) if name in methods(one)), [])


overriders: dict[Node, list[Node]] = defaultdict(list)
for subclass in [node for path in files for node in index(path).values() if isinstance(node, ast.ClassDef)]:
    for ancestor in lineage(subclass)[1:]:
        for name, overridden in methods(ancestor).items():
            for method in overridden if name not in CONSTRUCTORS else []:
                overriders[method] += filter(inside, nearest(subclass, name))


def is_static(callee: Node) -> bool:
    """super().f() and Base.f() name one method: no override can run in its place."""
    receiver = getattr(callee, "value", None)
    if isinstance(receiver, ast.Call):
        return ast.unparse(receiver.func) == "super"
    return isinstance(receiver, NAMES) and any(isinstance(one, ast.ClassDef) for one in definitions(receiver) or [])


for path in files:
    for callee in index(path).values():
        is_called = getattr(callee.parent, "func", None) is callee
        if not is_called or name_of(callee) == "super":
            continue
        row = {**place(root, callee.spot), "name": name_of(callee), "targets": None}
        if found := definitions(callee):
            classes = [one for one in found if isinstance(one, ast.ClassDef) and inside(one)]
            found += [method for one in classes for name in CONSTRUCTORS for method in nearest(one, name)]
            row["targets"] = [place(root, one.spot) for one in found if inside(one)]
            overrides = [place(root, method.spot) for one in found for method in overriders.get(one, [])]
            row["overrides"] = [] if overrides and is_static(callee) else overrides
        print(json.dumps(row))
server.close()
