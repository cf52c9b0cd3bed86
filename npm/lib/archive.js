// Checks and unpacks a release archive.

const { createHash } = require("node:crypto");
const { chmodSync, createReadStream, existsSync } = require("node:fs");
const { join } = require("node:path");
const { pipeline } = require("node:stream/promises");

const tar = require("tar");

const { messageOf } = require("./environment.js");
const { archiveName, binaryName } = require("./release.js");

const FLAT_NAME = /^(\.\/)?\w[\w.+-]*$/;

/** @param {string} path */
async function sha256(path) {
  const hash = createHash("sha256");
  await pipeline(createReadStream(path), hash);
  return hash.digest("hex");
}

/**
 * The digest in the text of a `.sha256` file.
 * @param {string} text
 * @param {string} origin Where the text came from, for the error.
 */
function parseChecksum(text, origin) {
  const digest = /^[0-9a-f]{64}\b/i.exec(text.trim());
  if (!digest) throw new Error(`${origin} does not start with a SHA-256 checksum`);
  return digest[0].toLowerCase();
}

/**
 * Unpacks a platform's archive into a folder, which is to be thrown away if this fails.
 * @param {string} file
 * @param {string} platform
 * @param {string} folder
 */
function unpack(file, platform, folder) {
  const [archive, binary] = [archiveName(platform), binaryName(platform)];
  /** @type {string | undefined} */
  let refused;
  try {
    tar.extract({
      file,
      cwd: folder,
      sync: true,
      strict: true,
      preserveOwner: false,
      filter(path, entry) {
        const isFlatFile = "type" in entry && entry.type === "File" && FLAT_NAME.test(path);
        if (!isFlatFile && path !== "./") refused ??= path;
        return isFlatFile && refused === undefined;
      },
    });
  } catch (cause) {
    throw new Error(`${archive} is corrupt: ${messageOf(cause)}`, { cause });
  }
  if (refused !== undefined) {
    throw new Error(`${archive} is refused: ${JSON.stringify(refused)} is not a plain file at its top level`);
  }
  if (!existsSync(join(folder, binary))) throw new Error(`${archive} holds no ${binary}`);
  chmodSync(join(folder, binary), 0o755);
}

module.exports = { parseChecksum, sha256, unpack };
