"""Random changes to a checkout, of the kinds that people, editors and git make."""

import random
import re
import shutil
from collections.abc import Callable
from pathlib import Path

from product import git

SOURCES = (".py", ".rs", ".ts", ".go", ".java")
MANIFESTS = ("Cargo.toml", "go.mod", "pyproject.toml", "package.json", "tsconfig.json")
# Fewer files than this share of the project would leave little to get wrong.
LEAST_SHARE = 0.8


class Editor:
    """Each kind of change gives a path that it touched."""

    def __init__(self, root: Path, seed: int) -> None:
        self.root, self.chance, self.changes, self.branches = root, random.Random(seed), 0, ["main"]
        self.originals = {path: path.read_bytes() for path in self.files()}

    def change(self) -> tuple[str, Path]:
        """Make one change, and give its kind and path. The write is the last thing that it does."""
        self.changes += 1
        files = self.files()
        kinds: list[Callable[[Path], Path]] = [self.write, self.save_by_rename, self.restore] * 3
        kinds += [self.delete, self.move, self.add_folder, self.rename_folder, self.delete_folder]
        kinds += [self.ignore, self.write_manifest, self.switch_branch]
        kind = self.chance.choice(kinds) if len(files) >= LEAST_SHARE * len(self.originals) else self.restore_all
        return kind.__name__, kind(self.chance.choice(files)).relative_to(self.root)

    def files(self) -> list[Path]:
        paths = sorted(self.root.rglob("*"))
        return [path for path in paths if (path.suffix in SOURCES or path.name in MANIFESTS) and path.is_file()]

    def altered(self, path: Path) -> bytes:
        text = path.read_bytes()
        lines, words = text.split(b"\n"), re.findall(rb"[A-Za-z_]\w{2,}", text) or [b"none"]
        line = self.chance.randrange(len(lines))
        kind = self.chance.choice(["rename", "rename", "swap", "swap", "cut", "repeat"])
        if kind in ("rename", "swap"):
            old, new = self.chance.choice(words), self.chance.choice(words)
            return re.sub(rb"\b%b\b" % old, new, text, count=int(kind == "swap"))
        kept = lines[line + self.chance.randrange(1, 6) :] if kind == "cut" else lines[max(0, line - 5) :]
        return b"\n".join(lines[:line] + kept)

    def write(self, path: Path) -> Path:
        path.write_bytes(self.altered(path))
        return path

    def save_by_rename(self, path: Path) -> Path:
        draft = path.with_name(f".{path.name}.tmp")
        draft.write_bytes(self.altered(path))
        return draft.replace(path)

    def write_manifest(self, path: Path) -> Path:
        return self.write(self.chance.choice([file for file in self.files() if file.name in MANIFESTS] or [path]))

    def restore(self, path: Path) -> Path:
        changed = [file for file, text in self.originals.items() if not file.exists() or file.read_bytes() != text]
        return self.put_back(self.chance.choice(changed)) if changed else self.write(path)

    def restore_all(self, path: Path) -> Path:
        for file in self.originals:
            self.put_back(file)
        return path

    def put_back(self, path: Path) -> Path:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.originals[path])
        return path

    def delete(self, path: Path) -> Path:
        path.unlink()
        return path

    def move(self, path: Path) -> Path:
        return path.replace(path.with_name(f"moved_{path.name}"))

    def add_folder(self, path: Path) -> Path:
        siblings = [file for file in self.files() if file.parent == path.parent][:3]
        folder = path.parent / f"added_{self.changes}" / "inner"
        folder.mkdir(parents=True)
        for file in siblings:
            shutil.copy(file, folder)
        return folder / siblings[-1].name

    def rename_folder(self, path: Path) -> Path:
        if path.parent == self.root:
            return self.move(path)
        return path.parent.rename(path.parent.with_name(f"renamed_{self.changes}")) / path.name

    def delete_folder(self, path: Path) -> Path:
        if path.parent == self.root or all(file.is_relative_to(path.parent) for file in self.files()):
            return self.delete(path)
        shutil.rmtree(path.parent)
        return path

    def ignore(self, path: Path) -> Path:
        """Replaces the last rule, so that what it kept out comes back. Git's rules only bite on untracked files."""
        name = self.chance.choice([".girderignore", ".gitignore"])
        folder = self.chance.choice([self.root, path.parent])
        rule = path.name if name == ".girderignore" else self.chance.choice(["moved_*", "added_*/", "renamed_*/"])
        if (folder / name).exists() and self.chance.random() < 0.5:
            (folder / name).unlink()
        else:
            (folder / name).write_text(f"{rule}\n")
        return path

    def switch_branch(self, path: Path) -> Path:
        """Leaves the work so far on a new branch, and checks out an earlier one."""
        earlier = self.chance.choice(self.branches)
        self.branches.append(f"work-{self.changes}")
        git(self.root, "checkout", "-b", self.branches[-1])
        git(self.root, "add", "--all")
        git(self.root, "commit", "--allow-empty", "--message=Work")
        git(self.root, "checkout", "--force", earlier)
        return path
