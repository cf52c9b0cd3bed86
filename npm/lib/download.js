// Installs this platform's archive. Its folder appears whole and verified, or not at all.

const { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } = require("node:fs");
const { dirname, join } = require("node:path");

const { parseChecksum, sha256, unpack } = require("./archive.js");
const { isOn, messageOf, say } = require("./environment.js");
const { BINARY, downloadFolders } = require("./locate.js");
const { Client, shown } = require("./network.js");
const { PLATFORMS, archiveName, manifest, packageName, thisPlatform } = require("./release.js");

const ARCHIVE = archiveName(thisPlatform);
const MAX_ARCHIVE_BYTES = 512 * 1024 * 1024;
const MAX_CHECKSUM_BYTES = 4096;
const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

/** No download was tried, because there is none to be had or none is wanted. */
class NoDownload extends Error {}

function archiveUrl() {
  if (isOn("GIRDER_SKIP_DOWNLOAD")) throw new NoDownload("GIRDER_SKIP_DOWNLOAD is set");
  if (!PLATFORMS.includes(thisPlatform)) {
    throw new NoDownload(`there is no build for ${thisPlatform}; build Girder with cargo and put it on PATH`);
  }
  const base = process.env.GIRDER_BASE_URL?.trim() || manifest.girder?.baseUrl;
  if (!base) {
    throw new NoDownload(
      `this is an unreleased build, with no download address; set GIRDER_BASE_URL to a mirror that holds ${ARCHIVE}, ` +
        `or install the ${packageName(thisPlatform)} tarball that was packed with it`,
    );
  }
  const url = URL.parse(`${base.replace(/\/+$/, "")}/${ARCHIVE}`);
  if (!url || !["http:", "https:"].includes(url.protocol) || url.search || url.hash) {
    throw new Error("GIRDER_BASE_URL must be the http or https address of a folder, with no query");
  }
  return url;
}

/** The first download folder that can be made, and a scratch folder beside it from which a rename is atomic. */
function prepare() {
  const problems = [];
  for (const folder of downloadFolders()) {
    try {
      mkdirSync(dirname(folder), { recursive: true });
      return { folder, scratch: mkdtempSync(join(dirname(folder), ".partial-")) };
    } catch (error) {
      problems.push(messageOf(error));
    }
  }
  throw new Error(`there is nowhere to put the download: ${problems.join("; ")}`);
}

/**
 * A checksum packed at release outranks the mirror's, which could have been replaced along with the archive.
 * @param {InstanceType<typeof Client>} client
 * @param {URL} url
 * @param {string} scratch
 */
async function expectedChecksum(client, url, scratch) {
  const packed = manifest.girder?.checksums[ARCHIVE];
  if (packed) return { digest: packed, origin: "this package" };
  const [address, file] = [new URL(`${url}.sha256`), join(scratch, "checksum")];
  await client.save(address, file, MAX_CHECKSUM_BYTES);
  return { digest: parseChecksum(readFileSync(file, "utf8"), shown(address)), origin: shown(address) };
}

/**
 * @param {URL} url
 * @param {string} scratch
 */
async function fetchVerified(url, scratch) {
  const file = join(scratch, ARCHIVE);
  const client = new Client();
  try {
    await client.save(url, file, MAX_ARCHIVE_BYTES);
    if (isOn("GIRDER_SKIP_CHECKSUM")) {
      say("GIRDER_SKIP_CHECKSUM is set, so the archive is not verified");
      return file;
    }
    const [{ digest, origin }, actual] = [await expectedChecksum(client, url, scratch), await sha256(file)];
    if (actual !== digest) {
      throw new Error(`checksum mismatch: ${shown(url)} has SHA-256 ${actual}, but ${origin} says ${digest}`);
    }
    return file;
  } finally {
    await client.close();
  }
}

/**
 * @param {string} unpacked
 * @param {string} folder
 */
function moveIntoPlace(unpacked, folder) {
  const isInstalled = () => existsSync(join(folder, BINARY));
  try {
    renameSync(unpacked, folder);
  } catch {
    // Either another process got there first, or the folder has lost its binary and is in the way.
    if (isInstalled()) return;
    rmSync(folder, { recursive: true, force: true });
    renameSync(unpacked, folder);
  }
}

/** Downloads, verifies and unpacks the archive, and gives the folder that then holds it. */
async function download() {
  const url = archiveUrl();
  const { folder, scratch } = prepare();
  const tidy = () => {
    rmSync(scratch, { recursive: true, force: true });
    for (const signal of STOP_SIGNALS) process.off(signal, stop);
  };
  /** @param {NodeJS.Signals} signal */
  const stop = (signal) => {
    tidy();
    process.kill(process.pid, signal);
  };
  for (const signal of STOP_SIGNALS) process.on(signal, stop);
  try {
    say(`downloading ${shown(url)}`);
    const file = await fetchVerified(url, scratch);
    const unpacked = join(scratch, "unpacked");
    mkdirSync(unpacked);
    unpack(file, thisPlatform, unpacked);
    moveIntoPlace(unpacked, folder);
    return folder;
  } finally {
    tidy();
  }
}

module.exports = { NoDownload, download };
