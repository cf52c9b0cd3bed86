//! One subcommand for each tool of the catalog.

use clap::builder::PossibleValuesParser;
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command, FromArgMatches, Subcommand, value_parser};
use girder_tools::{Argument, ArgumentKind, Tool, all_tools};
use serde_json::{Map, Value};

use crate::test_run::TestAction;

/// A tool's subcommand, read into the arguments that an MCP client would send. It is at the top, or under `memory`.
pub(crate) struct ToolCall<const UNDER_MEMORY: bool = false> {
    pub(crate) tool: &'static Tool,
    pub(crate) params: Value,
    pub(crate) test_action: Option<TestAction>,
}

/// The ids of a tool's first arguments when they are given without their flags.
const POSITIONALS: [&str; 2] = ["first", "second"];
/// Turns `dry_run` off.
const APPLY: &str = "apply";

/// The flags that `girder tests` has beside its tool's arguments.
const TEST_FLAGS: [(&str, TestAction, &str); 2] = [
    ("quiet", TestAction::List, "Print only the tests' names, one a line; all of them unless --limit is given"),
    ("run", TestAction::Run, "Run the tests, all of them unless --limit is given; exits 5 if they fail"),
];

impl<const UNDER_MEMORY: bool> Subcommand for ToolCall<UNDER_MEMORY> {
    fn augment_subcommands(parent: Command) -> Command {
        parent.subcommands(with_commands(UNDER_MEMORY).map(subcommand))
    }

    fn augment_subcommands_for_update(parent: Command) -> Command {
        Self::augment_subcommands(parent)
    }

    fn has_subcommand(name: &str) -> bool {
        with_commands(UNDER_MEMORY).any(|(own, _)| own == name)
    }
}

impl<const UNDER_MEMORY: bool> FromArgMatches for ToolCall<UNDER_MEMORY> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let (tool, matches) = with_commands(UNDER_MEMORY)
            .find_map(|(name, tool)| Some((tool, matches.subcommand_matches(name)?)))
            .ok_or_else(|| clap::Error::new(ErrorKind::InvalidSubcommand))?;
        let mut params = Map::new();
        for (position, argument) in tool.arguments.iter().enumerate() {
            let given = POSITIONALS[..positionals(tool)].get(position).filter(|id| matches.contains_id(id));
            let id = given.copied().unwrap_or(argument.name);
            params.extend(value(argument, id, matches).map(|value| (argument.name.to_owned(), value)));
        }
        let flag = test_flags(tool).iter().find(|(name, ..)| matches.get_flag(name));
        Ok(Self { tool, params: params.into(), test_action: flag.map(|&(_, action, _)| action) })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

/// Each tool with its subcommand's name.
fn with_commands(under_memory: bool) -> impl Iterator<Item = (&'static str, &'static Tool)> {
    all_tools().filter_map(move |tool| match tool.command.split_once(' ') {
        None => (!under_memory).then_some((tool.command, tool)),
        Some((parent, name)) => (under_memory && parent == "memory").then_some((name, tool)),
    })
}

/// The first sentence of a tool's description.
pub(crate) fn summary(tool: &Tool) -> &'static str {
    tool.description.split_once(". ").map_or(tool.description, |(first, _)| first).trim_end_matches('.')
}

fn subcommand((name, tool): (&'static str, &'static Tool)) -> Command {
    let command = Command::new(name).about(summary(tool)).long_about(tool.description);
    let (first, rest) = tool.arguments.split_at(positionals(tool));
    // Messages name arguments, so these also answer to their flags.
    let both = first.iter().zip(POSITIONALS).flat_map(|(argument, id)| {
        [positional(argument, id, first.len() == 1), option(argument).required(false).hide(true).conflicts_with(id)]
    });
    let apply =
        Arg::new(APPLY).long(APPLY).help("Write the change; the same as --dry-run false").action(ArgAction::SetTrue);
    let apply = rest.iter().find(|it| it.kind == ArgumentKind::Switch).map(|it| apply.conflicts_with(it.name));
    let flags = test_flags(tool).iter();
    let flags =
        flags.map(|&(name, _, help)| Arg::new(name).long(name).help(help).action(ArgAction::SetTrue).group("action"));
    command.args(both).args(rest.iter().map(option)).args(apply).args(flags)
}

/// How many arguments need no flag. Where the first is one word, a second word is the second.
fn positionals(tool: &Tool) -> usize {
    match tool.arguments {
        [first, second, ..] if second.required || matches!(first.kind, ArgumentKind::Choice(_)) => 2,
        [first, ..] if first.kind == ArgumentKind::Integer => 0,
        all => all.len().min(1),
    }
}

fn test_flags(tool: &Tool) -> &'static [(&'static str, TestAction, &'static str)] {
    if tool.command == "tests" { &TEST_FLAGS } else { &[] }
}

fn positional(argument: &Argument, id: &'static str, is_alone: bool) -> Arg {
    let arg = typed(argument, id);
    // A question needs no quotes: its words are joined again.
    if argument.kind == ArgumentKind::Text && is_alone { arg.action(ArgAction::Append) } else { arg }
}

fn option(argument: &Argument) -> Arg {
    typed(argument, argument.name).long(argument.name.replace('_', "-"))
}

fn typed(argument: &Argument, id: &'static str) -> Arg {
    let arg = Arg::new(id).help(argument.description).required(argument.required);
    let arg = match argument.kind {
        ArgumentKind::Flag => return arg.action(ArgAction::SetTrue),
        ArgumentKind::Switch => arg.value_parser(value_parser!(bool)).num_args(0..=1).default_missing_value("true"),
        ArgumentKind::Text => arg,
        ArgumentKind::Code => arg.allow_hyphen_values(true),
        ArgumentKind::Texts => arg.action(ArgAction::Append),
        ArgumentKind::Integer => arg.value_parser(value_parser!(u64)).allow_negative_numbers(true),
        ArgumentKind::Choice(choices) => arg.value_parser(PossibleValuesParser::new(choices)),
    };
    arg.value_name(argument.name.to_uppercase())
}

fn value(argument: &Argument, id: &str, matches: &ArgMatches) -> Option<Value> {
    let words = || matches.get_many::<String>(id).map(|words| words.map(String::as_str).collect::<Vec<_>>());
    match argument.kind {
        ArgumentKind::Flag => matches.get_flag(id).then_some(true.into()),
        ArgumentKind::Switch if matches.get_flag(APPLY) => Some(false.into()),
        ArgumentKind::Switch => matches.get_one::<bool>(id).map(|&is_on| is_on.into()),
        ArgumentKind::Integer => matches.get_one::<u64>(id).map(|&number| number.into()),
        ArgumentKind::Texts => words().map(Value::from),
        ArgumentKind::Text | ArgumentKind::Code | ArgumentKind::Choice(_) => {
            words().map(|words| words.join(" ").into())
        }
    }
}
