// The service's `/mcp`, as the official client and the official conformance suite see it.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

import { repository, startService } from "./service.js";

// The suite's other scenarios need sessions, resources, prompts, logging, or tools with its own names and answers.
const SCENARIOS = ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"];
const SUITE = join(repository, "node_modules/.bin/conformance");
const NODE = [join(repository, "target/node/bin/node"), process.execPath].find(existsSync);

test("the scenarios for a server of tools pass", async (t) => {
  const { url, token, scratch, env } = startService(t);
  // The suite cannot send a token. All else, `Host` and `Origin` included, passes through as it is.
  const proxy = createServer((incoming, outgoing) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${token}` };
    const answer = (response) => response.pipe(outgoing.writeHead(response.statusCode, response.headers));
    incoming.pipe(request(url + incoming.url, { method: incoming.method, headers }, answer));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  t.after(() => proxy.close());
  for (const scenario of SCENARIOS) {
    const words = ["server", "--url", `http://127.0.0.1:${proxy.address().port}/mcp`, "--scenario", scenario];
    const { stdout } = await promisify(execFile)(NODE, [SUITE, ...words], { cwd: scratch, env });
    assert.match(stdout, /Passed: ([1-9]\d*)\/\1, 0 failed/, stdout);
    t.diagnostic(`${scenario}: ${/Passed.*/.exec(stdout)}`);
  }
});

test("a client goes on over a restart", async (t) => {
  const { url, token, girder } = startService(t);
  const client = new Client({ name: "test", version: "1" });
  t.after(() => client.close());
  const requestInit = { headers: { Authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }));
  const { tools } = await client.listTools();
  assert.equal(tools.length, 8);
  assert.ok(tools.every((tool) => tool.inputSchema.properties.workspace));
  girder("service", "restart");
  // The restart held this process up, so its pool has yet to see that the old connections are closed.
  await new Promise((resolve) => setTimeout(resolve, 200));
  const { content } = await client.callTool({ name: "find_definition", arguments: { name: "charge", workspace: "shop" } });
  assert.match(content[0].text, /shop\/pay\.py/);
});
