// Packs the npm packages from release archives, and prints the path of each tarball, the main package's last.
//
//   node npm/pack.js --archives DIR --out DIR [--repository OWNER/NAME]
//
//   --archives    Holds girder-VERSION-PLATFORM.tar.gz for one or more platforms. A .sha256 beside one must match it.
//   --out         Receives girder-mcp-PLATFORM-VERSION.tgz for each archive, and girder-mcp-VERSION.tgz.
//   --repository  The GitHub repository whose release vVERSION holds the archives. Without it the build is unreleased:
//                 it is private, has no download address, and names no platform package, since an installer would look
//                 that name up in a public registry. Install its platform tarball beside it instead.
//
// Needs `scripts/install-node-tools` to have run.

const { execSync } = require("node:child_process");
const { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } = require("node:fs");
const { tmpdir } = require("node:os");
const { join, resolve } = require("node:path");
const { parseArgs } = require("node:util");

const { parseChecksum, sha256, unpack } = require("./lib/archive.js");
const { messageOf, say } = require("./lib/environment.js");
const { PLATFORMS, archiveName, packageName } = require("./lib/release.js");
const source = require("./package.json");

const USAGE = "usage: node npm/pack.js --archives DIR --out DIR [--repository OWNER/NAME]";

/** @param {string} archive */
async function checksumOf(archive) {
  const [digest, sidecar] = [await sha256(archive), `${archive}.sha256`];
  if (existsSync(sidecar) && parseChecksum(readFileSync(sidecar, "utf8"), sidecar) !== digest) {
    throw new Error(`checksum mismatch: ${archive} is not what ${sidecar} says`);
  }
  return digest;
}

/**
 * Packs a folder that `fill` has filled.
 * @param {{ name: string, version: string }} manifest
 * @param {string} out
 * @param {(folder: string) => void} fill
 */
function pack(manifest, out, fill) {
  const folder = mkdtempSync(join(tmpdir(), "girder-pack-"));
  try {
    fill(folder);
    writeFileSync(join(folder, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
    // Through a shell, because npm is a batch file on Windows.
    execSync("npm pack --pack-destination=. --offline --no-update-notifier --loglevel=error", { cwd: folder });
    const tarball = `${manifest.name}-${manifest.version}.tgz`;
    cpSync(join(folder, tarball), join(out, tarball));
    console.log(join(out, tarball));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

async function main() {
  const { archives, out, repository } = parseArgs({
    options: { archives: { type: "string" }, out: { type: "string" }, repository: { type: "string" } },
  }).values;
  if (!archives || !out || (repository !== undefined && !/^[\w-]+\/[\w.-]+$/.test(repository))) throw new Error(USAGE);
  const platforms = PLATFORMS.filter((platform) => existsSync(join(archives, archiveName(platform))));
  if (platforms.length === 0) throw new Error(`${resolve(archives)} holds no ${archiveName("PLATFORM")}`);

  /** @type {Record<string, string>} */
  const checksums = {};
  for (const name of platforms.map(archiveName)) checksums[name] = await checksumOf(join(archives, name));

  const { version, license } = source;
  const home = repository && `https://github.com/${repository}`;
  // Provenance needs the repository to be the one that publishes.
  const origin = { private: home ? undefined : true, repository: home && { type: "git", url: `git+${home}.git` } };
  mkdirSync(out, { recursive: true });

  for (const platform of platforms) {
    const [os, cpu] = platform.split("-");
    const description = `Girder's binary and Node addon for ${platform}; ${source.name} installs it`;
    const identity = { name: packageName(platform), version, description, license, ...origin };
    const manifest = { ...identity, os: [os], cpu: [cpu], preferUnplugged: true };
    pack(manifest, out, (folder) => unpack(join(archives, archiveName(platform)), platform, folder));
  }

  const manifest = {
    ...source,
    ...origin,
    optionalDependencies: home && Object.fromEntries(platforms.map((platform) => [packageName(platform), version])),
    girder: { baseUrl: home && `${home}/releases/download/v${version}`, checksums },
  };
  pack(manifest, out, (folder) => {
    for (const name of [...source.files, "README.md"]) {
      cpSync(join(__dirname, name), join(folder, name), { recursive: true });
    }
    cpSync(join(__dirname, "../LICENSE"), join(folder, "LICENSE"));
  });
}

main().catch((error) => {
  say(messageOf(error));
  process.exitCode = 1;
});
