// With `--runInBand`, test files run in the reporter's process, one at a time and each with fresh modules.

const { start, save, doubt } = require("./probe.cjs");

module.exports = class Reporter {
  onTestStart() {
    start();
  }

  /** @param {{path: string}} test @param {{testExecError?: object, testResults: {title: string, status: string}[]}} result */
  onTestResult(test, result) {
    save(test.path);
    if (result.testExecError) doubt(test.path, null, "failed");
    for (const { title, status } of result.testResults) {
      if (status !== "passed") doubt(test.path, title, status === "failed" ? "failed" : "skipped");
    }
  }
};
