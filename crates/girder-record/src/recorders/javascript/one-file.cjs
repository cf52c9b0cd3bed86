// For Mocha and `node:test`, which get a process for each test file. It is preloaded, and is also Node's reporter.

const { isMainThread } = require("node:worker_threads");
const { start, save, doubt } = require("./probe.cjs");

const file = process.env.GIRDER_TEST_FILE ?? "";

if (file && isMainThread) {
  start();
  process.on("exit", () => save(file));
}

/** @param {AsyncIterable<{type: string, data: any}>} events */
module.exports = async function* reporter(events) {
  for await (const { type, data } of events) {
    const why = type === "test:fail" ? "failed" : type === "test:pass" && (data.skip || data.todo) ? "skipped" : null;
    if (why) doubt(file, data.name, why);
    if (why === "failed") yield `failed: ${data.name}\n`;
  }
};
