// A scratch machine: an empty home, a PATH with no cargo and no Girder, and servers on the loopback address.

import { execFileSync, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";

import { Header } from "tar";

import release from "../lib/release.js";

export const repository = join(import.meta.dirname, "../..");
export const built = join(process.env.CARGO_TARGET_DIR ?? join(repository, "target"), "debug");
export const binary = join(built, "girder");
export const { manifest, thisPlatform } = release;
export const ARCHIVE = release.archiveName(thisPlatform);
export const PLATFORM_PACKAGE = release.packageName(thisPlatform);

export const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");

/** A stand-in for the binary, which prints its label and its arguments. */
export const standIn = (label) =>
  `#!/bin/sh\nif [ "$1" = --identify ]; then echo "girder-mcp 9.9.9"; else echo ${label} "$@"; fi\n`;

/** A .tar.gz of `{ path: content }`, where a content of `{ linkTo }` is a symbolic link. It takes any path. */
export function archiveOf(files) {
  const blocks = Object.entries(files).flatMap(([path, content]) => {
    const body = Buffer.from(content.linkTo ? "" : content);
    const type = content.linkTo ? "SymbolicLink" : path.endsWith("/") ? "Directory" : "File";
    const header = new Header({ path, type, linkpath: content.linkTo, mode: 0o644, size: body.length, mtime: new Date(0) });
    header.encode();
    return [header.block, body, Buffer.alloc(-body.length & 511)];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]), { level: 1 });
}

/** The routes of a mirror that holds this archive. */
export const mirrorOf = (archive, digest = sha256(archive)) => ({
  [`/${ARCHIVE}`]: archive,
  [`/${ARCHIVE}.sha256`]: `${digest}  ${ARCHIVE}\n`,
});

/** Serves `{ url: body or handler }`, and 404 for the rest. */
export async function serve(t, routes, tls) {
  const requests = [];
  function answer(request, response) {
    requests.push(request.url);
    const route = routes[request.url];
    if (typeof route === "function") route(request, response);
    else response.writeHead(route ? 200 : 404).end(route);
  }
  const server = tls ? createTlsServer(tls, answer) : createServer(answer);
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return { url: `${tls ? "https" : "http"}://127.0.0.1:${server.address().port}`, requests, server };
}

export async function finished(child) {
  const [stdout, stderr, [code, signal]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
  return { stdout, stderr, code, signal };
}

function onRealPath(program) {
  const paths = process.env.PATH.split(delimiter).map((folder) => join(folder, program));
  return paths.find((path) => fs.existsSync(path));
}

export function sandbox(t, programs = []) {
  const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "girder npm é-")));
  t.after(() => fs.rmSync(root, { recursive: true }));
  const at = (...parts) => join(root, ...parts);
  const env = { HOME: at("home"), PATH: at("bin"), npm_config_globalconfig: at("no-npmrc") };
  for (const folder of [env.HOME, env.PATH]) fs.mkdirSync(folder);
  for (const program of ["node", "sh", "git", ...programs]) fs.symlinkSync(onRealPath(program), at("bin", program));

  function write(path, content) {
    fs.mkdirSync(dirname(at(path)), { recursive: true });
    fs.writeFileSync(at(path), content, { mode: 0o755 });
    return at(path);
  }
  const start = (command, words, more = {}, cwd = root) => spawn(command, words, { cwd, env: { ...env, ...more } });
  function run(...parameters) {
    const child = start(...parameters);
    child.stdin.end();
    return finished(child);
  }
  /** A committed copy of the sample project. */
  function shop() {
    fs.cpSync(join(repository, "tests/shop"), at("shop"), { recursive: true });
    const author = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
    for (const words of [["init"], ["add", "."], [...author, "commit", "--message=Start"]]) {
      execFileSync("git", words, { cwd: at("shop"), env, stdio: "ignore" });
    }
    return at("shop");
  }
  return { root, at, env, write, start, run, shop };
}

/** A sandbox with the package in node_modules, as an installer that runs no scripts leaves it. */
export function installed(t, { girder, programs } = {}) {
  const box = sandbox(t, programs);
  const folder = box.at("node_modules/girder-mcp");
  for (const name of manifest.files) fs.cpSync(join(repository, "npm", name), join(folder, name), { recursive: true });
  fs.writeFileSync(join(folder, "package.json"), JSON.stringify({ ...manifest, girder }));
  for (const name of Object.keys(manifest.dependencies)) {
    fs.symlinkSync(join(repository, "node_modules", name), box.at("node_modules", name));
  }
  const [launcher, vendor] = [join(folder, "lib/launcher.js"), join(folder, "vendor")];

  /** Adds the platform package, with each file a link to the given path. */
  function addPlatformPackage(links, version = manifest.version) {
    const path = box.write(`node_modules/${PLATFORM_PACKAGE}/package.json`, JSON.stringify({ version }));
    for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, join(dirname(path), name));
  }
  return {
    ...box,
    launcher,
    vendor,
    addPlatformPackage,
    downloaded: join(vendor, `${manifest.version}-${thisPlatform}`, "girder"),
    vendorFiles: () => (fs.existsSync(vendor) ? fs.readdirSync(vendor, { recursive: true }) : []),
    launch: (words, env) => box.run(launcher, words, env),
    postinstall: (env) => box.run("node", [join(folder, "lib/postinstall.js")], env),
  };
}
