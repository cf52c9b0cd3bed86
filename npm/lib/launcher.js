#!/usr/bin/env node
// The `girder-mcp` command: finds the binary and stands in for it. It never writes to stdout.

const { spawn } = require("node:child_process");
const { once } = require("node:events");
const { constants } = require("node:os");
const { join } = require("node:path");

const { invocation } = require("./arguments.js");
const { isOn, messageOf, say } = require("./environment.js");
const { BINARY, PROBE_VARIABLE, binaryOnPath, downloadFolders, vendoredFolder } = require("./locate.js");
const { packageName, thisPlatform } = require("./release.js");

/** @type {NodeJS.Signals[]} */
const FORWARDED_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];
const PARENT_CHECK_MS = 500;

/** @param {string} command */
async function findBinary(command) {
  const onPath = binaryOnPath();
  if (onPath) return onPath;
  try {
    const folder = vendoredFolder();
    if (folder) return join(folder, BINARY);
    if (command === "hook") throw new Error("a hook does not wait for a download; run any other command once");
    return join(await require("./download.js").download(), BINARY);
  } catch (cause) {
    const path = isOn("GIRDER_FORCE_VENDORED") ? "GIRDER_FORCE_VENDORED is set" : "Girder is not on PATH";
    const expected = join(downloadFolders()[0], BINARY);
    const searched = `${path}, ${packageName(thisPlatform)} of this version is not installed, and ${expected} is missing`;
    throw new Error(`no binary: ${messageOf(cause)}\n  ${searched}`, { cause });
  }
}

/** Ends a server whose client died without closing stdin, as happens when `npx` is killed. */
function stopWithParent() {
  const parent = process.ppid;
  setInterval(() => process.ppid !== parent && process.kill(process.pid, "SIGTERM"), PARENT_CHECK_MS).unref();
}

/**
 * Runs the binary to its end.
 * @param {string} binary
 * @param {string[]} words
 * @param {boolean} serves
 * @returns {Promise<{ code: number | null, signal: NodeJS.Signals | null }>}
 */
async function run(binary, words, serves) {
  // A server reads through a pipe of ours, so that even a SIGKILL of this process closes its stdin and ends it.
  const child = spawn(binary, words, { stdio: [serves ? "pipe" : "inherit", "inherit", "inherit"] });
  if (child.stdin) {
    // If the pipe breaks, the exit status says why.
    process.stdin.on("error", () => child.stdin?.end()).pipe(child.stdin.on("error", () => {}));
  }
  for (const signal of FORWARDED_SIGNALS) process.on(signal, () => child.kill(signal));
  try {
    const [code, signal] = await once(child, "exit");
    return { code, signal };
  } catch (cause) {
    throw new Error(`could not start ${binary}: ${messageOf(cause)}`, { cause });
  } finally {
    for (const signal of FORWARDED_SIGNALS) process.removeAllListeners(signal);
    if (serves) process.stdin.destroy();
  }
}

async function main() {
  const { command, words } = invocation(process.argv.slice(2));
  try {
    if (isOn(PROBE_VARIABLE)) throw new Error("this is the launcher, not the binary");
    if (command === "mcp") stopWithParent();
    const { code, signal } = await run(await findBinary(command), words, command === "mcp");
    if (command === "hook") return;
    process.exitCode = signal ? 128 + constants.signals[signal] : (code ?? 1);
    if (signal && FORWARDED_SIGNALS.concat("SIGKILL").includes(signal)) process.kill(process.pid, signal);
  } catch (error) {
    say(messageOf(error));
    // Any other status from a hook could block the agent's tool.
    process.exitCode = command === "hook" ? 0 : 1;
  }
}

main();
