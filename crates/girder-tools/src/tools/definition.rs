//! `find_definition`.

use girder_model::DefKind;
use girder_query::Node;
use serde::Serialize;

use crate::call::Call;
use crate::error::Outcome;
use crate::reply::{Page, Report};
use crate::views::{Declared, Place, by_file, lines, some};
use crate::{ErrorCode, Reply, ToolError};

pub(crate) const KINDS: &[&str] = &["all", "function", "method", "type", "value", "module", "test"];

#[derive(Serialize)]
struct Definitions {
    definitions: Vec<Declared>,
    #[serde(flatten)]
    page: Page,
    notes: Vec<String>,
}

pub(crate) fn run(call: &Call) -> Outcome<Reply> {
    let name = call.arguments.text("name").unwrap_or_default();
    let kind = call.arguments.text("kind").unwrap_or("all");
    let all = call.graph.find_all(name, call.control)?;
    let (found, others): (Vec<_>, Vec<_>) = all.into_iter().partition(|&id| is_of_kind(call.graph.node(id), kind));
    if found.is_empty() {
        let others =
            others.into_iter().map(|id| call.place(id)).map(|Place { node, kind, .. }| format!("{node} ({kind})"));
        let message = format!("no {kind} is named `{name}`; without `kind` it names {}", some(others, 5));
        let message = [vec![message], call.gaps(Some(name))].concat().join("\n");
        return Err(ToolError::new(ErrorCode::NotFound, message).into());
    }
    let (shown, page) = call.page(&found, 20);
    let definitions = shown.iter().map(|&id| Declared::of(call, id)).collect::<Outcome<_>>()?;
    Ok(Reply::new(Definitions { definitions, page, notes: Vec::from_iter(call.partly_parsed()) }))
}

fn is_of_kind(node: Node, wanted: &str) -> bool {
    let kind = node.definition.map_or(DefKind::Module, |definition| definition.kind);
    match wanted {
        "function" => kind.is_function(),
        "method" => matches!(kind, DefKind::Method | DefKind::Constructor | DefKind::Property),
        "type" => kind.is_type(),
        "value" => matches!(kind, DefKind::Constant | DefKind::Variable | DefKind::Field | DefKind::Variant),
        "module" => kind == DefKind::Module,
        "test" => node.is_test() || kind == DefKind::Suite,
        _ => true,
    }
}

impl Report for Definitions {
    fn rows(&self) -> usize {
        self.definitions.len()
    }

    fn text(&self, rows: usize) -> String {
        by_file(self.definitions[..rows].iter().map(|found| (&*found.place.file, found.row())))
            + &self.page.footer(rows)
            + &lines(&self.notes)
    }
}
