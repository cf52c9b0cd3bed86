"""What an agent with no Girder reads for a task. Each function gives one text for each call that it makes.

Every baseline is told for free which hits matter and where a function ends, and never makes a wrong guess.
"""

import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from score import Place

# Agents' shells cut a command's output at about this many characters.
OUTPUT_LIMIT = 30_000
# A call site is read with this many lines on each side, and no more than so many sites are read.
MARGIN = 5
SITES_READ = 10
# To orient itself, an agent reads no more of a function than this.
ORIENT_LINES = 60

GLOBS = {"python": "*.py", "rust": "*.rs", "typescript": "*.ts", "go": "*.go", "java": "*.java"}
DEFINITIONS = {
    "python": r"\bdef NAME\b",
    "rust": r"\bfn NAME\b",
    "typescript": r"\b(function|const|let) NAME\b|^\s*((public|private|protected|static|async) )*NAME(<.*>)?\(.*[{(]$",
    "go": r"^func (\(.*?\) )?NAME\b",
    "java": r"\b(public|protected|private|static)\b[^=(]* NAME\(",
}


class Function(NamedTuple):
    root: Path
    language: str
    name: str
    file: str
    line: int
    # The call sites that the compiler binds to it, and those of its name that cannot reach it.
    sites: list[Place]
    decoys: set[Place]


def lines_of(root: Path, file: str) -> list[str]:
    return (root / file).read_text(errors="replace").split("\n")


def extent(function: Function) -> range:
    """Its lines from its name on, going by indentation alone."""
    lines = lines_of(function.root, function.file)
    header = lines[function.line - 1]
    indent = header[: len(header) - len(header.lstrip())]
    last = function.line
    for number, line in enumerate(lines[function.line :], function.line + 1):
        if re.match(rf"{indent}(\s+\S|[)\]>{{}}]|where\b)", line):
            last = number
            if re.fullmatch(rf"{indent}}}[;,)]*\s*", line):
                break
        elif line.strip():
            break
    return range(function.line, last + 1)


def output(function: Function, *command: str, limit: int | None = OUTPUT_LIMIT) -> str:
    done = subprocess.run([*command, "."], cwd=function.root, capture_output=True, text=True, errors="replace")
    if done.returncode > 1:
        raise RuntimeError(f"{command}: {done.stderr}")
    return re.sub(r"(?m)^\./", "", done.stdout)[:limit]


def rg(function: Function, *pattern: str) -> str:
    """In its cheapest form: one language, each path said once, long lines cut."""
    flags = ["-n", "--heading", "--sort=path", "--max-columns=200", "--no-config", "-g", GLOBS[function.language]]
    return output(function, "rg", *flags, *pattern)


def word_hits(function: Function) -> list[str]:
    return [rg(function, "-wF", function.name)]


def plain_grep(function: Function, limit: int | None = OUTPUT_LIMIT) -> list[str]:
    return [output(function, "grep", "-rnF", f"--include={GLOBS[function.language]}", function.name, limit=limit)]


def whole_files(function: Function, with_callers: bool) -> list[str]:
    files = {function.file} | {file for file, _ in function.sites if with_callers}
    return ["\n".join(lines_of(function.root, file)) for file in sorted(files)]


def window(root: Path, file: str, numbers: range) -> str:
    lines = lines_of(root, file)
    return "".join(f"{number}\t{lines[number - 1]}\n" for number in numbers if 1 <= number <= len(lines))


def around_sites(function: Function) -> list[str]:
    """Windows that touch are read as one."""
    windows: list[tuple[str, range]] = []
    for file, line in function.sites[:SITES_READ]:
        first = line - MARGIN
        if windows and windows[-1][0] == file and windows[-1][1].stop >= first:
            first = windows.pop()[1].start
        windows.append((file, range(first, line + MARGIN + 1)))
    return [window(function.root, file, numbers) for file, numbers in windows]


def skilled_definition(function: Function) -> list[str]:
    """A pattern for the language's definitions, then the bare word if that missed."""
    hits = rg(function, DEFINITIONS[function.language].replace("NAME", re.escape(function.name)))
    is_found = re.search(rf"(?m)^{re.escape(function.file)}\n(.+\n)*?{function.line}:", hits)
    return [hits] if is_found else [hits, *word_hits(function)]


def skilled_read(function: Function) -> list[str]:
    return [*skilled_definition(function), window(function.root, function.file, extent(function))]


def skilled_callers(function: Function) -> list[str]:
    return word_hits(function) + around_sites(function)


def skilled_orient(function: Function) -> list[str]:
    """It learns nothing of where callees are, or of indirect tests and impact."""
    return [*skilled_callers(function), window(function.root, function.file, extent(function)[:ORIENT_LINES])]
