// The dashboard's pages. The part of the address after `#` says which is shown.

import { address, html, shortName, table } from "./elements.js";
import { picture } from "./picture.js";

/**
 * @typedef {import("../../../../../npm/index.js").Hit} Hit
 * @typedef {import("../../../../../npm/index.js").Change} Change
 * @typedef {{workspace: string, names: string[], asked: URLSearchParams}} Visit
 * @typedef {import("./elements.js").Child} Child
 */

const CERTAINTIES = { must: "proved", may: "dispatched", unknown: "unknown", external: "outside" };
const PAGE_ROWS = 50;
const token = new URLSearchParams(location.search).get("token");

/**
 * @param {string} view
 * @param {string} workspace
 * @param {object} params
 */
async function ask(view, workspace = "", params = {}) {
  const query = new URLSearchParams(workspace ? { workspace } : {});
  const request = { method: "POST", headers: { Authorization: `Bearer ${token}` }, body: JSON.stringify(params) };
  const response = await fetch(`/dashboard/${view}?${query}`, request).catch(() => null);
  if (!response || response.status === 401) throw new Error("The service has stopped or restarted. Run `girder dashboard` again.");
  const { result, error } = await response.json();
  if (error) throw new Error(error.message);
  return result;
}

/** @param {Error} error */
const failure = (error) => html("p", { class: "bad", role: "alert" }, error.message);
/** @param {Child[]} children */
const faint = (...children) => html("p", { class: "faint" }, ...children);
/** @param {string} certainty */
const swatch = (certainty) => html("span", { class: `swatch ${certainty}` });

/**
 * @param {string} workspace
 * @param {{node: string, file: string}} place
 */
function link(workspace, place) {
  return html("a", { href: address({ view: "node", workspace, node: place.node }) }, html("code", {}, shortName(place)));
}

/**
 * @param {Visit} visit
 * @param {{total: number, offset: number}} page
 */
function paging({ asked }, { total, offset }) {
  /** @type {(label: string, to: number) => Child} */
  const step = (label, to) => to >= 0 && to < total && html("a", { href: address({ ...Object.fromEntries(asked), offset: `${to}` }) }, label);
  const shown = `${offset + 1} to ${Math.min(offset + PAGE_ROWS, total)} of ${total}`;
  return total > PAGE_ROWS && faint(shown, step(" Previous", offset - PAGE_ROWS), step(" Next", offset + PAGE_ROWS));
}

/** @param {Record<string, number>} calls */
function certaintyBar(calls) {
  const total = Object.values(calls).reduce((sum, count) => sum + count, 0);
  const [bar, legend] = [html("div", { class: "bar" }), html("div", { class: "legend" })];
  for (const [certainty, word] of Object.entries(CERTAINTIES).filter(([certainty]) => calls[certainty])) {
    bar.appendChild(html("div", { class: certainty })).style.flex = `${calls[certainty]}`;
    legend.append(html("span", {}, swatch(certainty), `${word} ${((100 * calls[certainty]) / total).toFixed(1)}%`));
  }
  return html("div", {}, html("h3", {}, "Certainty of ", total, " calls"), bar, legend);
}

/** @param {string} name */
async function health(name) {
  const status = await ask("health", name);
  const languages = Object.entries(status.languages).sort((a, b) => b[1] - a[1]);
  /** @type {{file: string, reason?: string, lines?: number[]}[]} */
  const gaps = [...status.skipped, ...status.broken_manifests, ...status.partly_parsed];
  const rows = gaps.slice(0, 500).map(({ file, reason, lines }) => [html("code", {}, file), reason ?? `partly parsed, from line ${lines?.[0]}`]);
  /** @type {(title: string, names: string[]) => Child} */
  const related = (title, names) => names.length > 0 && ` ${title} ${names.join(", ")}.`;
  return [
    faint(status.root),
    html("p", {}, status.files, " files, ", status.definitions, " definitions.", related("Depends on", status.depends_on), related("Used by", status.dependents)),
    ...status.warnings.map((/** @type {string} */ warning) => failure(new Error(warning))),
    html(
      "div",
      { class: "columns" },
      certaintyBar(status.calls),
      html("div", {}, html("h3", {}, "Files by language"), languages.map(([language, files]) => `${language} ${files}`).join(" · ")),
    ),
    gaps.length > 0
      ? html("details", {}, html("summary", {}, "Skipped or partly read: ", gaps.length), table(["File", "Why"], rows), gaps.length > rows.length && faint("`girder status` lists the rest."))
      : faint("Nothing was skipped."),
  ];
}

/** @type {Record<string, (visit: Visit) => Promise<Child[]>>} */
const VIEWS = {
  async overview({ names }) {
    const cards = names.map((name) => {
      const [heading, waiting] = [html("h2", {}, name), faint("Reading…")];
      health(name).then(
        (parts) => waiting.replaceWith(...parts),
        (error) => waiting.replaceWith(failure(error)),
      );
      return html("section", {}, heading, waiting);
    });
    return [html("h1", {}, "Workspaces"), ...cards, !names.length && faint("None is open. Add one with `girder workspace open PATH`.")];
  },

  async search(visit) {
    const [query, offset] = [visit.asked.get("query") ?? "", Number(visit.asked.get("offset"))];
    const result = await ask("search_code", visit.workspace, { query, limit: PAGE_ROWS, offset });
    const rows = result.hits.map((/** @type {Hit} */ hit) => [link(visit.workspace, hit), hit.kind, faint(`${hit.file}:${hit.line}`), html("code", {}, hit.signature)]);
    const list = rows.length ? table(["Definition", "Kind", "Where", "Signature"], rows) : faint("Nothing matches.");
    return [html("h1", {}, `Search for “${query}”`), html("section", {}, list, paging(visit, result), ...result.notes.map((/** @type {string} */ note) => faint(note)))];
  },

  async node({ workspace, asked }) {
    const node = asked.get("node") ?? "";
    const [{ sources }, neighbours] = await Promise.all([ask("get_source", workspace, { nodes: [node] }), ask("neighbours", workspace, { node })]);
    const [source] = sources;
    const listing = html("pre", {});
    source.source.split("\n").forEach((/** @type {string} */ line, /** @type {number} */ index) => {
      listing.append(source.outline ? "" : html("span", {}, `${source.first_line + index}`), `${line}\n`);
    });
    const legend = Object.entries(CERTAINTIES).slice(0, 3).map(([certainty, word]) => html("span", {}, swatch(certainty), word));
    const omitted = neighbours.omitted > 0 && html("span", { class: "faint" }, neighbours.omitted, " more are not drawn; `girder ask` lists all");
    return [
      html("h1", {}, shortName(source)),
      faint(`${source.kind} in `, html("a", { href: address({ view: "node", workspace, node: source.file }) }, source.file), `, line ${source.line}`),
      html("section", {}, picture(workspace, neighbours), html("div", { class: "legend" }, ...legend, omitted)),
      html("section", {}, html("h2", {}, source.outline ? "Outline" : "Source"), listing, source.truncated && faint("The rest is cut.")),
    ];
  },

  async review(visit) {
    const result = await ask("review_changes", visit.workspace, { full: true, limit: PAGE_ROWS, offset: Number(visit.asked.get("offset")) });
    const rows = result.changes.map((/** @type {Change} */ change) => {
      const broken = [...(change.dangling ?? []), ...(change.misfits ?? [])].map(({ file, line }) => `${file}:${line}`);
      const name = change.change === "removed" ? html("code", {}, shortName(change)) : link(visit.workspace, change);
      const from = change.from ? ` from ${change.from.node}` : "";
      return [change.change + from, name, faint(`${change.file}:${change.line}`), change.tested, html("span", { class: "bad" }, broken.join("\n"))];
    });
    const list = rows.length ? table(["Change", "Definition", "Where", "Reached by tests", "May break"], rows) : faint("No definition has changed.");
    const others = result.other_files.length > 0 && faint(`Other files: ${result.other_files.join(", ")}`);
    const notes = result.notes.map((/** @type {string} */ note) => faint(note));
    return [html("h1", {}, `Changes in ${visit.workspace}`), faint("The working tree against HEAD"), html("section", {}, list, paging(visit, result), others, ...notes)];
  },

  async usage() {
    /** @type {{tools: Record<string, number>[]}} */
    const { tools } = await ask("stats");
    /** @param {number} ms */
    const rounded = (ms) => Math.round(ms * 10) / 10;
    const rows = tools.map((it) => [it.tool, it.calls, it.errors, rounded(it.median_ms), rounded(it.p95_ms), it.bytes, it.source_bytes]);
    const headings = ["Tool", "Calls", "Errors", "Median ms", "95th percentile ms", "Bytes returned", "Bytes of their files"];
    return [html("h1", {}, "Usage"), faint("Recent calls on this machine, in all projects"), html("section", {}, rows.length ? table(headings, rows) : faint("No calls are recorded."))];
  },
};

/**
 * @param {string} view
 * @param {Visit} visit
 */
function menu(view, { workspace, names, asked }) {
  const tabs = Object.entries({ overview: "Workspaces", review: "Review", usage: "Usage" }).map(([to, label]) =>
    html("a", { href: address({ view: to, workspace }), ...(to === view && { "aria-current": "page" }) }, label),
  );
  const choice = html("select", { "aria-label": "Workspace" }, ...names.map((name) => html("option", { value: name }, name)));
  const query = html("input", { type: "search", "aria-label": "Search", placeholder: "Search by name or description", value: asked.get("query") ?? "" });
  const form = html("form", {}, choice, query);
  choice.value = workspace;
  choice.onchange = () => (location.hash = address({ view: view === "node" ? "overview" : view, workspace: choice.value, query: query.value }));
  form.onsubmit = (event) => {
    event.preventDefault();
    if (query.value.trim()) location.hash = address({ view: "search", workspace: choice.value, query: query.value });
  };
  return [html("strong", {}, "Girder"), html("nav", {}, ...tabs), form];
}

async function show() {
  const [hash, main] = [location.hash, /** @type {HTMLElement} */ (document.querySelector("main"))];
  const asked = new URLSearchParams(hash.slice(1));
  const view = Object.keys(VIEWS).find((name) => name === asked.get("view")) ?? "overview";
  main.replaceChildren(faint("Reading…"));
  const render = async () => {
    const names = (await ask("workspaces")).workspaces.map((/** @type {{name: string}} */ it) => it.name);
    const visit = { workspace: asked.get("workspace") || (names[0] ?? ""), names, asked };
    document.querySelector("header")?.replaceChildren(...menu(view, visit));
    return VIEWS[view](visit);
  };
  const parts = await render().catch((error) => [failure(error)]);
  // A later page may have been asked for meanwhile.
  if (hash === location.hash) main.replaceChildren(html("div", {}, ...parts));
}

addEventListener("hashchange", show);
show();
