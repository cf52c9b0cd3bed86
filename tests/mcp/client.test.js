// The built binary, as the official MCP client sees it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { CallToolResultSchema, ErrorCode, ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const repository = join(import.meta.dirname, "../..");
const binary = process.env.GIRDER ?? join(process.env.CARGO_TARGET_DIR ?? join(repository, "target"), "debug/girder");

/**
 * Connects to a server for a committed copy of the sample project. With `startInHome`, only the client's roots name it.
 * @param {import("node:test").TestContext} t
 */
async function connect(t, { startInHome = false } = {}) {
  const scratch = mkdtempSync(join(tmpdir(), "girder-"));
  const [home, root] = [join(scratch, "home"), join(scratch, "café shop")];
  const env = { PATH: process.env.PATH ?? "", HOME: home, GIRDER_HOME: join(scratch, "state") };
  /** @param {string[]} words */
  const git = (...words) => execFileSync("git", words, { cwd: root, env, encoding: "utf8" });
  mkdirSync(home);
  cpSync(join(repository, "tests/shop"), root, { recursive: true });
  git("init", "--quiet");
  git("add", ".");
  git("-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--quiet", "--message=Start");

  const client = new Client({ name: "test", version: "1" }, { capabilities: { roots: {} } });
  client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: pathToFileURL(root).href }] }));
  t.after(async () => {
    await client.close();
    rmSync(scratch, { recursive: true });
  });
  await client.connect(new StdioClientTransport({ command: binary, args: ["mcp"], cwd: startInHome ? home : root, env }));

  /**
   * The text of a result, which must be all that it holds.
   * @param {string} name
   * @param {Record<string, unknown>} params
   */
  async function call(name, params, { isError = false } = {}) {
    const result = CallToolResultSchema.parse(await client.callTool({ name, arguments: params }));
    const [part, ...more] = result.content;
    assert.ok(part.type === "text" && more.length === 0);
    assert.equal(result.structuredContent, undefined);
    assert.equal(result.isError ?? false, isError, part.text);
    return part.text;
  }
  return { client, call, git, root };
}

test("all seven tools answer, and leave the repository as it was", async (t) => {
  const { client, call, git, root } = await connect(t);
  const { tools } = await client.listTools();
  assert.deepEqual(
    tools.map((tool) => tool.name),
    ["get_source", "find_definition", "search_code", "ask_codebase", "impacted_tests", "review_changes", "orient"],
  );

  assert.match(await call("get_source", { nodes: ["Cart.total"] }), /Adds up the prices[^]*return sum\(self\.prices\)/);
  assert.match(await call("find_definition", { name: "charge" }), /shop\/pay\.py[^]*charge\(cart: Cart\)/);
  assert.match(await call("search_code", { query: "adds up prices" }), /Cart\.total/);
  assert.match(await call("ask_codebase", { question: "who calls Cart.total?" }), /5 charge: return cart\.total\(\)/);
  assert.match(await call("orient", { nodes: ["charge"] }), /cart\.total\(\) \* 100[^]*test_charge/);
  assert.equal(git("status", "--porcelain", "--ignored"), "");

  const cart = join(root, "shop/cart.py");
  writeFileSync(cart, readFileSync(cart, "utf8").replace("sum(", "max("));
  const review = await call("review_changes", {});
  assert.match(review, /Cart\.total/);
  assert.doesNotMatch(review, /Invoice/);
  const impacted = await call("impacted_tests", {});
  assert.match(impacted, /pytest tests\/test_pay\.py::test_charge/);
  assert.doesNotMatch(impacted, /test_greet/);
  assert.match(await call("get_source", { nodes: ["Cart.total"] }), /return max\(self\.prices\)/);
});

test("a bad argument is for the model to read, and an unknown tool is a protocol error", async (t) => {
  const { client, call } = await connect(t);
  assert.match(await call("get_source", { nodes: ["total"] }, { isError: true }), /shop\/cart\.py::Invoice\.total/);
  await assert.rejects(client.callTool({ name: "get_sauce" }), { code: ErrorCode.InvalidParams });
});

test("a server started in the home folder takes the client's root", async (t) => {
  const { call } = await connect(t, { startInHome: true });
  assert.match(await call("find_definition", { name: "charge" }), /shop\/pay\.py/);
});
