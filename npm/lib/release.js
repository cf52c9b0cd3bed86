// What a release consists of, and what this copy of the package knows about its own.

const PLATFORMS = ["linux-x64", "linux-arm64", "darwin-x64", "darwin-arm64", "win32-x64"];

/**
 * `pack.js` adds `girder`. Its `baseUrl` is absent from an unreleased build, and `checksums` goes by archive name.
 * @type {{ name: string, version: string, girder?: { baseUrl?: string, checksums: Record<string, string> } }}
 */
const manifest = require("../package.json");

const thisPlatform = `${process.platform}-${process.arch}`;

/** @param {string} platform */
function archiveName(platform) {
  return `girder-${manifest.version}-${platform}.tar.gz`;
}

/** @param {string} platform */
function packageName(platform) {
  return `${manifest.name}-${platform}`;
}

/** @param {string} platform */
function binaryName(platform) {
  return platform.startsWith("win32-") ? "girder.exe" : "girder";
}

module.exports = { PLATFORMS, archiveName, binaryName, manifest, packageName, thisPlatform };
