#!/usr/bin/env python3
"""Score girder's answers against the truth sets. README.md defines every figure."""

import argparse
import gzip
import json
import math
import random
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import mean

from corpus import SET, checkout, projects
from product import Json, call_sites, copy_of, girder, replay

Place = tuple[str, int]
Figures = dict[str, float]
Note = Callable[[str], None]


def truth(name: str, suffix: str) -> list[Json]:
    path = SET / "truth" / f"{name}.{suffix}"
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    if suffix.startswith("tests"):
        return [json.loads(data)]
    return [json.loads(line) for line in data.splitlines() if line]


def places(rows: Iterable[Json]) -> list[Place]:
    return [(row["file"], row["line"]) for row in rows]


def share(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


def by_site(sites: list[Json]) -> dict[tuple[str, int, str], list[Json]]:
    grouped = defaultdict(list)
    for site in sites:
        grouped[site["file"], site["line"], site["name"]].append(site)
    return grouped


def score_sites(expected: list[Json], sites: list[Json], note: Note) -> Figures:
    answers = by_site(sites)
    count: dict[str, int] = defaultdict(int)
    for row in expected:
        found = answers.get((row["file"], row["line"], row["name"]), [])
        given = {place for site in found for place in places(site["targets"])}
        labels = {site["certainty"] for site in found}
        family = set(places(row["targets"] + row.get("overrides", [])))
        right = bool(given) and given <= family
        exact = right and labels <= {"must", "may"}
        missed = bool(row["targets"]) and not given & family
        count["must"] += "must" in labels
        count["right must"] += "must" in labels and right
        count["may"] += "may" in labels
        count["right may"] += "may" in labels and right
        if "overrides" in row:
            count["virtual"] += 1
            count["dispatched"] += bool(given & set(places(row["overrides"])))
        if row["targets"]:
            count["inside"] += 1
            count["exact"] += exact
            count["missed"] += missed
            if "overrides" not in row:
                count["static"] += 1
                count["static must"] += labels == {"must"} and right
        fault = "wrong" if labels & {"must", "may"} and not right else "missed" if missed else None
        if fault or (row["targets"] and not exact):
            note(
                f"{fault or 'inexact'}: {row['file']}:{row['line']} {row['name']} is {places(row['targets'])},"
                f" got {sorted(labels)} {sorted(given)[:4]}"
            )
    return {
        "sites": count["inside"],
        "exact": share(count["exact"], count["inside"]),
        "missed": share(count["missed"], count["inside"]),
        "must_precision": share(count["right must"], count["must"]),
        "must_recall": share(count["static must"], count["static"]),
        "may_precision": count["right may"] / count["may"] if count["may"] else 1,
        "dispatch": share(count["dispatched"], count["virtual"]),
    }


def score_calls(name: str, note: Note) -> Figures:
    return score_sites(truth(name, "calls.jsonl.gz"), call_sites(checkout(name)), note)


def score_tests(name: str, note: Note) -> Figures:
    [record] = truth(name, "tests.json.gz")
    suite = places(record["tests"])
    known = set(suite)
    functions = random.Random(1).sample(record["functions"], min(300, len(record["functions"])))
    requests = [{"nodes": [f"{row['file']}:{row['line']}"], "limit": 0} for row in functions]
    rows = []
    for function, result in zip(functions, replay(checkout(name), "impacted_tests", requests), strict=False):
        ran = {suite[index] for index in function["tests"]}
        ranked = [place for place in places(result.get("tests", [])) if place in known]
        lost = ran - set(ranked)
        if lost:
            note(
                f"{function['file']}:{function['line']} {function['name']}: lost {len(lost)} of {len(ran)},"
                f" such as {min(lost)}"
            )
        rows.append(
            {
                "recall": 1 - len(lost) / len(ran),
                "safe": not lost,
                "first5": bool(ran & set(ranked[:5])),
                "selected": len(set(ranked)) / len(known),
                "floor": len(ran) / len(known),
            }
        )
    return {"functions": len(rows), **{key: mean(row[key] for row in rows) for key in rows[0]}}


def search(name: str, queries: list[Json]) -> list[list[Place]]:
    girder(checkout(name), "index")
    requests = [{"query": row["query"], "limit": 10} for row in queries]
    return [places(result.get("hits", []))[:10] for result in replay(checkout(name), "search_code", requests)]


def score_search(name: str, note: Note) -> Figures:
    queries = truth(name, "search.jsonl")
    ranks = []
    for row, hits in zip(queries, search(name, queries), strict=False):
        wanted = places(row["answers"])
        ranks.append(next((rank for rank, hit in enumerate(hits, 1) if hit in wanted), math.inf))
        if ranks[-1] > 1:
            note(f"rank {ranks[-1]}: {row['query']!r} is {wanted[0]}")
    return {
        "queries": len(ranks),
        "top1": mean(rank == 1 for rank in ranks),
        "top5": mean(rank <= 5 for rank in ranks),
        "mrr": mean(1 / rank for rank in ranks),
    }


def score_intents(name: str, note: Note) -> Figures:
    queries = truth(name, "search.jsonl")
    girder(checkout(name), "index")
    sure = right = 0
    results = replay(checkout(name), "orient", [{"intent": row["query"]} for row in queries])
    for row, result in zip(queries, results, strict=True):
        if result.get("confidence", "low") != "low":
            is_right = places(result["nodes"])[0] in places(row["answers"])
            sure, right = sure + 1, right + is_right
            if not is_right:
                note(f"{result['confidence']} and wrong: {row['query']!r} gave {result['nodes'][0]['node']}")
    return {"queries": len(queries), "sure": sure / len(queries), "sure_right": right / len(queries)}


def case_faults(folder: Path) -> list[str]:
    """Check a folder's @calls, @only and @external comments against its @def comments."""
    definitions: dict[str, Place] = {}
    claims = []
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        file = path.relative_to(folder).as_posix()
        for number, line in enumerate(path.read_text(errors="replace").split("\n"), 1):
            definitions |= {label: (file, number) for label in re.findall(r"@def (\w+)", line)}
            for kind, token, labels in re.findall(r"@(calls|only|external) (\S+)(?: -> (\w+(?:, ?\w+)*))?", line):
                claims.append((file, number, kind, token, re.findall(r"\w+", labels)))
    answers = by_site(call_sites(copy_of(folder)))
    faults = [] if claims else ["it states nothing"]
    for file, number, kind, token, labels in claims:
        found = answers.get((file, number, token), [])
        given = {place for site in found for place in places(site["targets"])}
        wanted = {definitions[label] for label in labels}
        guessed = kind == "only" and any(site["certainty"] == "unknown" for site in found)
        if guessed or not (wanted <= given if kind == "calls" else wanted == given):
            labelled = [site["certainty"] for site in found]
            faults.append(f"{file}:{number} @{kind} {token} is {sorted(wanted)}, got {labelled} {sorted(given)}")
    return faults


def score_cases(folder: Path, prefixes: list[str]) -> None:
    cases = [
        case for case in sorted(folder.iterdir()) if case.is_dir() and case.name.startswith(tuple(prefixes or [""]))
    ]
    faults = {case.name: case_faults(case) for case in cases}
    for case, lines in faults.items():
        for line in lines:
            print(f"{case}: {line}")
    failed = sum(map(bool, faults.values()))
    print(f"{len(cases) - failed} of {len(cases)} cases hold")
    sys.exit(bool(failed) or not cases)


SCORERS = {
    "calls": (score_calls, "calls.jsonl.gz"),
    "tests": (score_tests, "tests.json.gz"),
    "search": (score_search, "search.jsonl"),
    "intents": (score_intents, "search.jsonl"),
}


def score(kind: str, names: list[str], note: Note = lambda line: None) -> dict[str, Figures]:
    scorer, suffix = SCORERS[kind]
    names = names or [name for name in projects() if (SET / "truth" / f"{name}.{suffix}").exists()]
    return {name: scorer(name, note) for name in names}


def print_table(table: dict[str, Figures]) -> None:
    keys = list(next(iter(table.values())))
    table = table | {"mean": {key: mean(row[key] for row in table.values()) for key in keys}}
    print(f"{'':20}" + "".join(f"{key:>16}" for key in keys))
    for name, row in table.items():
        print(f"{name:20}{row[keys[0]]:16.0f}" + "".join(f"{row[key]:16.3f}" for key in keys[1:]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=[*SCORERS, "cases"])
    parser.add_argument("names", nargs="*", help="projects, or prefixes of case folders; default: all")
    parser.add_argument("--why", action="store_true", help="list every answer that lost points")
    arguments = parser.parse_args()
    if arguments.kind == "cases":
        score_cases(SET / "cases", arguments.names)
    print_table(score(arguments.kind, arguments.names, print if arguments.why else lambda line: None))


if __name__ == "__main__":
    main()
