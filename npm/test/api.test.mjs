// The Node API over the real addon, and its types against the binary's schemas and answers.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { ARCHIVE, archiveOf, binary, built, installed, mirrorOf, repository, serve } from "./sandbox.mjs";

const isLinux = process.platform === "linux";
const library = join(built, isLinux ? "libgirder_node.so" : "libgirder_node.dylib");
const ADDON = isLinux ? "girder.glibc.node" : "girder.node";
const REQUIRE = `const { open } = require("girder-mcp");`;

const CALLS = [
  ["get_source", { nodes: ["Cart.total", "shop/cart.py"], include_tests: true }],
  ["get_source", { intent: "adds up prices" }],
  ["find_definition", { name: "total" }],
  ["search_code", { query: "prices", mode: "text" }],
  ["ask_codebase", { relation: "impact", node: "Cart.total" }],
  ["ask_codebase", { relation: "unused" }],
  ["impacted_tests", undefined],
  ["review_changes", { full: true }],
  ["orient", { intent: "charge a cart" }],
];

const methodOf = (tool) => tool.replace(/_(.)/g, (_, letter) => letter.toUpperCase());

/** The sample project with a rename and a new signature, and the binary's results there. */
function editedShop(box) {
  const root = box.shop();
  const pay = join(root, "shop/pay.py");
  writeFileSync(pay, readFileSync(pay, "utf8").replace("greet", "welcome").replace("Cart)", "Cart, tip=0)"));
  const girder = (...words) => JSON.parse(execFileSync(binary, ["--json", ...words], { cwd: root, env: box.env })).result;
  const results = CALLS.map(([tool, params = {}]) => girder("tool", tool, "--params", JSON.stringify(params)));
  return { root, results, tools: girder("tools", "list").tools };
}

function withAddon(t) {
  const box = installed(t);
  box.addPlatformPackage({ girder: binary });
  // A copy, since Node picks its loader by the ending of the real path.
  box.write(`node_modules/girder-mcp-${process.platform}-${process.arch}/${ADDON}`, readFileSync(library));
  return box;
}

/** Runs the body of an async function in a user's script, and gives what it returns. */
async function evaluate(box, body, { file = "user.cjs", header = REQUIRE, env } = {}) {
  const report = `(value) => console.log(JSON.stringify(value))`;
  box.write(file, `${header}\n(async () => { ${body} })().then(${report});`);
  const { code, stdout, stderr } = await box.run("node", [file], env);
  assert.deepEqual([code, stderr], [0, ""]);
  return JSON.parse(stdout);
}

test("require and import give the seven tools, which answer as the binary does", async (t) => {
  const box = withAddon(t);
  const { root, results } = editedShop(box);
  const calls = CALLS.map(([tool, params]) => `project.${methodOf(tool)}(${JSON.stringify(params)})`);
  const body = (path) => `const project = open(${path}); return Promise.all([project.root, ${calls}]);`;
  assert.deepEqual(await evaluate(box, body(`"shop"`)), [root, ...results]);
  const asModule = { file: "user.mjs", header: `import { open } from "girder-mcp";` };
  assert.deepEqual(await evaluate(box, body(`new URL("shop", import.meta.url)`), asModule), [root, ...results]);
});

test("errors carry their code", async (t) => {
  const box = withAddon(t);
  box.shop();
  const codes = await evaluate(
    box,
    `const { getSource, findDefinition } = open("shop");
    const attempts = [
      () => getSource({ nodes: ["total"] }),
      () => getSource({ nodes: ["nowhere"] }),
      () => getSource({ nodes: ["../user.cjs"] }),
      () => findDefinition({ nmae: "total" }),
      () => findDefinition("total"),
      async () => open("missing"),
      async () => open(),
    ];
    return Promise.all(attempts.map((attempt) => attempt().catch((error) => error instanceof Error && error.code)));`,
  );
  assert.deepEqual(codes, ["ambiguous", "not_found", "outside_root", ...Array(4).fill("invalid_argument")]);
});

test("the event loop turns during a call, and the next call sees an edit", async (t) => {
  const box = withAddon(t);
  box.shop();
  const seen = await evaluate(
    box,
    `const project = open("shop");
    const first = project.findDefinition({ name: "charge" });
    const winner = await Promise.race([first, new Promise((resolve) => setImmediate(resolve, "event loop"))]);
    await first;
    require("node:fs").writeFileSync("shop/shop/new.py", "def charge(): ...");
    return [winner, (await first).total, (await project.findDefinition({ name: "charge" })).total];`,
  );
  assert.deepEqual(seen, ["event loop", 1, 2]);
});

test("a missing addon is explained, and a skipped download is made on first use", async (t) => {
  const box = installed(t);
  const failure = `try { open("shop"); } catch ({ code, message }) { return code + ": " + message; }`;
  assert.match(await evaluate(box, failure), /^addon_unavailable: .*vendor.* is missing\n.*GIRDER_BASE_URL/);

  const root = box.shop();
  const mirror = await serve(t, mirrorOf(archiveOf({ girder: "", [ADDON]: readFileSync(library) })));
  assert.equal(await evaluate(box, `return open("shop").root;`, { env: { GIRDER_BASE_URL: mirror.url } }), root);
  assert.equal(mirror.requests[0], `/${ARCHIVE}`);

  box.addPlatformPackage({ girder: binary });
  assert.match(await evaluate(box, failure), /^addon_unavailable: .*packed without .*girder.*\.node$/);
});

test("the declared arguments are the schemas', and real results fit the declared ones", async (t) => {
  const box = installed(t);
  const { results, tools } = editedShop(box);
  function typeOf(schema) {
    if (schema.enum) return schema.enum.map((choice) => JSON.stringify(choice)).join(" | ");
    if (schema.type === "array") return `readonly ${typeOf(schema.items)}[]`;
    if (schema.type !== "object") return schema.type.replace("integer", "number");
    const field = ([name, type]) => `${name}${schema.required?.includes(name) ? "" : "?"}: ${typeOf(type)}`;
    return `{ ${Object.entries(schema.properties).map(field)} }`;
  }
  const method = (tool) => `Project["${methodOf(tool)}"]`;
  const program = [
    `import type { Project } from "girder-mcp";`,
    `type Same<A, B> = [A, Required<A>] extends [B, Required<B>] ? ([B, Required<B>] extends [A, Required<A>] ? true : false) : false;`,
    `true satisfies Same<keyof Project, "root" | ${tools.map(({ name }) => `"${methodOf(name)}"`).join(" | ")}>;`,
    ...tools.map(({ name, input_schema }) => {
      return `true satisfies Same<NonNullable<Parameters<${method(name)}>[0]>, ${typeOf(input_schema)}>;`;
    }),
    ...CALLS.map(([tool], index) => `(${JSON.stringify(results[index])}) satisfies Awaited<ReturnType<${method(tool)}>>;`),
  ].join("\n");
  const files = ["user.mts", "user.cts"].map((name) => box.write(name, program));
  const flags = ["--noEmit", "--strict", "--module", "nodenext"];
  const { code, stdout } = await box.run("node", [join(repository, "node_modules/typescript/bin/tsc"), ...flags, ...files]);
  assert.equal(code, 0, `${stdout}\n${program}`);
});
