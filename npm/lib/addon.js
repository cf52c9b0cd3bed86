// Loads the native addon, which lies beside the packaged binary.

const { spawnSync } = require("node:child_process");
const { existsSync } = require("node:fs");
const { join } = require("node:path");

const { messageOf } = require("./environment.js");
const { downloadFolders, vendoredFolder } = require("./locate.js");

/**
 * `call` resolves to the JSON envelope of the tool's answer.
 * @typedef {{ root: string, call(tool: string, paramsJson: string): Promise<string> }} NativeProject
 * @typedef {{ Project: new (root: string) => NativeProject }} Addon
 */

/** @type {Addon | undefined} */
let loaded;

function addonName() {
  if (process.platform !== "linux") return "girder.node";
  const { header } = /** @type {{ header: { glibcVersionRuntime?: string } }} */ (process.report.getReport());
  return header.glibcVersionRuntime ? "girder.glibc.node" : "girder.musl.node";
}

/** Runs the postinstall that the installer skipped. It takes a process of its own to do so synchronously. */
function downloadNow() {
  const { stderr } = spawnSync(process.execPath, [join(__dirname, "postinstall.js")], {
    env: { ...process.env, ELECTRON_RUN_AS_NODE: "1" },
    stdio: ["ignore", "ignore", "pipe"],
    encoding: "utf8",
    windowsHide: true,
  });
  const folder = vendoredFolder();
  if (!folder) throw new Error(`${downloadFolders()[0]} is missing\n${stderr?.trim() ?? ""}`);
  return folder;
}

/** @returns {Addon} */
function load() {
  try {
    const path = join(vendoredFolder() ?? downloadNow(), addonName());
    if (!existsSync(path)) throw new Error(`this build was packed without ${path}`);
    return require(path);
  } catch (cause) {
    const message = `Girder's Node addon is unavailable: ${messageOf(cause)}`;
    throw Object.assign(new Error(message, { cause }), { code: "addon_unavailable" });
  }
}

function addon() {
  return (loaded ??= load());
}

module.exports = { addon };
