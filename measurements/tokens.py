"""Count tokens with OpenAI's o200k_base vocabulary, from a pinned npm package that is downloaded on first use."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from corpus import CACHE, from_npm

PACKAGE = "gpt-tokenizer@4.1.2"
SCRIPT = """
const { encode } = require(process.argv[1]);
const texts = JSON.parse(require("fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(texts.map((text) => encode(text, { disallowedSpecial: new Set() }).length)));
"""


def count_tokens(texts: list[str]) -> list[int]:
    package = CACHE / f".{PACKAGE}"
    if not package.is_dir():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            shutil.move(from_npm(PACKAGE, Path(scratch)), package)
    command = ["node", "-e", SCRIPT, str(package / "cjs/encoding/o200k_base.js")]
    done = subprocess.run(command, input=json.dumps(texts), stdout=subprocess.PIPE, text=True, check=True)
    counts: list[int] = json.loads(done.stdout)
    return counts
