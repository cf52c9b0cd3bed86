// The Node API. `index.d.ts` documents it.

const { fileURLToPath } = require("node:url");

const { addon } = require("./addon.js");

/**
 * @param {string} code
 * @param {string} message
 */
function toolError(code, message) {
  return Object.assign(new Error(message), { code });
}

/** @type {typeof import("../index.js").open} */
function open(root) {
  const path = root instanceof URL ? fileURLToPath(root) : root;
  if (typeof path !== "string" || path === "") throw toolError("invalid_argument", "open() takes a project's folder");
  const project = new (addon().Project)(path);

  /**
   * @param {string} name
   * @returns {(params?: object) => Promise<any>}
   */
  function tool(name) {
    return async (params = {}) => {
      const envelope = JSON.parse(await project.call(name, JSON.stringify(params)));
      if (!envelope.ok) throw toolError(envelope.error.code, envelope.error.message);
      return envelope.result;
    };
  }

  return Object.freeze({
    root: project.root,
    getSource: tool("get_source"),
    findDefinition: tool("find_definition"),
    searchCode: tool("search_code"),
    askCodebase: tool("ask_codebase"),
    impactedTests: tool("impacted_tests"),
    reviewChanges: tool("review_changes"),
    orient: tool("orient"),
  });
}

module.exports = { open };
