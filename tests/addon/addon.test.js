// The built addon, loaded by Node with no package around it.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";

const repository = join(import.meta.dirname, "../..");
const library = { darwin: "libgirder_node.dylib", win32: "girder_node.dll" }[process.platform] ?? "libgirder_node.so";
const target = process.env.CARGO_TARGET_DIR ?? join(repository, "target");
const addon = resolve(process.env.GIRDER_ADDON ?? join(target, "debug", library));

const scratch = fs.realpathSync.native(fs.mkdtempSync(join(tmpdir(), "girder-")));
after(() => fs.rmSync(scratch, { recursive: true }));

function shop() {
  const root = fs.mkdtempSync(join(scratch, "café shop-"));
  fs.cpSync(join(repository, "tests/shop"), root, { recursive: true });
  return root;
}

function largeShop() {
  const root = shop();
  for (let file = 0; file < 100; file++) {
    const functions = Array.from({ length: 100 }, (_, n) => `def f${file}_${n}(): return f${file}_0()\n`);
    fs.writeFileSync(join(root, `m${file}.py`), functions.join(""));
  }
  return root;
}

// Runs a function in a Node of its own, which must then end cleanly by itself, and gives what the function returned.
// It is passed as text: of this file's names it may use only `fs`, which `--eval` provides.
function inNode(body, root = shop()) {
  const script = `
    const load = () => { const addon = { exports: {} }; process.dlopen(addon, ${JSON.stringify(addon)}); return addon.exports; };
    const find = async (project, name) => JSON.parse(await project.call("find_definition", JSON.stringify({ name })));
    const inWorker = (body) => new (require("node:worker_threads").Worker)(
      \`(\${body})({ load: \${load}, find: \${find}, root: \${JSON.stringify(process.argv[1])} })\`, { eval: true });
    (${body})({ load, find, inWorker, root: process.argv[1] }).then((result) => console.log(JSON.stringify(result)));`;
  const env = { ...process.env, GIRDER_HOME: join(scratch, "state") };
  const run = spawnSync(process.execPath, ["--expose-gc", "--eval", script, root], { env, encoding: "utf8", timeout: 120_000 });
  assert.deepEqual([run.status, run.signal, run.stderr], [0, null, ""]);
  return JSON.parse(run.stdout);
}

test("a call resolves to the envelope, and sees later edits", () => {
  const root = shop();
  const [seenRoot, before, later] = inNode(async ({ load, find, root }) => {
    const project = new (load().Project)(`${root}/shop/..`);
    const before = await find(project, "charge");
    fs.writeFileSync(`${root}/shop/new.py`, "def remboursé(): ...\n");
    return [project.root, before, await find(project, "remboursé")];
  }, root);
  assert.equal(seenRoot, root);
  assert.deepEqual([before.schema_version, before.ok, before.tool], [1, true, "find_definition"]);
  assert.equal(before.result.definitions[0].node, "shop/pay.py::charge");
  assert.equal(later.result.definitions[0].node, "shop/new.py::remboursé");
});

test("a failed call resolves to an envelope with its code", () => {
  const codes = inNode(async ({ load, root }) => {
    const project = new (load().Project)(root);
    const calls = [
      project.call("get_source", '{"nodes": ["absent"]}'),
      project.call("get_source", "{"),
      project.call("get_source", "[]"),
      project.call("no_such_tool", "{}"),
    ];
    return (await Promise.all(calls)).map((text) => JSON.parse(text).error.code);
  });
  assert.deepEqual(codes, ["not_found", "invalid_argument", "invalid_argument", "invalid_argument"]);
});

test("the constructor throws an error with the tools' code", () => {
  const [isError, code, message] = inNode(async ({ load, root }) => {
    try {
      return new (load().Project)(`${root}/absent`);
    } catch (error) {
      return [error instanceof Error, error.code, error.message];
    }
  });
  assert.deepEqual([isError, code], [true, "invalid_argument"]);
  assert.match(message, /absent as the root/);
});

test("the event loop turns while a call indexes", () => {
  const order = inNode(async ({ load, find, root }) => {
    const order = [];
    const call = find(new (load().Project)(root), "charge").then(() => order.push("answer"));
    await fs.promises.stat(root).then(() => order.push("stat"));
    await call;
    return order;
  }, largeShop());
  assert.deepEqual(order, ["stat", "answer"]);
});

test("many calls at once each get their own answer, though their project is collected", () => {
  const names = inNode(async ({ load, root }) => {
    const ask = (project) => Array.from({ length: 100 }, (_, n) => project.call("find_definition", `{"name": "f${n}_7"}`));
    const calls = ask(new (load().Project)(root));
    globalThis.gc();
    return (await Promise.all(calls)).map((text) => JSON.parse(text).result.definitions[0].node);
  }, largeShop());
  assert.deepEqual(names, Array.from({ length: 100 }, (_, n) => `m${n}.py::f${n}_7`));
});

test("exiting in the middle of a call is clean, and the index survives", () => {
  const root = largeShop();
  const exited = inNode(async ({ load, find, root }) => {
    find(new (load().Project)(root), "charge");
    await new Promise((resolve) => setTimeout(resolve, 20));
    fs.writeSync(1, "true");
    process.exit(0);
  }, root);
  assert.equal(exited, true);
  assert.equal(inNode(async ({ load, find, root }) => (await find(new (load().Project)(root), "f9_9")).result.total, root), 1);
});

test("a worker that is ended in the middle of a call harms no one", () => {
  const total = inNode(async ({ load, find, inWorker, root }) => {
    const worker = inWorker(({ load, find, root }) => {
      find(new (load().Project)(root), "charge");
      process.getBuiltinModule("node:worker_threads").parentPort.postMessage("started");
    });
    await new Promise((resolve) => worker.once("message", resolve));
    await worker.terminate();
    return (await find(new (load().Project)(root), "charge")).result.total;
  }, largeShop());
  assert.equal(total, 1);
});
