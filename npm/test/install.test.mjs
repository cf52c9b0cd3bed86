// Packing, and the packed tarballs under the real npm. Its registry is a stand-in that holds only the dependencies.

import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import * as tar from "tar";

import * as support from "./sandbox.mjs";

const { ARCHIVE, PLATFORM_PACKAGE, archiveOf, manifest, repository, sandbox, serve, sha256 } = support;
const { version } = manifest;
const readJson = (...parts) => JSON.parse(readFileSync(join(...parts), "utf8"));

function pack(box, ...flags) {
  return box.run("node", [join(repository, "npm/pack.js"), "--archives", "archives", "--out", "out", ...flags]);
}

/** The manifest and the file names of a packed package. */
function unpacked(box, name) {
  mkdirSync(box.at(name));
  tar.extract({ file: box.at(`out/${name}-${version}.tgz`), cwd: box.at(name), strip: 1, sync: true });
  return { ...readJson(box.at(name), "package.json"), holds: readdirSync(box.at(name)).sort() };
}

/** Serves the package's dependencies from the workspace's node_modules. */
async function registry(t) {
  const routes = {};
  const server = await serve(t, routes);
  const names = new Set(Object.keys(manifest.dependencies));
  for (const name of names) {
    const cwd = join(repository, "node_modules", name);
    const about = readJson(cwd, "package.json");
    Object.keys(about.dependencies ?? {}).forEach((dependency) => names.add(dependency));
    const versions = { [about.version]: { ...about, dist: { tarball: `${server.url}/${name}.tgz` } } };
    routes[`/${name.replace("/", "%2f")}`] = JSON.stringify({ name, versions, "dist-tags": { latest: about.version } });
    routes[`/${name}.tgz`] = await buffer(tar.create({ cwd, prefix: "package", gzip: { level: 1 } }, readdirSync(cwd)));
  }
  return server;
}

test("the version is the Cargo workspace's, and the dependencies are the ones tested", () => {
  assert.equal(/^version = "(.*)"$/m.exec(readFileSync(join(repository, "Cargo.toml"), "utf8"))[1], version);
  const { devDependencies } = readJson(repository, "package.json");
  for (const [name, range] of Object.entries(manifest.dependencies)) assert.equal(devDependencies[name], range);
});

test("a release names its repository, its checksums and exactly its platforms", async (t) => {
  const box = sandbox(t, ["npm"]);
  const archives = {
    [`girder-${version}-linux-arm64.tar.gz`]: archiveOf({ girder: "a", "girder.musl.node": "b", LICENSE: "c" }),
    [`girder-${version}-win32-x64.tar.gz`]: archiveOf({ "girder.exe": "d" }),
  };
  for (const [name, bytes] of Object.entries(archives)) box.write(`archives/${name}`, bytes);
  const { code, stderr } = await pack(box, "--repository", "owner/name");
  assert.equal(code, 0, stderr);

  const main = unpacked(box, "girder-mcp");
  assert.deepEqual(main.holds, ["LICENSE", "README.md", "index.d.ts", "lib", "package.json"]);
  assert.deepEqual(main.optionalDependencies, { "girder-mcp-linux-arm64": version, "girder-mcp-win32-x64": version });
  assert.deepEqual(main.girder, {
    baseUrl: `https://github.com/owner/name/releases/download/v${version}`,
    checksums: Object.fromEntries(Object.entries(archives).map(([name, bytes]) => [name, sha256(bytes)])),
  });
  const linux = unpacked(box, "girder-mcp-linux-arm64");
  assert.deepEqual(linux.holds, ["LICENSE", "girder", "girder.musl.node", "package.json"]);
  assert.deepEqual([linux.os, linux.cpu], [["linux"], ["arm64"]]);
  for (const packed of [main, linux]) {
    assert.deepEqual([packed.private, packed.repository.url], [undefined, "git+https://github.com/owner/name.git"]);
  }
});

test("packing refuses no archives, a bad repository and a wrong checksum", async (t) => {
  const box = sandbox(t, ["npm"]);
  async function assertRefused(expected, ...flags) {
    const { code, stderr } = await pack(box, ...flags);
    assert.deepEqual([code, existsSync(box.at("out"))], [1, false]);
    assert.match(stderr, expected);
  }
  await assertRefused(/holds no girder-/);
  box.write(`archives/${ARCHIVE}`, archiveOf({ girder: "a" }));
  await assertRefused(/usage: /, "--repository", "");
  box.write(`archives/${ARCHIVE}.sha256`, "0".repeat(64));
  await assertRefused(/checksum mismatch/);
});

test("an unreleased build sets up an agent through npx", async (t) => {
  const builder = sandbox(t, ["npm"]);
  const archive = archiveOf({ girder: readFileSync(support.binary) });
  builder.write(`archives/${ARCHIVE}`, archive);
  const [platformTarball, tarball] = (await pack(builder)).stdout.trim().split("\n").map((path) => builder.at(path));
  assert.deepEqual([unpacked(builder, "girder-mcp").private, platformTarball.includes(PLATFORM_PACKAGE)], [true, true]);
  const dependencies = await registry(t);

  async function setUp(t, { flags, served }) {
    const box = sandbox(t, ["npm", "npx"]);
    const mirror = await serve(t, { [`/${ARCHIVE}`]: served });
    box.write("home/.npmrc", `registry=${dependencies.url}\nupdate-notifier=false\naudit=false\n`);
    box.write("home/.claude/settings.json", "{}");
    const words = ["--yes", `--package=${tarball}`, ...flags, "girder-mcp", "setup"];
    const outcome = await box.run("npx", words, { GIRDER_BASE_URL: mirror.url }, box.env.HOME);
    assert.deepEqual(dependencies.requests.filter((url) => url.includes("girder")), []);
    return { ...outcome, box, mirror, downloads: mirror.requests.length };
  }

  for (const [way, flags, expectedDownloads] of [
    ["with the postinstall", [], 1],
    ["with --ignore-scripts", ["--ignore-scripts"], 1],
    ["with only the platform package", [`--package=${platformTarball}`], 0],
  ]) {
    await t.test(`${way}, and its entry outlives the npx cache`, async (t) => {
      const { box, code, stderr, downloads } = await setUp(t, { flags, served: archive });
      assert.deepEqual([code, downloads], [0, expectedDownloads], stderr);
      rmSync(box.at("home/.npm"), { recursive: true });

      const { command, args } = readJson(box.at("home/.claude.json")).mcpServers.girder;
      const client = new Client({ name: "test", version: "1" });
      await client.connect(new StdioClientTransport({ command, args, cwd: box.shop(), env: box.env }));
      const answer = await client
        .callTool({ name: "ask_codebase", arguments: { question: "who calls Cart.total?" } })
        .finally(() => client.close());
      assert.match(answer.content[0].text, /5 charge: return cart\.total\(\)/);
    });
  }

  await t.test("but not from a replaced archive, and the user sees why", async (t) => {
    const { box, mirror, code, stderr } = await setUp(t, { flags: [], served: archiveOf({ girder: "other" }) });
    assert.deepEqual([code, existsSync(box.at("home/.claude.json"))], [1, false]);
    assert.match(stderr, /checksum mismatch/);

    box.write("package.json", "{}");
    const install = await box.run("npm", ["install", tarball], { GIRDER_BASE_URL: mirror.url });
    assert.deepEqual([install.code, existsSync(box.at("node_modules/girder-mcp"))], [1, false]);
    assert.match(install.stderr, /checksum mismatch/);
  });
});
