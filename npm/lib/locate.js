// Finds the binary and the addon that are already on this machine.

const { spawnSync } = require("node:child_process");
const { existsSync, realpathSync } = require("node:fs");
const { homedir } = require("node:os");
const { delimiter, dirname, isAbsolute, join } = require("node:path");

const { isOn } = require("./environment.js");
const { binaryName, manifest, packageName, thisPlatform } = require("./release.js");

const BINARY = binaryName(thisPlatform);
/** Set while a `girder` on PATH is asked what it is. A launcher that finds it set has been reached through a wrapper. */
const PROBE_VARIABLE = "GIRDER_LAUNCHER_PROBE";
const PROBE_TIMEOUT_MS = 3000;

/** The first `girder` on PATH that proves to be this program, unless `GIRDER_FORCE_VENDORED` is on. */
function binaryOnPath() {
  if (isOn("GIRDER_FORCE_VENDORED")) return undefined;
  // A relative entry would run a file from whichever repository the agent has open.
  const folders = (process.env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
  return [...new Set(folders)].map((folder) => join(folder, BINARY)).find(isGirder);
}

/** @param {string} path */
function isGirder(path) {
  if (!existsSync(path) || realpathSync(path) === realpathSync(join(__dirname, "launcher.js"))) return false;
  const { status, stdout } = spawnSync(path, ["--identify"], {
    env: { ...process.env, [PROBE_VARIABLE]: "1" },
    stdio: ["ignore", "pipe", "ignore"],
    encoding: "utf8",
    timeout: PROBE_TIMEOUT_MS,
    killSignal: "SIGKILL",
    windowsHide: true,
  });
  return status === 0 && /^girder-mcp \d/.test(stdout);
}

/** The folder of the platform package, if it is installed and of this version. */
function platformPackage() {
  try {
    const path = require.resolve(`${packageName(thisPlatform)}/package.json`);
    return require(path).version === manifest.version ? dirname(path) : undefined;
  } catch {
    return undefined;
  }
}

/** Where a download goes: into this package, or under `GIRDER_HOME` when the package cannot be written. */
function downloadFolders() {
  const state = process.env.GIRDER_HOME ?? "";
  const parents = [join(__dirname, "../vendor"), join(isAbsolute(state) ? state : join(homedir(), ".girder"), "vendor")];
  return parents.map((parent) => join(parent, `${manifest.version}-${thisPlatform}`));
}

/** The folder with this version's binary and addon: the platform package's, else an earlier download's. */
function vendoredFolder() {
  return [platformPackage(), ...downloadFolders()].find((folder) => folder && existsSync(join(folder, BINARY)));
}

module.exports = { BINARY, PROBE_VARIABLE, binaryOnPath, downloadFolders, vendoredFolder };
