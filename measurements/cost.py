#!/usr/bin/env python3
"""Count the tokens and calls of sampled tasks, with Girder and without. docs/cost.md defines every figure."""

import argparse
import math
import random
import re
import tomllib
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import mean, median
from typing import Any, NamedTuple

import baselines
from baselines import Function
from corpus import checkout, projects
from product import Server, girder, replay
from score import Figures, Note, Place, places, share, truth
from tokens import count_tokens

POLICY = Path(__file__).resolve().parent.parent / "policies/cost.toml"
DETAILS = ("overview", "context", "full")


class Trial(NamedTuple):
    kind: str
    label: str
    is_right: bool
    # For Girder and for each baseline, the text of each call.
    texts: dict[str, list[str]]


def called_functions(name: str) -> list[Function]:
    """Those that the compiler binds some call to alone, under their own name."""
    root, rows = checkout(name), truth(name, "calls.jsonl.gz")
    sites: dict[tuple[Place, str], set[Place]] = defaultdict(set)
    namesakes = defaultdict(list)
    for row in rows:
        namesakes[row["name"]].append(row)
        if len(row["targets"]) == 1:
            sites[places(row["targets"])[0], row["name"]].add((row["file"], row["line"]))
    lines = {file: baselines.lines_of(root, file) for file in {file for (file, _), _ in sites}}
    functions = []
    for ((file, line), word), found in sorted(sites.items()):
        header = lines[file][line - 1]
        if word in re.findall(r"[\w$]+", header) and not re.search(r"\b(class|struct|interface)\s+\w", header):
            others = (row for row in namesakes[word] if not row.get("overrides"))
            decoys = set(places(row for row in others if (file, line) not in places(row["targets"])))
            functions.append(Function(root, projects()[name].language, word, file, line, sorted(found), decoys))
    return functions


def listed(text: str) -> set[Place]:
    """The lines that an answer names under its files or folders."""
    found: set[Place] = set()
    file = ""
    for row in text.split("\n"):
        if not row.startswith("  "):
            file = row
        elif file.endswith("/") and (place := re.match(r"  (.+?):(\d+) ", row)):
            found.add((file.removeprefix("./") + place[1], int(place[2])))
        elif numbers := re.match(r"  (also [\d, -]+|\d+)", row):
            for first, last in re.findall(r"(\d+)(?:-(\d+))?", numbers[1]):
                found |= {(file, line) for line in range(int(first), int(last or first) + 1)}
    return found


def paged(server: Server, tool: str, enough: Callable[[str], bool], **arguments: Any) -> list[str]:
    texts = [server.call(tool, **arguments)]
    while not enough(texts[-1]) and (more := re.search(r"next: offset (\d+)", texts[-1])):
        texts.append(server.call(tool, **arguments, offset=int(more[1])))
    return texts


def by_name(function: Function, ask: Callable[[str], list[str]]) -> tuple[list[str], list[str]]:
    """The calls that were wasted on its bare name, if that meant something else too, and those that answered."""
    first = ask(function.name)
    heading = re.match(rf"{re.escape(function.file)}::.*, lines? (\d+)(?:-(\d+))?", first[0])
    if heading and int(heading[1]) <= function.line <= int(heading[2] or heading[1]):
        return [], first
    return first[:1], ask(exact(function))


def exact(function: Function) -> str:
    return f"{function.file}:{function.line}"


def has_lines(function: Function, text: str, numbers: range) -> bool:
    lines = baselines.lines_of(function.root, function.file)
    return all(f"{at} {lines[at - 1].rstrip()}" in text for at in numbers if lines[at - 1].strip())


def has_right_callers(function: Function, answer: str) -> bool:
    certain = re.split(r"(?m)^(?:may|unknown).*:$", answer)[0]
    return set(function.sites) <= listed(answer) and not listed(certain) & function.decoys


Attempt = tuple[bool, dict[str, list[str]]]


def read(server: Server, function: Function) -> Attempt:
    wasted, [answer] = by_name(function, lambda node: [server.call("get_source", nodes=[node])])
    return has_lines(function, answer, baselines.extent(function)), {
        "girder": [*wasted, answer],
        "whole files": baselines.whole_files(function, with_callers=False),
        "skilled": baselines.skilled_read(function),
    }


def definition(server: Server, function: Function) -> Attempt:
    def is_found(text: str) -> bool:
        return (function.file, function.line) in listed(text)

    pages = paged(server, "find_definition", is_found, name=function.name)
    return is_found(pages[-1]), {
        "girder": pages,
        "plain grep": baselines.plain_grep(function),
        "uncut grep": baselines.plain_grep(function, limit=None),
        "skilled": baselines.skilled_definition(function),
    }


def callers(server: Server, function: Function) -> Attempt:
    def ask(node: str) -> list[str]:
        return paged(server, "ask_codebase", lambda text: False, relation="callers", node=node)

    wasted, pages = by_name(function, ask)
    return has_right_callers(function, "\n".join(pages)), {
        "girder": wasted + pages,
        "whole files": baselines.whole_files(function, with_callers=True),
        "plain grep": baselines.plain_grep(function),
        "skilled": baselines.skilled_callers(function),
        "rg alone": baselines.word_hits(function),
    }


def orient(server: Server, function: Function) -> Attempt:
    """Its text shows only the first callers, so the whole list behind it is checked."""
    wasted, [answer] = by_name(function, lambda node: [server.call("orient", nodes=[node])])
    node = exact(function)
    [whole] = replay(function.root, "orient", [{"nodes": [node], "limit": 0}])
    sites = [site for found in whole.get("nodes", []) for item in found["callers"] for site in item["sites"]]
    certain = set(places(site for site in sites if site["certainty"] == "must"))
    is_right = set(function.sites) <= set(places(sites)) and not certain & function.decoys
    relations = [server.call("ask_codebase", relation=it, node=node) for it in ("callers", "callees", "impact")]
    separate = [server.call("get_source", nodes=[node]), *relations, server.call("impacted_tests", nodes=[node])]
    return is_right and has_lines(function, answer, baselines.extent(function)[:1]), {
        "girder": [*wasted, answer],
        "whole files": baselines.whole_files(function, with_callers=True),
        "skilled": baselines.skilled_orient(function),
        "separate calls": wasted + separate,
    }


KINDS = {"read": read, "definition": definition, "callers": callers, "orient": orient}


def largest_answers(server: Server, functions: list[Function], detail: str) -> list[str]:
    """Of the longest functions, the most called ones, their files and the project's map."""
    longest = sorted(functions, key=lambda function: len(baselines.extent(function)))[-3:]
    busiest = sorted(functions, key=lambda function: len(function.sites))[-3:]
    nodes = [node for function in longest + busiest for node in (exact(function), function.file)]
    return [server.call("orient", detail=detail), *(server.call("orient", nodes=[it], detail=detail) for it in nodes)]


def compare(kind: str, trials: list[Trial], note: Note) -> dict[str, Figures]:
    right = [trial for trial in trials if trial.is_right]
    for trial in trials:
        if not trial.is_right:
            note(f"{kind}: wrong on {trial.label}")
    table = {kind: {"tasks": len(trials), "right": share(len(right), len(trials))}}
    tokens = {}
    for way in trials[0].texts if right else []:
        tokens[way] = count_tokens(["\n".join(trial.texts[way]) for trial in right])
        figures = {"tokens": mean(tokens[way]), "calls": mean(len(trial.texts[way]) for trial in right)}
        if way == "girder":
            table[kind] |= figures
            continue
        pairs = list(zip(tokens["girder"], tokens[way], strict=True))
        for trial, (ours, theirs) in zip(right, pairs, strict=True):
            if ours > theirs:
                note(f"{kind}: {ours} tokens against {theirs} for {way}, on {trial.label}")
        table[f"{kind} / {way}"] = figures | {
            "ratio": share(sum(tokens["girder"]), sum(tokens[way])),
            "median": median(ours / theirs if theirs else math.inf for ours, theirs in pairs),
            "lost": sum(ours > theirs for ours, theirs in pairs),
        }
    return table


def measure(names: list[str], count: int, seed: int, note: Note = lambda line: None) -> dict[str, Figures]:
    trials, catalog = [], ""
    largest: dict[str, list[str]] = defaultdict(list)
    for name in names:
        functions = called_functions(name)
        girder(checkout(name), "index")
        server = Server(checkout(name))
        catalog = server.catalog()
        for kind, attempt in KINDS.items():
            for function in random.Random(f"{seed} {name} {kind}").sample(functions, count):
                trials.append(Trial(kind, f"{name} {exact(function)} {function.name}", *attempt(server, function)))
        for detail in DETAILS:
            largest[detail] += largest_answers(server, functions, detail)
        server.close()
    table: dict[str, Figures] = {}
    for kind in KINDS:
        table |= compare(kind, [trial for trial in trials if trial.kind == kind], note)
    for detail in DETAILS:
        sizes = count_tokens(largest[detail])
        table[detail] = {"answers": len(sizes), "median": median(sizes), "most": max(sizes)}
    return table | {"tool list": {"tokens": count_tokens([catalog])[0]}}


def main() -> None:
    policy = tomllib.loads(POLICY.read_text())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=policy["projects"], help="projects; default: those of the policy")
    parser.add_argument("--count", type=int, default=policy["count"], help="tasks of each kind in each project")
    parser.add_argument("--seed", type=int, default=policy["seed"])
    parser.add_argument("--why", action="store_true", help="list every task that was wrong or lost")
    arguments = parser.parse_args()
    table = measure(arguments.names, arguments.count, arguments.seed, print if arguments.why else lambda line: None)
    for subject, figures in table.items():
        print(f"{subject:26}" + "  ".join(f"{figure} {round(value, 3):g}" for figure, value in figures.items()))


if __name__ == "__main__":
    main()
