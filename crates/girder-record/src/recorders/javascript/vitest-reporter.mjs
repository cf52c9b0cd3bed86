// A reporter is the one thing that Vitest's command line can add to any configuration.

import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

const { doubt } = createRequire(import.meta.url)("./probe.cjs");

/** @param {string} file @param {any} task */
function report(file, task) {
  const hasFailed = task.result?.state === "fail";
  if (!task.tasks && task.result?.state !== "pass") doubt(file, task.name, hasFailed ? "failed" : "skipped");
  if (task.tasks && task.result?.errors?.length) doubt(file, null, "failed");
  for (const inner of task.tasks ?? []) report(file, inner);
}

export default class Reporter {
  /** @param {any} vitest */
  onInit(vitest) {
    const setup = fileURLToPath(new URL("vitest-setup.mjs", import.meta.url)).replaceAll("\\", "/");
    for (const project of vitest.projects) {
      const { config } = project;
      // With a DOM environment, Vite serves no file outside the project unless it is allowed.
      (project.vite ?? project.server).config.server.fs.allow.push(setup);
      if (!config.browser?.enabled) config.setupFiles = [setup, ...config.setupFiles];
      // A module that outlived one test file would hide its start-up from the next.
      config.isolate = true;
      for (const pool of Object.values(config.poolOptions ?? {})) pool.isolate = true;
    }
    process.on("exit", () => vitest.state.getFiles().forEach((/** @type {any} */ file) => report(file.filepath, file)));
  }
}
