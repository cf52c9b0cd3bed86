// A running service with two workspaces, in a scratch home.

import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const repository = join(import.meta.dirname, "../..");
const binary = process.env.GIRDER ?? join(process.env.CARGO_TARGET_DIR ?? join(repository, "target"), "debug/girder");

export function startService(t, otherFiles = {}) {
  const scratch = mkdtempSync(join(tmpdir(), "girder-"));
  const [home, shop, other] = ["home", "shop", "other"].map((name) => join(scratch, name));
  const env = { PATH: process.env.PATH, HOME: home, GIRDER_HOME: join(scratch, "state") };
  const run = (program, ...words) => execFileSync(program, words, { cwd: shop, env, encoding: "utf8" });
  const girder = (...words) => JSON.parse(run(binary, ...words, "--json")).result;
  [home, other].forEach((folder) => mkdirSync(folder));
  cpSync(join(repository, "tests/shop"), shop, { recursive: true });
  for (const [name, text] of Object.entries(otherFiles)) writeFileSync(join(other, name), text);
  run("git", "init", "--quiet");
  run("git", "add", ".");
  run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--quiet", "--message=Start");
  [shop, other].forEach((root) => girder("workspace", "open", root));
  t.after(() => {
    girder("service", "stop");
    rmSync(scratch, { recursive: true });
  });
  return { ...girder("service", "start"), girder, shop, scratch, env };
}
