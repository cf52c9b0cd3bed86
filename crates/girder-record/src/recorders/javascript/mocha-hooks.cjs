// Keeps Mocha to the one file that is being recorded, and reports the tests that do not pass.

const { doubt } = require("./probe.cjs");

const file = process.env.GIRDER_TEST_FILE ?? "";

module.exports.mochaHooks = {
  /** Mocha adds the files of its configuration to the one that it is given. @this {any} */
  beforeAll() {
    const root = this.test.parent;
    for (const list of ["suites", "tests"]) root[list] = root[list].filter((/** @type {any} */ one) => one.file === file);
    // Tests can go unrun without an event, so they are looked at afterwards.
    /** @type {{title: string, state?: string}[]} */
    const tests = [];
    root.eachTest((/** @type {any} */ test) => tests.push(test));
    process.on("exit", () => {
      for (const { title, state } of tests) {
        if (state !== "passed") doubt(file, title, state === "failed" ? "failed" : "skipped");
      }
    });
  },
};
