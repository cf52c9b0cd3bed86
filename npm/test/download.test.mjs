// The download, against mirrors and proxies on the loopback address.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { existsSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { pipeline } from "node:stream";
import { test } from "node:test";

import { ARCHIVE, archiveOf, finished, installed, mirrorOf, serve, sha256, standIn } from "./sandbox.mjs";

const girder = standIn("download");
const good = archiveOf({ "./": "", "./girder": girder, LICENSE: randomBytes(100_000) });
const half = good.subarray(0, good.length >> 1);

function sendHalf(response, then) {
  response.writeHead(200, { "content-length": good.length }).write(half, then);
}
const drop = (_, response) => sendHalf(response, () => response.destroy());

async function assertInstalled(box, outcome) {
  assert.deepEqual([outcome.code, outcome.stdout], [0, ""], outcome.stderr);
  assert.equal((await box.launch(["status"])).stdout, "download status\n");
}

const FAULTS = {
  "a corrupt archive": [mirrorOf(half), /is corrupt: /],
  "a page in place of the archive": [mirrorOf(Buffer.from("<html>Sign in</html>")), /is corrupt: /],
  "a wrong checksum": [mirrorOf(good, "0".repeat(64)), new RegExp(`checksum mismatch: .* ${sha256(good)}, but .* 0{64}`)],
  "a missing checksum": [{ [`/${ARCHIVE}`]: good }, /\.sha256: the server answered HTTP 404/],
  "a page in place of the checksum": [mirrorOf(good, "<html>"), /does not start with a SHA-256/],
  "an endless checksum": [mirrorOf(good, "0".repeat(10_000)), /over the limit/],
  "a 404": [{}, /\.tar\.gz: the server answered HTTP 404/],
  "a dropped connection": [{ ...mirrorOf(good), [`/${ARCHIVE}`]: drop }, /connection was cut after \d+ bytes/],
  "a silent server": [{ [`/${ARCHIVE}`]: () => {} }, /Timeout/, { npm_config_fetch_timeout: "100" }],
  "a ../ entry": [mirrorOf(archiveOf({ girder, "../../escaped": "x" })), /refused: "\.\.\/\.\.\/escaped"/],
  "an absolute entry": [mirrorOf(archiveOf({ girder, "/dev/null/escaped": "x" })), /refused: "\/dev\/null\/escaped"/],
  "a link": [mirrorOf(archiveOf({ girder: { linkTo: "../escaped" } })), /refused: "girder"/],
  "an archive with no binary": [mirrorOf(archiveOf({ LICENSE: "x" })), /holds no girder/],
};

for (const [fault, [routes, expected, more]] of Object.entries(FAULTS)) {
  test(`${fault} gives a clear error and no binary`, async (t) => {
    const box = installed(t);
    const env = { GIRDER_BASE_URL: (await serve(t, routes)).url, npm_config_fetch_retries: "0", ...more };
    for (const { code, stdout, stderr } of [await box.postinstall(env), await box.launch(["status"], env)]) {
      assert.deepEqual([code, stdout], [1, ""]);
      assert.match(stderr, expected);
      assert.doesNotMatch(stderr, /^\s+at /m);
    }
    assert.deepEqual([box.vendorFiles(), readdirSync(box.env.HOME)], [[], []]);
  });
}

test("it retries what may pass, and follows a redirect without the mirror's password", async (t) => {
  const box = installed(t);
  const logins = [];
  const storage = await serve(t, {
    "/blob": (request, response) => {
      logins.push(request.headers.authorization);
      response.end(good);
    },
  });
  const answers = [
    drop,
    (_, response) => response.writeHead(503).end(),
    (request, response) => {
      logins.push(request.headers.authorization);
      response.writeHead(302, { location: `${storage.url}/blob` }).end();
    },
  ];
  const mirror = await serve(t, {
    [`/${ARCHIVE}`]: (...exchange) => answers.shift()(...exchange),
    [`/${ARCHIVE}.sha256`]: `\uFEFF${sha256(good).toUpperCase()} *${ARCHIVE}\r\n`,
  });
  const outcome = await box.postinstall({ GIRDER_BASE_URL: `${mirror.url.replace("//", "//me:s%40cret@")}/` });
  await assertInstalled(box, outcome);
  assert.deepEqual(logins, [`Basic ${btoa("me:s@cret")}`, undefined]);
  assert.doesNotMatch(outcome.stderr, /cret/);
});

test("it gives up after two retries, and does not retry a 404", async (t) => {
  const box = installed(t);
  for (const [routes, attempts] of [[{ [`/${ARCHIVE}`]: drop }, 3], [{}, 1]]) {
    const mirror = await serve(t, routes);
    assert.equal((await box.postinstall({ GIRDER_BASE_URL: mirror.url })).code, 1);
    assert.equal(mirror.requests.length, attempts);
  }
});

test("a packed checksum outranks the mirror's", async (t) => {
  const origin = await serve(t, { [`/v1/${ARCHIVE}`]: good });
  const box = installed(t, { girder: { baseUrl: `${origin.url}/v1`, checksums: { [ARCHIVE]: sha256(good) } } });
  const replaced = await serve(t, mirrorOf(archiveOf({ girder: standIn("replaced") })));
  assert.match((await box.postinstall({ GIRDER_BASE_URL: replaced.url })).stderr, /mismatch: .* but this package says/);
  await assertInstalled(box, await box.postinstall());
});

test("GIRDER_SKIP_CHECKSUM installs unverified, and says so", async (t) => {
  const box = installed(t);
  const mirror = await serve(t, mirrorOf(good, "0".repeat(64)));
  const outcome = await box.postinstall({ GIRDER_BASE_URL: mirror.url, GIRDER_SKIP_CHECKSUM: "1" });
  assert.match(outcome.stderr, /not verified/);
  await assertInstalled(box, outcome);
});

test("the postinstall passes when no download is wanted, possible or needed", async (t) => {
  const box = installed(t);
  const mirror = await serve(t, {});
  const env = { GIRDER_BASE_URL: mirror.url };
  for (const settings of [{}, { ...env, GIRDER_SKIP_DOWNLOAD: "1" }]) {
    const { code, stderr } = await box.postinstall(settings);
    assert.equal(code, 0);
    assert.match(stderr, /no binary was installed: .*GIRDER_/);
  }
  box.addPlatformPackage({ girder: box.write("stand-in", girder) });
  assert.deepEqual(await box.postinstall(env), { stdout: "", stderr: "", code: 0, signal: null });
  assert.deepEqual([mirror.requests, box.vendorFiles()], [[], []]);

  rmSync(box.at("stand-in"));
  box.write("bin/girder", girder);
  const failed = await box.postinstall(env);
  assert.equal(failed.code, 0);
  assert.match(failed.stderr, /HTTP 404/);
});

test("a bad GIRDER_BASE_URL is named", async (t) => {
  const { code, stderr } = await installed(t).postinstall({ GIRDER_BASE_URL: "dist" });
  assert.equal(code, 1);
  assert.match(stderr, /GIRDER_BASE_URL must be the http or https address/);
});

test("first uses at once all succeed, and leave one copy", async (t) => {
  const box = installed(t);
  const waiting = [];
  const together = (_, response) => waiting.push(response) === 3 && waiting.forEach((each) => each.end(good));
  const mirror = await serve(t, { ...mirrorOf(good), [`/${ARCHIVE}`]: together });
  const outcomes = await Promise.all([1, 2, 3].map(() => box.launch(["status"], { GIRDER_BASE_URL: mirror.url })));
  for (const { stdout, stderr } of outcomes) assert.equal(stdout, "download status\n", stderr);
  assert.equal(readdirSync(box.vendor).length, 1);

  rmSync(box.downloaded);
  await assertInstalled(box, await box.postinstall({ GIRDER_BASE_URL: (await serve(t, mirrorOf(good))).url }));
});

test("an interrupted download leaves nothing", async (t) => {
  const box = installed(t);
  const events = new EventEmitter();
  const mirror = await serve(t, { [`/${ARCHIVE}`]: (_, response) => sendHalf(response, () => events.emit("half")) });
  const child = box.start(box.launcher, [], { GIRDER_BASE_URL: mirror.url });
  await once(events, "half");
  child.kill("SIGTERM");
  assert.equal((await finished(child)).signal, "SIGTERM");
  assert.deepEqual(box.vendorFiles(), []);
});

test("a package that cannot be written downloads into GIRDER_HOME", async (t) => {
  const box = installed(t);
  // Unlike a permission, a file in the way stops root too.
  writeFileSync(box.vendor, "");
  await assertInstalled(box, await box.postinstall({ GIRDER_BASE_URL: (await serve(t, mirrorOf(good))).url }));
  assert.ok(existsSync(box.at("home/.girder/vendor")));
});

test("npm's proxy and certificate settings are honoured", async (t) => {
  const box = installed(t, { programs: ["npm"] });
  const [key, cert] = [box.at("key.pem"), box.at("cert.pem")];
  const request = "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=mirror -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", cert], { stdio: "ignore" });
  const mirror = await serve(t, mirrorOf(good), { key: readFileSync(key), cert: readFileSync(cert) });
  const proxy = await serve(t, {});
  const tunnels = [];
  proxy.server.on("connect", ({ headers }, socket) => {
    tunnels.push(headers["proxy-authorization"]);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeline(socket, connect(mirror.server.address().port, "127.0.0.1"), socket, () => {});
  });
  const login = `Basic ${btoa("me:secret")}`;
  const address = proxy.url.replace("//", "//me:secret@");
  const ca = `ca=${JSON.stringify(readFileSync(cert, "utf8"))}`;

  /** Downloads afresh under an .npmrc, started by npm or by hand. */
  async function attempt(npmrc, { byNpm = false, env = {} } = {}) {
    rmSync(box.vendor, { recursive: true, force: true });
    tunnels.length = 0;
    box.write("home/.npmrc", ["fetch-retries=0", "update-notifier=false", `registry=${proxy.url}`, ...npmrc].join("\n"));
    const settings = { GIRDER_BASE_URL: mirror.url, ...env };
    const { stderr } = await (byNpm
      ? box.run("npm", ["run", "postinstall"], settings, box.at("node_modules/girder-mcp"))
      : box.postinstall(settings));
    return existsSync(box.downloaded) ? [...new Set(tunnels)] : stderr;
  }

  for (const byNpm of [true, false]) {
    assert.match(await attempt([], { byNpm }), /self-signed certificate/);
    assert.deepEqual(await attempt([`cafile=${cert}`, `https-proxy=${address}`], { byNpm }), [login]);
    assert.deepEqual(await attempt([ca, `proxy=${address}`, "noproxy=127.0.0.1"], { byNpm }), []);
    assert.deepEqual(await attempt(["strict-ssl=false"], { byNpm }), []);
  }
  assert.deepEqual(await attempt([], { env: { HTTPS_PROXY: address, NODE_EXTRA_CA_CERTS: cert } }), [login]);
});

test("a plain HTTP mirror is reached through the proxy", async (t) => {
  const box = installed(t);
  const mirror = await serve(t, {});
  const forwarded = Object.entries(mirrorOf(good)).map(([path, body]) => [mirror.url + path, body]);
  const proxy = await serve(t, Object.fromEntries(forwarded));
  await assertInstalled(box, await box.postinstall({ GIRDER_BASE_URL: mirror.url, npm_config_proxy: proxy.url }));
  assert.deepEqual(mirror.requests, []);
});
