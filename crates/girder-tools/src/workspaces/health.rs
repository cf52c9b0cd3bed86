//! A workspace's `status`, with how certain its calls are and its place among the other workspaces.

use std::collections::BTreeMap;
use std::path::Path;

use girder_index::Control;
use girder_model::{Certainty, SiteKind};
use girder_query::Packages;
use serde_json::json;

use super::across::others;
use crate::reply::Stated;
use crate::views::{put, some};
use crate::{Host, Reply, ToolError};

pub(super) fn of(host: &Host, name: &str, root: &Path, control: &Control) -> Result<Reply, ToolError> {
    let session = host.session(root)?;
    let status = session.status(control)?;
    let (calls, own) = session.answer(control, |graph| {
        let mut calls = BTreeMap::from(
            [Certainty::Must, Certainty::May, Certainty::Unknown, Certainty::External].map(|it| (it, 0)),
        );
        let all = graph.gather(control, |file| {
            graph
                .sites(file)?
                .filter(|site| site.link.kind == SiteKind::Call)
                .map(|site| graph.certainty(site))
                .collect()
        })?;
        all.into_iter().for_each(|certainty| *calls.entry(certainty).or_default() += 1);
        Ok((calls, Packages::of(graph)))
    })?;
    let (mut depends_on, mut dependents) = (Vec::new(), Vec::new());
    for (workspace, graph) in others(host, root, control)?.0 {
        let other = Packages::of(&graph);
        depends_on.extend((!own.taken_from(&other.provided()).is_empty()).then(|| workspace.name.clone()));
        dependents.extend((!other.taken_from(&own.provided()).is_empty()).then_some(workspace.name));
    }
    let packages: Vec<String> = own.provided().into_iter().map(|(_, name)| name).collect();

    let mut text = format!("workspace: {name}\n");
    put!(text, "calls: {}", some(calls.iter().map(|(certainty, count)| format!("{count} {certainty}")), 4));
    for (title, names) in [("packages", &packages), ("depends on", &depends_on), ("dependents", &dependents)] {
        text.extend((!names.is_empty()).then(|| format!("{title}: {}\n", some(names, 20))));
    }
    let mut result =
        json!({"name": name, "calls": calls, "packages": packages, "depends_on": depends_on, "dependents": dependents});
    status.json().as_object().into_iter().flatten().for_each(|(key, value)| result[key] = value.clone());
    Ok(Reply::new(Stated::new(result, text + &status.text())))
}
