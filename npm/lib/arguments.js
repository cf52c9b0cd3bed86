// Turns the launcher's arguments into the binary's.

/** The commands in `girder --help`. */
const COMMANDS = [
  ...["source", "def", "search", "ask", "tests", "review", "orient"],
  ...["mcp", "index", "status", "record", "tool", "tools", "export", "setup", "doctor", "hook", "completions"],
  ...["edit", "rename", "patterns", "import", "extract", "workspace", "service", "dashboard", "stats", "memory"],
  ...["embeddings", "languages", "help"],
];
const STANDALONE_FLAGS = ["-h", "--help", "-V", "--version", "--identify"];

/**
 * The first word that is not one of the options that may come before a command.
 * @param {string[]} words
 */
function firstWord(words) {
  let index = 0;
  while (words[index] === "--json" || words[index]?.startsWith("-C")) index += words[index] === "-C" ? 2 : 1;
  return words[index];
}

/**
 * Words that name no command are arguments of `mcp`.
 * @param {string[]} words
 */
function invocation(words) {
  const first = firstWord(words);
  const isCommand = COMMANDS.includes(first) || STANDALONE_FLAGS.includes(first);
  return isCommand ? { command: first, words } : { command: "mcp", words: ["mcp", ...words] };
}

module.exports = { COMMANDS, invocation };
