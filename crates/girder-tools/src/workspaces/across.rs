//! The part of an `impact` answer that lies in other workspaces.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use girder_index::Control;
use girder_model::Certainty;
use girder_query::{Dependent, Graph, NodeId, dependents};
use serde::Serialize;

use super::Registry;
use super::registry::Workspace;
use crate::call::Call;
use crate::error::Outcome;
use crate::views::{Place, by_file, line_at, lines, put, some, tally};
use crate::{ErrorCode, Host, ToolError, ToolSet};

/// How many uses in each workspace are listed, unless `limit` says otherwise.
const LIMIT: u32 = 20;

#[derive(Serialize)]
pub(crate) struct Across {
    dependents: Vec<Checkout>,
    /// The workspaces that could not be looked at, each with the cause.
    unavailable: Vec<String>,
}

#[derive(Serialize)]
struct Checkout {
    workspace: String,
    root: PathBuf,
    hops: u32,
    through: Vec<String>,
    total: usize,
    uses: Vec<Use>,
    #[serde(skip)]
    tally: String,
}

#[derive(Serialize)]
struct Use {
    #[serde(flatten)]
    place: Place,
    certainty: Certainty,
    relation: String,
    text: String,
}

type Others = (Vec<(Workspace, Arc<Graph>)>, Vec<String>);

/// Every workspace but one, refreshed, and a note on each that cannot be.
pub(super) fn others(host: &Host, root: &Path, control: &Control) -> Result<Others, ToolError> {
    let (mut found, mut unavailable) = (Vec::new(), Vec::new());
    for workspace in Registry::new(&host.home).all()?.into_iter().filter(|it| it.root != root) {
        match host.session(&workspace.root).and_then(|session| session.graph(control)) {
            Ok(graph) if workspace.root.is_dir() => found.push((workspace, graph)),
            Err(error) if error.code == ErrorCode::Cancelled => return Err(error),
            Err(error) if workspace.root.is_dir() => {
                unavailable.push(format!("not searched: {} ({error})", workspace.name))
            }
            _ => unavailable.push(format!("not searched: {} (its folder is gone)", workspace.name)),
        }
    }
    Ok((found, unavailable))
}

impl Across {
    /// None unless the caller may reach workspaces, and the project is one.
    pub(crate) fn of(call: &Call, id: NodeId) -> Outcome<Option<Self>> {
        let Some(errand) = call.errand.filter(|errand| errand.sets.contains(&ToolSet::Workspaces)) else {
            return Ok(None);
        };
        if Registry::new(&errand.host.home).all()?.iter().all(|it| it.root != call.session.root()) {
            return Ok(None);
        }
        let (others, unavailable) = others(errand.host, call.session.root(), call.control)?;
        let graphs: Vec<&Graph> = others.iter().map(|(_, graph)| &**graph).collect();
        let describe = |Dependent { checkout, hops, through, uses }| {
            let (Workspace { name, root }, graph) = &others[checkout];
            let mut listed = Vec::new();
            for found in uses.iter().take(call.arguments.bound("limit", LIMIT) as usize) {
                listed.push(Use {
                    place: Place { line: found.line, ..Place::of(graph.node(found.owner)) },
                    certainty: found.certainty,
                    relation: found.kind.map_or("override".to_owned(), |kind| kind.to_string()),
                    text: line_at(&graph.text(found.owner)?, found.offset as usize),
                });
            }
            let (total, tally) = (uses.len(), tally(uses.iter().map(|found| found.certainty)));
            Ok(Checkout { workspace: name.clone(), root: root.clone(), hops, through, total, uses: listed, tally })
        };
        let dependents =
            dependents(call.graph, id, &graphs, call.control)?.into_iter().map(describe).collect::<Outcome<_>>()?;
        Ok(Some(Self { dependents, unavailable }))
    }

    pub(crate) fn rows(&self) -> usize {
        self.dependents.iter().map(|it| it.uses.len()).max().unwrap_or(0)
    }

    pub(crate) fn text(&self, rows: usize) -> String {
        let mut text = if self.dependents.is_empty() {
            "no other workspace depends on its package\n".to_owned()
        } else {
            String::new()
        };
        for Checkout { workspace, hops, through, total, uses, tally, .. } in &self.dependents {
            let how = if *hops == 1 { "depends on" } else { "depends on it through" };
            put!(text, "workspace {workspace}, which {how} {}: {tally}", some(through, 3));
            let row = |it: &Use| {
                let mark =
                    if it.certainty == Certainty::Must { String::new() } else { format!("   ({})", it.certainty) };
                let mark = if it.relation == "override" { "   (overrides it)".to_owned() } else { mark };
                format!("{} {}: {}{mark}", it.place.line, it.place.label(), it.text)
            };
            let shown = &uses[..rows.min(uses.len())];
            text += &by_file(shown.iter().map(|it| (&*it.place.file, row(it))));
            if shown.len() < *total {
                put!(text, "{} of {total} shown; limit 0 lists all", shown.len());
            }
        }
        text + &lines(&self.unavailable)
    }
}
