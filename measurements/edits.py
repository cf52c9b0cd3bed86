#!/usr/bin/env python3
"""Edit real projects at random, and compare the index that followed the edits with a cold one."""

import argparse
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from corpus import checkout
from product import ENV, SCRATCH, binary, copy_of

SOURCES = (".py", ".rs", ".ts", ".go", ".java")
MANIFESTS = ("Cargo.toml", "go.mod", "pyproject.toml", "package.json", "tsconfig.json")


def calls(root: Path, home: Path) -> list[str]:
    environment = ENV | {"GIRDER_HOME": str(home)}
    command = [binary(), "export", "calls"]
    return subprocess.run(command, cwd=root, env=environment, check=True, capture_output=True, text=True).stdout.split(
        "\n"
    )


def edit(root: Path, originals: dict[Path, str], chance: random.Random) -> str:
    """Make one change, and say which."""
    changed = [path for path, text in originals.items() if not path.exists() or path.read_text() != text]
    if changed and chance.random() < 0.25:
        path = chance.choice(changed)
        path.write_text(originals[path])
        return f"restore {path.relative_to(root)}"
    path = chance.choice([path for path in originals if path.exists()])
    text = path.read_text()
    lines, words = text.split("\n"), re.findall(r"[A-Za-z_]\w{2,}", text) or ["none"]
    line = chance.randrange(len(lines))
    kind = chance.choice(["delete", "move", "rename", "rename", "swap", "swap", "cut", "repeat"])
    if kind == "delete":
        path.unlink()
    elif kind == "move":
        path.rename(path.with_name(f"moved_{path.name}"))
    elif kind == "rename":
        path.write_text(re.sub(rf"\b{chance.choice(words)}\b", chance.choice(words), text))
    elif kind == "swap":
        path.write_text(re.sub(rf"\b{chance.choice(words)}\b", chance.choice(words), text, count=1))
    else:
        kept = lines[line + chance.randrange(1, 6) :] if kind == "cut" else lines[max(0, line - 5) :]
        path.write_text("\n".join(lines[:line] + kept))
    return f"{kind} {path.relative_to(root)}"


def differences(name: str, edits: int, seed: int) -> int:
    root, chance = copy_of(checkout(name)), random.Random(seed)
    files = [path for path in sorted(root.rglob("*")) if path.suffix in SOURCES or path.name in MANIFESTS]
    originals = {path: path.read_text() for path in files}
    warm = Path(tempfile.mkdtemp(dir=SCRATCH))
    calls(root, warm)
    for number in range(1, edits + 1):
        change = edit(root, originals, chance)
        with tempfile.TemporaryDirectory(dir=SCRATCH) as cold:
            followed, fresh = calls(root, warm), calls(root, Path(cold))
        if followed != fresh:
            print(
                f"{name}: edit {number} ({change}) differs, as in", *sorted(set(followed) ^ set(fresh))[:2], sep="\n  "
            )
            return 1
    print(f"{name}: {edits} edits, no difference")
    return 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["flask", "tokio", "zod", "gin"])
    parser.add_argument("--edits", type=int, default=125, help="for each project")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    sys.exit(sum(differences(name, arguments.edits, arguments.seed) for name in arguments.names))


if __name__ == "__main__":
    main()
