"""Writes a target's first inputs: seed.py TARGET CORPUS [FOLDER...]."""

import difflib
import json
import re
import sys
from collections.abc import Iterator
from hashlib import sha1
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MAX_BYTES = 4096
MAX_FILES_PER_FOLDER = 150
EDITS = [("tax: int", "tax: int, rate"), ("def load", "def fetch"), ("return tax", "return 1"), ("Cart:", "Cart(")]


def sources(extension: str, folders: list[Path]) -> Iterator[str]:
    """The languages' inline test projects, with a form feed between files, and small files from the folders."""
    for tests in sorted(ROOT.glob("crates/girder-lang/src/*/tests.rs")):
        for project in re.findall(r'r#"(.*?)"#', tests.read_text("utf-8"), re.DOTALL):
            files = [file.partition("\n") for file in project.split("//- ")[1:]]
            yield "\f".join(text for path, _, text in files if path.endswith(f".{extension}"))
    for folder in [ROOT / "measurements/cases", *folders]:
        small = [path for path in sorted(folder.rglob(f"*.{extension}")) if path.stat().st_size <= MAX_BYTES]
        for path in small[:: len(small) // MAX_FILES_PER_FOLDER + 1]:
            if path.is_file():
                yield path.read_text("utf-8", "replace")


def event(moment: str, tool: str, arguments: object, response: object = None) -> str:
    fields = {"hook_event_name": moment, "tool_name": tool, "tool_input": arguments, "tool_response": response}
    return json.dumps({"session_id": "run", **fields})


def notebook(code: str) -> str:
    return json.dumps({"cells": [{"cell_type": "code", "source": code.splitlines(keepends=True)}]})


def events() -> Iterator[str]:
    """Each edit as each tool reports it, followed by the text that it leaves."""
    before, file = (ROOT / "fuzz/project/cart.py").read_text("utf-8"), {"file_path": "cart.py"}
    yield event("SessionStart", "", None)
    yield event("PreToolUse", "Read", {**file, "offset": 1}) + "\f" + "\n" * 400
    yield "*** Begin Patch\n*** Delete File: pay.py\n*** Add File: cart.py\n+x = 1\n*** End Patch\n\fx = 1\n"
    yield "*** Begin Patch\n*** Update File: pay.py\n*** Move to: cart.py\n@@ a\n-b\n*** End of File\n*** End Patch\n"
    for old, new in EDITS:
        after = before.replace(old, new, 1)
        lines = list(difflib.unified_diff(before.splitlines(), after.splitlines(), n=99))[3:]
        patch = "\n".join(["*** Begin Patch", "*** Update File: cart.py", "@@", *lines, "*** End Patch"])
        cells = {"language": "python", "original_file": notebook(before), "updated_file": notebook(after)}
        reports = [
            patch,
            event("PostToolUse", "apply_patch", {"command": patch}, "Exit code: 0"),
            event("PostToolUse", "Edit", {**file, "old_string": old, "new_string": new}),
            event("PostToolUse", "Edit", file, {"structuredPatch": [{"newStart": 1, "lines": lines}]}),
            event("PostToolUse", "Write", file, {"originalFile": before}),
            event("PostToolUse", "Write", file, {"type": "create"}),
            event("PostToolUse", "NotebookEdit", {"notebook_path": "cart.ipynb"}, cells),
        ]
        yield from (f"{report}\f{after}" for report in reports)


def main() -> None:
    target, corpus, *folders = sys.argv[1:]
    for text in filter(None, events() if target == "hook" else sources(target, [Path(one) for one in folders])):
        Path(corpus, sha1(text.encode()).hexdigest()).write_bytes(text.encode())


if __name__ == "__main__":
    main()
