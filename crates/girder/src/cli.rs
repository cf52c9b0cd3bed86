//! The grammar of the command line. To add a command, add a variant here and an arm in [`crate::commands`].

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use girder_tools::ToolSet;

use crate::exchange::{Export, Extract, Import};
use crate::tool_command::ToolCall;
use crate::{memory, service, workspaces};

const AFTER_HELP: &str = "\
Environment:
  GIRDER_HOME                 Where indexes, records, models and settings are kept [default: ~/.girder]
  GIRDER_MCP_TIMEOUT_SECONDS  The time limit of one tool call [default: 120]

Exit status:
  0 done, 1 internal fault, 2 usage, 3 the tool's error, 4 not ready, 5 tests failed, 124 timed out, 130 interrupted";

#[derive(Parser)]
#[command(version, about, after_help = AFTER_HELP)]
pub(crate) struct Cli {
    /// The project's root [default: the enclosing git work tree, else the current folder]
    #[arg(short = 'C', value_name = "PATH", global = true, display_order = 100)]
    pub(crate) root: Option<PathBuf>,

    /// Print the answer, or the error, as one line of JSON
    #[arg(long, global = true, display_order = 101)]
    pub(crate) json: bool,

    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    #[command(flatten)]
    Catalog(ToolCall),
    /// Serve the tools over MCP on stdin and stdout
    Mcp {
        /// The project's root
        path: Option<PathBuf>,
        /// Update the index as files change, which makes calls quicker and keeps the hooks' view fresh
        #[arg(long)]
        watch: bool,
        /// Leave the work to the service, which is started when it is needed
        #[arg(long)]
        shared: bool,
        #[command(flatten)]
        sets: Sets,
    },
    /// Build or refresh the index now; every other command does so when it has to
    Index {
        /// The project's root
        path: Option<PathBuf>,
        /// Parse every file again
        #[arg(long)]
        force: bool,
        /// Keep running, and update the index as files change
        #[arg(long)]
        watch: bool,
        /// Show the time that each phase took
        #[arg(long)]
        timings: bool,
    },
    /// Show what is indexed, and what was left out and why
    Status,
    /// List the languages and formats, with how deeply each is read
    Languages,
    /// Run the tests with coverage and keep which code each one ran, for `tests --scope observed`
    Record(Record),
    /// Choose a model for searching by meaning, or show the choice
    Embeddings {
        #[command(subcommand)]
        provider: Option<Provider>,
    },
    /// Call a tool by its MCP name, with arguments in JSON
    Tool {
        /// A name from `girder tools list`
        name: String,
        #[command(flatten)]
        params: Params,
    },
    /// List the tools, show their schemas, or run many calls
    #[command(subcommand)]
    Tools(Tools),
    /// Write the graph for other programs
    #[command(subcommand)]
    Export(Export),
    /// Take a compiler's answers for the calls that Girder cannot resolve
    #[command(subcommand)]
    Import(Import),
    /// Keep the graph in an SQLite database of your own
    #[command(subcommand)]
    Extract(Extract),
    /// Keep a list of checkouts, for tools to name and for `impact` to cross
    #[command(subcommand)]
    Workspace(workspaces::Action),
    /// Run one process for many clients, with MCP over HTTP and the dashboard
    #[command(subcommand)]
    Service(service::Action),
    /// Show the workspaces in a browser, starting the service if need be
    Dashboard {
        /// Only print the address
        #[arg(long)]
        no_open: bool,
    },
    /// Notes that all your agents share, and a persona for them
    #[command(subcommand)]
    Memory(memory::Action),
    /// Show each tool's calls, latency and bytes returned, as counted on this machine
    Stats {
        /// Forget the counts
        #[arg(long)]
        reset: bool,
    },
    /// Add Girder to every coding agent found on this machine
    Setup(Setup),
    /// Start the server and hooks as each agent would, and say what is wrong
    Doctor(AgentChoice),
    /// Print the script that completes Girder's commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Read an agent's hook event on stdin, and print advice for its model; always exits 0
    Hook {
        #[arg(allow_hyphen_values = true, trailing_var_arg = true, hide = true)]
        arguments: Vec<std::ffi::OsString>,
    },
}

#[derive(Args, Default)]
pub(crate) struct Sets {
    /// Add these sets of tools, separated by commas
    #[arg(long, value_name = "SETS", value_delimiter = ',', value_parser = PossibleValuesParser::new(ToolSet::NAMES).try_map(|name| name.parse::<ToolSet>()))]
    pub(crate) tools: Vec<ToolSet>,
}

#[derive(Args)]
pub(crate) struct Setup {
    /// The project for Claude Desktop to serve; other agents need none
    pub(crate) path: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) choice: AgentChoice,
    /// Print the changes as a diff, and write nothing
    #[arg(long)]
    pub(crate) dry_run: bool,
    /// Remove what setup added
    #[arg(long)]
    pub(crate) uninstall: bool,
    /// Also replace or remove entries that setup wrote and you then changed
    #[arg(long)]
    pub(crate) force: bool,
    /// Let Claude Code call the read-only tools without asking
    #[arg(long, conflicts_with = "uninstall")]
    pub(crate) allow_tools: bool,
    /// Have the servers watch for changes, and not check every file on each call
    #[arg(long, conflicts_with = "uninstall")]
    pub(crate) watch: bool,
    /// Have the servers share one service
    #[arg(long, conflicts_with = "uninstall")]
    pub(crate) shared: bool,
    #[command(flatten)]
    pub(crate) sets: Sets,
    /// Also install the skills, for Claude Code and Codex
    #[arg(long)]
    pub(crate) skills: bool,
}

#[derive(Args)]
pub(crate) struct Record {
    /// Only these runners, separated by commas [default: all that have tests here]
    #[arg(long = "runner", value_name = "NAMES", value_delimiter = ',', value_parser = PossibleValuesParser::new(girder_tools::runners()))]
    pub(crate) runners: Vec<String>,
    /// Delete the record, and run nothing
    #[arg(long, conflicts_with_all = ["runners", "arguments"])]
    pub(crate) forget: bool,
    /// Arguments for the test runner
    #[arg(last = true)]
    pub(crate) arguments: Vec<String>,
}

#[derive(Clone, Subcommand)]
pub(crate) enum Provider {
    /// Run a sentence-transformer on this machine, downloading it once
    Local {
        /// A name on the Hugging Face hub, or a folder
        #[arg(default_value = girder_tools::DEFAULT_MODEL)]
        model: String,
    },
    /// Use an OpenAI-compatible endpoint, which is sent queries and words from your code
    Openai {
        /// The base of the API, such as https://api.openai.com/v1
        #[arg(long)]
        url: String,
        /// The model's name there
        #[arg(long)]
        model: String,
        /// The environment variable that holds the key
        #[arg(long, value_name = "NAME", default_value = girder_tools::DEFAULT_KEY_VARIABLE)]
        key_env: String,
    },
    /// Search by words alone, as is the default
    None,
}

#[derive(Args)]
pub(crate) struct AgentChoice {
    /// Only these agents, separated by commas
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = PossibleValuesParser::new(girder_setup::agent_ids()))]
    pub(crate) agents: Vec<String>,
}

#[derive(Args)]
#[group(multiple = false)]
pub(crate) struct Params {
    /// The arguments, as a JSON object
    #[arg(long = "params", value_name = "JSON")]
    pub(crate) inline: Option<String>,
    /// Read the arguments from a file
    #[arg(long = "params-file", value_name = "FILE")]
    pub(crate) file: Option<PathBuf>,
    /// Read the arguments from stdin
    #[arg(long = "params-stdin")]
    pub(crate) stdin: bool,
}

#[derive(Subcommand)]
pub(crate) enum Tools {
    /// List the tools that a server offers
    List(Sets),
    /// Print the JSON Schema of a tool's arguments
    Schema {
        /// A name from `girder tools list`
        name: String,
        #[command(flatten)]
        sets: Sets,
    },
    /// Run lines of {"tool", "params"} in one process, and print a line of JSON for each
    Replay {
        /// The file of calls; `-` is stdin
        #[arg(long, value_name = "FILE")]
        input: PathBuf,
    },
}
