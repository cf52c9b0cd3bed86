// The process's switches, and its one way of talking to the user.

/**
 * Whether an environment variable such as `GIRDER_SKIP_DOWNLOAD` is on.
 * @param {string} name
 */
function isOn(name) {
  return !["", "0", "false"].includes((process.env[name] ?? "").trim().toLowerCase());
}

/**
 * Writes to stderr, since stdout is the protocol's.
 * @param {string} message
 */
function say(message) {
  console.error(`girder-mcp: ${message}`);
}

/** @param {unknown} error */
function messageOf(error) {
  // Node reports a host whose every address refused as an aggregate with no message of its own.
  const cause = error instanceof AggregateError ? error.errors[0] : error;
  return cause instanceof Error ? cause.message : String(cause);
}

module.exports = { isOn, messageOf, say };
