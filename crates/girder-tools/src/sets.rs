//! The tools that a server offers only when it is asked to.

use girder_edit::Occurrence;
use girder_lang::PatternKind;
use girder_memory::SearchMode;
use strum::{IntoEnumIterator, VariantNames};

use crate::ArgumentKind::{Choice, Code, Flag, Integer, Switch, Text, Texts};
use crate::catalog::{LIMIT, OFFSET, Run, WORKSPACE, optional, required};
use crate::{Argument, Tool, ToolError, catalog, memory, tools, workspaces};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumIter,
    strum::EnumString,
    strum::VariantNames,
    strum::VariantArray,
    serde::Serialize,
    serde::Deserialize,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ToolSet {
    Edit,
    Patterns,
    Workspaces,
    Memory,
}

impl ToolSet {
    pub const NAMES: &[&str] = <Self as VariantNames>::VARIANTS;
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

    pub fn tools(self) -> &'static [Tool] {
        match self {
            Self::Edit => EDIT,
            Self::Patterns => PATTERNS,
            Self::Workspaces => WORKSPACES,
            Self::Memory => MEMORY,
        }
    }
}

/// The default tools, then those of some sets.
pub fn tools_with(sets: &[ToolSet]) -> impl Iterator<Item = &'static Tool> {
    catalog().iter().chain(ToolSet::iter().filter(|set| sets.contains(set)).flat_map(ToolSet::tools))
}

pub fn all_tools() -> impl Iterator<Item = &'static Tool> {
    catalog().iter().chain(ToolSet::iter().flat_map(ToolSet::tools))
}

/// Among the tools of some sets, or with none given, of all.
pub fn find_tool(name: &str, sets: Option<&[ToolSet]>) -> Result<&'static Tool, ToolError> {
    let offered: Vec<&Tool> = sets.map_or_else(|| all_tools().collect(), |sets| tools_with(sets).collect());
    offered.iter().copied().find(|tool| tool.name == name).ok_or_else(|| {
        let names: Vec<_> = offered.iter().map(|tool| tool.name).collect();
        ToolError::invalid(match ToolSet::iter().find(|set| set.tools().iter().any(|tool| tool.name == name)) {
            Some(set) => format!("`{name}` is offered only by a server that is started with `--tools {set}`"),
            None => format!("there is no tool named `{name}`; pass one of {}", names.join(", ")),
        })
    })
}

const DRY_RUN: Argument = optional("dry_run", Switch, "Default true: show the diff and write nothing");

static EDIT: &[Tool] = &[
    Tool {
        name: "edit_file",
        command: "edit",
        description: "Replace a text or one definition in a file, without reading it first. old_text is matched \
            exactly, then ignoring indentation, then within a few characters. New syntax errors are refused.",
        arguments: &[
            optional("file", Text, "Path from the root; not needed with node"),
            optional("old_text", Code, "The text to replace"),
            Argument { required: true, ..optional("new_text", Code, "Empty to delete") },
            optional("node", Text, "Instead of old_text: a definition, with its docs and decorators"),
            optional("occurrence", Choice(Occurrence::VARIANTS), "Which, if several match"),
            DRY_RUN,
        ],
        read_only: false,
        run: Run::Graph(tools::edit::run),
    },
    Tool {
        name: "rename_symbol",
        command: "rename",
        description: "Rename a definition with its proved references, imports and overrides, in all files or none. \
            Lists the places that it cannot prove and leaves them. Refuses a name that collides or captures.",
        arguments: &[
            required("node", "name, Type.method or FILE:LINE"),
            required("new_name", "The name alone"),
            DRY_RUN,
            optional("force", Flag, "Also if outside code may call it by name"),
            LIMIT,
            OFFSET,
        ],
        read_only: false,
        run: Run::Graph(tools::rename::run),
    },
];

static PATTERNS: &[Tool] = &[Tool {
    name: "patterns",
    command: "patterns",
    description: "HTTP routes with their handlers, HTTP requests with their routes, SQL statements, environment reads \
        and TODO markers. `list` gives each pattern's fields.",
    arguments: &[
        optional("operation", Choice(&["list", "search", "summary"]), "Default search, or list with no arguments"),
        optional("id", Choice(PatternKind::VARIANTS), "Only this pattern"),
        optional("path", Text, "Folder, file or glob"),
        optional("language", Text, "Such as python"),
        optional("where", Texts, "field=value, where * is any text"),
        optional("by", Choice(&["pattern", "file", "folder"]), "What a summary counts by"),
        LIMIT,
        OFFSET,
    ],
    read_only: true,
    run: Run::Graph(tools::patterns::run),
}];

static WORKSPACES: &[Tool] = &[Tool {
    name: "manage_workspace",
    command: "workspace OPERATION",
    description: "The checkouts that the user has opened, which any tool takes as `workspace` and which `impact` \
        crosses. Only the user can add one, with `girder workspace open`.",
    arguments: &[
        optional("operation", Choice(&["list", "open", "refresh", "rebuild", "health", "remove"]), "Default list"),
        WORKSPACE,
    ],
    read_only: false,
    run: Run::Host(workspaces::manage),
}];

static MEMORY: &[Tool] = &[
    Tool {
        name: "memory_search",
        command: "memory search",
        description: "Search the user's notes, which all their agents share, before you ask for what they may have said.",
        arguments: &[
            required("query", "Words in any language"),
            optional("mode", Choice(SearchMode::VARIANTS), "By words, by meaning or both"),
            LIMIT,
            OFFSET,
        ],
        read_only: true,
        run: Run::Host(memory::search),
    },
    Tool {
        name: "memory_read",
        command: "memory read",
        description: "Read one of the user's notes, with whether the code that it is pinned to has changed since.",
        arguments: &[required("page", "Its name, or `log`"), optional("offset", Integer, "Lines to skip")],
        read_only: true,
        run: Run::Host(memory::read),
    },
    Tool {
        name: "memory_list",
        command: "memory list",
        description: "List the user's notes, the newest first, with any that are old or have broken links.",
        arguments: &[LIMIT, OFFSET],
        read_only: true,
        run: Run::Host(memory::list),
    },
    Tool {
        name: "memory_ingest",
        command: "memory ingest",
        description: "Save a decision, preference or hard-won fact for later runs and other agents. It replaces the \
            page's text, so read an existing page first. Never include secrets.",
        arguments: &[
            required("page", "A name in kebab-case"),
            optional("title", Text, "One line"),
            Argument { required: true, ..optional("content", Code, "Markdown; link to pages with [[name]]") },
            optional("pins", Texts, "The definitions that it is about: name, Type.method or FILE:LINE"),
            optional("status", Text, "Default active; or such as superseded"),
        ],
        read_only: false,
        run: Run::Host(memory::ingest),
    },
    Tool {
        name: "correct_voice",
        command: "memory correct",
        description: "Save the user's own correction of how you speak, for all their agents.",
        arguments: &[required("correction", "One short rule")],
        read_only: false,
        run: Run::Host(memory::correct_voice),
    },
    Tool {
        name: "get_core",
        command: "memory core",
        description: "The user's persona for you and their corrections, unless your instructions have them already.",
        arguments: &[],
        read_only: true,
        run: Run::Host(memory::core),
    },
    Tool {
        name: "memory_maintenance",
        command: "memory maintenance",
        description: "Commit notes edited by hand, follow moved pins, and list old notes, broken links and changed pins.",
        arguments: &[LIMIT, OFFSET],
        read_only: false,
        run: Run::Host(memory::maintenance),
    },
];
