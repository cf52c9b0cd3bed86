//! `export calls`: every call site as a line of JSON.

use std::io::{self, BufWriter, Write};

use girder_index::Control;
use girder_model::{Certainty, SiteKind};
use girder_query::{Graph, NodeId};
use serde::Serialize;

use crate::error::Outcome;
use crate::{ErrorCode, ToolError};

#[derive(Serialize)]
struct CallSite<'g> {
    file: &'g str,
    line: u32,
    name: &'g str,
    certainty: Certainty,
    targets: Vec<Callee<'g>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    in_other_builds: Vec<Callee<'g>>,
    rule: String,
}

#[derive(Serialize)]
struct Callee<'g> {
    file: &'g str,
    line: u32,
}

pub(crate) fn calls(graph: &Graph, out: &mut dyn Write, control: &Control) -> Outcome<()> {
    // All is read before anything is written, since a read that fails starts the export again.
    graph.gather(control, |file| {
        graph.sites(file)?.map(|site| graph.spread(site).and(graph.meaning_in_other_builds(site)).map(drop)).collect()
    })?;
    let mut out = BufWriter::with_capacity(1 << 16, out);
    for file in graph.files() {
        if control.is_cancelled() {
            return Err(ToolError::from(girder_index::Error::Cancelled).into());
        }
        for site in graph.sites(file)?.filter(|site| site.link.kind == SiteKind::Call) {
            let (certainty, targets) = graph.meaning(site)?;
            let callees = |ids: Vec<NodeId>| {
                ids.into_iter()
                    .map(|id| graph.node(id))
                    .map(|node| Callee { file: &node.file.path, line: node.line() })
                    .collect()
            };
            let row = CallSite {
                file: &graph.node(file).file.path,
                line: site.link.line,
                name: &site.answer.name,
                certainty,
                targets: callees(targets),
                in_other_builds: callees(graph.meaning_in_other_builds(site)?),
                rule: site.answer.rule.to_string(),
            };
            if let Err(error) =
                serde_json::to_writer(&mut out, &row).map_err(io::Error::from).and_then(|()| writeln!(out))
            {
                return unwritten(&error);
            }
        }
    }
    out.flush().or_else(|error| unwritten(&error))
}

/// A reader that has had enough, such as `head`, is no fault.
fn unwritten(error: &io::Error) -> Outcome<()> {
    match error.kind() {
        io::ErrorKind::BrokenPipe => Ok(()),
        _ => Err(ToolError::new(ErrorCode::Internal, format!("cannot write the export: {error}")).into()),
    }
}
