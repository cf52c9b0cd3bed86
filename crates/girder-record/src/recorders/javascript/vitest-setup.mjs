// Runs before each test file, and before the project's own set-up files.

import { createRequire } from "node:module";
import { afterAll, expect } from "vitest";

const { start, save } = createRequire(import.meta.url)("./probe.cjs");

start();
afterAll(() => save(expect.getState().testPath), 600_000);
