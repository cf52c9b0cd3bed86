// The launcher: which binary it picks, and how it stands in for it.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, symlinkSync } from "node:fs";
import { test } from "node:test";

import { COMMANDS } from "../lib/arguments.js";
import { archiveOf, binary, finished, installed, manifest, mirrorOf, serve, standIn } from "./sandbox.mjs";

function withBinary(t, script) {
  const box = installed(t);
  box.addPlatformPackage({ girder: script ? box.write("stand-in", script) : binary });
  return box;
}

/** Resolves once the real server behind `child` has answered. */
async function serving(child) {
  const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } };
  child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params })}\n`);
  const [line] = await once(child.stdout, "data");
  assert.equal(JSON.parse(line).result.serverInfo.name, "girder");
}

test("the command words are those of the binary's help", () => {
  const [, listing] = /Commands:\n([^]*?)\n\n/.exec(execFileSync(binary, ["--help"], { encoding: "utf8" }));
  assert.deepEqual(COMMANDS.toSorted(), listing.match(/(?<=^ {2})\S+/gm).sort());
});

test("a command goes to the binary, and anything else serves", async (t) => {
  const box = withBinary(t, `#!/bin/sh\nprintf '%s|' "$@"`);
  for (const [words, expected] of [
    [[], "mcp|"],
    [["my $HOME; x", "--watch"], "mcp|my $HOME; x|--watch|"],
    [["--watch"], "mcp|--watch|"],
    [["./tests"], "mcp|./tests|"],
    [["-C", "tests"], "mcp|-C|tests|"],
    [["tests"], "tests|"],
    [["setup", "--dry-run"], "setup|--dry-run|"],
    [["--json", "-C", "x", "ask", ""], "--json|-C|x|ask||"],
    [["--version"], "--version|"],
  ]) {
    assert.deepEqual(await box.launch(words), { stdout: expected, stderr: "", code: 0, signal: null });
  }
});

test("stdin, stdout, stderr and the exit code pass through", async (t) => {
  const box = withBinary(t, `#!/bin/sh\nread -r line; echo "out $line"; echo err >&2; exit 3`);
  for (const command of ["mcp", "tool"]) {
    const child = box.start(box.launcher, [command]);
    // Left open: the launcher must not wait for it.
    child.stdin.write("café\n");
    assert.deepEqual(await finished(child), { stdout: "out café\n", stderr: "err\n", code: 3, signal: null });
  }
});

test("a signal reaches the binary, whose answer to it is the launcher's", async (t) => {
  const box = withBinary(
    t,
    `#!/usr/bin/env node
    process.on("SIGINT", () => process.exit(130)).on("SIGHUP", () => process.exit(7));
    setInterval(() => {}, 1000);
    console.log("ready");`,
  );
  for (const [signal, expected] of [["SIGINT", [130, null]], ["SIGHUP", [7, null]], ["SIGTERM", [null, "SIGTERM"]]]) {
    const child = box.start(box.launcher, ["index"]);
    await once(child.stdout, "data");
    child.kill(signal);
    assert.deepEqual(await once(child, "close"), expected);
  }
});

test("a server leaves no orphan", { timeout: 60_000 }, async (t) => {
  const box = withBinary(t);
  const shop = box.shop();

  const closed = box.start(box.launcher, [shop]);
  await serving(closed);
  closed.stdin.end();
  assert.deepEqual(await once(closed, "close"), [0, null]);

  // Node closes the stdin of a child that exits, so `relay` holds it open. Stdout ends when no process has it any more.
  const holder = `exec 3<&0; "$0" "$1" <&3 & echo $! >&2; exec >&-; read -r _ <"$2"`;
  execFileSync("mkfifo", [box.at("never")]);
  for (const victim of ["launcher", "its parent"]) {
    const relay = box.start("node", ["--eval", "process.stdin.pipe(process.stdout)"]);
    const shell = spawn("sh", ["-c", holder, box.launcher, shop, box.at("never")], {
      env: box.env,
      stdio: [relay.stdout, "pipe", "pipe"],
    });
    t.after(() => [relay, shell].forEach((child) => child.kill()));
    const [launcherId] = await once(shell.stderr, "data");
    await serving({ stdin: relay.stdin, stdout: shell.stdout });
    process.kill(victim === "launcher" ? Number(launcherId) : shell.pid, "SIGKILL");
    await once(shell.stdout.resume(), "end");
  }
});

test("the order is PATH, the platform package, the download", async (t) => {
  const box = installed(t);
  const mirror = await serve(t, mirrorOf(archiveOf({ girder: standIn("download") })));
  const chosen = async (env) => (await box.launch(["status"], { GIRDER_BASE_URL: mirror.url, ...env })).stdout;

  assert.equal(await chosen(), "download status\n");
  assert.equal(await chosen(), "download status\n");
  assert.equal(mirror.requests.length, 2);
  box.addPlatformPackage({ girder: box.write("stand-in", standIn("package")) }, "0.0.0");
  assert.equal(await chosen(), "download status\n");
  box.addPlatformPackage({});
  assert.equal(await chosen(), "package status\n");
  box.write("bin/girder", standIn("path"));
  assert.equal(await chosen(), "path status\n");
  assert.equal(await chosen({ GIRDER_FORCE_VENDORED: "0" }), "path status\n");
  assert.equal(await chosen({ GIRDER_FORCE_VENDORED: "1" }), "package status\n");
});

test("on PATH, only the real binary passes for Girder", async (t) => {
  const box = withBinary(t, standIn("package"));
  box.write("other/girder", `#!/bin/sh\necho "Girder: data management platform"; echo noise >&2`);
  box.write("stuck/girder", `#!/usr/bin/env node\nsetInterval(() => {}, 1000);`);
  box.write("wrapper/girder", `#!/bin/sh\nexec "${box.launcher}" "$@"`);
  box.write("relative/girder", standIn("relative"));
  chmodSync(box.write("plain/girder", standIn("plain")), 0o644);
  mkdirSync(box.at("folder/girder"), { recursive: true });
  for (const [folder, target] of Object.entries({ self: box.launcher, real: binary })) {
    mkdirSync(box.at(folder));
    symlinkSync(target, box.at(folder, "girder"));
  }
  const path = (...folders) => ({ PATH: [...folders.map((folder) => box.at(folder)), "relative", box.env.PATH].join(":") });

  const impostors = await box.launch(["status"], path("other", "stuck", "wrapper", "plain", "folder", "self"));
  assert.deepEqual(impostors, { stdout: "package status\n", stderr: "", code: 0, signal: null });
  assert.equal((await box.launch(["--version"], path("other", "real"))).stdout, `girder ${manifest.version}\n`);
});

test("with no binary it says where it looked, on stderr alone", async (t) => {
  const box = installed(t);
  const unreleased = await box.launch([]);
  assert.deepEqual([unreleased.code, unreleased.stdout], [1, ""]);
  assert.match(unreleased.stderr, /unreleased build, with no download address; set GIRDER_BASE_URL/);

  box.write("bin/girder", standIn("path"));
  const forced = await box.launch(["status"], { GIRDER_FORCE_VENDORED: "1", GIRDER_SKIP_DOWNLOAD: "1" });
  assert.deepEqual([forced.code, forced.stdout], [1, ""]);
  assert.match(forced.stderr, /GIRDER_SKIP_DOWNLOAD is set\n {2}GIRDER_FORCE_VENDORED is set/);
  assert.ok(forced.stderr.includes(box.downloaded), forced.stderr);
});

test("a hook exits 0 with no binary, a broken one or a failing one, and never downloads", async (t) => {
  const box = installed(t);
  const mirror = await serve(t, mirrorOf(archiveOf({ girder: standIn("download") })));
  async function hook() {
    const { code, stdout } = await box.launch(["hook"], { GIRDER_BASE_URL: mirror.url, GIRDER_FORCE_VENDORED: "1" });
    return [code, stdout];
  }
  assert.deepEqual(await hook(), [0, ""]);
  assert.deepEqual([mirror.requests, existsSync(box.vendor)], [[], false]);

  box.addPlatformPackage({ girder: box.write("stand-in", "#!/bin/sh\necho advice; exit 2") });
  assert.deepEqual(await hook(), [0, "advice\n"]);
  chmodSync(box.at("stand-in"), 0o644);
  assert.deepEqual(await hook(), [0, ""]);
  assert.match((await box.launch(["status"])).stderr, /could not start .*girder: .*EACCES/);
});
