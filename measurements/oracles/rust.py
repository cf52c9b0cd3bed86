#!/usr/bin/env python3
"""Call sites as rust-analyzer binds them, merged over each feature set with and without cfg(test).

usage: rust.py FOLDER FEATURES...     (each is "default", "all" or a list like "a,b"; builds into FOLDER/target)
"""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

from lsp import Server, Spot, place, utf16_length

TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|[bc]?r(\#*)".*?"\1|[bc]?"(?:\\.|[^"\\])*"|b?'(?:\\.[^']*|[^'\\])'|'\w+"""
    r"""|\$?(?:r\#)?\w+|::|->|=>|\.\.|\S""",
    re.S,
)
KEYWORDS = set(
    [
        "as",
        "async",
        "await",
        "break",
        "crate",
        "dyn",
        "else",
        "fn",
        "for",
        "if",
        "impl",
        "in",
        "let",
        "match",
        "move",
        "mut",
        "pub",
        "ref",
        "return",
        "self",
        "super",
        "unsafe",
        "use",
        "where",
        "while",
    ]
)
# "Go to definition" skips these std functions and lands on the impl they forward to.
FORWARDED = {"into": "from", "try_into": "try_from", "parse": "from_str", "to_string": "fmt"}


class Word(NamedTuple):
    text: str
    before: str
    called: bool
    blocks: tuple[str, ...]  # headers of the enclosing braces, those of macro invocations left out


def opens_arguments(texts: list[str], at: int) -> bool:
    if texts[at : at + 2] == ["::", "<"]:
        depth, at = 1, at + 2
        while depth and at < len(texts) - 1:
            depth, at = depth + (texts[at] == "<") - (texts[at] == ">"), at + 1
    return texts[at] == "("


@cache
def words(path: Path) -> dict[Spot, Word]:
    """A file's identifiers outside attributes, by spot."""
    source = path.read_bytes().decode()
    tokens = [match for match in TOKEN.finditer(source) if not match[0].startswith(("//", "/*"))]
    texts = [match[0] for match in tokens] + [""]
    blocks: list[tuple[str | None, int]] = []
    header: list[str] = []
    found, attribute, brackets, line, seen = {}, 0, 0, 0, 0
    for at, (text, match) in enumerate(zip(texts, tokens, strict=False)):
        if attribute or (text == "[" and (texts[at - 1] == "#" or texts[at - 2 : at] == ["#", "!"])):
            attribute += (text == "[") - (text == "]")
        elif text == "{":
            blocks.append((None if texts[at - 1] == "!" and texts[at - 2] != "->" else " ".join(header), brackets))
            header, brackets = [], 0
        elif text == "}":
            header, brackets = [], blocks.pop()[1] if blocks else 0
        elif text == ";" and not brackets:
            header = []
        elif text != "#":
            header.append(text)
            brackets += (text == "[") - (text == "]")
            if text.removeprefix("r#").isidentifier() and text not in KEYWORDS:
                line, seen = line + source.count("\n", seen, match.start()), match.start()
                spot = Spot(path, line, utf16_length(source[source.rfind("\n", 0, seen) + 1 : seen]))
                called = texts[at - 1] != "fn" and opens_arguments(texts, at + 1)
                found[spot] = Word(
                    text, texts[at - 1], called, tuple(block for block, _ in blocks if block is not None)
                )
    return found


def word_at(spot: Spot) -> Word:
    return words(spot.path).get(spot) or Word("", "", False, ())


def inside(spot: Spot) -> bool:
    return spot.path.is_relative_to(root) and not spot.path.is_relative_to(root / "target")


def in_macro_rules(word: Word) -> bool:
    return any("macro_rules !" in block for block in word.blocks)


@cache
def variants(spot: Spot) -> list[Spot]:
    """Two functions of one name in one impl or module of a file can only be cfg variants."""
    word = word_at(spot)
    if word.before != "fn" or in_macro_rules(word) or any(re.search(r"\bfn \w", block) for block in word.blocks):
        return [spot]
    return [other for other, twin in words(spot.path).items() if twin == word]


def answer(site: Spot, word: Word, find: Callable[[str, Spot], list[Spot]]) -> tuple[set[Spot], ...] | None:
    """(targets, overrides), or None when the callee is unknown, generated or not a function."""
    found = find("definition", site)
    named = [spot for spot in found if word_at(spot).text == word.text]
    if not named and any(word_at(spot).text == FORWARDED.get(word.text) for spot in found):
        return set(), set()
    # A procedural macro may reuse a token's span for other names, so another name must be a lone `use .. as`.
    found = named or (found if len(found) == 1 and word.before != "." else [])
    functions = [spot for spot in found if word_at(spot).before == "fn"]
    if not functions and not word.text[0].isupper():  # named by a macro's argument
        functions = [spot for spot in named if not inside(spot) or word.before in (".", "::")]
    if not functions:
        return None
    overrides = []
    for spot in functions:
        parent = "".join(word_at(spot).blocks[-1:])
        in_trait = re.search(r"\btrait \w", parent)
        if in_trait or inside(spot):
            related = find(
                "implementation" if in_trait else "declaration", spot if word_at(spot).before == "fn" else site
            )
            overrides += [other for other in related if inside(other) and word_at(other).text == word_at(spot).text]
    return tuple(
        {twin for spot in spots if inside(spot) for twin in variants(spot)} for spots in (functions, overrides)
    )


root = Path(sys.argv[1]).resolve()
files = [path for path in sorted(root.rglob("*.rs")) if inside(Spot(path, 0, 0))]
sites = {spot: word for path in files for spot, word in words(path).items() if word.called and not in_macro_rules(word)}
answers = defaultdict(list)
for features, test in product(sys.argv[2:], (True, False)):
    cargo = {"features": "all" if features == "all" else features.split(","), "cfgs": ["debug_assertions"]}  # not miri
    settings = {"cargo": cargo, "cfg": {"setTest": test}, "checkOnSave": False, "cachePriming": {"enable": False}}
    server = Server(["rust-analyzer"], root, {"rust-analyzer": settings})
    status = server.wait_for(lambda message: message.get("params", {}).get("quiescent"))
    print(features, status["params"], file=sys.stderr)
    find = cache(server.find)
    for site, word in sites.items():
        if found := answer(site, word, find):
            answers[site].append(found)
    server.close()

for site, word in sites.items():
    row = {**place(root, site), "name": word.text, "targets": None}
    if len({bool(targets) for targets, _ in answers[site]}) == 1:
        row["targets"] = [place(root, spot) for targets, _ in answers[site] for spot in targets]
        row["overrides"] = [place(root, spot) for _, overrides in answers[site] for spot in overrides]
    print(json.dumps(row))
