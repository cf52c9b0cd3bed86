#!/usr/bin/env python3
"""Score zod's calls before and after scip-typescript's index of it is imported."""

import json

from corpus import checkout, run
from product import call_sites, copy_of, girder
from score import print_table, score_sites, truth

INDEXER = "@sourcegraph/scip-typescript@0.4"


def main() -> None:
    root = copy_of(checkout("zod"))
    run("npm", "install", "--no-audit", "--no-fund", INDEXER, cwd=root.parent)
    options = {"strict": True, "target": "es2020", "module": "esnext", "moduleResolution": "bundler"}
    (root / "tsconfig.json").write_text(
        json.dumps({"compilerOptions": options | {"paths": {"zod": ["./index.ts"], "zod/*": ["./*/index.ts"]}}})
    )
    run(root.parent / "node_modules/.bin/scip-typescript", "index", "--output", "../index.scip", cwd=root)
    (root / "tsconfig.json").unlink()
    expected = truth("zod", "calls.jsonl.gz")
    before = score_sites(expected, call_sites(root), lambda line: None)
    imported = girder(root, "import", "scip", "../index.scip")
    print(imported.stdout or imported.stderr)
    print_table({"before": before, "after": score_sites(expected, call_sites(root), lambda line: None)})


if __name__ == "__main__":
    main()
