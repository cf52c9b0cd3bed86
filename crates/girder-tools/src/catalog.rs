//! The list of tools. An agent pays for every word of it in every conversation.

use serde_json::{Map, Value, json};
use strum::VariantNames;

use crate::ArgumentKind::{Choice, Flag, Integer, Text, Texts};
use crate::call::Call;
use crate::error::Outcome;
use crate::host::Errand;
use crate::question::Relation;
use crate::{Argument, ArgumentKind, Reply, ToolError, ToolSet, tools};

/// For the MCP server. Some clients keep only the first 250 characters.
pub const INSTRUCTIONS: &str = "Use Girder instead of grep and file reads to find or read a definition, list its \
    callers, see what a change breaks or pick the tests to run, in any of about 40 languages and formats. It \
    resolves names by scope and type and is never stale. Name a node as `name`, `Type.method`, `FILE::name`, \
    `FILE:LINE` or `FILE`. Certainty: must = proved; may = through dispatch; unknown = fits by name only. Lists take \
    limit (0 = all) and offset.";

pub struct Tool {
    pub name: &'static str,
    /// Its name on the command line. It may be a command with its subcommand.
    pub command: &'static str,
    pub description: &'static str,
    /// On the command line the first needs no flag.
    pub arguments: &'static [Argument],
    pub read_only: bool,
    pub(crate) run: Run,
}

pub(crate) enum Run {
    /// On one snapshot of one project.
    Graph(fn(&Call) -> Outcome<Reply>),
    /// On what the user keeps across projects.
    Host(fn(&Errand) -> Result<Reply, ToolError>),
}

impl Tool {
    /// Whether it may overwrite something for good. A note's earlier text stays in its history.
    pub fn is_destructive(&self) -> bool {
        !self.read_only && !self.command.starts_with("memory ")
    }

    /// Whether it answers about one project, and so needs one.
    pub fn needs_project(&self) -> bool {
        matches!(self.run, Run::Graph(_))
    }

    /// As a server with these sets offers it.
    pub fn input_schema(&self, sets: &[ToolSet]) -> Map<String, Value> {
        let property = |argument: &Argument| {
            let mut schema = argument.kind.schema();
            if ![LIMIT.name, OFFSET.name].contains(&argument.name) {
                schema["description"] = argument.description.into();
            }
            (argument.name.to_owned(), schema)
        };
        let mut schema = Map::new();
        schema.insert("type".into(), "object".into());
        let has_workspace =
            sets.contains(&ToolSet::Workspaces) && self.arguments.iter().all(|it| it.name != WORKSPACE.name);
        let arguments = self.arguments.iter().chain(has_workspace.then_some(&WORKSPACE));
        schema.insert("properties".into(), Value::Object(arguments.map(property).collect()));
        let required: Vec<&str> = self.arguments.iter().filter(|it| it.required).map(|it| it.name).collect();
        if !required.is_empty() {
            schema.insert("required".into(), json!(required));
        }
        schema
    }
}

/// The default tools.
pub fn catalog() -> &'static [Tool] {
    CATALOG
}

pub(crate) const fn optional(name: &'static str, kind: ArgumentKind, description: &'static str) -> Argument {
    Argument { name, kind, description, required: false }
}

pub(crate) const fn required(name: &'static str, description: &'static str) -> Argument {
    Argument { name, kind: Text, description, required: true }
}

const NODES: Argument = optional("nodes", Texts, "name, Type.method, FILE:LINE or FILE");
const INTENT: Argument = optional("intent", Text, "What the code does, if you lack its name");
const SINCE: Argument = optional("since", Text, "Git ref; default HEAD");
pub(crate) const WORKSPACE: Argument = optional("workspace", Text, "A name from manage_workspace");
pub(crate) const LIMIT: Argument = optional("limit", Integer, "How many to list; 0 for all");
pub(crate) const OFFSET: Argument = optional("offset", Integer, "How many to skip");

static CATALOG: &[Tool] = &[
    Tool {
        name: "get_source",
        command: "source",
        description: "Read definitions by name, with docs and line numbers. A file or large class gives its outline.",
        arguments: &[
            NODES,
            INTENT,
            optional("include_tests", Flag, "Add the nearest tests"),
            optional("from_line", Integer, "Full text from this line on"),
            LIMIT,
            OFFSET,
        ],
        read_only: true,
        run: Run::Graph(tools::source::run),
    },
    Tool {
        name: "find_definition",
        command: "def",
        description: "Where a name is defined, with its signature.",
        arguments: &[
            required("name", "name or Type.method"),
            optional("kind", Choice(tools::definition::KINDS), "Default all"),
            LIMIT,
            OFFSET,
        ],
        read_only: true,
        run: Run::Graph(tools::definition::run),
    },
    Tool {
        name: "search_code",
        command: "search",
        description: "Find definitions by words in their names, docs and bodies, or source lines by text or regex.",
        arguments: &[
            required("query", "Words, text or a regex"),
            optional("mode", Choice(&["symbols", "text", "regex"]), "Default symbols"),
            optional("regions", Texts, "Match only in: comment, doc_comment, string_literal, embedded"),
            optional("path", Text, "Folder, file or glob"),
            optional("language", Text, "Such as python"),
            optional("exclude_tests", Flag, "Leave out test code"),
            optional("semantics", Choice(&["auto", "off", "required"]), "Rank by meaning too"),
            LIMIT,
            OFFSET,
        ],
        read_only: true,
        run: Run::Graph(tools::search::run),
    },
    Tool {
        name: "ask_codebase",
        command: "ask",
        description: "Callers, references, impact and other relations, resolved by type, with the lines that show \
            them. Give a question, or relation and node.",
        arguments: &[
            optional("question", Text, "Such as: who calls Cart.total?"),
            optional("relation", Choice(Relation::VARIANTS), "What to list"),
            optional("node", Text, NODES.description),
            optional("to", Text, "Where a path ends"),
            optional("depth", Integer, "Steps to follow; 0 for all"),
            optional("explain", Flag, "Add the rule behind each edge"),
            LIMIT,
            OFFSET,
        ],
        read_only: true,
        run: Run::Graph(tools::ask::run),
    },
    Tool {
        name: "impacted_tests",
        command: "tests",
        description: "Tests that can reach the nodes, or else the git diff, likeliest first, with commands to run them.",
        arguments: &[
            NODES,
            SINCE,
            optional("scope", Choice(&["all", "observed"]), "observed needs `girder record`"),
            LIMIT,
            OFFSET,
        ],
        read_only: true,
        run: Run::Graph(tools::impacted::run),
    },
    Tool {
        name: "review_changes",
        command: "review",
        description: "Definitions added, removed, modified, renamed, moved or with a new signature since a git ref, \
            uncommitted work included.",
        arguments: &[SINCE, optional("full", Flag, "Add broken calls, users, untested"), LIMIT, OFFSET],
        read_only: true,
        run: Run::Graph(tools::review::run),
    },
    Tool {
        name: "orient",
        command: "orient",
        description: "Start here before changing code: its source, callers, callees, tests and impact in one call. \
            With no arguments, a map of the project.",
        arguments: &[
            NODES,
            INTENT,
            optional("depth", Integer, "Levels of callers and callees"),
            optional("detail", Choice(&["overview", "context", "full"]), "About 200, 600 or 1500 tokens"),
            optional("budget", Integer, "Tokens to spend"),
            LIMIT,
            OFFSET,
        ],
        read_only: true,
        run: Run::Graph(tools::orient::run),
    },
];
