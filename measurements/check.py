#!/usr/bin/env python3
"""Hold girder to the thresholds in policies/. Exits 1, naming each figure that misses its own."""

import argparse
import math
import sys
import tempfile
import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean

from corpus import SET
from cost import measure as measure_cost
from mutations import measure as measure_mutations
from product import SCRATCH, Json, Server
from renames import measure as measure_renames
from scale import measure_copies, measure_soak
from score import Figures, case_faults, score, share
from speed import measure_cold, measure_warm

POLICIES = Path(__file__).resolve().parent.parent / "policies"
SLOW = ("mutations", "renames", "speed")


def misses(subject: str, figures: Figures, bounds: Json) -> Iterator[str]:
    """A figure that could not be taken is NaN, which lies within no bounds."""
    for figure, bound in bounds.items():
        if not bound.get("at_least", -math.inf) <= figures[figure] <= bound.get("at_most", math.inf):
            wanted = " and ".join(f"{side.replace('_', ' ')} {limit}" for side, limit in bound.items())
            yield f"{subject}: {figure} is {figures[figure]:.5g}, and must be {wanted}"


def check_calls(policy: Json) -> Iterator[str]:
    table = score("calls", policy["projects"])
    for name, figures in table.items():
        yield from misses(name, figures, policy["each"] | policy["project"].get(name, {}))
    means = {figure: mean(row[figure] for row in table.values()) for figure in {"exact", *policy["mean"]}}
    yield from misses("mean", means, policy["mean"])
    for name, bounds in policy["apart"].items():
        yield from misses(name, score("calls", [name])[name], bounds)
    for name in policy["held_out"].pop("projects"):
        shortfall = means["exact"] - score("calls", [name])[name]["exact"]
        yield from misses(name, {"exact_shortfall": shortfall}, policy["held_out"])


def check_cases(policy: Json) -> Iterator[str]:
    for language in policy["languages"]:
        cases = sorted((SET / "cases").glob(f"{language}-*"))
        if not cases:
            yield f"{language}: it has no cases"
        yield from (f"{case.name}: {fault}" for case in cases for fault in case_faults(case))


def check_catalog(policy: Json) -> Iterator[str]:
    server = Server(Path(tempfile.mkdtemp(dir=SCRATCH)))
    catalog = server.catalog()
    server.close()
    yield from misses("tools and instructions", {"bytes": len(catalog.encode())}, policy)


def check_cost(policy: Json) -> Iterator[str]:
    table = measure_cost(policy["projects"], policy["count"], policy["seed"])
    for subject, bounds in policy["figures"].items():
        yield from misses(subject, table.get(subject) or dict.fromkeys(bounds, math.nan), bounds)


def check_mutations(policy: Json) -> Iterator[str]:
    for name in policy["projects"]:
        yield from misses(name, measure_mutations(name, policy["count"], policy["seed"]), policy["each"])


def check_renames(policy: Json) -> Iterator[str]:
    for name in policy["projects"]:
        yield from misses(name, measure_renames(name, policy["count"], policy["seed"]), policy["each"])


def means_of(table: dict[str, Figures]) -> Figures:
    return {figure: mean(row[figure] for row in table.values()) for figure in next(iter(table.values()))}


def check_search(policy: Json) -> Iterator[str]:
    yield from misses("mean", means_of(score("search", policy["projects"])), policy["mean"])
    intents = means_of(score("intents", policy["projects"]))
    precision = share(intents["sure_right"], intents["sure"])
    yield from misses("intents", intents | {"precision": precision}, policy["intents"])


def check_tests(policy: Json) -> Iterator[str]:
    table = score("tests", policy["projects"])
    for name, figures in table.items():
        yield from misses(name, figures, policy["each"])
    yield from misses("mean", means_of(table), policy["mean"])


def check_speed(policy: Json) -> Iterator[str]:
    kinds: dict[str, Callable[[str], Figures]] = {
        "cold": measure_cold,
        "warm": measure_warm,
        "copies": measure_copies,
        "soak": measure_soak,
    }
    for kind, measure in kinds.items():
        for name, bounds in policy[kind].items():
            yield from misses(f"{kind} {name}", measure(name), bounds)


CHECKS: dict[str, Callable[[Json], Iterator[str]]] = {
    "calls": check_calls,
    "cases": check_cases,
    "catalog": check_catalog,
    "cost": check_cost,
    "mutations": check_mutations,
    "renames": check_renames,
    "search": check_search,
    "speed": check_speed,
    "tests": check_tests,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("policies", nargs="*", help=f"of {', '.join(CHECKS)}; default: all but {', '.join(SLOW)}")
    names = parser.parse_args().policies or [name for name in CHECKS if name not in SLOW]
    if unknown := [name for name in names if name not in CHECKS]:
        parser.error(f"no policy {unknown[0]!r}: choose from {', '.join(CHECKS)}")
    failed = False
    for name in names:
        found = list(CHECKS[name](tomllib.loads((POLICIES / f"{name}.toml").read_text())))
        for line in found or ["holds"]:
            print(f"{name}: {line}", flush=True)
        failed |= bool(found)
    sys.exit(failed)


if __name__ == "__main__":
    main()
