// Notes which functions run in this process, by V8's own counters, and reports them as lines of the original sources.

const childProcess = require("node:child_process");
const { randomUUID } = require("node:crypto");
const { readFileSync, writeFileSync } = require("node:fs");
const { Session } = require("node:inspector");
const { SourceMap, syncBuiltinESMExports } = require("node:module");
const path = require("node:path");
const { fileURLToPath } = require("node:url");
const threads = require("node:worker_threads");

const REPORTS = path.join(__dirname, "reports");
const { stringify, parse } = JSON;

/** @typedef {{scriptId: string, sourceMapURL?: string, startColumn: number}} Script */
/** @typedef {{lines: Record<string, number[]>, blind: string[]}} Coverage */

const session = new Session();
let hasStartedProcess = false;

/** A session with its own thread answers at once. @param {string} method @param {object} [params] @returns {any} */
function ask(method, params) {
  let answer;
  session.post(method, params, (error, result) => {
    if (error) throw error;
    answer = result;
  });
  return answer;
}

/** @param {any} holder @param {string} name */
function noteCallsOf(holder, name) {
  const note = () => {
    // Loaders of TypeScript start esbuild, which runs none of the project's code.
    hasStartedProcess ||= !String(new Error().stack).includes("esbuild");
  };
  holder[name] = new Proxy(holder[name], {
    apply: (target, self, words) => (note(), Reflect.apply(target, self, words)),
    construct: (target, words, subclass) => (note(), Reflect.construct(target, words, subclass)),
  });
}

let isConnected = false;

/** Starts to count, from zero. */
function start() {
  if (!isConnected) {
    isConnected = true;
    session.connect();
    ask("Profiler.enable");
    noteCallsOf(childProcess.ChildProcess.prototype, "spawn");
    for (const name of ["spawnSync", "execSync", "execFileSync"]) noteCallsOf(childProcess, name);
    noteCallsOf(threads, "Worker");
    syncBuiltinESMExports();
  }
  hasStartedProcess = false;
  ask("Profiler.startPreciseCoverage", { callCount: true, detailed: false });
}

/** @param {string} url @param {string} [folder] @returns {string} */
function pathOf(url, folder = ".") {
  return url.startsWith("file:") ? fileURLToPath(url) : path.resolve(folder, url.split("?")[0]);
}

/** @param {string} file @returns {string | undefined} */
function read(file) {
  try {
    return readFileSync(file, "utf8");
  } catch {
    return undefined;
  }
}

/** @param {string} file @param {string | undefined} url @returns {{map: SourceMap, paths: Map<string, string>} | undefined} */
function sourceMapOf(file, url) {
  if (!url) return undefined;
  const isInline = url.startsWith("data:");
  const place = isInline ? file : pathOf(url, path.dirname(file));
  const text = isInline ? Buffer.from(url.slice(url.indexOf(",") + 1), "base64").toString() : read(place);
  try {
    const payload = parse(text ?? "");
    const folder = pathOf(payload.sourceRoot || ".", path.dirname(place));
    const paths = new Map(payload.sources.map((/** @type {string} */ name) => [name, pathOf(name, folder)]));
    return { map: new SourceMap(payload), paths };
  } catch {
    return undefined;
  }
}

/**
 * @param {Coverage} coverage
 * @param {string} file
 * @param {Script} script
 * @param {import("node:inspector").Profiler.FunctionCoverage[]} functions
 */
function addScript(coverage, file, script, functions) {
  /** @type {string} */
  const code = ask("Debugger.getScriptSource", { scriptId: script.scriptId }).scriptSource;
  const mapped = sourceMapOf(file, script.sourceMapURL);
  if (!mapped) {
    // A wrapper on the first line leaves the lines where they were. Any other change does not.
    const at = code.indexOf(read(file)?.replace(/^\uFEFF?(#!.*)?/, "") ?? "\0");
    if (at < 0 || code.slice(0, at).includes("\n")) return void coverage.blind.push(file);
  }
  for (const source of mapped?.paths.values() ?? [file]) coverage.lines[source] ??= [];
  const ran = functions.filter(({ ranges }) => ranges[0].count > 0);
  const mapAt = mapped ? code.lastIndexOf("sourceMappingURL=") : -1;
  const offsets = ran.flatMap(({ functionName, ranges: [{ startOffset, endOffset }] }) => {
    const isModule = (!functionName && startOffset === 0 && endOffset >= code.length) || (mapAt >= 0 && endOffset > mapAt);
    // A function's start may lie above its name, on a decorator.
    return isModule ? [] : [startOffset, endOffset - 1];
  });
  let [line, lineStart, lineEnd] = [0, -script.startColumn, code.indexOf("\n")];
  for (const offset of offsets.sort((a, b) => a - b)) {
    while (lineEnd >= 0 && lineEnd < offset) [line, lineStart, lineEnd] = [line + 1, lineEnd + 1, code.indexOf("\n", lineEnd + 1)];
    /** @type {any} */
    const entry = mapped ? mapped.map.findEntry(line, offset - lineStart) : { originalLine: line };
    const source = mapped ? mapped.paths.get(entry.originalSource) : file;
    if (source) coverage.lines[source].push(entry.originalLine + 1);
  }
}

/** @param {object} report */
function write(report) {
  writeFileSync(path.join(REPORTS, `${randomUUID()}.json`), stringify(report));
}

/** Stops counting, and reports what ran as the work of one test file. @param {string} testFile */
function save(testFile) {
  const { result } = ask("Profiler.takePreciseCoverage");
  /** @type {Map<string, Script>} */
  const scripts = new Map();
  session.on("Debugger.scriptParsed", ({ params }) => scripts.set(params.scriptId, params));
  ask("Debugger.enable");
  /** @type {Coverage} */
  const coverage = { lines: {}, blind: [] };
  for (const { scriptId, url, functions } of result) {
    const script = scripts.get(scriptId);
    const isOurs = (url.startsWith("file:") || path.isAbsolute(url)) && !/[\\/]node_modules[\\/]/.test(url);
    if (script && isOurs) addScript(coverage, pathOf(url), script, functions);
  }
  session.removeAllListeners();
  ask("Debugger.disable");
  ask("Profiler.stopPreciseCoverage");
  write({ file: testFile, coverage });
  if (hasStartedProcess) doubt(testFile, null, "started a process");
}

/** @param {string} testFile @param {string | null} title Null for every test of the file. @param {string} why */
function doubt(testFile, title, why) {
  write({ file: testFile, doubt: { title, why } });
}

module.exports = { start, save, doubt };
